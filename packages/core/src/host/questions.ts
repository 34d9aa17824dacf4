import { classifyTool } from '../calls/index.ts'
import { onTurnEvent } from './conversations.ts'
import type { Session, ToolResult } from './dsh.ts'
import type { Listeners } from './listeners.ts'
import { isPrompt } from './tasks.ts'

/** Whether `tool` blocks until the user answers. DSH 0.1 has no other signal for a question. */
const isQuestionTool = (tool: string) => classifyTool(tool, undefined).role === 'question'

/** `blocking`: the agent waits for the answer. `expired`: a timed question (0.2) that can still be answered. */
type QuestionState = 'blocking' | 'expired'

/** Each session's pending questions by id. Module-level, so that it outlives a config reload. */
const pendingQuestions = new WeakMap<Session, Map<string, QuestionState>>()

const isExpiredQuestion = ({ value }: ToolResult) => (value as { pending?: unknown } | undefined)?.pending === true

/** Whether the agent of `session` is waiting for an answer. It requires `onQuestionChange`. */
export function hasBlockingQuestion(session: Session): boolean {
  return (
    pendingQuestions
      .get(session)
      ?.values()
      .some((state) => state === 'blocking') ?? false
  )
}

/** Calls `listener` when a question to the user becomes pending, and when it no longer is. */
export function onQuestionChange(
  host: Listeners,
  listener: (session: Session, questionId: string, isPending: boolean) => void,
): void {
  const getQuestionIds = (session: Session, state: QuestionState) =>
    [...(pendingQuestions.get(session) ?? [])].filter((entry) => entry[1] === state).map(([id]) => id)
  const openQuestion = (session: Session, id: string) => {
    pendingQuestions.set(session, (pendingQuestions.get(session) ?? new Map()).set(id, 'blocking'))
    listener(session, id, true)
  }
  const closeQuestion = (session: Session, id: string) => {
    if (pendingQuestions.get(session)?.delete(id)) listener(session, id, false)
  }

  host.registerHook('tools/pre-execute', (call, next) => {
    if (call.agent && isQuestionTool(call.name)) openQuestion(call.agent.session, call.callId)
    return next()
  })
  host.on('tools/result', ({ agent, name, callId }, result) => {
    if (!agent || !isQuestionTool(name)) return
    if (isExpiredQuestion(result)) pendingQuestions.get(agent.session)?.set(callId, 'expired')
    else closeQuestion(agent.session, callId)
  })
  // Covers other plugins' questions. The tools above fire this hook too, and must not count twice.
  host.registerHook(
    'user-questions/request',
    ({ agent }, next) => {
      if (!agent || getQuestionIds(agent.session, 'blocking').length > 0) return next()
      const id = crypto.randomUUID()
      openQuestion(agent.session, id)
      return next().finally(() => closeQuestion(agent.session, id))
    },
    { prepend: true },
  )
  onTurnEvent(host, ['end'], (session) => {
    for (const id of getQuestionIds(session, 'blocking')) closeQuestion(session, id)
  })
  // Whether the message answers an expired question or ignores it, the user has seen that question.
  host.on('agent/inbox/inserted', ({ agent: { session }, message }) => {
    if (isPrompt(message)) for (const id of getQuestionIds(session, 'expired')) closeQuestion(session, id)
  })
}
