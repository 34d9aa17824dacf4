// Formats the status for `/placeholders`, the command line and the settings card.
import type { BackupRow, EditDenial, EditGuardStatus } from './status.ts'
import type { StatusStrings } from './status-strings.ts'

export type CommandName = keyof StatusStrings['descriptions']

/** Where a reply is read. */
export interface ReplyContext {
  strings: StatusStrings
  timeZone?: string | undefined
  /** Returns what the reader types to run `name`. */
  formatCommand(name: CommandName, argument?: string | number): string
}

export const formatLocation = ({ path, line }: EditDenial) => (line ? `${path}:${line}` : path)

/** Returns the labels for the rule, the count and the outcome of a denial, omitting those that do not apply. */
export function formatLabels(
  { rule, outcome, denialCount, isRewritten }: EditDenial,
  strings: StatusStrings,
): string[] {
  return [
    new Map(Object.entries(strings.rule)).get(rule) ?? rule,
    denialCount > 1 ? strings.repeatCount(denialCount) : '',
    strings.outcome[outcome],
    isRewritten ? strings.rewritten : '',
  ].filter(Boolean)
}

/** Describes how the file differs from the backup of `row`. */
export function formatChange({ reason, state, lostLineCount }: BackupRow, strings: StatusStrings): string {
  if (state === 'identical') return reason === 'loss' ? strings.restoredState : strings.state.identical
  if (reason === 'rejected') return strings.reason.rejected
  if (!lostLineCount) return strings.state[state]
  if (state === 'deleted') return strings.deletedLines(lostLineCount)
  return (reason === 'loss' ? strings.lostLines : strings.replacedLines)(lostLineCount)
}

/** An approved change was never denied, so it is listed apart. */
export const splitApprovals = (denials: EditDenial[]) => ({
  denied: denials.filter(({ outcome }) => outcome !== 'approved'),
  approved: denials.filter(({ outcome }) => outcome === 'approved'),
})

function createLineFormatter({ timeZone }: ReplyContext) {
  const dateFormat = new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'short', timeZone })
  return (timestamp: number, ...columns: (string | undefined)[]) =>
    [dateFormat.format(timestamp), ...columns].filter(Boolean).join('  ')
}

export function formatVersions(path: string, rows: BackupRow[], context: ReplyContext): string {
  const { strings } = context
  const formatLine = createLineFormatter(context)
  const formatRow = ({ id, timestamp, reason, state, backupPath }: BackupRow) =>
    `#${id}  ${formatLine(timestamp, strings.reason[reason], state === 'identical' ? `(${strings.state.identical})` : '', backupPath)}`
  return [strings.versionsTitle(path), ...rows.map(formatRow)].join('\n')
}

export function formatStatus(status: EditGuardStatus, context: ReplyContext): string {
  const { files, rejectedVersions, omittedRowCount } = status
  const { strings, formatCommand } = context
  const { denied, approved } = splitApprovals(status.denials)
  const formatLine = createLineFormatter(context)
  const formatRow = (row: BackupRow) => `#${row.id}  ${formatLine(row.timestamp, row.path, formatChange(row, strings))}`
  const formatDenial = (denial: EditDenial) =>
    formatLine(denial.timestamp, formatLocation(denial), formatLabels(denial, strings).join(strings.comma), denial.text)
  const formatSection = (title: string, lines: string[]) =>
    lines.length > 0 ? ['', strings.formatTitle(title), ...lines] : []
  const omissionLine = strings.omittedRows(omittedRowCount) + strings.narrowHint(formatCommand('list', 'PATH'))
  const hint = strings.listHint(formatCommand('diff', 'N'), formatCommand('restore', 'N'))
  return [
    strings.summary(status.changedFileCount, denied.length),
    ...formatSection(strings.filesTitle, [...files.map(formatRow), ...(omittedRowCount > 0 ? [omissionLine] : [])]),
    ...formatSection(strings.rejectedTitle, rejectedVersions.map(formatRow)),
    ...(files.length + rejectedVersions.length > 0 ? ['', hint] : []),
    ...formatSection(strings.denialsTitle, denied.map(formatDenial)),
    ...formatSection(strings.approvalsTitle, approved.map(formatDenial)),
  ].join('\n')
}
