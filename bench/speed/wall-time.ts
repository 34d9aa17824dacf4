// Wall time in real DSH. Processes with and without the plugins take one step each in turn, so that a change in the
// machine's speed affects all of them equally.
import type { HostVersion } from '../../e2e/harness/hosts.ts'
import type { ModelReply } from '../../e2e/harness/model.ts'
import type { SpawnedProcess } from '../../e2e/harness/process.ts'
import { Sandbox, type SandboxOptions } from '../../e2e/harness/sandbox.ts'
import { ALL_PLUGINS, assertNoFailure, SURVEY_WORKLOAD, type Workload, WORKLOADS } from './host-workloads.ts'
import {
  collectRuns,
  computeMedian,
  formatMedianRange,
  measureDurationMs,
  type ResultRow,
  type ResultTable,
} from './report.ts'

const DEFAULT_RUN_COUNT = 5
const PROMPT = 'Do the task.'
/** The first two are the baseline; their difference shows the noise. */
const VARIANTS: SandboxOptions[] = [{}, {}, ALL_PLUGINS]

/** Each starts DSH and sends the prompt, without waiting for the turn's end. */
const PROFILE_STARTERS = {
  headless: async (sandbox) => sandbox.startHeadless(PROMPT),
  async web(sandbox) {
    const web = await sandbox.startWeb()
    await web.sendMessage(await web.createSession(), PROMPT)
    return web.process
  },
  async acp(sandbox) {
    const client = await sandbox.startAcp()
    // The turn is never finished, so this wait times out. A failed turn ends the requests, which `Instance` reports.
    client.runTurn(await client.createSession(sandbox.workspace), PROMPT).catch(() => {})
    return client.process
  },
} satisfies Record<string, (sandbox: Sandbox) => Promise<SpawnedProcess>>

interface Scenario {
  host: HostVersion
  profile: keyof typeof PROFILE_STARTERS
  workload: Workload
}

const SCENARIOS: Scenario[] = [
  ...(['0.1', '0.2'] as const).flatMap((host): Scenario[] => [
    ...WORKLOADS.map((workload) => ({ host, profile: 'headless' as const, workload })),
    { host, profile: 'web', workload: SURVEY_WORKLOAD },
  ]),
  { host: '0.2', profile: 'acp', workload: SURVEY_WORKLOAD },
]

const REQUEST_TIMEOUT_MS = 60_000

/** One DSH process whose model waits for `runStep`. */
class Instance {
  startupMs = 0
  stepsMs = 0
  #sandbox: Sandbox | undefined
  #process: SpawnedProcess | undefined
  #request = Promise.withResolvers<void>()
  #reply = Promise.withResolvers<ModelReply>()

  async start({ host, profile, workload }: Scenario, options: SandboxOptions): Promise<void> {
    const script = () => {
      this.#reply = Promise.withResolvers()
      this.#request.resolve()
      return this.#reply.promise
    }
    const sandbox = await Sandbox.create({ ...options, host, record: false, files: workload.createFiles(), script })
    this.#sandbox = sandbox
    this.startupMs = await measureDurationMs(async () => {
      this.#process = await PROFILE_STARTERS[profile](sandbox)
      await this.#waitForRequest()
    })
  }

  async runStep(reply: ModelReply): Promise<void> {
    this.#request = Promise.withResolvers()
    this.#reply.resolve(reply)
    this.stepsMs += await measureDurationMs(() => this.#waitForRequest())
  }

  async #waitForRequest(): Promise<void> {
    const timer = setTimeout(
      () => this.#request.reject(new Error(`DSH made no model request: ${this.#process?.stderr.slice(-1000)}`)),
      REQUEST_TIMEOUT_MS,
    )
    await this.#request.promise.finally(() => clearTimeout(timer))
  }

  assertNoFailure(): void {
    if (this.#sandbox) assertNoFailure(this.#sandbox, this.#process?.stderr ?? '')
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#sandbox?.close()
  }
}

const rotateItems = <Item>(items: readonly Item[], count: number) => [
  ...items.slice(count % items.length),
  ...items.slice(0, count % items.length),
]

/** Returns one instance for each of `VARIANTS`. The order of their starts and steps rotates, since it has an effect. */
async function runInterleaved(scenario: Scenario, runIndex: number): Promise<Instance[]> {
  await using stack = new AsyncDisposableStack()
  const variants = VARIANTS.map((options) => ({ options, instance: stack.use(new Instance()) }))
  for (const { options, instance } of rotateItems(variants, runIndex)) await instance.start(scenario, options)
  const instances = variants.map(({ instance }) => instance)
  for (let step = 0; step < scenario.workload.stepCount; step++) {
    const reply = scenario.workload.createReply(step)
    for (const instance of rotateItems(instances, step)) await instance.runStep(reply)
  }
  for (const instance of instances) instance.assertNoFailure()
  return instances
}

async function measureScenario(scenario: Scenario, runCount: number): Promise<ResultRow> {
  const { host, profile, workload } = scenario
  const runs = await collectRuns(runCount, (runIndex) => runInterleaved(scenario, runIndex))
  // A server is started once for many conversations, so only a headless run includes its start-up.
  const getRunMs = ({ startupMs, stepsMs }: Instance) => stepsMs + (profile === 'headless' ? startupMs : 0)
  const splitRuns = (getMs: (instance: Instance) => number) =>
    runs.map((instances) => {
      const [firstMs = 0, secondMs = 0, pluginsMs = 0] = instances.map(getMs)
      return { firstMs, secondMs, pluginsMs, baselineMs: (firstMs + secondMs) / 2 }
    })
  const totals = splitRuns(getRunMs)
  const steps = splitRuns(({ stepsMs }) => stepsMs / workload.stepCount)
  return {
    Host: `DSH ${host}, ${profile}`,
    Workload: `${workload.name}, ${workload.stepCount} steps`,
    'no plugin, ms': computeMedian(totals.map(({ baselineMs }) => baselineMs)),
    'no plugin again, % more': formatMedianRange(totals.map(({ firstMs, secondMs }) => 100 * (secondMs / firstMs - 1))),
    'all three plugins, % more': formatMedianRange(
      totals.map(({ baselineMs, pluginsMs }) => 100 * (pluginsMs / baselineMs - 1)),
    ),
    'ms more per step': computeMedian(steps.map(({ baselineMs, pluginsMs }) => pluginsMs - baselineMs)),
  }
}

export async function benchmarkWallTime(runCount = DEFAULT_RUN_COUNT): Promise<ResultTable[]> {
  const rows = await Array.fromAsync(SCENARIOS, (scenario) => measureScenario(scenario, runCount))
  return [{ title: `Wall time, three processes stepped in alternation (runs: ${runCount})`, rows }]
}
