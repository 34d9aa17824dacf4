import { DAY, MINUTE } from '@dsh-bridle/core/utils'
import type { IndexedBackup } from './index-file.ts'
import type { BackupLimits } from './types.ts'

/** What each backup costs besides its bytes, so that `maxBytes` also bounds the index. */
export const RECORD_BYTES = 1000

/** A routine backup this recent may belong to a running call, whose loss is not recorded yet. */
const ROUTINE_PROTECTION_MS = 10 * MINUTE
const LOSS_PROTECTION_MS = DAY
/** An eviction frees space down to this fraction of `maxBytes`, so that the next save needs none. */
const TARGET_USAGE_RATIO = 0.9

/**
 * Returns the `backups` to retain so that they and `newBackups` fit `limits`, or `undefined` if that is impossible.
 * Routine backups are evicted before all others; within each class, those of the largest conversation, oldest first.
 */
export function selectRetained(
  backups: readonly IndexedBackup[],
  newBackups: readonly IndexedBackup[],
  { maxAgeMs, maxBytes }: BackupLimits,
  now: number,
): IndexedBackup[] | undefined {
  const retained = new Set(backups.filter(({ timestamp }) => now - timestamp <= maxAgeMs))
  const referenceCounts = new Map<string, number>()
  const conversationBytes = new Map<string | undefined, number>()
  let totalBytes = 0
  for (const { digest, byteCount, conversation } of [...retained, ...newBackups]) {
    const referenceCount = referenceCounts.get(digest) ?? 0
    const cost = RECORD_BYTES + (referenceCount === 0 ? byteCount : 0)
    referenceCounts.set(digest, referenceCount + 1)
    conversationBytes.set(conversation, (conversationBytes.get(conversation) ?? 0) + cost)
    totalBytes += cost
  }
  if (totalBytes <= maxBytes) return [...retained]

  const isRoutine = ({ reason }: IndexedBackup) => reason === 'routine'
  const getConversationBytes = ({ conversation }: IndexedBackup) => conversationBytes.get(conversation) ?? 0
  const candidates = [...retained]
    .filter((backup) => now - backup.timestamp > (isRoutine(backup) ? ROUTINE_PROTECTION_MS : LOSS_PROTECTION_MS))
    .sort(
      (first, second) =>
        Number(isRoutine(second)) - Number(isRoutine(first)) ||
        getConversationBytes(second) - getConversationBytes(first) ||
        first.timestamp - second.timestamp,
    )
  for (const backup of candidates) {
    if (totalBytes <= maxBytes * (isRoutine(backup) ? TARGET_USAGE_RATIO : 1)) break
    const referenceCount = (referenceCounts.get(backup.digest) ?? 1) - 1
    referenceCounts.set(backup.digest, referenceCount)
    totalBytes -= RECORD_BYTES + (referenceCount === 0 ? backup.byteCount : 0)
    retained.delete(backup)
  }
  return totalBytes <= maxBytes || newBackups.length === 0 ? [...retained] : undefined
}
