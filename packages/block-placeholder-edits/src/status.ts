// The data of `/placeholders` and the settings card.
import type { BackupReason, FileComparison } from './backups/types.ts'

export type EditRuleId = 'placeholder' | 'cut-off' | 'shrink' | 'silent-loss' | 'too-large'

/** `denied` by the plugin, `confirmed` by an identical retry, or `rejected` or `approved` by the user. */
export type DenialOutcome = 'denied' | 'rejected' | 'confirmed' | 'approved'

export interface EditDenial {
  /** Unix time in milliseconds of the latest attempt. */
  timestamp: number
  workspace?: string | undefined
  /** Relative to `workspace` if the file is inside it; the tool name if no file is known. */
  path: string
  /** A `StoredRuleId`, or a rule id that a later release stored. */
  rule: string
  /** The first violating line of the new file. Absent for `shrink` and `size-limit`. */
  line?: number | undefined
  /** The masked text of `line`, for a placeholder. */
  text?: string | undefined
  outcome: DenialOutcome
  /** The number of times this identical change was denied or rejected. */
  denialCount: number
  /** A later write to `path` had no violation. */
  isRewritten?: boolean
}

export interface BackupRow extends FileComparison {
  id: number
  timestamp: number
  reason: BackupReason
  /** Relative to the workspace of the request if the file is inside it, else absolute. */
  path: string
  backupPath: string
}

export interface EditGuardStatus {
  changedFileCount: number
  /** The worst losses first. */
  files: BackupRow[]
  /** The number of rows beyond `files`. */
  omittedRowCount: number
  /** The agent's versions that were reverted, newest first. */
  rejectedVersions: BackupRow[]
  /** Newest first. Includes the changes that the user approved. */
  denials: EditDenial[]
}
