import type { ClassifiedCall, HistoryEntry } from '../entry.ts'
import type { CallHistory } from '../history.ts'
import { raiseScore } from '../score.ts'
import { exceedsLimit, reachesLimit, THRESHOLDS } from '../weights.ts'
import type { LoopRule, RuleMatch } from './rule.ts'

const MAX_TOOL_COUNT = 4
const MAX_TOOL_NAME_LENGTH = 64

/** Returns the entries that have added to the no-progress score. */
export function getScoredEntries(history: CallHistory): HistoryEntry[] {
  return history
    .getEntriesFrom(history.score.startIndex)
    .filter(({ progress, scoreWeight }) => progress === 'none' && scoreWeight > 0)
}

/** One call that is repeated on its own is left to `stopAt` and `hardLimit`, so that they keep their meaning. */
function matchScoredEntries({ call }: ClassifiedCall, history: CallHistory): RuleMatch | false {
  const evidence = getScoredEntries(history)
  if (evidence.every((entry) => entry.call.digest === call.digest)) return false
  const tools = new Set(evidence.map((entry) => entry.call.tool.slice(0, MAX_TOOL_NAME_LENGTH)))
  return { evidence, tools: [...tools].slice(0, MAX_TOOL_COUNT) }
}

/** Calls of any shape keep making no progress. Only the repeat that would exceed `noProgressLimit` is denied. */
export const noProgress: LoopRule = {
  id: 'no-progress',

  findDenial: (pending, { noProgressLimit }, history) =>
    pending.isRepeat &&
    pending.weight > 0 &&
    exceedsLimit(raiseScore(history.score, pending, noProgressLimit).value, noProgressLimit) &&
    matchScoredEntries(pending, history),

  findReminder(entry, { noProgressLimit }, history) {
    const threshold = noProgressLimit * THRESHOLDS.scoreReminder
    const isDue = reachesLimit(history.score.value, threshold) && !reachesLimit(history.previousScore.value, threshold)
    return isDue && matchScoredEntries(entry, history)
  },
}
