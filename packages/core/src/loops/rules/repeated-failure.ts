import type { ParsedCall } from '../../calls/index.ts'
import type { HistoryEntry } from '../entry.ts'
import type { CallHistory } from '../history.ts'
import { crossesLimit, FAILURE_WEIGHTS, reachesLimit, sumWeights, THRESHOLDS } from '../weights.ts'
import type { LoopRule } from './rule.ts'

/** Returns the runs of the call's check that failed like its latest run, since it last passed. */
function getFailures(call: ParsedCall, history: CallHistory) {
  const isCheck = (entry: HistoryEntry) => entry.call.checkDigest === call.checkDigest
  const latest = history.getLatestCheck(call)?.result
  const failures: { entry: HistoryEntry; weight: number }[] = []
  if (!latest?.failure) return failures
  const { entries } = history
  let newFileEntries: HistoryEntry[] = []
  for (const entry of entries.slice(entries.findLastIndex((other) => isCheck(other) && !other.result.failure) + 1)) {
    if (entry.hasNewFile) newFileEntries.push(entry)
    if (!isCheck(entry)) continue
    // One more script to reproduce the failure is no new file.
    const hasNewFile = newFileEntries.some(
      (other) => !other.call.writtenFiles.some(({ nameDigest }) => entry.call.namedFiles.includes(nameDigest)),
    )
    newFileEntries = []
    if (entry.result.digest === latest.digest || entry.result.messageDigest === latest.messageDigest) {
      const weight = Math.min(entry.weight, hasNewFile ? FAILURE_WEIGHTS.newFile : FAILURE_WEIGHTS.sameFiles)
      // One message counts once.
      if (failures.at(-1)?.entry.messageIndex !== entry.messageIndex) failures.push({ entry, weight })
    }
  }
  return failures
}

/** A check fails the same way, whatever is changed. The next attempt after a denial runs if there is a new change. */
export const repeatedFailure: LoopRule = {
  id: 'repeated-failure',

  findDenial({ call, weight }, { hardLimit }, history) {
    const failures = getFailures(call, history)
    const latest = failures.at(-1)?.entry
    if (!latest || weight === 0) return false
    if (latest.hasDeniedRerun && (call.writes || history.totals.progressCount > latest.totals.progressCount))
      return false
    const isStuck = reachesLimit(sumWeights(failures), hardLimit * THRESHOLDS.failureDenial)
    return isStuck && { evidence: failures.map(({ entry }) => entry) }
  },

  findReminder(entry, { hardLimit }, history) {
    const failures = getFailures(entry.call, history)
    const latest = failures.at(-1)
    if (latest?.entry !== entry) return false
    const isDue = crossesLimit(sumWeights(failures), latest.weight, hardLimit)
    return isDue && { evidence: failures.map((failure) => failure.entry) }
  },
}
