import { BackupActions, type BackupActionsProps, formatTime } from '@dsh-bridle/core/client'
import { useState } from 'react'
import { formatFacts, reportStrings } from '../../report/strings.ts'
import type { Report, ReportCategory, ReportConversation, ReportRow } from '../../report/types.ts'

const TONES: Record<ReportCategory, string> = {
  waiting: 'warn',
  failure: 'bad',
  stop: 'bad',
  loss: 'bad',
  finished: 'good',
}

/** The rows' intervals and alerts on the report's time axis. The rows state the same in text. */
function Timeline({ rows, report: { startedAt, endedAt } }: { rows: ReportRow[]; report: Report }) {
  const getOffset = (time: number) => `${2 + (96 * (time - startedAt)) / (endedAt - startedAt || 1)}%`
  return (
    <svg className="selfwake-timeline" aria-hidden="true">
      <line x1="2%" x2="98%" y1="6" y2="6" />
      {rows.toReversed().map((row) => (
        <g key={row.id} data-tone={TONES[row.category]}>
          <line x1={getOffset(row.startedAt)} x2={getOffset(row.endedAt)} y1="6" y2="6" />
          <circle cx={getOffset(row.timestamp)} cy="6" r="4" />
        </g>
      ))}
    </svg>
  )
}

interface ConversationProps {
  conversation: ReportConversation
  report: Report
  /** The rows that were unread at any time since the dialog opened. */
  unreadIds: ReadonlySet<string>
  /** Undefined without the edit guard. */
  sendBackupRequest: BackupActionsProps['sendRequest'] | undefined
  /** Returns whether the conversation was opened. */
  onOpen(id: string): boolean
}

export function ConversationItem({ conversation, report, unreadIds, sendBackupRequest, onOpen }: ConversationProps) {
  const { id, title, workspace, workspaceName, tokenCount, rows, omittedCount } = conversation
  const { language } = report
  const strings = reportStrings[language]
  const [hasOpenFailed, setHasOpenFailed] = useState(false)
  return (
    <li className="selfwake-conversation">
      <div className="selfwake-heading">
        <button type="button" className="selfwake-open" title={workspace} onClick={() => setHasOpenFailed(!onOpen(id))}>
          <strong>{title}</strong>
          <span className="bridle-hint">{formatFacts(strings, [workspaceName], tokenCount)}</span>
        </button>
        <Timeline rows={rows} report={report} />
      </div>
      {rows.map(({ id: rowId, category, timestamp, text, detail, backupId }) => (
        <div key={rowId} className="selfwake-row" data-tone={TONES[category]} data-unread={unreadIds.has(rowId)}>
          <time dateTime={new Date(timestamp).toISOString()}>{formatTime(timestamp, language)}</time>
          <p>
            {text}
            {unreadIds.has(rowId) && <span className="selfwake-unread-mark" role="img" aria-label={strings.unread} />}
          </p>
          {detail && <span className="bridle-hint">{detail}</span>}
          {backupId !== undefined && sendBackupRequest && (
            <BackupActions backupId={backupId} language={language} sendRequest={sendBackupRequest} />
          )}
        </div>
      ))}
      {omittedCount > 0 && <p className="bridle-hint">{strings.formatOmittedCount(omittedCount)}</p>}
      {hasOpenFailed && (
        <p className="bridle-error" role="alert">
          {strings.cannotOpen}
        </p>
      )}
    </li>
  )
}
