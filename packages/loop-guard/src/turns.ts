import {
  type Agent,
  getMessageOrigin,
  getTask,
  getTermination,
  getTurnInfo,
  isPrompt,
  type Message,
} from '@dsh-bridle/core/host'
import { getHeadAndTail } from '@dsh-bridle/core/utils'
import { getAgentState, resetEscalation, TaskState, TurnState } from './state.ts'
import type { LoopGuard } from './guard.ts'
import type { Trigger } from './interventions.ts'
import { checkStepBudgets } from './budgets.ts'
import { checkScheduleFiring, enforceTaskStop } from './stops.ts'
import { checkSubagentStart, recordSubagentReport } from './subagents.ts'

/** `RepetitionDetector` reads only this many characters at each end of a request. */
const REQUEST_EDGE_LENGTH = 2000

function getRequestText({ content }: Message): string {
  const text = content.map((block) => block.text ?? '').join('\n')
  return getHeadAndTail(text, REQUEST_EDGE_LENGTH)
}

/** Updates the state of `agent` from a step's input. A prompt, or a parent's next message, clears the history. */
function startStep(
  guard: LoopGuard,
  agent: Agent,
  turnNumber: number,
  stepNumber: number,
  messages: readonly Message[],
): void {
  const state = getAgentState(agent)
  if (state.turn.number !== turnNumber) state.turn = new TurnState(turnNumber)
  const task = getTask(guard.host, agent)
  const origin = stepNumber === 1 ? getTurnInfo(agent.session)?.origin : undefined
  const prompt = messages.findLast(isPrompt)
  if (prompt || origin === 'parent' || origin === 'goal-resume') resetEscalation(agent, task)
  state.task = state.taskStates.get(task) ?? new TaskState()
  state.taskStates.set(task, state.task)
  // A retry has no content and continues the previous request.
  if (prompt?.content.length) state.request = getRequestText(prompt)
  if (stepNumber === 1) {
    state.turn.isGoalRound = origin === 'goal-round' || origin === 'goal-resume'
    // Each goal round may repeat the previous one's calls, but a job's or a subagent's turn continues their counts.
    state.task.detector.endRound({ keepsCounts: !state.turn.isGoalRound })
  }
  guard.advanceEscalation(agent, { type: 'message-start' })
  state.task.detector.startMessage()
}

function checkGoalRound(guard: LoopGuard, agent: Agent): void {
  const { task, turn } = getAgentState(agent)
  const round = task.detector.endRound({ keepsCounts: true })
  guard.advanceEscalation(agent, { type: 'turn-end', hasProgress: round.hasProgress })
  const verdict = task.goal.checkRound(
    { ...round, isGoalRound: turn.isGoalRound, reply: turn.reply },
    guard.host.settings,
  )
  if (!verdict) return
  const trigger: Trigger = { rule: 'goal-no-progress', count: verdict.roundCount }
  if (verdict.action === 'terminate') guard.terminateTurn(agent, trigger)
  else task.goalReminder = trigger
}

export function registerTurnHooks(guard: LoopGuard): void {
  const { host } = guard

  host.registerHook('agent/pre-step', async ({ agent, messages, turn, step }, next) => {
    startStep(guard, agent, turn, step, messages)
    for (const message of messages) {
      if (getMessageOrigin(host, agent, message) === 'subagent') await recordSubagentReport(guard, agent, message)
    }
    const decision = await next()
    const { task } = getAgentState(agent)
    const trigger = task.goalReminder
    if (decision.kind !== 'enter' || !trigger) return decision
    task.goalReminder = undefined
    return { ...decision, messages: [...decision.messages, guard.createReminder(agent, trigger)] }
  })

  host.on('agent/turn-stopping', ({ agent }) => {
    if (!getTermination(agent) && guard.isWatched(agent)) checkGoalRound(guard, agent)
  })
}

/** Decides whether a step may make a model request. Register after `enforceTerminations`. */
export function registerStepChecks(guard: LoopGuard): void {
  guard.host.registerHook('agent/pre-step', async ({ agent, messages, turn, step }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    if (step === 1) checkScheduleFiring(guard, agent)
    const reminders = checkStepBudgets(guard, agent, step)
    enforceTaskStop(guard, agent)
    const prompt = turn === 1 && step === 1 ? messages.find(isPrompt) : undefined
    if (prompt && !getTermination(agent)) checkSubagentStart(guard, agent, prompt)
    return reminders.length > 0 ? { ...decision, messages: [...decision.messages, ...reminders] } : decision
  })
}
