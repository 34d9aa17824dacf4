import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempDisposableSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { computeMedian, collectRuns, type ResultTable } from './report.ts'

/** Durations in milliseconds. A blocking time is the longest interval for which the event loop was blocked. */
interface SelfwakeTimings {
  /** Node's time zone initialization, which runs on the first use of `Intl` in a process. */
  intlMs: number
  /** The first tick of a new process, which scans the stored conversations. */
  scanMs: number
  scanBlockingMs: number
  /** The median tick after that, with its lock, read and flushed write. */
  tickMs: number
  tickBlockingMs: number
  /** The first tick that sends a notification, which starts a program. */
  wakeBlockingMs: number
}

const CONVERSATION_COUNTS = [100, 1000, 10_000]
const PROCESS_COUNT = 5
const TICK_COUNT = 50
const TICK_MS = 60_000

/** Measures `operation` and the longest event loop delay, excluding time in which the thread was descheduled. */
async function measureBlockingTime(operation: () => Promise<unknown>): Promise<{ ms: number; blockingMs: number }> {
  const readClocks = () => {
    const { user, system } = process.threadCpuUsage()
    return { wall: performance.now(), cpu: (user + system) / 1000 }
  }
  const start = readClocks()
  let last = start
  let blockingMs = 0
  const recordGap = () => {
    const now = readClocks()
    blockingMs = Math.max(blockingMs, Math.min(now.wall - last.wall, now.cpu - last.cpu))
    last = now
  }
  let probe = setImmediate(function probeEventLoop() {
    recordGap()
    probe = setImmediate(probeEventLoop)
  })
  await operation()
  clearImmediate(probe)
  recordGap()
  return { ms: last.wall - start.wall, blockingMs }
}

/** Loads the built plugin with default settings and invokes its timer callback directly. */
async function measureThisProcess(): Promise<SelfwakeTimings> {
  const { default: plugin } = await import(new URL('../../packages/selfwake/index.js', import.meta.url).href)
  const originalSetTimeout = setTimeout
  let timerCallback = Promise.withResolvers<() => void>()
  globalThis.setTimeout = Object.assign((callback: () => void, ms?: number) => {
    if (ms === TICK_MS) timerCallback.resolve(callback)
    return originalSetTimeout(callback, ms)
  }, originalSetTimeout) as typeof setTimeout

  const intl = await measureBlockingTime(async () => new Intl.DateTimeFormat())
  const noop = () => undefined
  const ctx = { on: noop, get: noop, inject: noop, effect: noop }
  plugin.apply(ctx, {})
  const scan = await measureBlockingTime(() => timerCallback.promise)
  const ticks = await collectRuns(TICK_COUNT, async () => {
    const tick = await timerCallback.promise
    timerCallback = Promise.withResolvers()
    return measureBlockingTime(() => Promise.all([tick(), timerCallback.promise]))
  })
  timerCallback = Promise.withResolvers()
  // The Node executable serves as the notifier: it starts, then rejects the arguments.
  plugin.apply(ctx, { minIdleMinutes: 0, quietEndHour: 0, notifyScript: process.execPath })
  const wake = await measureBlockingTime(() => timerCallback.promise)
  return {
    intlMs: intl.ms,
    wakeBlockingMs: wake.blockingMs,
    scanMs: scan.ms,
    scanBlockingMs: scan.blockingMs,
    tickMs: computeMedian(ticks.map(({ ms }) => ms)),
    tickBlockingMs: Math.max(...ticks.map(({ blockingMs }) => blockingMs)),
  }
}

async function measureHome(conversationCount: number) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'bridle-bench-'))
  const home = directory.path
  for (let index = 0; index < conversationCount; index++) {
    const sessionDirectory = join(home, 'sessions', '--work--', `session-${index}`)
    mkdirSync(sessionDirectory, { recursive: true })
    writeFileSync(join(sessionDirectory, 'session.jsonl.zstd'), '')
  }
  const runs = await collectRuns<SelfwakeTimings>(PROCESS_COUNT, async () => {
    rmSync(join(home, 'selfwake'), { recursive: true, force: true })
    const env = { ...process.env, DSH_HOME: home }
    return JSON.parse((await promisify(execFile)(process.execPath, [import.meta.filename], { env })).stdout)
  })
  const getMedian = (key: keyof SelfwakeTimings) => computeMedian(runs.map((run) => run[key]))
  return {
    Conversations: conversationCount,
    "Node's first use of time zones": getMedian('intlMs'),
    'start-up scan': getMedian('scanMs'),
    'its blocking time': getMedian('scanBlockingMs'),
    tick: getMedian('tickMs'),
    'blocking time of a tick': getMedian('tickBlockingMs'),
    'of a tick that notifies': getMedian('wakeBlockingMs'),
  }
}

export async function benchmarkSelfwake(): Promise<ResultTable[]> {
  const rows = []
  for (const conversationCount of CONVERSATION_COUNTS) rows.push(await measureHome(conversationCount))
  return [{ title: `selfwake, ms, median of ${PROCESS_COUNT} new processes`, rows }]
}

if (process.argv[1] === import.meta.filename) console.log(JSON.stringify(await measureThisProcess()))
