import { findEarliestWakeTime, isGateOpen, getIdleStartTime, countWakesOnDay } from '@dsh-bridle/core/gates'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { formatDeliveryResult } from './delivery.ts'
import type { WakeRecord } from './history.ts'
import type { SchedulerSnapshot } from './scheduler.ts'
import type { GateStatus, SchedulerStatus } from './status-types.ts'
import type { SelfwakeStrings } from './strings/index.ts'

/** Skip reasons that do not expire with time. */
const PERSISTENT_SKIP_REASONS = new Set(['settings', 'disabled', 'storage', 'declined'])

/** Includes the cause of a failure if the journal has it. */
function formatWakeRecord(wake: WakeRecord, strings: SelfwakeStrings): string {
  const { outcome, errorCode, notification } = wake
  if (errorCode !== undefined || notification?.isSent === false) return formatDeliveryResult(wake, strings)
  return outcome === 'failed' && notification ? strings.failedButNotified : strings.outcomes[outcome]
}

export function createStatus(
  { context, verdict, route, pool, history }: SchedulerSnapshot,
  strings: SelfwakeStrings,
): SchedulerStatus {
  const { now, state, settings, zone } = context
  const silent = verdict.kind === 'skip'
  const hasNoRoute = route.kind === 'skip' && route.reason === 'nowhere'
  const nextWakeTime =
    (silent && PERSISTENT_SKIP_REASONS.has(verdict.reason)) || hasNoRoute ? null : findEarliestWakeTime(context)
  const { quietStartHour: start, quietEndHour: end } = settings
  const quietHours = start === end ? null : { start, end }
  const details: Record<GateStatus['name'], string> = {
    interval: strings.details.interval(state.lastFiredAt ? now - state.lastFiredAt : null, settings.intervalMinutes),
    idle: strings.details.idle(now - getIdleStartTime(context), settings.minIdleMinutes),
    unanswered: strings.details.unanswered(state.unanswered, settings.maxUnanswered),
    quietHours: strings.details.quietHours(quietHours, zone.name),
  }
  const summary = silent ? strings.formatSkipSummary(strings.formatSkipReason(verdict, context)) : strings.due
  const routeNote = route.kind === 'skip' ? strings.formatSkipReason(route, context) : strings.formatRoute(route)
  return {
    now,
    timeZone: zone.name,
    silent,
    summary: maskSecrets(summary),
    gates: (Object.keys(details) as GateStatus['name'][]).map((name) => ({
      name,
      open: isGateOpen(context, name),
      label: strings.gates[name],
      detail: details[name],
    })),
    next: {
      at: nextWakeTime,
      text: strings.formatNextWake(nextWakeTime === null ? null : zone.formatTime(nextWakeTime)),
    },
    quietHours,
    wakes: history.wakes.map((wake) => ({
      at: wake.startedAt,
      outcome: wake.outcome,
      manual: wake.isManual,
      text: maskSecrets(formatWakeRecord(wake, strings)),
    })),
    notes: [
      strings.formatDailyCount(countWakesOnDay(context, now), settings.dailyMax),
      ...(summary.includes(routeNote) ? [] : [routeNote]),
      ...(pool.errorMessage ? [pool.errorMessage] : []),
    ].map(maskSecrets),
  }
}
