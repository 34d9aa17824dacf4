import type { ProcessFacts, TrackedAlert, WakeState } from '@dsh-bridle/core/gates'
import type { Presence, Todo } from '@dsh-bridle/core/host'
import type { JournalEntry } from '@dsh-bridle/core/storage'
import type { ChannelResult, Notification } from './channels/index.ts'
import type { SelfwakeEntry } from './journal-format.ts'
import type { Settings } from './settings.ts'
import type { SelfwakeStrings } from './strings/index.ts'

/** The scheduler's dependencies, implemented by `DshEnvironment` and by the simulation's `FakeProcess`. */
export interface SchedulerEnvironment extends ProcessFacts {
  readonly settings: Settings
  readonly strings: SelfwakeStrings
  readonly page: { presence: Presence; timeZone: string | undefined }
  getCurrentTime(): number
  getRandomNumber(): number
  /** Runs `update` on the stored state under an inter-process lock, and persists its return value unless undefined. */
  runTransaction(update: (stored: StoredState) => WakeState | undefined): Promise<void>
  reportError(error: unknown): void
  /** Never rejects. */
  writeLog(tag: LogTag, text: string): Promise<void>
  /** Appends `entry` to the journal, attributed to `sessionId` if that session is loaded. Never throws. */
  recordEntry(sessionId: string | undefined, entry: SelfwakeEntry): void
  /** selfwake's journal entries from the time `since`, newest first. Never rejects. */
  readEntries(since: number): Promise<JournalEntry[]>
  loadPool(): Promise<MessagePool>
  findNewestSessionTime(): Promise<number | null>
  /** The alerts of all conversations, newest first. Never rejects. */
  listAlerts(): Promise<TrackedAlert[]>
  listTodos(conversationId: string): Todo[]
  runWakeTurn(conversationId: string, text: string, allowTools: boolean): Promise<WakeTurnResult>
  sendNotification(notification: Notification, channelIds?: readonly string[]): Promise<ChannelResult[]>
}

/** `backupPath` holds the damaged file. `recoveredState` is the content of its replica, if that is intact. */
export type StoredState =
  | { kind: 'state'; state: WakeState }
  | { kind: 'missing' }
  | { kind: 'damaged'; backupPath: string; recoveredState?: WakeState | undefined }

export type LogTag = 'wake' | 'silent' | 'alert' | 'pool' | 'state'

export interface MessagePool {
  lines: readonly string[]
  isBuiltIn: boolean
  /** Why `poolFile` is not in use. */
  errorMessage?: string
}

/** `code` is DSH's error code. The error message is omitted, since it may quote the conversation. */
export type WakeTurnResult =
  | { outcome: 'spoken' | 'declined' | 'dropped' | 'interrupted'; replyText?: string | undefined }
  | { outcome: 'failed'; code: string; httpStatus?: number | undefined }
