import { collectAlerts, listOpenEntries } from '@dsh-bridle/core/gates'
import type { JournalEntry } from '@dsh-bridle/core/storage'

/** Reuses the latest result while `entries` holds the same objects, as the journal's reads do until it changes. */
function memoizeByEntries<Result>(compute: (entries: readonly JournalEntry[]) => Result) {
  let latest: { entries: readonly JournalEntry[]; result: Result } | undefined
  return (entries: readonly JournalEntry[]): Result => {
    if (latest?.entries.length !== entries.length || latest.entries.some((entry, index) => entry !== entries[index]))
      latest = { entries, result: compute(entries) }
    return latest.result
  }
}

/** The results are shared between callers: do not mutate them. */
export const getAlerts = memoizeByEntries(collectAlerts)
export const getOpenEntries = memoizeByEntries(listOpenEntries)
