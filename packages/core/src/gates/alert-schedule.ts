// Decides which alerts a channel has yet to receive, and when they are due.
import { MINUTE, SECOND } from '../utils/index.ts'
import { type Alert, isPendingKind, readNumber, type SourceEntry } from './alerts.ts'

/** Per channel, counting failed attempts. */
export const ALERT_RATE_LIMIT = { count: 10, windowMs: 10 * MINUTE }
const MAX_BACKOFF_MS = 30 * MINUTE
const POLL_INTERVAL_MS = { min: 100, max: 15 * SECOND }

export interface AlertSettings {
  alertDelayMinutes: number
  minIdleMinutes: number
  mutedAlerts: readonly string[]
}

/** `skipped`: seen or resolved before it was sent, muted, or without a channel. `failed`: no retry remains. */
export type DeliveryState = 'unsent' | 'sent' | 'failed' | 'skipped'

const getMaxDelayMs = (settings: AlertSettings) =>
  Math.min(settings.alertDelayMinutes, settings.minIdleMinutes) * MINUTE

export function getPollIntervalMs(settings: AlertSettings): number {
  return Math.min(Math.max(getMaxDelayMs(settings) / 8, POLL_INTERVAL_MS.min), POLL_INTERVAL_MS.max)
}

/** Whether `channelId` has yet to receive `alert`. A request that the user saw and left unanswered still counts. */
export function isUnsentOn(alert: Alert, channelId: string, settings: AlertSettings): boolean {
  return (
    (isPendingKind(alert.kind) ? alert.isPending : !alert.isSeen) &&
    alert.channelIds.includes(channelId) &&
    !alert.sentChannelIds.includes(channelId) &&
    !alert.rejectedChannelIds.includes(channelId) &&
    !settings.mutedAlerts.includes(alert.kind)
  )
}

/** An alert is `sent` once any channel has delivered it. `channelIds` are the channels that are enabled now. */
export function getDeliveryState(alert: Alert, channelIds: readonly string[], settings: AlertSettings): DeliveryState {
  if (alert.sentChannelIds.length > 0) return 'sent'
  if (channelIds.some((channelId) => isUnsentOn(alert, channelId, settings))) return 'unsent'
  return alert.rejectedChannelIds.length > 0 ? 'failed' : 'skipped'
}

export interface AlertViewContext {
  now: number
  /** Whether a focused page of this process displays the alert's conversation. */
  isDisplayed: boolean
  /** The time of the user's last input in the alert's conversation. */
  lastInputTime: number | undefined
  /** Whether the conversation belongs to another running process, which alone knows what its pages display. */
  isInOtherProcess: boolean
}

/** Whether the user may be looking at `alert`. A page that has had no input for `minIdleMinutes` is unattended. */
export function isPossiblyInView(alert: Alert, context: AlertViewContext, settings: AlertSettings): boolean {
  const { now, isDisplayed, lastInputTime = -Infinity, isInOtherProcess } = context
  const minIdleMs = settings.minIdleMinutes * MINUTE
  if (isInOtherProcess && now - alert.timestamp < minIdleMs + getMaxDelayMs(settings)) return true
  return isDisplayed && now - lastInputTime < minIdleMs
}

/** Whether one of `alerts` cannot wait for further ones. One poll interval is reserved to record it, and one to send. */
export function isBatchDue(alerts: readonly Alert[], now: number, settings: AlertSettings): boolean {
  const waitMs = getMaxDelayMs(settings) - 2 * getPollIntervalMs(settings)
  return alerts.some(({ timestamp }) => now - timestamp >= waitMs || timestamp > now)
}

/** The `alert-delivery` entries of `channelId`, newest first. Those after `now` predate a clock rollback. */
export function listAttempts<Entry extends SourceEntry>(entries: readonly Entry[], channelId: string, now: number) {
  return entries.filter(
    ({ kind, fields, timestamp }) => kind === 'alert-delivery' && fields.channelId === channelId && timestamp <= now,
  )
}

export function isRateLimited(attempts: readonly SourceEntry[], now: number): boolean {
  return now - (attempts[ALERT_RATE_LIMIT.count - 1]?.timestamp ?? -Infinity) < ALERT_RATE_LIMIT.windowMs
}

/** The end of the back-off, which starts at two poll intervals and doubles with each consecutive failure. */
export function getRetryTime(attempts: readonly SourceEntry[], settings: AlertSettings): number {
  const [latest] = attempts
  if (!latest || latest.fields.isSent) return -Infinity
  const successIndex = attempts.findIndex(({ fields }) => fields.isSent)
  const failureCount = successIndex < 0 ? attempts.length : successIndex
  const backoffMs = Math.min(getPollIntervalMs(settings) * 2 ** failureCount, MAX_BACKOFF_MS)
  return latest.timestamp + Math.max(backoffMs, readNumber(latest.fields.retryAfterMs) ?? 0)
}
