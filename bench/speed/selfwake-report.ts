import { execFile } from 'node:child_process'
import { appendFileSync, mkdirSync, mkdtempDisposableSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Journal } from '@dsh-bridle/core/storage'
import { DAY, HOUR } from '@dsh-bridle/core/utils'
import { readReport } from '../../packages/selfwake/src/report/service.ts'
import { collectRuns, computeMedian, formatMedianRange, measureDurationMs, type ResultTable } from './report.ts'

const ENTRY_COUNT = 100_000
const ENTRIES_PER_SEGMENT = 5000
const TASKS_PER_CONVERSATION = 10
const PROCESS_COUNT = 7

/** No alert has been read. Each task has a start, an end, and denials in between. */
const JOURNALS = [
  { name: '30 days, 2 entries in 10 from tasks', durationMs: 30 * DAY, entriesPerTask: 10 },
  { name: 'one night, all from tasks', durationMs: 8 * HOUR, entriesPerTask: 2 },
  { name: 'one night, 2 in 1,000 from tasks', durationMs: 8 * HOUR, entriesPerTask: 1000 },
]

function createEntry(index: number, entriesPerTask: number, workspace: string) {
  const taskIndex = Math.floor(index / entriesPerTask)
  const task = { taskId: `task-${taskIndex}`, channelIds: ['system'], mutedKinds: [] }
  const scope = {
    workspace,
    conversation: `session-${Math.floor(taskIndex / TASKS_PER_CONVERSATION)}`,
  }
  if (index % entriesPerTask === 0)
    return { ...scope, plugin: 'selfwake', kind: 'task-start', fields: { ...task, title: '加快 CSV 导出', pid: 1 } }
  if (index % entriesPerTask < entriesPerTask - 1) {
    const fields = { path: 'src/cart.js', outcome: 'denied', line: 12, text: '// ... existing code ...' }
    return { ...scope, plugin: 'block-placeholder-edits', kind: 'denial', rule: 'placeholder', fields }
  }
  const result = {
    outcome: 'completed',
    isUserAway: true,
    tokenCount: 81_240,
    lastWords: 'All tests pass. '.repeat(10),
  }
  return { ...scope, plugin: 'selfwake', kind: 'task-end', fields: { ...task, ...result } }
}

export function writeJournal(
  directory: string,
  { durationMs, entriesPerTask }: Omit<(typeof JOURNALS)[number], 'name'>,
  entryCount = ENTRY_COUNT,
  workspace = '/home/user/shop',
): void {
  const linesByFileName = new Map<string, string[]>()
  const startTime = Date.now() - durationMs
  for (let index = 0; index < entryCount; index++) {
    const timestamp = Math.floor(startTime + (durationMs * index) / entryCount)
    const name = `${new Date(timestamp).toISOString().slice(0, 10)}.${Math.floor(index / ENTRIES_PER_SEGMENT)}.jsonl`
    const entry = { version: 1, id: crypto.randomUUID(), timestamp, ...createEntry(index, entriesPerTask, workspace) }
    linesByFileName.getOrInsert(name, []).push(`\n${JSON.stringify(entry)}`)
  }
  mkdirSync(directory, { recursive: true })
  for (const [name, lines] of linesByFileName) appendFileSync(join(directory, name), lines.join(''))
}

/** Times the `report` endpoint's work, with the serialization of its response. */
async function measureThisProcess(home: string) {
  const journal = new Journal(home)
  const identity = { pid: process.pid, processId: '', isProcessRunning: () => true }
  const openReport = async () => JSON.stringify(await readReport(journal, identity, 'en'))
  const initialUsage = process.cpuUsage()
  const coldMs = await measureDurationMs(openReport)
  const { user, system } = process.cpuUsage(initialUsage)
  const warmMs = computeMedian(await collectRuns(20, () => measureDurationMs(openReport)))
  return {
    coldMs,
    coldCpuMs: (user + system) / 1000,
    warmMs,
    rowCount: (await readReport(journal, identity, 'en')).unreadCount,
  }
}

export async function benchmarkSelfwakeReport(): Promise<ResultTable[]> {
  const rows = []
  for (const journal of JOURNALS) {
    using home = mkdtempDisposableSync(join(tmpdir(), 'bridle-bench-'))
    writeJournal(new Journal(home.path).directory, journal)
    const runs = await collectRuns<Awaited<ReturnType<typeof measureThisProcess>>>(PROCESS_COUNT, async () =>
      JSON.parse((await promisify(execFile)(process.execPath, [import.meta.filename, home.path])).stdout),
    )
    rows.push({
      Journal: journal.name,
      rows: runs[0]?.rowCount ?? 0,
      'first read of a process': formatMedianRange(runs.map(({ coldMs }) => coldMs)),
      'its CPU time': formatMedianRange(runs.map(({ coldCpuMs }) => coldCpuMs)),
      'later reads': formatMedianRange(runs.map(({ warmMs }) => warmMs)),
    })
  }
  return [{ title: `selfwake's report on 100,000 journal entries, ms, ${PROCESS_COUNT} new processes`, rows }]
}

if (process.argv[1] === import.meta.filename)
  console.log(JSON.stringify(await measureThisProcess(process.argv[2] as string)))
