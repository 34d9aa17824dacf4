// What a wake tells the model, and how its reply is read.
import type { Alert } from './alerts.ts'
import type { WakeState } from './state.ts'

const MAX_ALERT_COUNT = 10

/** The reply with which the model declines. The chat shows it, so it is a phrase rather than a token. */
export const DECLINE_REPLIES = { en: '(nothing to add)', zh: '（没有要补充的）' }

const normalizeReply = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')

/** Whether the whole of `text` is a decline in either language, ignoring case, punctuation and markup. */
export function isDeclineReply(text: string): boolean {
  return Object.values(DECLINE_REPLIES).map(normalizeReply).includes(normalizeReply(text))
}

/** The alerts since the user's last message, and the requests that are still pending; oldest first. */
export function selectBriefingAlerts({ conversation }: WakeState, alerts: readonly Alert[]): Alert[] {
  return alerts
    .filter(({ timestamp, isPending }) => isPending || timestamp >= (conversation?.promptedAt ?? -Infinity))
    .slice(0, MAX_ALERT_COUNT)
    .reverse()
}

/** Whether loop-guard stopped conversation `id`, and the user has not written there since. */
export function isTaskStopped({ conversation }: WakeState, alerts: readonly Alert[], id: string): boolean {
  const promptedAt = conversation?.id === id ? conversation.promptedAt : -Infinity
  return alerts.some((alert) => alert.kind === 'stop' && alert.conversation === id && alert.timestamp >= promptedAt)
}
