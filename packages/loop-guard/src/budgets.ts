// Measures each task's tokens and time, and holds it to `maxTokensPerTask` and `maxMinutesPerTask`.
import {
  type Agent,
  type ChunkWatcher,
  countTokens,
  endWithText,
  getRootAgent,
  getTermination,
  getTurnInfo,
  hasBlockingQuestion,
  InterruptRegistry,
  type Message,
  type ModelRequest,
  onQuestionChange,
  onTurnEvent,
  type Session,
  trackCalls,
  trackStreams,
} from '@dsh-bridle/core/host'
import { type BudgetVerdict, checkBudgets, estimateTokenCount } from '@dsh-bridle/core/loops'
import { MINUTE } from '@dsh-bridle/core/utils'
import type { LoopGuard } from './guard.ts'
import type { Trigger } from './interventions.ts'
import { getAgentState, type SharedTaskState } from './state.ts'
import { enforceTaskStop, stopTask } from './stops.ts'

const operations = new InterruptRegistry()
const pendingApprovalCounts = new WeakMap<Session, number>()
/** DSH freezes messages, and sends the same objects at each step. */
const messageEstimates = new WeakMap<Message, number>()
/** DSH copies the system prompt and the tool schemas for each request, though they seldom change. */
const preambleEstimates = new WeakMap<Agent, { system: string; toolCount: number; tokenCount: number }>()

/** The previous request of each agent. A request mostly extends it, so only the new messages are looked up. */
const previousRequests = new WeakMap<Agent, { messages: readonly Message[]; messageTokenCount: number }>()

function getTokenEstimate(message: Message): number {
  let estimate = messageEstimates.get(message)
  if (estimate === undefined)
    messageEstimates.set(message, (estimate = estimateTokenCount(JSON.stringify(message.content))))
  return estimate
}

function estimateMessageTokens(agent: Agent, messages: readonly Message[]): number {
  const previous = previousRequests.get(agent)
  const prefix = previous?.messages.every((message, index) => message === messages[index]) ? previous : undefined
  const messageTokenCount = messages
    .slice(prefix?.messages.length)
    .reduce((sum, message) => sum + getTokenEstimate(message), prefix?.messageTokenCount ?? 0)
  previousRequests.set(agent, { messages, messageTokenCount })
  return messageTokenCount
}

function estimateInputTokens(agent: Agent, { system = '', tools = [], messages }: ModelRequest): number {
  let preamble = preambleEstimates.get(agent)
  if (preamble?.system !== system || preamble.toolCount !== tools.length) {
    const tokenCount = estimateTokenCount(system) + estimateTokenCount(JSON.stringify(tools))
    preambleEstimates.set(agent, (preamble = { system, toolCount: tools.length, tokenCount }))
  }
  return preamble.tokenCount + estimateMessageTokens(agent, messages)
}

/** Charges an estimate as the chunks arrive, since a cut stream just stops. Reported usage then replaces it. */
function createUsageWatcher(task: SharedTaskState, agent: Agent, request: ModelRequest): ChunkWatcher {
  const usage = task.meter.startRequest(() => estimateInputTokens(agent, request))
  return (chunk) => {
    if (chunk.type === 'text-delta' || chunk.type === 'reasoning-delta') usage.addOutput(chunk.text)
    else if (chunk.type === 'tool-call-delta') usage.addOutput(chunk.argumentsDelta)
    else if (chunk.type === 'usage') {
      const tokenCount = countTokens(chunk.usage)
      if (tokenCount > 0) usage.setReported(tokenCount)
    }
    return undefined
  }
}

const createTrigger = ({ action, rule, limit }: BudgetVerdict): Trigger => ({
  rule: action === 'remind' ? `${rule}-low` : rule,
  count: limit,
})

/** A task's budgets apply if its top-level conversation is watched. */
function checkTask(guard: LoopGuard, agent: Agent, task: SharedTaskState): BudgetVerdict[] {
  const { settings } = guard.host
  // Reading the spending computes the deferred estimates.
  if (settings.maxTokensPerTask === 0 && settings.maxMinutesPerTask === 0) return []
  const verdicts = checkBudgets(task.meter.getSpending(), settings)
  return verdicts.length > 0 && guard.isWatched(getRootAgent(guard.host, agent)) ? verdicts : []
}

function interruptTask(guard: LoopGuard, task: SharedTaskState): void {
  const [agent] = task.runningAgents
  if (!agent) return
  const verdict = checkTask(guard, agent, task).find(({ rule }) => rule === 'time-budget')
  if (verdict?.action !== 'terminate') {
    // A timer may fire slightly early.
    if (verdict) updateClock(guard, task)
    return
  }
  stopTask(guard, agent, createTrigger(verdict))
  for (const runningAgent of task.runningAgents) {
    enforceTaskStop(guard, runningAgent)
    if (getTermination(runningAgent)?.stage !== 'summary')
      operations.interruptAgent(runningAgent, guard.stopStrings.timeoutMark)
  }
}

/** Runs the clock while an agent of `task` works without waiting for the user, and sets the timer of the time budget. */
function updateClock(guard: LoopGuard, task: SharedTaskState): void {
  const isWorking = ({ session }: Agent) => !pendingApprovalCounts.get(session) && !hasBlockingQuestion(session)
  const isRunning = task.runningAgents.values().some(isWorking)
  task.meter.clock.setRunning(isRunning, performance.now())
  task.cancelTimer?.()
  const { maxMinutesPerTask } = guard.host.settings
  if (!isRunning || maxMinutesPerTask === 0) return
  const remainingMs = maxMinutesPerTask * MINUTE - task.meter.getSpending().elapsedMs
  task.cancelTimer = guard.host.setTimer(Math.max(0, remainingMs), () => interruptTask(guard, task))
}

function setRunningTask(guard: LoopGuard, agent: Agent, task: SharedTaskState | undefined): void {
  const state = getAgentState(agent)
  const previousTask = state.runningTask
  state.runningTask = task
  if (previousTask && previousTask !== task) {
    previousTask.runningAgents.delete(agent)
    updateClock(guard, previousTask)
  }
  task?.runningAgents.add(agent)
  if (task) updateClock(guard, task)
}

/** Call before each step. Stops the task if a budget is spent, and returns the reminders that are due. */
export function checkStepBudgets(guard: LoopGuard, agent: Agent, stepNumber: number): Message[] {
  const task = guard.getSharedState(agent)
  const isJobTurn = stepNumber === 1 && getTurnInfo(agent.session)?.origin === 'job'
  if (isJobTurn && !task.stop) task.meter.clock.includePause()
  setRunningTask(guard, agent, task)
  if (task.stop) return []
  const verdicts = checkTask(guard, agent, task)
  if (verdicts[0]?.action === 'terminate') {
    stopTask(guard, agent, createTrigger(verdicts[0]))
    return []
  }
  const { remindedBudgets } = getAgentState(agent).task
  return verdicts
    .filter(({ rule }) => !remindedBudgets.has(rule))
    .map((verdict) => {
      remindedBudgets.add(verdict.rule)
      return guard.createReminder(agent, createTrigger(verdict))
    })
}

function registerClockHooks(guard: LoopGuard): void {
  const { host } = guard
  const updateAgentClock = (agent: Agent | undefined) => {
    const task = agent && getAgentState(agent).runningTask
    if (task) updateClock(guard, task)
  }
  onQuestionChange(host, (session) => updateAgentClock(host.getAgent(session.id)))
  onTurnEvent(host, ['approvalAsked', 'approvalDecided'], (session, { kind }) => {
    const approvalCount = (pendingApprovalCounts.get(session) ?? 0) + (kind === 'approvalAsked' ? 1 : -1)
    pendingApprovalCounts.set(session, Math.max(0, approvalCount))
    updateAgentClock(host.getAgent(session.id))
  })
  host.on('agent/status', ({ agent, status }) => {
    if (status !== 'idle') return
    pendingApprovalCounts.delete(agent.session)
    setRunningTask(guard, agent, undefined)
  })
  // A reload cancels the timers, and a new limit moves them.
  const updateAllClocks = () => {
    for (const agent of host.listAgents()) updateAgentClock(agent)
  }
  host.onSettingsChange(updateAllClocks)
  updateAllClocks()
}

/** Register after every listener that answers a request locally or cuts it, so that only the model's own chunks count. */
export function registerBudgetHooks(guard: LoopGuard): void {
  const { host } = guard
  const hasTimeBudget = () => host.settings.maxMinutesPerTask > 0
  const getAgent = ({ sessionId }: ModelRequest) => (sessionId ? host.getAgent(sessionId) : undefined)
  registerClockHooks(guard)
  trackCalls(host, operations, hasTimeBudget)
  trackStreams(host, operations, (request) => (hasTimeBudget() && !request.purpose ? getAgent(request) : undefined))
  host.onStream((request) => {
    const agent = !request.purpose || request.purpose === 'compaction' ? getAgent(request) : undefined
    if (!agent) return undefined
    // The time budget ran out between the step's start and its request.
    if (!request.purpose && getTermination(agent)?.stage === 'pending')
      return endWithText(guard.stopStrings.timeoutMark)
    return createUsageWatcher(guard.getSharedState(agent), agent, request)
  })
}
