import { listOpenEntries } from '@dsh-bridle/core/gates'
import type { Language } from '@dsh-bridle/core/settings'
import type { Journal, JournalEntry } from '@dsh-bridle/core/storage'
import { SOURCE_KINDS } from '../alerts/entries.ts'
import { createOrphanEnds, type ProcessIdentity } from '../alerts/orphans.ts'
import { id } from '../settings.ts'
import { createReport } from './create.ts'
import type { Report } from './types.ts'

/** About 1,000 tasks. It makes the report's cost independent of the journal's size. */
export const MAX_ENTRY_COUNT = 3000
const REPORT_KINDS = [...SOURCE_KINDS.filter((kind) => kind !== 'alert-delivery'), 'restore']

/** Writes nothing. What an exited process left open is reported as interrupted, also before a dispatcher records that. */
export async function readReport(journal: Journal, identity: ProcessIdentity, language: Language): Promise<Report> {
  const entries = await journal.readTail(REPORT_KINDS, MAX_ENTRY_COUNT)
  const now = Date.now()
  const orphanEnds = createOrphanEnds(listOpenEntries(entries), identity).map(
    ({ scope, entry }): JournalEntry => ({ ...scope, ...entry, version: 1, id: '', timestamp: now, plugin: id }),
  )
  const hasEarlierEntries = entries.length === MAX_ENTRY_COUNT
  return createReport([...orphanEnds, ...entries], { now, language, hasEarlierEntries })
}

/** Marks the alerts of `report` up to `viewedAt` as read, which also cancels their unsent notifications. */
export function markReportRead(journal: Journal, report: Report, viewedAt = report.now): void {
  for (const { id: conversation, workspace, rows } of report.conversations)
    if (rows.some(({ isUnread, timestamp }) => isUnread && timestamp <= viewedAt))
      journal.append({ plugin: id, kind: 'view', workspace, conversation, fields: { viewedAt, isFromReport: true } })
}
