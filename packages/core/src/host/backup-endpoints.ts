// The edit guard's endpoints that any plugin's client may call, through `BackupActions`.
import * as z from 'zod/mini'
import { defineEndpoint } from './endpoints.ts'

const backupRequestSchema = z.object({ backupId: z.int(), language: z.optional(z.enum(['en', 'zh'])) })

export interface BackupResponse {
  isError: boolean
  /** In the request's language, or else the plugin's. */
  message: string
  /** From `diff`: unified hunks from the backup to the current file, with secrets masked. */
  diffLines?: string[]
  /** From `restore`: the backup of the file that it replaced. Restoring that one undoes the restore. */
  undoBackupId?: number | undefined
}

export const BACKUP_ENDPOINTS = {
  diff: defineEndpoint(backupRequestSchema).returns<BackupResponse>(),
  restore: defineEndpoint(backupRequestSchema).returns<BackupResponse>(),
}

export type BackupEndpoints = typeof BACKUP_ENDPOINTS
