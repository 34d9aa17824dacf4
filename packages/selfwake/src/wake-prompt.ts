import {
  type GateContext,
  getIdleStartTime,
  isTaskStopped,
  selectBriefingAlerts,
  type TrackedAlert,
} from '@dsh-bridle/core/gates'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { truncateText } from '@dsh-bridle/core/utils'
import { formatConversationName } from './alerts/message.ts'
import type { SchedulerEnvironment } from './environment.ts'

const MAX_TODO_COUNT = 10
const MAX_TODO_LENGTH = 200

export interface PromptSource {
  conversationId: string
  line: string
  isBuiltIn: boolean
  /** As it was before the wake was claimed. */
  context: GateContext
  /** Of all conversations, newest first. */
  alerts: readonly TrackedAlert[]
}

/** The model's input. Of another conversation it has only the name and the event, since the provider may differ. */
export function createWakePrompt(environment: SchedulerEnvironment, source: PromptSource) {
  const { conversationId, line, isBuiltIn, context, alerts } = source
  const { strings, settings } = environment
  const { now, state, zone } = context
  const allowTools = settings.allowTools && !isTaskStopped(state, alerts, conversationId)
  const todos = environment
    .listTodos(conversationId)
    .filter(({ status }) => status !== 'completed')
    .map(({ content }) => truncateText(content.replace(/\s+/g, ' '), MAX_TODO_LENGTH))
  const alertLines = selectBriefingAlerts(state, alerts).map((alert) => {
    const name = alert.conversation === conversationId ? strings.thisConversation : formatConversationName(alert)
    const event = strings.formatLabelled(name, strings.alerts.formatEvent(alert, now))
    return maskSecrets(`${zone.formatTime(alert.timestamp)} ${event}`)
  })
  const text = strings.formatPrompt({
    line,
    isBuiltIn,
    allowTools,
    localTime: `${zone.formatTime(now)} (${zone.name})`,
    idleMs: now - (state.lastActiveAt ?? getIdleStartTime(context)),
    unanswered: state.unanswered,
    todos: todos.slice(0, MAX_TODO_COUNT),
    todoCount: todos.length,
    alertLines,
  })
  return { text, allowTools }
}
