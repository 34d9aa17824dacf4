import { SECOND } from '../utils/index.ts'

/** Bounds of the tolerated tick delay, which is otherwise `tickSeconds`. A longer delay is treated as system sleep. */
const TICK_TOLERANCE_MS = { min: 5 * SECOND, max: 30 * SECOND }

/** One process's uninterrupted observation of user activity. */
export interface Monitoring {
  startTime: number
  lastReadingTime: number
  /** A later reading follows a system sleep. */
  deadline: number
}

/** The maximum interval between two ticks of a running process. */
export function getMaxTickGapMs(tickSeconds: number): number {
  const tickMs = tickSeconds * SECOND
  return tickMs + Math.min(Math.max(tickMs, TICK_TOLERANCE_MS.min), TICK_TOLERANCE_MS.max)
}

export function startMonitoring(now: number): Monitoring {
  return { startTime: now, lastReadingTime: now, deadline: Infinity }
}

/** Returns `monitoring` after the clock reading `now`. A forward clock change is indistinguishable from sleep. */
export function advanceMonitoring(monitoring: Monitoring, now: number, tickSeconds: number): Monitoring {
  const rollbackMs = Math.max(monitoring.lastReadingTime - now, 0)
  return {
    startTime: now > monitoring.deadline ? now : monitoring.startTime - rollbackMs,
    lastReadingTime: now,
    deadline: now + getMaxTickGapMs(tickSeconds),
  }
}
