// The JSON of the `report` endpoint and of `--report --json`. Times are Unix milliseconds.
import type { AlertKind } from '@dsh-bridle/core/gates'
import type { Language } from '@dsh-bridle/core/settings'

export type ReportCategory = 'waiting' | 'failure' | 'stop' | 'loss' | 'finished'

export interface ReportRow {
  id: string
  kind: AlertKind
  category: ReportCategory
  timestamp: number
  /** The task's or the pending state's interval. */
  startedAt: number
  endedAt: number
  isUnread: boolean
  /** Localized plain text. */
  text: string
  /** The lost file's path, the error message or the agent's last words. */
  detail?: string | undefined
  /** The edit guard's backup of a lost file. */
  backupId?: number | undefined
}

export interface ReportConversation {
  id: string
  title: string
  workspace: string | undefined
  workspaceName: string | undefined
  /** That of its first row. */
  category: ReportCategory
  /** 0 if the provider reported no usage. */
  tokenCount: number
  /** By category, then newest first. */
  rows: ReportRow[]
  /** The number of earlier finished tasks that have no row. */
  omittedCount: number
}

export interface UnreadSummary {
  language: Language
  unreadCount: number
}

export interface Report extends UnreadSummary {
  now: number
  /** The interval of all rows; both are `now` if there are none. */
  startedAt: number
  endedAt: number
  tokenCount: number
  /** Whether earlier alerts may lie beyond the entries that were read. */
  isTruncated: boolean
  /** By category, then newest first. */
  conversations: ReportConversation[]
}
