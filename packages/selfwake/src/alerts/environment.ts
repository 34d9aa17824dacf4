import type { GateContext } from '@dsh-bridle/core/gates'
import type { JournalEntry, NewJournalEntry } from '@dsh-bridle/core/storage'
import type { Channel } from '../channels/index.ts'
import type { SchedulerEnvironment } from '../environment.ts'
import type { AlertEntry } from './entries.ts'

export type EntryScope = Pick<NewJournalEntry, 'workspace' | 'conversation'>

type SharedDependencies = Pick<
  SchedulerEnvironment,
  | 'pid'
  | 'settings'
  | 'hasInvalidSettings'
  | 'strings'
  | 'getCurrentTime'
  | 'isProcessRunning'
  | 'sendNotification'
  | 'writeLog'
>

/** The dispatcher's dependencies, implemented by `DshAlertEnvironment` and by the simulation. */
export interface AlertEnvironment extends SharedDependencies {
  /** Distinguishes this process from an earlier one with the same `pid`, as in a container. */
  readonly processId: string
  /** The channels that this process sends alerts on. */
  listChannels(): Channel[]
  /** The entries of `SOURCE_KINDS` from the time `since`, newest first. */
  readEntries(since?: number): Promise<JournalEntry[]>
  /** Never throws. */
  recordEntry(scope: EntryScope, entry: AlertEntry): void
  getView(conversation: string): { isDisplayed: boolean; lastInputTime: number | undefined }
  /** Has the current pause and time zone. */
  readGateContext(): Promise<GateContext>
  /** Runs `operation` under a cross-process lock. Resolves to undefined if another process holds it. */
  withChannelLock<Result>(channelId: string, operation: () => Promise<Result>): Promise<Result | undefined>
}
