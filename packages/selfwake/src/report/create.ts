import { type Alert, type AlertKind, collectAlerts } from '@dsh-bridle/core/gates'
import type { Language } from '@dsh-bridle/core/settings'
import type { JournalEntry } from '@dsh-bridle/core/storage'
import { DAY, MINUTE } from '@dsh-bridle/core/utils'
import { getQuotation, getWorkspaceName, toSingleLine } from '../alerts/message.ts'
import { alertStrings } from '../alerts/strings.ts'
import { reportStrings } from './strings.ts'
import type { Report, ReportCategory, ReportConversation, ReportRow } from './types.ts'

/** In the report's order. */
const CATEGORIES_BY_KIND: Record<AlertKind, ReportCategory> = {
  approval: 'waiting',
  question: 'waiting',
  failure: 'failure',
  stall: 'failure',
  crash: 'failure',
  stop: 'stop',
  loss: 'loss',
  finished: 'finished',
}
const CATEGORY_ORDER = Object.values(CATEGORIES_BY_KIND)

/** How long an alert stays in the report after it is read. */
const READ_RETENTION_MS = DAY
/** A user who has input in a conversation this soon after its task finished was not away. */
const PRESENCE_WINDOW_MS = 2 * MINUTE
const MAX_FINISHED_ROW_COUNT = 3
const MAX_TITLE_LENGTH = 120

export interface ReportOptions {
  now: number
  language: Language
  /** Whether the journal has entries before the given ones. */
  hasEarlierEntries: boolean
}

/** The facts about one conversation that its alerts do not carry. */
class ConversationIndex {
  readonly interruptedIds = new Set<unknown>()
  readonly #views: JournalEntry[] = []
  readonly #usageEntries: JournalEntry[] = []
  #lastStartTime = -Infinity

  /** `entries` are newest first. */
  constructor(entries: readonly JournalEntry[]) {
    for (const entry of entries) {
      const { kind, timestamp, fields } = entry
      if (kind === 'view') this.#views.push(entry)
      else if (kind === 'task-start') this.#lastStartTime = Math.max(this.#lastStartTime, timestamp)
      else if (kind === 'pending-end' && fields.isInterrupted) this.interruptedIds.add(fields.pendingId)
      else if (typeof fields.tokenCount === 'number') this.#usageEntries.push(entry)
    }
  }

  isReported({ id, kind, timestamp, isPending }: Alert, now: number): boolean {
    if (isPending) return true
    const isOpenEnded = kind === 'stall' || CATEGORIES_BY_KIND[kind] === 'waiting'
    // The request was answered, the stall ended, or the conversation has continued since the interruption.
    if (isOpenEnded && (!this.interruptedIds.has(id) || this.#lastStartTime > timestamp)) return false
    const firstView = this.#views.findLast(({ fields }) => Number(fields.viewedAt) >= timestamp)?.fields
    if (!firstView) return true
    const viewedAt = Number(firstView.viewedAt)
    if (kind === 'finished' && !firstView.isFromReport && viewedAt - timestamp < PRESENCE_WINDOW_MS) return false
    return now - viewedAt < READ_RETENTION_MS
  }

  /** Counts each task once: a pending request's count is part of its task's final one. */
  countTokens(since: number): number {
    const countsByTask = new Map<unknown, number>()
    for (const { timestamp, fields } of this.#usageEntries)
      if (timestamp >= since && !countsByTask.has(fields.taskId))
        countsByTask.set(fields.taskId, Number(fields.tokenCount))
    return countsByTask.values().reduce((sum, count) => sum + count, 0)
  }
}

const compareRows = (first: ReportRow, second: ReportRow) =>
  CATEGORY_ORDER.indexOf(first.category) - CATEGORY_ORDER.indexOf(second.category) || second.timestamp - first.timestamp

function formatRowText(alert: Alert, { now, language }: ReportOptions, restoredIds: Set<unknown>): string {
  const { kind, isPending, lostLineCount, backupId } = alert
  const strings = reportStrings[language]
  if (kind === 'loss') return strings.formatLoss(lostLineCount, restoredIds.has(backupId))
  if ((kind === 'approval' || kind === 'question') && !isPending) return strings.interrupted[kind]
  return alertStrings[language].formatEvent(alert, now)
}

function createRow(alert: Alert, options: ReportOptions, restoredIds: Set<unknown>): ReportRow {
  const { id, kind, timestamp, startedAt = timestamp, isPending, backupId } = alert
  return {
    id,
    kind,
    category: CATEGORIES_BY_KIND[kind],
    timestamp,
    startedAt: Math.min(startedAt, timestamp),
    endedAt: Math.max(isPending ? options.now : (alert.endedAt ?? timestamp), timestamp),
    isUnread: !alert.isSeen,
    text: formatRowText(alert, options, restoredIds),
    detail: getQuotation(alert, alertStrings[options.language]),
    backupId,
  }
}

/** Derives the report from `entries`, which are newest first. */
export function createReport(entries: readonly JournalEntry[], options: ReportOptions): Report {
  const { now, language } = options
  const entriesByConversation = Map.groupBy(entries, ({ conversation }) => conversation)
  const restoredIds = new Set(entries.flatMap(({ kind, fields }) => (kind === 'restore' && fields.backupIds) || []))
  const allAlerts = collectAlerts(entries)
  const conversations: ReportConversation[] = []
  let isTruncated = false
  for (const [id, conversationAlerts] of Map.groupBy(allAlerts, ({ conversation }) => conversation)) {
    const index = new ConversationIndex(entriesByConversation.get(id) ?? [])
    const alerts = conversationAlerts.filter((alert) => index.isReported(alert, now))
    const oldestAlert = alerts.at(-1)
    if (!oldestAlert) continue
    isTruncated ||= options.hasEarlierEntries && oldestAlert === allAlerts.at(-1)
    const omittedAlerts = new Set(alerts.filter(({ kind }) => kind === 'finished').slice(MAX_FINISHED_ROW_COUNT))
    const rows = alerts
      .filter((alert) => !omittedAlerts.has(alert))
      .map((alert) => createRow(alert, options, restoredIds))
      .sort(compareRows)
    const { title, workspace, timestamp } = oldestAlert
    conversations.push({
      id,
      title: toSingleLine(title || id, MAX_TITLE_LENGTH),
      workspace,
      workspaceName: getWorkspaceName(workspace),
      category: (rows[0] as ReportRow).category,
      tokenCount: index.countTokens(timestamp),
      rows,
      omittedCount: omittedAlerts.size,
    })
  }
  conversations.sort((first, second) => compareRows(first.rows[0] as ReportRow, second.rows[0] as ReportRow))
  const rows = conversations.flatMap((conversation) => conversation.rows)
  return {
    now,
    language,
    startedAt: Math.min(now, ...rows.map(({ startedAt }) => startedAt)),
    endedAt: rows.length > 0 ? Math.max(...rows.map(({ endedAt }) => endedAt)) : now,
    unreadCount: rows.filter(({ isUnread }) => isUnread).length,
    tokenCount: conversations.reduce((sum, { tokenCount }) => sum + tokenCount, 0),
    isTruncated,
    conversations,
  }
}
