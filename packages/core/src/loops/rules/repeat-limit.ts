import type { HistoryEntry } from '../entry.ts'
import { ADVANCING_RUN_WEIGHT, crossesLimit, reachesLimit } from '../weights.ts'
import type { LoopRule } from './rule.ts'

function getRunWeight({ call, result, progress, isAdvancing, repeatReason, weight }: HistoryEntry): number {
  if (progress !== 'new-result') return weight
  const isStep = repeatReason === 'wait' || (!result.failure && (call.isStep || call.toolClass.effect === 'waits'))
  // An unknown tool whose results advance is a stream or a pager.
  if (isAdvancing && (isStep || (!result.failure && call.toolClass.effect === 'may-change'))) return 0
  return isAdvancing || isStep ? Math.min(weight, ADVANCING_RUN_WEIGHT) : weight
}

/** Progress by another call restarts the sum. */
const sumRunWeights = (runs: readonly HistoryEntry[]) =>
  runs.reduce((sum, run) => (run.repeatReason === 'other-progress' ? 0 : sum + getRunWeight(run)), 0)

/** One call has run `hardLimit` times with no change in between, even if its results vary. */
export const repeatLimit: LoopRule = {
  id: 'repeat-limit',

  findDenial: ({ runs, runningCount, weight }, { hardLimit }) =>
    weight > 0 &&
    reachesLimit(sumRunWeights(runs) + runningCount * weight, hardLimit) && {
      evidence: runs,
      count: runs.length + runningCount,
    },

  findReminder(entry, { hardLimit }, history) {
    const runs = history.getRuns(entry)
    return crossesLimit(sumRunWeights(runs), getRunWeight(entry), hardLimit) && { evidence: runs }
  },
}
