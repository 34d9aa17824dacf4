import { getStreak, reachesStopAt } from './identical-result.ts'
import type { LoopRule } from './rule.ts'

/** Copies of one call are running concurrently. They count toward `stopAt` before they have results. */
export const parallelDuplicate: LoopRule = {
  id: 'parallel-duplicate',

  findDenial(pending, { stopAt }) {
    if (pending.runningCount === 0) return false
    const streak = getStreak(pending.runs)
    return reachesStopAt(pending, streak, stopAt) && { evidence: [], count: streak.length + pending.runningCount }
  },
}
