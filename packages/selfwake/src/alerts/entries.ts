// The journal entries from which alerts derive. Their kinds and field names are a stored format.
import type { PendingKind } from '@dsh-bridle/core/gates'
import type { ChannelResult } from '../channels/index.ts'

/** The settings in effect when an entry was recorded, so that enabling a channel or a kind sends no backlog. */
export type Recipients = { channelIds: string[]; mutedKinds: string[] }

/** The process that must record the matching end. */
export type Owner = { pid: number; processId: string }

export type TaskResult = {
  /** `cancelled`: by the user. `interrupted`: DSH exited. */
  outcome: 'completed' | 'failed' | 'cancelled' | 'interrupted'
  errorCode?: string | undefined
  httpStatus?: number | undefined
  errorMessage?: string | undefined
}

type TaskSummary = {
  isUserAway?: boolean
  isGoal?: boolean
  tokenCount?: number | undefined
  lastWords?: string | undefined
}

type PendingFields = {
  pendingId: string
  kind: PendingKind
  startedAt: number
  taskId: string | undefined
  /** The task's usage so far. */
  tokenCount?: number | undefined
  lastWords: string | undefined
}

export type AlertEntry =
  | { kind: 'task-start'; fields: Recipients & Owner & { taskId: string; title: string | undefined } }
  | { kind: 'task-end'; fields: Recipients & TaskResult & TaskSummary & { taskId: string } }
  | { kind: 'pending-start'; fields: Recipients & Owner & PendingFields }
  | { kind: 'pending-end'; fields: { pendingId: string; isInterrupted: boolean } }
  | { kind: 'title'; fields: { title: string } }
  | { kind: 'view'; fields: { viewedAt: number; isFromReport?: boolean } }
  | { kind: 'alert-delivery'; fields: { [Key in keyof ChannelResult]: ChannelResult[Key] } & { alertIds: string[] } }

/** The kinds above, and the guards' kinds that can be alerts. */
export const SOURCE_KINDS = [
  'task-start',
  'task-end',
  'pending-start',
  'pending-end',
  'title',
  'view',
  'alert-delivery',
  'termination',
  'loss',
  'override',
]
