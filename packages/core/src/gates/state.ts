import { DAY } from '../utils/index.ts'

/**
 * Values stored in `state.json`. `sending`: claimed, in flight. `failed`: the model did not reply (`notified` is true
 * if a fallback notification was sent) or the notifier failed. `dropped`: preempted by the user or by work. `interrupted`:
 * DSH exited before the outcome was known.
 */
export const WAKE_OUTCOMES = ['sending', 'spoken', 'declined', 'notified', 'failed', 'dropped', 'interrupted'] as const
export type WakeOutcome = (typeof WAKE_OUTCOMES)[number]

export interface Wake {
  id: string
  at: number
  /** The DSH process that claimed it. */
  pid: number
  /** Requested by the user; counts toward no limit. */
  manual: boolean
  outcome: WakeOutcome
  notified: boolean
  /** Set if a human message arrived while the wake was in flight, so its outcome changes no counter. */
  answered?: boolean | undefined
}

/** State shared by all DSH processes. Times are Unix milliseconds. The property names are the keys of `state.json`. */
export interface WakeState {
  lastFiredAt: number | null
  unanswered: number
  lastLine: string
  lastActiveAt: number | null
  /** The conversation of the last human message or goal, which was at `promptedAt`. */
  conversation: { id: string; usedAt: number; promptedAt: number } | null
  /** Lease of the process in which `conversation` is loaded. Other processes send no wake while it is valid. */
  holder: { pid: number; until: number } | null
  /** Number of consecutive wakes on which the model failed. */
  failures: number
  /** Set when the model declines a wake. `latestAlertId` is the newest alert of that time. */
  decline: { latestAlertId: string | null } | null
  pausedAt: number | null
  pausedUntil: number | null
  browserTimeZone: string | null
  /** Wall-clock time of the last write. A lower reading indicates a clock rollback. */
  checkedAt: number | null
  wakes: Wake[]
}

export const INITIAL_STATE: WakeState = {
  lastFiredAt: null,
  unanswered: 0,
  lastLine: '',
  lastActiveAt: null,
  conversation: null,
  holder: null,
  failures: 0,
  decline: null,
  pausedAt: null,
  pausedUntil: null,
  browserTimeZone: null,
  checkedAt: null,
  wakes: [],
}

/** User activity: a message or goal, a command, or the end of a turn that the user started. */
export interface UserActivity {
  kind: 'message' | 'command' | 'turnEnd'
  timestamp: number
  conversationId: string
}

/**
 * Upper bound of `dailyMax`, and the number of scheduled wakes retained, since the daily count is computed from
 * `wakes`.
 */
export const MAX_DAILY_WAKES = 1000
const MAX_MANUAL_WAKES = 20
const WAKE_RETENTION_MS = 2 * DAY

/**
 * If `now` precedes the latest stored time, shifts the times that are now in the future back by the difference. Earlier
 * times stay: they may predate the clock's error, and shifting them would end a pause and reset the daily count.
 */
export function correctClockRollback(state: WakeState, now: number): WakeState {
  const latest = Math.max(state.checkedAt ?? 0, state.lastFiredAt ?? 0, state.lastActiveAt ?? 0)
  if (latest <= now) return { ...state, checkedAt: now }
  const rollbackMs = latest - now
  const shiftTime = (time: number) => (time > now ? time - rollbackMs : time)
  const { conversation, holder, pausedAt, pausedUntil } = state
  return {
    ...state,
    checkedAt: now,
    lastFiredAt: state.lastFiredAt && shiftTime(state.lastFiredAt),
    lastActiveAt: state.lastActiveAt && shiftTime(state.lastActiveAt),
    pausedAt: pausedAt && shiftTime(pausedAt),
    pausedUntil: pausedUntil && pausedAt && pausedAt > now ? pausedUntil - rollbackMs : pausedUntil,
    conversation: conversation && {
      ...conversation,
      usedAt: shiftTime(conversation.usedAt),
      promptedAt: shiftTime(conversation.promptedAt),
    },
    holder: holder && { ...holder, until: holder.until - rollbackMs },
    wakes: state.wakes.map((wake) => ({ ...wake, at: shiftTime(wake.at) })),
  }
}

export function recordActivity(state: WakeState, { kind, timestamp, conversationId: id }: UserActivity): WakeState {
  const active = { ...state, lastActiveAt: Math.max(state.lastActiveAt ?? timestamp, timestamp) }
  if (kind !== 'message') {
    const { conversation } = state
    return conversation?.id === id ? { ...active, conversation: { ...conversation, usedAt: timestamp } } : active
  }
  return {
    ...active,
    unanswered: 0,
    failures: 0,
    decline: null,
    conversation: { id, usedAt: timestamp, promptedAt: timestamp },
    wakes: state.wakes.map((wake) => (wake.outcome === 'sending' ? { ...wake, answered: true } : wake)),
  }
}

/**
 * Records `wake` before it is sent, so a crash can lose a wake but never repeat it (at-most-once delivery). The last
 * `dailyMax` scheduled wakes are retained regardless of age, since `wake.at` may come from a fast clock.
 */
export function claimWake(state: WakeState, wake: Wake, line: string, dailyMax = 0): WakeState {
  const wakes = [...state.wakes, wake]
  const isRecent = ({ at }: Wake) => wake.at - at <= WAKE_RETENTION_MS
  const scheduled = wakes.filter(({ manual }) => !manual).slice(-MAX_DAILY_WAKES)
  const retained = new Set([
    ...wakes.filter((entry) => entry.manual && isRecent(entry)).slice(-MAX_MANUAL_WAKES),
    ...scheduled.filter((entry, index) => isRecent(entry) || index >= scheduled.length - dailyMax),
  ])
  const counters = wake.manual ? {} : { lastFiredAt: wake.at, unanswered: state.unanswered + 1, decline: null }
  return { ...state, ...counters, lastLine: line, wakes: wakes.filter((entry) => retained.has(entry)) }
}

/** An `interrupted` wake may have been delivered, so it counts. */
function hasReachedUser({ outcome, notified }: Wake): boolean {
  return notified || outcome === 'spoken' || outcome === 'interrupted'
}

/**
 * Stores the outcome of `finishedWake`. `isModelCalled` distinguishes a model failure from a notifier failure, and
 * `latestAlertId` is the newest alert when the wake was claimed.
 */
export function recordWakeOutcome(
  state: WakeState,
  finishedWake: Wake,
  isModelCalled: boolean,
  latestAlertId: string | null = null,
): WakeState {
  const { id, outcome, notified, manual } = finishedWake
  const updated = {
    ...state,
    failures: outcome === 'spoken' || outcome === 'declined' ? 0 : state.failures,
    wakes: state.wakes.map((wake) => (wake.id === id ? { ...wake, outcome, notified } : wake)),
  }
  if (manual || state.wakes.some((wake) => wake.id === id && wake.answered)) return updated
  return {
    ...updated,
    failures: updated.failures + (isModelCalled && outcome === 'failed' ? 1 : 0),
    unanswered: hasReachedUser(finishedWake) ? state.unanswered : Math.max(state.unanswered - 1, 0),
    decline: outcome === 'declined' ? { latestAlertId } : state.decline,
  }
}
