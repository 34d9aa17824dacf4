import { getPollIntervalMs, type PendingKind } from '@dsh-bridle/core/gates'
import {
  type Agent,
  getConversationTitle,
  getEntryScope,
  getRootAgent,
  getTurnInfo,
  hasRunningAgent,
  type Host,
  isFromPlugin,
  isGoalRunning,
  isHumanMessage,
  isUnattended,
  onProgressEvent,
  onTurnEvent,
  type Session,
  type TurnEvent,
} from '@dsh-bridle/core/host'
import { MINUTE, SECOND } from '@dsh-bridle/core/utils'
import { listPendingRequests } from '../pending-requests.ts'
import { id, type Settings } from '../settings.ts'
import type { PendingRequest } from '../types.ts'
import { getRecipients } from './dispatcher.ts'
import type { TaskResult } from './entries.ts'
import type { AlertEnvironment, EntryScope } from './environment.ts'

/** DSH is idle for a moment between a subagent's end and its parent's next turn, and between goal rounds. */
const IDLE_CONFIRMATION_MS = SECOND
/** A poll that is later than this follows a system sleep, which does not count toward a stall. */
const POLL_TOLERANCE_MS = 5 * SECOND

/** A conversation's work from its first turn until it is idle, with its subagents and goal rounds. */
interface OpenTask {
  taskId: string
  startedAt: number
  scope: EntryScope & { turn?: number | undefined }
  tokenCount: number
  lastWords?: string
  isGoal: boolean
  /** Whether another turn may follow a moment of idleness. */
  mayContinue: boolean
  result: TaskResult
  /** DSH 0.1 logs no `turn/end` if the user cancels a request that has no response yet. */
  hasOpenTurn: boolean
  hasProgress: boolean
  inactiveMs: number
  stallId?: string | undefined
}

function getTurnResult(event: Extract<TurnEvent, { kind: 'end' }>): TaskResult {
  const { reason, stoppedBy, errorCode = reason, httpStatus, errorMessage } = event
  if (reason === 'completed') return { outcome: 'completed' }
  if (stoppedBy === 'user') return { outcome: 'cancelled' }
  if (stoppedBy === 'disposed') return { outcome: 'interrupted' }
  return { outcome: 'failed', errorCode, httpStatus, errorMessage }
}

/** Records tasks, pending requests and stalls in the journal. It outlives a config reload. */
export class AlertRecorder {
  endedTaskCount = 0
  readonly #environment: AlertEnvironment
  readonly #tasks = new Map<Agent, OpenTask>()
  readonly #requests = new Map<PendingRequest, { pendingId: string; scope: EntryScope }>()
  readonly #wakeTurnNumbers = new WeakMap<Session, number>()
  #host: Host<Settings>
  #lastHumanMessageTime = -Infinity
  #lastPollTime = performance.now()

  constructor(environment: AlertEnvironment, host: Host<Settings>) {
    this.#environment = environment
    this.#host = host
  }

  registerListeners(host: Host<Settings>): void {
    this.#host = host
    host.on('agent/inbox/inserted', ({ agent, message }) => {
      if (!isHumanMessage(host, agent, message)) return
      this.#lastHumanMessageTime = Date.now()
      host.pages.recordInput(agent.session.id)
    })
    host.on('agent/inbox/claimed', ({ agent, message, turn }) => {
      if (isFromPlugin(id, message.source)) this.#wakeTurnNumbers.set(agent.session, turn)
    })
    onTurnEvent(host, ['command', 'step', 'reply', 'end'], (session, event) => {
      const agent = host.getAgent(session.id)
      if (agent) this.#onTurnEvent(agent, event)
    })
    onProgressEvent(host, (agent, event, isFromSubagent) => {
      const task = this.#tasks.get(agent)
      if (event.kind === 'title')
        this.#environment.recordEntry(getEntryScope(host, agent), { kind: 'title', fields: { title: event.title } })
      if (!task) return
      task.hasProgress = true
      task.mayContinue ||= isFromSubagent
      if (event.kind === 'progress') task.tokenCount += event.tokenCount
      else if (event.kind === 'goalCompleted') task.isGoal = true
      else if (event.kind === 'goalBlocked')
        task.result = { outcome: 'failed', errorCode: 'GOAL_BLOCKED', errorMessage: event.message }
    })
    host.onStream(({ sessionId }) => {
      const agent = sessionId ? host.getAgent(sessionId) : undefined
      const task = agent && this.#tasks.get(getRootAgent(host, agent))
      // A request that fails and is retried yields only `finish`.
      return task && (({ type }) => void (task.hasProgress ||= type !== 'finish'))
    })
    host.on('agent/status', ({ agent, status }) => status === 'idle' && this.#endTaskIfIdle(getRootAgent(host, agent)))
    host.on('agent/disposed', ({ agent }) => this.#tasks.has(agent) && this.#endTask(agent, { outcome: 'interrupted' }))
  }

  /** Records the pending requests, stalls and idle conversations since the previous call. */
  poll(): void {
    const now = performance.now()
    const elapsedMs = Math.min(now - this.#lastPollTime, getPollIntervalMs(this.#host.settings) + POLL_TOLERANCE_MS)
    this.#lastPollTime = now
    this.#recordRequests()
    const waitingConversations = new Set([...this.#requests.values()].map(({ scope }) => scope.conversation))
    for (const [agent, task] of this.#tasks) {
      task.inactiveMs = task.hasProgress || waitingConversations.has(agent.session.id) ? 0 : task.inactiveMs + elapsedMs
      task.hasProgress = false
      if (task.inactiveMs === 0) this.#endStall(task, false)
      else if (task.inactiveMs >= this.#host.settings.stallMinutes * MINUTE)
        task.stallId ??= this.#startPending('stall', task.scope, task.inactiveMs, task)
      this.#endTaskIfIdle(agent)
    }
  }

  /** Ends each task in which nothing is running, for a process that is about to exit. */
  endIdleTasks(): void {
    for (const [agent] of this.#tasks) if (this.#isIdle(agent)) this.#endTask(agent)
  }

  #isWakeTurn(session: Session): boolean {
    const turn = getTurnInfo(session)
    return turn?.origin === 'plugin' && !turn.hasHumanMessage && turn.number === this.#wakeTurnNumbers.get(session)
  }

  #onTurnEvent(agent: Agent, event: TurnEvent): void {
    if (event.kind === 'command') return this.#host.pages.recordInput(agent.session.id)
    if (this.#isWakeTurn(agent.session)) return
    const result = event.kind === 'end' ? getTurnResult(event) : undefined
    // A turn can fail before its first step.
    const isStart = event.kind === 'step' || result?.outcome === 'failed'
    const task = this.#tasks.get(agent) ?? (isStart ? this.#startTask(agent) : undefined)
    if (!task) return
    if (event.kind === 'reply') task.lastWords = event.text
    if (event.kind === 'step') task.hasOpenTurn = true
    if (!result) return
    task.hasOpenTurn = false
    task.scope = getEntryScope(this.#host, agent)
    if (result.outcome !== 'completed') this.#endTask(agent, result)
  }

  #startTask(agent: Agent): OpenTask {
    const task: OpenTask = {
      taskId: crypto.randomUUID(),
      startedAt: Date.now(),
      scope: getEntryScope(this.#host, agent),
      tokenCount: 0,
      isGoal: false,
      mayContinue: false,
      result: { outcome: 'completed' },
      hasOpenTurn: false,
      hasProgress: true,
      inactiveMs: 0,
    }
    this.#tasks.set(agent, task)
    const { pid, processId } = this.#environment
    const title = getConversationTitle(this.#host, agent.session)
    this.#environment.recordEntry(task.scope, {
      kind: 'task-start',
      fields: { taskId: task.taskId, title, pid, processId, ...getRecipients(this.#environment) },
    })
    return task
  }

  #isIdle(agent: Agent): boolean {
    return agent.status === 'idle' && !hasRunningAgent(this.#host, agent)
  }

  #endTaskIfIdle(agent: Agent): void {
    const task = this.#tasks.get(agent)
    const isFinished = () => this.#tasks.get(agent) === task && this.#isIdle(agent) && !isGoalRunning(agent)
    if (!task || !isFinished()) return
    if (task.mayContinue) this.#host.setTimer(IDLE_CONFIRMATION_MS, () => isFinished() && this.#endTask(agent))
    else this.#endTask(agent)
  }

  /** Without a page to report what the user sees, as in an editor or a shell, only elapsed time indicates absence. */
  #isUserAway(task: OpenTask): boolean {
    const host = this.#host
    if (host.pages.presence !== 'unknown') return true
    const lastPresentTime = isUnattended(host) ? task.startedAt : this.#lastHumanMessageTime
    return Date.now() - lastPresentTime >= host.settings.minIdleMinutes * MINUTE
  }

  #endTask(agent: Agent, result?: TaskResult): void {
    const task = this.#tasks.get(agent) as OpenTask
    this.#tasks.delete(agent)
    this.endedTaskCount++
    this.#endStall(task, result?.outcome === 'interrupted')
    const { taskId, isGoal, tokenCount } = task
    this.#environment.recordEntry(task.scope, {
      kind: 'task-end',
      fields: {
        taskId,
        ...(result ?? (task.hasOpenTurn ? { outcome: 'cancelled' } : task.result)),
        isGoal,
        isUserAway: this.#isUserAway(task),
        // A server that reports no usage is logged as 0 tokens.
        tokenCount: tokenCount || undefined,
        lastWords: this.#getLastWords(task),
        ...getRecipients(this.#environment),
      },
    })
  }

  #getLastWords(task: OpenTask | undefined): string | undefined {
    return this.#host.settings.enabled ? task?.lastWords?.trim() : undefined
  }

  #recordRequests(): void {
    const host = this.#host
    const currentRequests = new Set(listPendingRequests(host))
    for (const [request, { pendingId, scope }] of this.#requests) {
      if (currentRequests.delete(request)) continue
      this.#requests.delete(request)
      this.#environment.recordEntry(scope, { kind: 'pending-end', fields: { pendingId, isInterrupted: false } })
    }
    for (const request of currentRequests) {
      const agent = host.getAgent(request.sessionId) as Agent
      const scope = getEntryScope(host, agent)
      const task = this.#tasks.get(getRootAgent(host, agent))
      this.#requests.set(request, {
        scope,
        pendingId: this.#startPending(request.kind, scope, request.getElapsedMs(), task),
      })
    }
  }

  /** Returns the new `pendingId`. */
  #startPending(kind: PendingKind, scope: EntryScope, elapsedMs: number, task: OpenTask | undefined): string {
    const { pid, processId } = this.#environment
    const pendingId = crypto.randomUUID()
    const startedAt = Math.round(Date.now() - elapsedMs)
    const fields = { pendingId, kind, startedAt, taskId: task?.taskId, lastWords: this.#getLastWords(task) }
    this.#environment.recordEntry(scope, {
      kind: 'pending-start',
      fields: {
        ...fields,
        tokenCount: task?.tokenCount || undefined,
        pid,
        processId,
        ...getRecipients(this.#environment),
      },
    })
    return pendingId
  }

  #endStall(task: OpenTask, isInterrupted: boolean): void {
    if (task.stallId === undefined) return
    this.#environment.recordEntry(task.scope, {
      kind: 'pending-end',
      fields: { pendingId: task.stallId, isInterrupted },
    })
    task.stallId = undefined
  }
}
