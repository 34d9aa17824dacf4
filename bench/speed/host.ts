import { readFileSync } from 'node:fs'
import type { Profiler } from 'node:inspector'
import { join } from 'node:path'
import type { HostVersion } from '../../e2e/harness/hosts.ts'
import { PLUGINS, Sandbox, type SandboxOptions } from '../../e2e/harness/sandbox.ts'
import { ALL_PLUGINS, assertNoFailure, FINAL_REPLY, type Workload, WORKLOADS } from './host-workloads.ts'
import type { ListenerTimings } from './listener-profiler.ts'
import {
  collectRuns,
  computeMedian,
  computeSum,
  formatMedianRange,
  measureDurationMs,
  type ResultRow,
  type ResultTable,
} from './report.ts'

interface Scenario {
  host: HostVersion
  workload: Workload
}

const DEFAULT_RUN_COUNT = 3
const BUNDLE_URL_PATTERN = new RegExp(`/packages/(?:${PLUGINS.join('|')})/dist/`)

async function runToCompletion(sandbox: Sandbox): Promise<void> {
  const { code, stderr } = await sandbox.runHeadless()
  if (code !== 0) throw new Error(`DSH exited with code ${code}: ${stderr.slice(-1000)}`)
  assertNoFailure(sandbox, stderr)
}

/** Runs the workload with the DSH plugin `profiler`, and parses the file `outputName` that it writes. */
async function runProfiler<Output>(
  { host, workload }: Scenario,
  profiler: string,
  outputName: string,
  options?: SandboxOptions,
) {
  const replies = Array.from({ length: workload.stepCount }, (_, step) => workload.createReply(step))
  const sandbox = await Sandbox.create({
    ...options,
    host,
    rows: [{ insert: [{ id: profiler, name: join(import.meta.dirname, `${profiler}.ts`) }] }],
    record: false,
    files: workload.createFiles(),
    script: ({ index }) => replies[index] ?? FINAL_REPLY,
  })
  try {
    const wallMs = await measureDurationMs(() => runToCompletion(sandbox))
    if (sandbox.model.requests.length !== workload.stepCount + 1)
      throw new Error(`DSH made ${sandbox.model.requests.length} requests for ${workload.stepCount} steps`)
    return { wallMs, output: JSON.parse(readFileSync(join(sandbox.home, outputName), 'utf8')) as Output }
  } finally {
    await sandbox.close()
  }
}

async function measureListenerTime(scenario: Scenario, runCount: number): Promise<ResultRow> {
  const runs = await collectRuns(runCount, () =>
    runProfiler<ListenerTimings>(scenario, 'listener-profiler', 'listener-timings.json'),
  )
  const getMedianMs = (getDurationMs: (timings: ListenerTimings) => number) =>
    computeMedian(runs.map(({ output }) => getDurationMs(output)))
  const getTotalMs = ({ byEvent, overheadMs }: ListenerTimings) => computeSum(Object.values(byEvent)) - overheadMs
  const events = ['tools/pre-execute', 'tools/execute', 'tools/post-execute', 'llm/stream']
  return {
    'run, ms': computeMedian(runs.map(({ wallMs }) => wallMs)),
    'listeners, ms': getMedianMs(getTotalMs),
    '% of the run': formatMedianRange(runs.map(({ output, wallMs }) => (100 * getTotalMs(output)) / wallMs)),
    ...Object.fromEntries(events.map((event) => [`\`${event}\``, getMedianMs(({ byEvent }) => byEvent[event] ?? 0)])),
    "of which DSH's file service": getMedianMs(({ fileServiceMs }) => fileServiceMs),
    'profiler overhead, subtracted from the total': getMedianMs(({ overheadMs }) => overheadMs),
  }
}

/** Counts the samples with a plugin's code on the stack. Unlike listener time, this includes timers and background work. */
async function measureCpuShare(scenario: Scenario): Promise<ResultRow> {
  const { output } = await runProfiler<Profiler.Profile>(scenario, 'cpu-profiler', 'profile.json', ALL_PLUGINS)
  const nodes = new Map(output.nodes.map((node) => [node.id, node]))
  const counts = { plugins: 0, busy: 0 }
  function countSamples(nodeId: number, isCalledByPlugin: boolean, callerName: string): void {
    const {
      callFrame: { url, functionName },
      hitCount = 0,
      children = [],
    } = nodes.get(nodeId) as Profiler.ProfileNode
    // A function counts toward its caller, except that `next` runs the downstream listeners or reads the model's stream.
    const isDownstream = functionName === 'next' || callerName === 'next'
    const isPlugin = BUNDLE_URL_PATTERN.test(url) || (isCalledByPlugin && !isDownstream)
    if (functionName !== '(idle)') counts.busy += hitCount
    if (isPlugin) counts.plugins += hitCount
    for (const childId of children) countSamples(childId, isPlugin, functionName)
  }
  countSamples(output.nodes[0]?.id ?? 0, false, '')
  return { 'busy samples': counts.busy, '% in the plugins': (100 * counts.plugins) / counts.busy }
}

/** `runCount` applies to the listener time. */
export async function benchmarkHost(runCount = DEFAULT_RUN_COUNT): Promise<ResultTable[]> {
  async function createTable(title: string, measureScenario: (scenario: Scenario) => Promise<ResultRow>) {
    const rows: ResultRow[] = []
    for (const host of ['0.1', '0.2'] as const)
      for (const workload of WORKLOADS)
        rows.push({
          Host: `DSH ${host}`,
          Workload: `${workload.name}, ${workload.stepCount} steps`,
          ...(await measureScenario({ host, workload })),
        })
    return { title, rows }
  }
  return [
    await createTable(`Time inside our listeners in a headless run, in ms (runs: ${runCount})`, (scenario) =>
      measureListenerTime(scenario, runCount),
    ),
    await createTable("The plugins' share of a CPU profile of DSH's main thread", measureCpuShare),
  ]
}
