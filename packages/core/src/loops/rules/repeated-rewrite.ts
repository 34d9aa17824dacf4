import type { ParsedCall, WrittenFile } from '../../calls/index.ts'
import type { HistoryEntry } from '../entry.ts'
import { crossesLimit, reachesLimit, REWRITE_WEIGHTS, sumWeights, THRESHOLDS } from '../weights.ts'
import type { LoopRule } from './rule.ts'

/** Whether `file` discards what `earlier` wrote. A numbered copy does so only if `earlier` was run. */
function replacesVersion(file: WrittenFile, earlier: WrittenFile, wasRun: boolean): boolean {
  if (file.path !== earlier.path) return wasRun && file.isOverwrite && file.nameDigest === earlier.nameDigest
  return (
    file.isOverwrite ||
    (file.replacement !== undefined && file.replacement.oldDigest === earlier.replacement?.newDigest)
  )
}

/** Returns the earlier versions of the file that `call` writes, back to the latest new result or other change. */
function getVersions(call: ParsedCall, entries: readonly HistoryEntry[], endIndex = entries.length) {
  const versions: { entry: HistoryEntry; weight: number }[] = []
  let [file] = call.writtenFiles
  let weight: number = REWRITE_WEIGHTS.noCall
  let wasRun = false
  for (let index = endIndex - 1; file && index >= 0; index--) {
    const entry = entries[index] as HistoryEntry
    const usesFile = entry.call.namedFiles.includes(file.nameDigest)
    const isReadBack = usesFile && entry.call.readsFiles
    const hasOutput = !entry.call.writes || entry.call.checkDigest !== entry.call.digest
    // A script that keeps failing is left to `repeated-failure`.
    if (entry.result.failure || (entry.repeatReason === 'wait' && entry.weight === 0)) break
    if (hasOutput && !usesFile && entry.progress !== 'none' && !entry.call.writes) break
    if (hasOutput && !isReadBack && entry.isInformative) break
    wasRun ||= usesFile && !isReadBack
    if (hasOutput)
      weight = Math.min(weight, usesFile && file.isOverwrite ? REWRITE_WEIGHTS.sameFile : REWRITE_WEIGHTS.otherCalls)
    if (entry.progress !== 'change') continue
    const [earlier] = entry.call.writtenFiles
    if (!earlier || !replacesVersion(file, earlier, wasRun)) break
    versions.push({ entry, weight })
    ;[file, weight, wasRun] = [earlier, REWRITE_WEIGHTS.noCall, false]
  }
  return versions.reverse()
}

/** One file is rewritten again and again, and no result in between is new. */
export const repeatedRewrite: LoopRule = {
  id: 'repeated-rewrite',

  findDenial({ call }, { hardLimit }, { entries }) {
    const versions = getVersions(call, entries)
    return reachesLimit(sumWeights(versions), hardLimit) && { evidence: versions.map(({ entry }) => entry) }
  },

  findReminder(entry, { hardLimit }, { entries }) {
    if (entry.progress !== 'change') return false
    const versions = getVersions(entry.call, entries, entries.length - 1)
    const isDue = crossesLimit(
      sumWeights(versions),
      versions.at(-1)?.weight ?? 0,
      hardLimit * THRESHOLDS.rewriteReminder,
    )
    return isDue && { evidence: [...versions.map((version) => version.entry), entry] }
  },
}
