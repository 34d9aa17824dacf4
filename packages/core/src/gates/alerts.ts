// Derives alerts from journal entries. Fields are read one by one, so an entry of a later release is never rejected.

export const ALERT_KINDS = ['approval', 'question', 'failure', 'crash', 'stall', 'stop', 'loss', 'finished'] as const
export type AlertKind = (typeof ALERT_KINDS)[number]

/** The kinds that last until a `pending-end` entry. */
const PENDING_KINDS = ['approval', 'question', 'stall'] as const
export type PendingKind = (typeof PENDING_KINDS)[number]

/** The part of a journal entry that alerts depend on. */
export interface SourceEntry {
  id: string
  timestamp: number
  plugin: string
  kind: string
  rule?: string | undefined
  workspace?: string | undefined
  conversation?: string | undefined
  turn?: number | undefined
  isSubagent?: boolean | undefined
  fields: Record<string, unknown>
}

/** Each property is absent if it is unknown or does not apply to the alert's kind. */
export interface AlertDetails {
  /** The start of the task; for a `stall`, its last activity. */
  startedAt?: number | undefined
  /** The end of the task, or of the pending state. */
  endedAt?: number | undefined
  tokenCount?: number | undefined
  isGoal?: boolean | undefined
  /** Conversation text. */
  lastWords?: string | undefined
  errorCode?: string | undefined
  httpStatus?: number | undefined
  /** May quote the conversation. */
  errorMessage?: string | undefined
  /** The guard's rule id. */
  rule?: string | undefined
  path?: string | undefined
  lostLineCount?: number | undefined
  backupId?: number | undefined
}

export interface Alert extends AlertDetails {
  id: string
  kind: AlertKind
  timestamp: number
  conversation: string
  workspace: string | undefined
  /** The conversation's latest title. */
  title: string | undefined
  /** The DSH process that ran the conversation. */
  pid: number | undefined
  /** Whether the approval, question or stall still lasts. */
  isPending: boolean
  /** Whether the user has used the conversation since `timestamp`. */
  isSeen: boolean
  /** The channels that were enabled for this kind when the alert occurred. */
  channelIds: string[]
  sentChannelIds: string[]
  /** The channels on which the alert failed and is not retried. */
  rejectedChannelIds: string[]
}

const readString = (value: unknown) => (typeof value === 'string' ? value : undefined)
export const readNumber = (value: unknown) => (typeof value === 'number' ? value : undefined)
const readStrings = (value: unknown) =>
  Array.isArray(value) ? value.filter((item): item is string => typeof item === 'string') : []

/** An alert's own entry, and selfwake's entries of the task in which it occurred. */
interface AlertSource {
  kind: AlertKind
  id: string
  entry: SourceEntry
  start?: SourceEntry | undefined
  end?: SourceEntry | undefined
}

/** The entries by the keys that relate them. Lookups by id do not depend on the clock, which may have been set back. */
class EntryIndex {
  readonly starts = new Map<unknown, SourceEntry>()
  readonly ends = new Map<unknown, SourceEntry>()
  readonly pendingStarts: SourceEntry[] = []
  readonly pendingEnds = new Map<unknown, SourceEntry>()
  readonly guardEntries: { entry: SourceEntry; start: SourceEntry | undefined }[] = []
  readonly deliveries: SourceEntry[] = []
  readonly titles = new Map<unknown, string>()
  readonly viewTimes = new Map<unknown, number>()
  readonly #latestStarts = new Map<unknown, SourceEntry>()

  /** `entries` are newest first. */
  constructor(entries: readonly SourceEntry[]) {
    for (const entry of entries.toReversed()) {
      if (entry.plugin === 'selfwake') this.#addOwnEntry(entry)
      else if (getGuardAlertKind(entry))
        this.guardEntries.push({ entry, start: this.#latestStarts.get(entry.conversation) })
    }
  }

  #addOwnEntry(entry: SourceEntry): void {
    const { kind, conversation, fields } = entry
    if (typeof fields.title === 'string') this.titles.set(conversation, fields.title)
    if (kind === 'task-start') {
      this.starts.set(fields.taskId, entry)
      this.#latestStarts.set(conversation, entry)
    } else if (kind === 'task-end') {
      // Two processes may record the same crash.
      if (!this.ends.has(fields.taskId)) this.ends.set(fields.taskId, entry)
    } else if (kind === 'pending-start') this.pendingStarts.push(entry)
    else if (kind === 'pending-end') this.pendingEnds.set(fields.pendingId, entry)
    else if (kind === 'view') this.viewTimes.set(conversation, readNumber(fields.viewedAt) ?? entry.timestamp)
    else if (kind === 'alert-delivery') this.deliveries.push(entry)
  }
}

function getGuardAlertKind({ plugin, kind, isSubagent, fields }: SourceEntry): AlertKind | undefined {
  // A subagent's termination does not stop its conversation.
  if (plugin === 'loop-guard') return kind === 'termination' && !isSubagent ? 'stop' : undefined
  if (plugin !== 'block-placeholder-edits') return undefined
  const isUnapprovedOverride = kind === 'override' && fields.outcome !== 'approved' && Number(fields.lostLineCount) > 0
  return kind === 'loss' || isUnapprovedOverride ? 'loss' : undefined
}

function getEndAlertKind({ fields: { outcome, isUserAway } }: SourceEntry): AlertKind | undefined {
  if (outcome === 'completed') return isUserAway ? 'finished' : undefined
  if (outcome === 'failed') return 'failure'
  return outcome === 'interrupted' ? 'crash' : undefined
}

function listAlertSources(index: EntryIndex): AlertSource[] {
  const sources: AlertSource[] = []
  /** A terminated turn ends as an error or with a summary; its `stop` is the only alert for that. */
  const terminatedEnds = new Set<SourceEntry>()
  const keys = new Set<unknown>()
  for (const { entry, start } of index.guardEntries) {
    const kind = getGuardAlertKind(entry) as AlertKind
    const end = start && index.ends.get(start.fields.taskId)
    const key =
      kind === 'stop' ? `${entry.conversation} ${entry.turn ?? entry.id}` : (entry.fields.backupId ?? entry.id)
    if (kind === 'stop' && end && end.turn === entry.turn) terminatedEnds.add(end)
    if (!keys.has(key)) sources.push({ kind, id: entry.id, entry, start, end })
    keys.add(key)
  }
  for (const [taskId, end] of index.ends) {
    const kind = terminatedEnds.has(end) ? undefined : getEndAlertKind(end)
    if (kind) sources.push({ kind, id: String(taskId), entry: end, start: index.starts.get(taskId), end })
  }
  for (const entry of index.pendingStarts) {
    const kind = PENDING_KINDS.find((name) => name === entry.fields.kind)
    if (kind) sources.push({ kind, id: String(entry.fields.pendingId), entry })
  }
  return sources
}

export const isPendingKind = (kind: AlertKind) => PENDING_KINDS.some((name) => name === kind)

function createAlert(index: EntryIndex, { kind, id, entry, start, end }: AlertSource): Alert {
  const { conversation = '', timestamp, fields } = entry
  const task = end?.fields ?? fields
  // A guard's entry has no `channelIds`, so it takes those of its task.
  const channelIds = (entry.plugin === 'selfwake' ? [entry] : [start, end]).flatMap((source) =>
    readStrings(source?.fields.mutedKinds).includes(kind) ? [] : readStrings(source?.fields.channelIds),
  )
  const pendingEnd = index.pendingEnds.get(id)
  return {
    id,
    kind,
    timestamp,
    conversation,
    workspace: entry.workspace,
    title: index.titles.get(conversation),
    pid: readNumber((start?.fields ?? fields).pid),
    isPending: isPendingKind(kind) && !pendingEnd,
    isSeen: timestamp <= (index.viewTimes.get(conversation) ?? -Infinity),
    channelIds: [...new Set(channelIds)],
    sentChannelIds: [],
    rejectedChannelIds: [],
    startedAt: start?.timestamp ?? readNumber(fields.startedAt),
    endedAt: (end ?? pendingEnd)?.timestamp,
    tokenCount: readNumber(task.tokenCount),
    isGoal: task.isGoal === true,
    lastWords: readString(task.lastWords),
    errorCode: readString(fields.errorCode),
    httpStatus: readNumber(fields.httpStatus),
    errorMessage: readString(fields.errorMessage),
    rule: entry.rule,
    path: readString(fields.path),
    lostLineCount: readNumber(fields.lostLineCount),
    backupId: readNumber(fields.backupId),
  }
}

/** A task that is cut off while the user has an open notification about it gets no second one on that channel. */
function omitRedundantCrashes(index: EntryIndex, alertsById: Map<string, Alert>): void {
  for (const { fields } of index.pendingStarts) {
    const crash = alertsById.get(String(fields.taskId))
    if (crash?.kind !== 'crash' || !index.pendingEnds.get(fields.pendingId)?.fields.isInterrupted) continue
    const notifiedIds = alertsById.get(String(fields.pendingId))?.sentChannelIds ?? []
    crash.channelIds = crash.channelIds.filter((channelId) => !notifiedIds.includes(channelId))
  }
}

/** The alerts among `entries`. Both are newest first. */
export function collectAlerts(entries: readonly SourceEntry[]): Alert[] {
  const index = new EntryIndex(entries)
  const alertsById = new Map(listAlertSources(index).map((source) => [source.id, createAlert(index, source)]))
  for (const { fields } of index.deliveries) {
    if (!fields.isSent && fields.isRetryable !== false) continue
    for (const id of readStrings(fields.alertIds)) {
      alertsById.get(id)?.[fields.isSent ? 'sentChannelIds' : 'rejectedChannelIds'].push(String(fields.channelId))
    }
  }
  omitRedundantCrashes(index, alertsById)
  return [...alertsById.values()].reverse().sort((first, second) => second.timestamp - first.timestamp)
}

/** The `task-start` and `pending-start` entries that have no end. */
export function listOpenEntries<Entry extends SourceEntry>(entries: readonly Entry[]): Entry[] {
  const { starts, ends, pendingStarts, pendingEnds } = new EntryIndex(entries)
  return [
    ...pendingStarts.filter(({ fields }) => !pendingEnds.has(fields.pendingId)),
    ...[...starts.values()].filter(({ fields }) => !ends.has(fields.taskId)),
  ] as Entry[]
}
