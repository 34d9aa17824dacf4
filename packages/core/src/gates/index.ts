export {
  ALERT_RATE_LIMIT,
  type DeliveryState,
  getDeliveryState,
  getPollIntervalMs,
  getRetryTime,
  isBatchDue,
  isPossiblyInView,
  isRateLimited,
  isUnsentOn,
  listAttempts,
} from './alert-schedule.ts'
export { type Alert, ALERT_KINDS, type AlertKind, collectAlerts, listOpenEntries, type PendingKind } from './alerts.ts'
export { DECLINE_REPLIES, isDeclineReply, isTaskStopped, selectBriefingAlerts } from './briefing.ts'
export {
  findClosedGate,
  findEarliestWakeTime,
  isGateOpen,
  getIdleStartTime,
  countWakesOnDay,
} from './gates.ts'
export type { Gate, GateContext } from './gates.ts'
export { advanceMonitoring, type Monitoring, startMonitoring } from './monitoring.ts'
export { MAX_LINE_LENGTH, parsePool, pickLine } from './pool.ts'
export type { ParsedPool } from './pool.ts'
export { FALLBACK_REASONS, findFallbackReason, MAX_FAILURES } from './route.ts'
export type { ConversationState, FallbackReason } from './route.ts'
export {
  claimWake,
  correctClockRollback,
  INITIAL_STATE,
  MAX_DAILY_WAKES,
  WAKE_OUTCOMES,
  recordActivity,
  recordWakeOutcome,
} from './state.ts'
export type { UserActivity, WakeOutcome, Wake, WakeState } from './state.ts'
export { checkTimeZoneName, isTimeZone, createTimeZone, parseDuration } from './time.ts'
export type { TimeZone } from './time.ts'
export {
  chooseRoute,
  chooseScheduledRoute,
  createLease,
  evaluateWake,
  findDisabledVerdict,
  hasUnsentAlert,
  resolveHolder,
} from './verdict.ts'
export type { DeliveryRoute, ProcessFacts, SkipReason, SkipVerdict, TrackedAlert, WakeVerdict } from './verdict.ts'
