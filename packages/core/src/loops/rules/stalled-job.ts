import { crossesLimit, THRESHOLDS } from '../weights.ts'
import { getStreak } from './identical-result.ts'
import type { LoopRule } from './rule.ts'

/** Long waits keep getting one result. Waiting is legitimate, so this rule only reminds. */
export const stalledJob: LoopRule = {
  id: 'stalled-job',

  findReminder(entry, { warnAt }, history) {
    const { call, repeatReason, weight } = entry
    if (repeatReason !== 'wait' || weight > 0) return false
    const streak = getStreak(history.getRuns(entry))
    // A separate sleep is reported through the poll that follows it.
    const isPoll = call.sleepMs === undefined || history.entries.at(-2)?.call.digest === call.digest
    return isPoll && crossesLimit(streak.length, 1, warnAt * THRESHOLDS.stalledJob) && { evidence: streak }
  },
}
