import type { ClassifiedCall, HistoryEntry } from './entry.ts'
import type { LoopCause } from './verdict.ts'

const MAX_EVIDENCE_COUNT = 12

/** Whether the entry restores a file to an earlier state, after other changes to it. */
function isRevert(entry: HistoryEntry, evidence: readonly HistoryEntry[]): boolean {
  const { call, progress, result } = entry
  return call.writes && progress === 'none' && !result.failure && evidence.some((other) => isOtherWrite(entry, other))
}

function isOtherWrite({ call }: HistoryEntry, other: HistoryEntry): boolean {
  return other.call.writes && !other.result.isError && other.call.digest !== call.digest
}

/**
 * Returns what the calls behind a violation have in common.
 * @param evidence The entries that the violation is based on.
 * @param recentEntries All entries since the first of `evidence`.
 */
export function findCause(
  { call, repeatReason }: ClassifiedCall,
  evidence: readonly HistoryEntry[],
  recentEntries: readonly HistoryEntry[],
): LoopCause | undefined {
  const entries = evidence.slice(-MAX_EVIDENCE_COUNT)
  if (call.isNoOp) return 'no-op'
  if (repeatReason === 'wait') return call.jobId === undefined ? 'polling' : 'job-polling'
  if (repeatReason === 'hidden-result') return 'hidden-result'
  if (entries.some(({ result }) => result.failure === 'edit-mismatch')) return 'edit-mismatch'
  if (entries.some((entry) => isRevert(entry, recentEntries))) return 'edit-revert'
  return entries.length > 0 && entries.every(({ result }) => result.failure) ? 'same-error' : undefined
}
