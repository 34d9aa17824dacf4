import type { TimeZone } from '@dsh-bridle/core/gates'
import { formatAlertTime } from '../alerts/message.ts'
import { formatFacts, formatReportSummary, reportStrings } from './strings.ts'
import type { Report, ReportConversation, ReportRow } from './types.ts'

const TIMELINE_CELL_COUNT = 16

/** Draws the rows' intervals and their alerts on the report's time axis. */
function formatTimeline(rows: readonly ReportRow[], report: Report): string {
  const durationMs = report.endedAt - report.startedAt || 1
  const getCellIndex = (time: number) =>
    Math.round(((time - report.startedAt) / durationMs) * (TIMELINE_CELL_COUNT - 1))
  const cells = Array.from({ length: TIMELINE_CELL_COUNT }, () => '·')
  for (const { startedAt, endedAt } of rows) cells.fill('━', getCellIndex(startedAt), getCellIndex(endedAt) + 1)
  for (const { timestamp } of rows) cells[getCellIndex(timestamp)] = '●'
  return cells.join('')
}

/** The report as plain text, for the slash command and the command line. */
export function formatReport(report: Report, zone: TimeZone): string {
  const strings = reportStrings[report.language]
  if (report.conversations.length === 0) return strings.empty
  const formatTime = (timestamp: number) => formatAlertTime(timestamp, { now: report.now, zone })
  const formatRow = ({ timestamp, text, detail, backupId }: ReportRow) => [
    `${formatTime(timestamp)} ${text}`,
    ...(detail ? [`  ${detail}`] : []),
    ...(backupId === undefined ? [] : [`  /placeholders diff ${backupId} · /placeholders restore ${backupId}`]),
  ]
  const formatConversation = ({ workspaceName, title, tokenCount, rows, omittedCount }: ReportConversation) => [
    `  ${formatFacts(strings, [workspaceName, title], tokenCount)}  ${formatTimeline(rows, report)}`,
    ...rows.flatMap(formatRow).map((line) => `    ${line}`),
    ...(omittedCount > 0 ? [`    ${strings.formatOmittedCount(omittedCount)}`] : []),
  ]
  const sections = [...Map.groupBy(report.conversations, ({ category }) => category)].map(([category, conversations]) =>
    [strings.categories[category], ...conversations.flatMap(formatConversation)].join('\n'),
  )
  return [
    `${strings.title} · ${formatReportSummary(report, formatTime)}`,
    ...sections,
    ...(report.isTruncated ? [strings.truncated] : []),
  ].join('\n\n')
}
