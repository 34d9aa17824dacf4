import { type DeliveryRoute, hasUnsentAlert, type Wake } from '@dsh-bridle/core/gates'
import { mergeResults } from './channels/index.ts'
import type { SchedulerEnvironment } from './environment.ts'
import type { DeliveryResult, NotificationResult } from './journal-format.ts'
import type { SelfwakeStrings } from './strings/index.ts'
import { createWakePrompt, type PromptSource } from './wake-prompt.ts'

export interface WakeRequest extends PromptSource {
  kind: 'request'
  wake: Wake
  route: DeliveryRoute
}

/** Sends the claimed wake and resolves to its result. */
export async function deliverWake(environment: SchedulerEnvironment, request: WakeRequest): Promise<DeliveryResult> {
  const { strings } = environment
  const { wake, route, line, conversationId } = request
  async function notifyUser(trigger: 'wake' | 'unread-reply', replyText?: string): Promise<NotificationResult> {
    const title = trigger === 'wake' ? strings.titles.wake : strings.titles.unreadReply
    const body = trigger === 'wake' ? line : strings.unreadReplyBody
    const conversationText = replyText?.trim()
    const result = mergeResults(await environment.sendNotification({ title, body, conversationText }))
    environment.recordEntry(conversationId, { kind: 'notification', fields: { trigger, wakeId: wake.id, ...result } })
    return result
  }

  if (route.kind === 'notification') {
    const notification = await notifyUser('wake')
    return { outcome: notification.isSent ? 'notified' : 'failed', fallbackReason: route.fallbackReason, notification }
  }

  const { text, allowTools } = createWakePrompt(environment, request)
  const turnResult = await environment.runWakeTurn(conversationId, text, allowTools)
  // An alert may have occurred during the turn.
  const canNotify = environment.settings.notify && (wake.manual || !hasUnsentAlert(await environment.listAlerts()))
  if (turnResult.outcome === 'failed') {
    const notification = canNotify ? await notifyUser('wake') : undefined
    return { outcome: 'failed', errorCode: turnResult.code, httpStatus: turnResult.httpStatus, notification }
  }
  const { presence } = environment.page
  const isUnread = turnResult.outcome === 'spoken' && (presence === 'hidden' || presence === 'closed')
  const notification = isUnread && canNotify ? await notifyUser('unread-reply', turnResult.replyText) : undefined
  return { outcome: turnResult.outcome, notification }
}

export function formatDeliveryResult(result: DeliveryResult, strings: SelfwakeStrings): string {
  const { outcome, fallbackReason, errorCode, httpStatus, notification } = result
  let text = strings.outcomes[outcome]
  if (fallbackReason) text = strings.fallbackReasons[fallbackReason]
  else if (errorCode !== undefined) text = strings.formatModelFailure(errorCode, httpStatus)
  return notification ? strings.joinSentences(text, strings.formatNotificationResult(notification)) : text
}

/** Writes the `result` of `wake` to the journal and to `selfwake.log`. */
export function recordWake(
  environment: SchedulerEnvironment,
  { id: wakeId, at: startedAt, manual: isManual }: Wake,
  result: DeliveryResult,
  conversationId?: string,
): Promise<void> {
  const { outcome, fallbackReason, errorCode, httpStatus } = result
  const fields = { wakeId, startedAt, isManual, outcome, fallbackReason, errorCode, httpStatus }
  environment.recordEntry(conversationId, { kind: 'wake', fields })
  const text = formatDeliveryResult(result, environment.strings)
  return environment.writeLog('wake', `${outcome}${isManual ? ' (now)' : ''}: ${text}`)
}
