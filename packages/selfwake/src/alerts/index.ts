import { type GateContext, getPollIntervalMs } from '@dsh-bridle/core/gates'
import { type Agent, type Host, isGoalRunning, isUnattended, onStartupComplete } from '@dsh-bridle/core/host'
import type { DshEnvironment } from '../dsh-environment.ts'
import type { Settings } from '../settings.ts'
import type { AlertStatus } from '../status-types.ts'
import { AlertDispatcher } from './dispatcher.ts'
import { createDshAlertEnvironment } from './dsh-environment.ts'
import type { AlertEnvironment } from './environment.ts'
import { listAlerts } from './list.ts'
import type { ProcessIdentity } from './orphans.ts'
import { AlertRecorder } from './recorder.ts'
import { readAlertStatus } from './status.ts'

/** Records, sends and lists alerts. One instance per DSH process. */
export class AlertService {
  readonly #environment: AlertEnvironment
  readonly #recorder: AlertRecorder
  readonly #dispatcher: AlertDispatcher
  /** The agent that was running at the previous flush. Checking it is cheaper than listing all agents. */
  #runningAgent: WeakRef<Agent> | undefined
  #flushedTaskCount = 0
  #flushResult: Promise<void> | undefined

  constructor(base: DshEnvironment, readGateContext: () => Promise<GateContext>) {
    this.#environment = createDshAlertEnvironment(base, readGateContext)
    this.#recorder = new AlertRecorder(this.#environment, base.host)
    this.#dispatcher = new AlertDispatcher(this.#environment)
  }

  get processIdentity(): ProcessIdentity {
    return this.#environment
  }

  listAlerts = (since?: number) => listAlerts(this.#environment, since)
  readStatus = (context: GateContext): Promise<AlertStatus> => readAlertStatus(this.#environment, context)

  /** Call at each load of the plugin. */
  attachHost(host: Host<Settings>): void {
    this.#recorder.registerListeners(host)
    const flush = () => {
      this.#recorder.endIdleTasks()
      // DSH flushes repeatedly, and only a newly ended task may bypass the back-off.
      if (this.#flushedTaskCount !== this.#recorder.endedTaskCount) this.#flushResult = this.#dispatcher.flush()
      this.#flushedTaskCount = this.#recorder.endedTaskCount
      return this.#flushResult
    }
    // DSH allows 5 s for unloading, less than a send may take, so a headless run sends at its final log flush.
    host.on('session/flush', () => this.#isRunFinished(host) && isUnattended(host) && flush())
    let wasUnattended = false
    host.onUnload(() => wasUnattended && flush())
    onStartupComplete(host, () => {
      wasUnattended = isUnattended(host)
      this.#startPollLoop(host)
    })
  }

  /** DSH also flushes the log before each step, and between goal rounds. */
  #isRunFinished(host: Host<Settings>): boolean {
    if (this.#runningAgent?.deref()?.status === 'running') return false
    const agents = host.listAgents()
    const runningAgent = agents.find(({ status }) => status !== 'idle')
    this.#runningAgent = runningAgent && new WeakRef(runningAgent)
    return !runningAgent && !agents.some(isGoalRunning)
  }

  #startPollLoop(host: Host<Settings>): void {
    const recordChanges = host.catchErrors('alerts', () => this.#recorder.poll())
    const dispatchAlerts = host.catchErrors('alerts', () => this.#dispatcher.runTick())
    let cancelTimer: (() => void) | undefined
    const runIteration = () => {
      cancelTimer?.()
      cancelTimer = host.setTimer(getPollIntervalMs(host.settings), runIteration)
      void recordChanges()
      // A script's run does not pay for reading the journal unless it can send.
      if (!isUnattended(host) || this.#environment.listChannels().length > 0) void dispatchAlerts()
    }
    host.onSettingsChange(runIteration)
    runIteration()
  }
}
