import { isDeclineReply } from '@dsh-bridle/core/gates'
import {
  abortTurn,
  type Agent,
  AgentListeners,
  CONTEXT_OVERFLOW_CODE,
  enforceTerminations,
  getTokenHeadroom,
  getTurnInfo,
  type Host,
  isWorkRequest,
  type Listeners,
  listTodos,
  onGoalStart,
  onTurnEvent,
  resumeWork,
  startTurn,
  terminateTurn,
  type TurnEvent,
  writeTodos,
} from '@dsh-bridle/core/host'
import { MINUTE } from '@dsh-bridle/core/utils'
import type { WakeTurnResult } from './environment.ts'
import type { Settings } from './settings.ts'
import { stringsByLanguage } from './strings/index.ts'

type TurnEnd = Extract<TurnEvent, { kind: 'end' }>

interface WakeTurn {
  agent: Agent
  allowTools: boolean
  /** Below 0 once a step past the limit has begun. */
  remainingSteps: number
  /** The model's latest non-empty text. */
  replyText?: string
  /** Set when a denied tool call lowered `remainingSteps`, so that `maxSteps` is not the cause of the termination. */
  isLimitLowered: boolean
  /** Why selfwake ended the turn early. */
  abortCause?: 'preempted' | 'DEADLINE' | 'CONTEXT_FULL'
  hasNewGoal: boolean
}

function getReplyResult({ replyText }: WakeTurn): WakeTurnResult | undefined {
  if (!replyText) return undefined
  return isDeclineReply(replyText) ? { outcome: 'declined' } : { outcome: 'spoken', replyText }
}

/** The result of a wake that the user or work preempted: it is not a failure, and it is not retried. */
const getPreemptedResult = (turn: WakeTurn): WakeTurnResult => getReplyResult(turn) ?? { outcome: 'dropped' }

function getTurnResult(turn: WakeTurn, { reason, errorCode, httpStatus, stoppedBy }: TurnEnd): WakeTurnResult {
  if (stoppedBy === 'user' || turn.abortCause === 'preempted') return getPreemptedResult(turn)
  if (stoppedBy === 'disposed') return { outcome: 'interrupted' }
  if (turn.abortCause) return getReplyResult(turn) ?? { outcome: 'failed', code: turn.abortCause }
  if (reason !== 'completed' && reason !== 'max-tokens')
    return { outcome: 'failed', code: errorCode ?? reason, httpStatus }
  const limitCode = turn.isLimitLowered ? 'TOOL_CALLS_DENIED' : 'STEP_LIMIT'
  return getReplyResult(turn) ?? { outcome: 'failed', code: turn.remainingSteps >= 0 ? 'EMPTY_REPLY' : limitCode }
}

function abortWakeTurn(turn: WakeTurn, cause: NonNullable<WakeTurn['abortCause']>): void {
  turn.abortCause ??= cause
  abortTurn(turn.agent, `selfwake: ${cause}`)
}

function trackWakeTurn(listeners: Listeners, turn: WakeTurn, onEnd: (event: TurnEnd) => void): void {
  onTurnEvent(listeners, ['step', 'reply', 'end'], (session, event) => {
    if (session !== turn.agent.session) return
    if (event.kind === 'step') turn.remainingSteps--
    else if (event.kind === 'reply' && turn.remainingSteps >= 0 && !turn.abortCause) turn.replyText = event.text
    else if (event.kind === 'end') onEnd(event)
  })
}

/**
 * Aborts the wake when work arrives. The work then gets a turn of its own instead of joining the wake's, so it has its
 * tools, and it stays in its own task, which loop-guard may have stopped.
 */
function yieldToWork(host: Host<Settings>, listeners: Listeners, turn: WakeTurn, promptId: string): void {
  listeners.on('agent/inbox/inserted', ({ agent, message }) => {
    if (agent === turn.agent && message.id !== promptId && isWorkRequest(host, agent, message))
      abortWakeTurn(turn, 'preempted')
  })
  onGoalStart(listeners, (session) => {
    if (session !== turn.agent.session) return
    turn.hasNewGoal = true
    abortWakeTurn(turn, 'preempted')
  })
}

/** Restores the To-dos panel, and ends the wake where DSH would otherwise prune or compact the conversation. */
function preserveConversation(listeners: Listeners, turn: WakeTurn): void {
  const todos = listTodos(turn.agent)
  listeners.registerHook(
    'agent/pre-step',
    async ({ agent, step, signal }, next) => {
      if (agent !== turn.agent) return next()
      if (step === 1 && todos.length > 0) await writeTodos(agent, todos, signal)
      if (step === 1 || getTokenHeadroom(agent) > 0) return next()
      turn.abortCause ??= 'CONTEXT_FULL'
      return { kind: 'reject' }
    },
    { prepend: true },
  )
  listeners.registerHook(
    'agent/request-error',
    ({ agent, failure }, next) => (agent === turn.agent && failure.code === CONTEXT_OVERFLOW_CODE ? undefined : next()),
    { prepend: true },
  )
}

/**
 * Denies tool calls and limits steps. It changes no setting of the agent, so there is nothing to restore. The tool list
 * stays intact: vLLM rejects an empty one, and on DSH 0.2 an empty one can leave every tool deferred permanently.
 */
function restrictWakeTurn(host: Host<Settings>, listeners: Listeners, turn: WakeTurn): void {
  const { allowTools } = turn
  const { maxSteps } = host.settings
  const strings = stringsByLanguage[host.language]

  // Outermost, or another plugin's approval prompt would block the wake while the user is away.
  listeners.registerHook(
    'tools/pre-execute',
    (call, next) => {
      if (call.agent !== turn.agent || (allowTools && turn.remainingSteps > 0)) return next()
      // After a denial the model gets one more request, to answer in text.
      turn.isLimitLowered ||= turn.remainingSteps > 1
      turn.remainingSteps = Math.min(turn.remainingSteps, 1)
      return { kind: 'deny', reason: allowTools ? strings.lastStep : strings.noTools }
    },
    { prepend: true },
  )

  // Added to the step itself: a notice in the inbox could outlive the wake and reach the user's turn.
  listeners.registerHook('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    if (!allowTools || agent !== turn.agent || turn.remainingSteps !== 1 || decision.kind !== 'enter') return decision
    return { ...decision, messages: [...decision.messages, host.createNotice(agent, strings.lastStep)] }
  })

  onTurnEvent(listeners, ['step'], (session) => {
    if (session !== turn.agent.session || turn.remainingSteps !== -1) return
    terminateTurn(turn.agent, {
      reason: turn.isLimitLowered ? strings.toolCallsDenied : strings.stepLimit(maxSteps),
      // DSH 0.2 shows only a turn's last message, so the model's text is repeated there.
      formatFinalMessage(reason) {
        if (!turn.replyText) return reason
        return allowTools ? `${turn.replyText}\n\n${reason}` : turn.replyText
      },
    })
  })
  enforceTerminations(host, listeners)
}

/** Starts a wake's turn in an idle conversation and resolves with how that turn, and no later one, ended. */
export function runWakeTurn(
  host: Host<Settings>,
  conversationId: string,
  text: string,
  allowTools: boolean,
): Promise<WakeTurnResult> {
  return new Promise((resolve) => {
    const agent = host.getAgent(conversationId)
    if (agent?.status !== 'idle') return resolve({ outcome: 'dropped' })
    const strings = stringsByLanguage[host.language]
    const prompt = host.createNotice(agent, text, strings.promptSummary)
    const remainingSteps = host.settings.maxSteps || Infinity
    const turn: WakeTurn = { agent, allowTools, remainingSteps, isLimitLowered: false, hasNewGoal: false }
    const listeners = new AgentListeners(host, agent)
    // Not `host.setTimer`: like `listeners`, the deadline outlives a reload or unload of the plugin.
    const onDeadline = listeners.catchErrors('wake', () => abortWakeTurn(turn, 'DEADLINE'))
    const timer = setTimeout(onDeadline, host.settings.maxWakeMinutes * MINUTE).unref()
    const finishTurn = (result: WakeTurnResult) => {
      clearTimeout(timer)
      listeners.removeListeners()
      resolve(result)
    }
    // DSH leaves its inbox waiting after a turn that was aborted or failed.
    const resumeWaitingWork = listeners.catchErrors('wake', async () => {
      const wakeTurnInfo = getTurnInfo(agent.session)
      await agent.whenIdle()
      if (getTurnInfo(agent.session) === wakeTurnInfo)
        await resumeWork(agent, host.createNotice(agent, strings.wakeEnded), turn.hasNewGoal)
    })
    // First, so that `remainingSteps` is current when the restriction reads it.
    trackWakeTurn(listeners, turn, (event) => {
      finishTurn(getTurnResult(turn, event))
      if (event.stoppedBy !== 'user' && event.stoppedBy !== 'disposed') void resumeWaitingWork()
    })
    yieldToWork(host, listeners, turn, prompt.id)
    restrictWakeTurn(host, listeners, turn)
    preserveConversation(listeners, turn)
    // The turn's own end comes first; this settles a wake whose turn never began.
    startTurn(agent, prompt).then(
      () => finishTurn(getPreemptedResult(turn)),
      () => finishTurn({ outcome: 'failed', code: 'NOT_ACCEPTED' }),
    )
  })
}
