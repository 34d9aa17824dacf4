import { type SlotDefinition, type SlotProps, usePolledEndpoint } from '@dsh-bridle/core/client'
import { useEffect, useState } from 'react'
import type { SelfwakeEndpoints } from '../../endpoints.ts'
import { reportStrings } from '../../report/strings.ts'
import { ReportDialog } from './dialog.tsx'
import { TRIGGER_STYLE } from './style.ts'

/** Longer than a card's interval, because the button is mounted in every tab at all times. */
const POLL_INTERVAL_MS = 10_000
const MAX_BADGE_COUNT = 99

function ReportTrigger(props: SlotProps<SelfwakeEndpoints>) {
  const { client, pageLanguage, dshProps } = props
  const { response, refresh } = usePolledEndpoint(client, 'unread', false, { pageLanguage })
  const [isOpen, setIsOpen] = useState(false)
  useEffect(() => {
    const refreshIfVisible = () => document.hidden || void refresh()
    const timer = setInterval(refreshIfVisible, POLL_INTERVAL_MS)
    document.addEventListener('visibilitychange', refreshIfVisible)
    return () => {
      clearInterval(timer)
      document.removeEventListener('visibilitychange', refreshIfVisible)
    }
  }, [refresh])

  const { language = pageLanguage, unreadCount = 0 } = response ?? {}
  const { title, formatUnreadCount } = reportStrings[language]
  const isWide = dshProps.wide !== false
  const iconSize = isWide ? 16 : 18
  function onClose(): void {
    setIsOpen(false)
    void refresh()
  }
  return (
    <>
      <style>{TRIGGER_STYLE}</style>
      <button
        type="button"
        className="selfwake-trigger"
        data-wide={isWide}
        title={isWide ? undefined : title}
        aria-label={unreadCount > 0 ? `${title}, ${formatUnreadCount(unreadCount)}` : title}
        aria-haspopup="dialog"
        onClick={() => setIsOpen(true)}
      >
        <svg width={iconSize} height={iconSize} viewBox="0 0 16 16" fill="none" aria-hidden="true">
          <path
            d="M14.3 9.6A6.6 6.6 0 1 1 6.4 1.7a5.7 5.7 0 0 0 7.9 7.9Z"
            stroke="currentColor"
            strokeWidth="1.2"
            strokeLinejoin="round"
          />
        </svg>
        {isWide && <span className="selfwake-trigger-label">{title}</span>}
        {unreadCount > 0 && (
          <span className="selfwake-unread-count">
            {unreadCount > MAX_BADGE_COUNT ? `${MAX_BADGE_COUNT}+` : unreadCount}
          </span>
        )}
      </button>
      {isOpen && <ReportDialog {...props} onClose={onClose} />}
    </>
  )
}

export const reportSlot: SlotDefinition<SelfwakeEndpoints> = {
  options: { name: 'sidebar.footer.action', id: 'selfwake-report' },
  Component: ReportTrigger,
}
