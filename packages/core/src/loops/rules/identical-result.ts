import type { HistoryEntry, PendingCall } from '../entry.ts'
import { crossesLimit, reachesLimit, sumWeights } from '../weights.ts'
import type { LoopRule } from './rule.ts'

/** Returns the last of `runs` that have one result, with no progress elsewhere to excuse them. */
export function getStreak(runs: readonly HistoryEntry[]): HistoryEntry[] {
  const startIndex = runs.findLastIndex(
    (run, index) => run.repeatReason === 'other-progress' || run.result.digest !== runs[index - 1]?.result.digest,
  )
  return runs.slice(startIndex)
}

/** Whether `pending`, its running copies and its `streak` together reach `stopAt`. */
export function reachesStopAt({ weight, runningCount }: PendingCall, streak: readonly HistoryEntry[], stopAt: number) {
  return weight > 0 && reachesLimit(sumWeights(streak) + (runningCount + 1) * weight, stopAt)
}

/** One call keeps getting one result. */
export const identicalResult: LoopRule = {
  id: 'identical-result',

  findDenial(pending, { stopAt }) {
    const streak = getStreak(pending.runs)
    return streak.length > 0 && reachesStopAt(pending, streak, stopAt) && { evidence: streak }
  },

  findReminder(entry, { warnAt }, history) {
    const streak = getStreak(history.getRuns(entry))
    return streak.length > 1 && crossesLimit(sumWeights(streak), entry.weight, warnAt) && { evidence: streak }
  },
}
