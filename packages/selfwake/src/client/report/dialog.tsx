import { formatTime, type SlotProps, STYLE, usePolledEndpoint } from '@dsh-bridle/core/client'
import type { BackupEndpoints, CommonEndpoints } from '@dsh-bridle/core/host'
import { useEffect, useRef, useState } from 'react'
import type { SelfwakeEndpoints } from '../../endpoints.ts'
import { formatReportSummary, reportStrings } from '../../report/strings.ts'
import { ConversationItem } from './conversation.tsx'
import { DIALOG_STYLE } from './style.ts'

const EDIT_GUARD_ID = 'block-placeholder-edits'

/** A modal dialog, which the browser renders above the sidebar's clipping and transforms. */
export function ReportDialog(props: SlotProps<SelfwakeEndpoints> & { onClose(): void }) {
  const { client, getClient, pageLanguage, openConversation, onClose } = props
  const dialogRef = useRef<HTMLDialogElement>(null)
  const { response: report, errorMessage } = usePolledEndpoint(client, 'report', true, { pageLanguage })
  const hasEditGuard = Boolean(usePolledEndpoint(getClient<CommonEndpoints>(EDIT_GUARD_ID), 'settings', false).response)
  const [unreadIds, setUnreadIds] = useState<ReadonlySet<string>>(new Set())
  const language = report?.language ?? pageLanguage
  const strings = reportStrings[language]
  const closeDialog = () => dialogRef.current?.close()

  useEffect(() => dialogRef.current?.showModal(), [])

  // Alerts that arrive later stay unread until the user closes the dialog: it may have been left open overnight.
  const isFirstResponse = useRef(true)
  const markRead = async () => report && client.sendRequest('markRead', { viewedAt: report.now }).catch(console.warn)
  useEffect(() => {
    if (!report) return
    const ids = report.conversations.flatMap(({ rows }) => rows.flatMap(({ id, isUnread }) => (isUnread ? id : [])))
    setUnreadIds((previous) => new Set([...previous, ...ids]))
    if (isFirstResponse.current) void markRead()
    isFirstResponse.current = false
  }, [report])

  function onOpen(id: string): boolean {
    const isOpened = openConversation(id)
    if (isOpened) closeDialog()
    return isOpened
  }

  const hasConversations = report && report.conversations.length > 0
  return (
    <dialog
      ref={dialogRef}
      className="bridle selfwake-report"
      aria-label={strings.title}
      onClose={() => void markRead().then(onClose)}
      onMouseDown={({ target }) => target === dialogRef.current && closeDialog()}
    >
      <style>{STYLE + DIALOG_STYLE}</style>
      <header>
        <div>
          <h2>{strings.title}</h2>
          {hasConversations && (
            <p className="bridle-hint">{formatReportSummary(report, (time) => formatTime(time, language))}</p>
          )}
        </div>
        <button type="button" className="selfwake-close" aria-label={strings.close} onClick={closeDialog}>
          <svg width="14" height="14" viewBox="0 0 14 14" aria-hidden="true">
            <path d="m2.5 2.5 9 9m0-9-9 9" stroke="currentColor" strokeWidth="1.3" />
          </svg>
        </button>
      </header>
      <div className="selfwake-sections">
        {errorMessage && (
          <p className="bridle-error" role="alert">
            {errorMessage}
          </p>
        )}
        {!hasConversations && !errorMessage && (
          <p className="bridle-hint">{report ? strings.empty : strings.loading}</p>
        )}
        {report &&
          [...Map.groupBy(report.conversations, ({ category }) => category)].map(([category, conversations]) => (
            <section key={category} aria-label={strings.categories[category]}>
              <h3>{strings.categories[category]}</h3>
              <ul>
                {conversations.map((conversation) => (
                  <ConversationItem
                    key={conversation.id}
                    {...{ conversation, report, unreadIds, onOpen }}
                    sendBackupRequest={hasEditGuard ? getClient<BackupEndpoints>(EDIT_GUARD_ID).sendRequest : undefined}
                  />
                ))}
              </ul>
            </section>
          ))}
        {report?.isTruncated && <p className="bridle-hint">{strings.truncated}</p>}
      </div>
    </dialog>
  )
}
