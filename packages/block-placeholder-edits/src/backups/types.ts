/**
 * - `routine`: the file before the agent first changed it in a task.
 * - `loss`: the file before a flagged loss.
 * - `rejected`: the agent's version, which a revert replaced.
 * - `replaced`: the file before a restore, so that the restore can be undone.
 */
export const BACKUP_REASONS = ['routine', 'loss', 'rejected', 'replaced'] as const

export type BackupReason = (typeof BACKUP_REASONS)[number]

export interface BackupMetadata {
  /** The file's absolute path, with symbolic links resolved: a restore replaces a link at this path. */
  source: string
  reason: BackupReason
  /** The file's permission bits, if known. */
  mode?: number | undefined
  /** As in the journal; see `getEntryScope`. */
  workspace?: string | undefined
  conversation?: string | undefined
  lostLineCount?: number | undefined
  /** `source` is not on this machine, so a restore needs DSH's `fs` service. */
  isRemote?: boolean | undefined
}

export interface NewBackup extends BackupMetadata {
  bytes: Uint8Array
}

export interface Backup extends BackupMetadata {
  /** The number that the user types. It is never reused, so it cannot shift between a list and a restore. */
  id: number
  /** Unix time in milliseconds. */
  timestamp: number
  /** The absolute path of the file that holds the bytes. */
  path: string
  byteCount: number
  /** The SHA-256 of the bytes, as 32 hexadecimal digits. Absent in format 1. */
  digest?: string | undefined
}

export interface BackupLimits {
  maxAgeMs: number
  maxBytes: number
}

/** How a file on disk compares with one of its backups. */
export interface FileComparison {
  state: 'identical' | 'changed' | 'deleted' | 'unknown'
  /** The backup's non-blank lines that the file lacks. Absent for a binary or very large file. */
  lostLineCount?: number | undefined
}
