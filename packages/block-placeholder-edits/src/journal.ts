import type { Journal, JournalEntry } from '@dsh-bridle/core/storage'
import * as z from 'zod/mini'
import type { ViolationReport } from './check-call.ts'
import { id } from './settings.ts'
import type { DenialOutcome, EditDenial, EditRuleId } from './status.ts'
import type { EditViolation } from './violations.ts'

/** Bounds the rows of the status, and the entries that one call appends. */
const MAX_DENIAL_COUNT = 30
/** The status is derived from this many of the newest entries. */
const MAX_READ_ENTRY_COUNT = 3000

/** The stored ids. The keys are those of `checkChange`, which the replay format fixes. */
const RULE_IDS = {
  placeholder: 'placeholder',
  'cut-off': 'truncation',
  shrink: 'shrink',
  'silent-loss': 'silent-loss',
  'too-large': 'size-limit',
} as const satisfies Record<EditRuleId, string>

export type StoredRuleId = (typeof RULE_IDS)[EditRuleId]

const ENTRY_KINDS = {
  denied: 'denial',
  rejected: 'denial',
  confirmed: 'override',
  approved: 'override',
} as const satisfies Record<DenialOutcome, string>

const fieldsSchema = z.object({
  path: z.string(),
  outcome: z.enum(['denied', 'rejected', 'confirmed', 'approved']),
  line: z.optional(z.number()),
  text: z.optional(z.string()),
})

export type LossFields = {
  /** Relative to the workspace if the file is inside it. */
  path: string
  lostLineCount: number
  /** Absent if the backup failed. */
  backupId?: number | undefined
}

/** The `fields` of the entries about a file on disk, by `kind`. */
export interface FileEntryFields {
  /** A change that stands and is a likely loss of code. `backupId` has the file as it was before. */
  loss: LossFields
  /** A change that stands and got a notice, but may well be intended. */
  notice: LossFields
  /** A change that was undone. `backupId` has the rejected version, so restoring it takes that version back. */
  revert: LossFields
  /** A write without a violation, to a path on which the conversation was denied earlier. */
  rewrite: { path: string }
}

/** Returns the content for `Host.recordEntry`. */
export function createFileEntry<Kind extends keyof FileEntryFields>(
  kind: Kind,
  fields: FileEntryFields[Kind],
  rule?: string,
) {
  return { kind, rule, fields: { ...fields } }
}

function getLocation({ verdict }: EditViolation): Pick<EditDenial, 'line' | 'text'> {
  if (verdict.rule === 'cut-off') return { line: verdict.cutOff.line }
  const placeholder = verdict.rule === 'placeholder' ? verdict.placeholders[0] : undefined
  return placeholder ? { line: placeholder.line, text: placeholder.text } : {}
}

/** Returns one journal entry per violation. Entries for an identical call on unchanged files share `changeId`. */
export function createJournalEntries(
  { digest, violations }: ViolationReport,
  outcome: DenialOutcome,
  backups: readonly ({ path: string; backupPath: string } & Partial<LossFields>)[] = [],
) {
  return violations.slice(0, MAX_DENIAL_COUNT).map((violation) => ({
    kind: ENTRY_KINDS[outcome],
    rule: RULE_IDS[violation.verdict.rule],
    fields: {
      changeId: digest.slice(0, 16),
      path: violation.path,
      outcome,
      ...getLocation(violation),
      ...backups.find(({ path }) => path === violation.path),
    },
  }))
}

/** Merges `entries`, newest first, into one row per change and file. A row has the outcome of its newest entry. */
function groupDenials(entries: readonly JournalEntry[]): EditDenial[] {
  const denials = new Map<string, EditDenial>()
  const rewrittenFiles = new Set<string>()
  for (const { timestamp, kind, rule, workspace, fields } of entries) {
    const fileKey = JSON.stringify([workspace, fields.path])
    if (kind === 'rewrite') {
      rewrittenFiles.add(fileKey)
      continue
    }
    const key = JSON.stringify([workspace, fields.changeId, fields.path])
    let denial = denials.get(key)
    if (!denial) {
      const parsedFields = denials.size < MAX_DENIAL_COUNT ? fieldsSchema.safeParse(fields).data : undefined
      if (!parsedFields || rule === undefined) continue
      denial = {
        ...parsedFields,
        timestamp,
        rule,
        workspace,
        denialCount: 0,
        isRewritten: kind === 'denial' && rewrittenFiles.has(fileKey),
      }
      denials.set(key, denial)
    }
    if (kind === 'denial') denial.denialCount++
  }
  return [...denials.values()]
}

/** Returns the latest denials in `workspace`, or in all workspaces if it is `undefined`. */
export async function readDenials(journal: Journal, workspace?: string): Promise<EditDenial[]> {
  const kinds = ['denial', 'override', 'rewrite']
  return groupDenials(await journal.readEntries({ plugin: id, kinds, workspace, limit: MAX_READ_ENTRY_COUNT }))
}
