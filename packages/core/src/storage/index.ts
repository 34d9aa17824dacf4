export { writeFileAtomically } from './atomic-write.ts'
export {
  type ConfinedPath,
  isPathInside,
  resolveConfinedPath,
  resolveExistingPrefix,
  UnsafePathError,
  writeConfinedFile,
} from './confined-write.ts'
export type { JournalEntry, JournalQuery, NewJournalEntry } from './journal/entry.ts'
export { Journal, type JournalOptions } from './journal/journal.ts'
export { withFileLock } from './lock.ts'
export { hasProcessExited } from './owner-process.ts'
export { type RetentionPolicy, selectExpired } from './retention.ts'
export { MASK, maskSecrets } from './secrets/mask.ts'
