// The items of the edit guard's row in the chat: one per file and change, with the outcome that later entries give it.
import { type ChatItem, type Host, registerChatEndpoint, type TurnEntry } from '@dsh-bridle/core/host'
import type { Language } from '@dsh-bridle/core/settings'
import type { JournalEntry } from '@dsh-bridle/core/storage'
import * as z from 'zod/mini'
import { CHAT_STRINGS } from './chat-strings.ts'
import { type EditGuardSettings, id } from './settings.ts'
import { STATUS_STRINGS } from './status-strings.ts'

const fileEntrySchema = z.object({
  id: z.string(),
  turn: z.number(),
  kind: z.enum(['denial', 'override', 'loss', 'revert', 'notice', 'rewrite']),
  fields: z.object({
    path: z.string(),
    outcome: z.optional(z.string()),
    lostLineCount: z.optional(z.number()),
    backupId: z.optional(z.number()),
  }),
})

const restoreFieldsSchema = z.object({ paths: z.array(z.string()), backupIds: z.array(z.number()) })

type FileEntry = z.infer<typeof fileEntrySchema>

/** Consecutive denials or reverts of one file in one turn, or one change that stands. */
interface FileChange {
  first: FileEntry
  latest: FileEntry
  count: number
  /** For a denial or revert: the next change of the file that stands. */
  resolution?: FileEntry
}

function groupChanges(entries: readonly TurnEntry[]): FileChange[] {
  const changes: FileChange[] = []
  const unresolvedByPath = new Map<string, FileChange[]>()
  for (const entry of entries.flatMap((rawEntry) => fileEntrySchema.safeParse(rawEntry).data ?? [])) {
    const { kind, turn, fields } = entry
    const unresolved = unresolvedByPath.get(fields.path) ?? []
    const change = { first: entry, latest: entry, count: 1 }
    const previous = unresolved.at(-1)
    const isSameTurn = previous?.first.turn === turn
    if (kind !== 'denial' && kind !== 'revert') {
      for (const blockedChange of unresolved) blockedChange.resolution = entry
      unresolvedByPath.delete(fields.path)
      // A denial's item also describes a resolution in the same turn. A revert's item has a backup of its own.
      if (kind !== 'rewrite' && !(isSameTurn && previous.first.kind === 'denial')) changes.push(change)
    } else if (isSameTurn && previous.first.kind === kind && previous.first.fields.outcome === fields.outcome) {
      previous.latest = entry
      previous.count++
    } else {
      changes.push(change)
      unresolvedByPath.set(fields.path, [...unresolved, change])
    }
  }
  return changes
}

/** The backup ids that are the latest restore of their file, so not those whose restore was undone. */
function getRestoredIds(restoreEntries: readonly JournalEntry[]): Set<number | undefined> {
  const idsByFile = new Map<string, number | undefined>()
  for (const { workspace, fields } of restoreEntries.toReversed()) {
    const { paths = [], backupIds = [] } = restoreFieldsSchema.safeParse(fields).data ?? {}
    for (const [index, path] of paths.entries()) idsByFile.set(JSON.stringify([workspace, path]), backupIds[index])
  }
  return new Set(idsByFile.values())
}

interface Outcome {
  clauses: string[]
  tone: ChatItem['tone']
  backupId?: number | undefined
}

function describeStandingChange({ kind, fields }: FileEntry, language: Language): Outcome {
  const strings = CHAT_STRINGS[language]
  const { lostLines, replacedLines } = STATUS_STRINGS[language]
  const { outcome, lostLineCount = 0, backupId } = fields
  if (kind === 'notice')
    return { clauses: [lostLineCount > 0 ? replacedLines(lostLineCount) : strings.notice], tone: 'neutral', backupId }
  const clauses = kind === 'override' ? [outcome === 'approved' ? strings.approved : strings.confirmed] : []
  if (lostLineCount === 0) return { clauses, tone: 'warn', backupId }
  clauses.push(lostLines(lostLineCount), ...(backupId === undefined ? [strings.noBackup] : []))
  return { clauses, tone: 'bad', backupId }
}

function describeChange({ latest, count, resolution }: FileChange, language: Language): Outcome {
  const { kind, turn, fields } = latest
  if (kind !== 'denial' && kind !== 'revert') return describeStandingChange(latest, language)
  const strings = CHAT_STRINGS[language]
  const action = kind === 'revert' ? 'reverted' : fields.outcome === 'rejected' ? 'rejected' : 'denied'
  const createOutcome = (tone: Outcome['tone'], ...clauses: string[]): Outcome => ({
    clauses: [strings.formatAction(action, count), ...clauses],
    tone,
    backupId: kind === 'revert' ? fields.backupId : undefined,
  })
  if (!resolution) return createOutcome('warn', strings.neverRedone)
  const isSameTurn = resolution.turn === turn
  if (resolution.kind === 'rewrite')
    return createOutcome('good', isSameTurn ? strings.rewritten : strings.rewrittenLater)
  if (!isSameTurn || kind === 'revert') return createOutcome('neutral', strings.changedLater)
  const { clauses, tone, backupId } = describeStandingChange(resolution, language)
  return { ...createOutcome(tone, ...(resolution.kind === 'override' ? [] : [strings.changed]), ...clauses), backupId }
}

/** `entries` are oldest first, and `restoreEntries` newest first. */
export function createChatItems(
  entries: readonly TurnEntry[],
  restoreEntries: readonly JournalEntry[],
  language: Language,
): ChatItem[] {
  const strings = CHAT_STRINGS[language]
  const restoredIds = getRestoredIds(restoreEntries)
  return groupChanges(entries).map((change) => {
    const { id: entryId, turn, kind, fields } = change.first
    const { clauses, tone, backupId } = describeChange(change, language)
    const isRestored = backupId !== undefined && restoredIds.has(backupId)
    // Restoring a reverted version applies the agent's change, so the outcome no longer holds.
    const restoredClauses =
      kind === 'revert' ? [...clauses.slice(0, 1), strings.accepted] : [...clauses, strings.restored]
    const restoreLabel = kind === 'revert' ? STATUS_STRINGS[language].takeBack : undefined
    return {
      id: entryId,
      turn,
      tone: isRestored ? 'good' : tone,
      code: fields.path,
      text: strings.formatLine(fields.path, isRestored ? restoredClauses : clauses),
      backup: backupId === undefined ? undefined : { backupId, restoreLabel },
    }
  })
}

export function registerChatRows(host: Host<EditGuardSettings>): void {
  registerChatEndpoint(host, id, async (entries, language) => {
    if (!entries[0]) return []
    const query = { plugin: id, kinds: ['restore'], since: entries[0].timestamp }
    return createChatItems(entries, await host.journal.readEntries(query), language)
  })
}
