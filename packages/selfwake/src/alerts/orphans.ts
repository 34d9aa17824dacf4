import type { JournalEntry } from '@dsh-bridle/core/storage'
import type { AlertEntry, Recipients } from './entries.ts'
import type { AlertEnvironment, EntryScope } from './environment.ts'

export type ProcessIdentity = Pick<AlertEnvironment, 'pid' | 'processId' | 'isProcessRunning'>

/** The end entries for those of `openEntries` whose process has exited. */
export function createOrphanEnds(
  openEntries: readonly JournalEntry[],
  identity: ProcessIdentity,
): { scope: EntryScope; entry: AlertEntry }[] {
  const orphans = openEntries.filter(({ fields: { pid, processId } }) =>
    pid === identity.pid ? processId !== identity.processId : !identity.isProcessRunning(Number(pid)),
  )
  return orphans.map(({ kind, workspace, conversation, fields }) => {
    const { taskId, pendingId, channelIds, mutedKinds } = fields as Recipients & { taskId: string; pendingId: string }
    return {
      scope: { workspace, conversation },
      entry:
        kind === 'task-start'
          ? { kind: 'task-end', fields: { taskId, outcome: 'interrupted', channelIds, mutedKinds } }
          : { kind: 'pending-end', fields: { pendingId, isInterrupted: true } },
    }
  })
}
