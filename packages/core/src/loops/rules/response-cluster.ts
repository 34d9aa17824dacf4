import type { ParsedCall } from '../../calls/index.ts'
import type { HistoryEntry } from '../entry.ts'
import { CLUSTER, exceedsLimit, reachesLimit, SCORE_WEIGHTS, THRESHOLDS } from '../weights.ts'
import { getScoredEntries } from './no-progress.ts'
import type { LoopRule } from './rule.ts'

/** Reads of known content have no single response, but they have a single shape. */
function getClusterKey({ call, result }: HistoryEntry): number {
  return call.isReadOnly && !result.failure ? call.normalized.shapeDigest : result.messageDigest
}

/** Whether `call` has most of the words that all calls of `cluster` have. */
function hasCommonWords(call: ParsedCall, cluster: readonly HistoryEntry[]): boolean {
  const commonWords = cluster.map((entry) => entry.call.normalized.wordHashes).reduce((a, b) => a.intersection(b))
  // A shell command is too free a form to be identified by its tool alone, unless the tool itself rejected it.
  if (commonWords.size === 0) return call.toolClass.effect !== 'shell' || cluster.every(({ result }) => result.isError)
  return commonWords.intersection(call.normalized.wordHashes).size >= commonWords.size * CLUSTER.minCommonWordRatio
}

/** Different calls keep getting one response, and this call resembles them. */
export const responseCluster: LoopRule = {
  id: 'response-cluster',

  findDenial({ call, weight }, { noProgressLimit }, history) {
    const { value } = history.score
    if (weight === 0 || !exceedsLimit(value + SCORE_WEIGHTS.knownError, noProgressLimit)) return false
    const matchesWholeTool = reachesLimit(value, noProgressLimit * THRESHOLDS.wholeToolCluster)
    // Invented tool names get one error, and the next one is a tool that has never succeeded.
    const isUnprovenTool = () =>
      call.toolClass.effect === 'may-change' &&
      !history.entries.some((entry) => entry.call.tool === call.tool && !entry.result.failure)
    const entries = getScoredEntries(history).filter(({ isFirstRun }) => isFirstRun)
    const evidence = [...Map.groupBy(entries, getClusterKey).values()].find((cluster) => {
      const countDistinct = (getKey: (entry: HistoryEntry) => unknown) => new Set(cluster.map(getKey)).size
      if (countDistinct((entry) => entry.messageIndex) < CLUSTER.minMessageCount) return false
      const hasSameTool =
        countDistinct((entry) => entry.call.tool) > 1 ? isUnprovenTool() : cluster[0]?.call.tool === call.tool
      const exceedsScore = exceedsLimit(value + (cluster.at(-1)?.scoreWeight ?? 0), noProgressLimit)
      return exceedsScore && hasSameTool && (matchesWholeTool || hasCommonWords(call, cluster))
    })
    return evidence !== undefined && { evidence }
  },
}
