import type { WakeOutcome } from '@dsh-bridle/core/gates'

/**
 * The JSON that `/selfwake` and the settings card display. Times are Unix milliseconds. Every string except `name`,
 * `outcome` and `timeZone` is localized plain text with secrets masked.
 */
export interface SchedulerStatus {
  now: number
  /** The IANA zone of the quiet hours and the day. */
  timeZone: string
  /** The skip reason, or that a wake is due. */
  summary: string
  silent: boolean
  /** The four gates, in the manual's order. */
  gates: GateStatus[]
  /** The earliest next wake; `at` is null if none will occur without user action. */
  next: { at: number | null; text: string }
  /** From `start` (inclusive) to `end` (exclusive), in hours; may cross midnight. Null when there are none. */
  quietHours: { start: number; end: number } | null
  /** The last 24 hours, oldest first. */
  wakes: WakeStatus[]
  /** The daily count, the current route, and the pool error if any. */
  notes: string[]
}

export interface AlertStatus {
  /** The alerts that some channel has yet to receive. */
  unsentCount: number
  /** The unsent count, and each channel's latest attempt with its cause of failure and next retry. */
  notes: string[]
  /** The attempts of the last 24 hours, newest first; at most 20 per channel. */
  attempts: { timestamp: number; isSent: boolean; text: string }[]
}

export interface SelfwakeStatus extends SchedulerStatus {
  alerts: AlertStatus
}

export interface GateStatus {
  name: 'interval' | 'idle' | 'unanswered' | 'quietHours'
  open: boolean
  label: string
  detail: string
}

export interface WakeStatus {
  at: number
  outcome: WakeOutcome
  /** From `/selfwake now` or the test button. */
  manual: boolean
  text: string
}

/** The response of the `test` endpoint, which is equivalent to `/selfwake now`. */
export interface ManualWakeResult {
  ok: boolean
  text: string
}
