// A long-lived request would signal a closed tab by itself. But each DSH tab already holds one of the six connections
// that a browser allows per origin, and taking the last one blocks every tab. So the page sends a heartbeat.
import type { PresenceReport } from '../host/endpoints.ts'
import { ViewTracker } from './view-tracker.ts'

const HEARTBEAT_INTERVAL_MS = 30_000

/** Calls `onReport` now, at each change of the page's visibility or view, and every `HEARTBEAT_INTERVAL_MS`. */
export function watchPresence(onReport: (report: PresenceReport) => void) {
  const page = Math.random().toString(36).slice(2)
  let count = 0
  let isClosing = false
  const sendReport = (): void =>
    onReport({
      page,
      count: count++,
      state: isClosing ? 'closed' : document.visibilityState,
      view: viewTracker.getView(),
    })
  const onPageTransition = ({ type }: Event) => {
    isClosing = type === 'pagehide'
    sendReport()
  }
  const abortController = new AbortController()
  const { signal } = abortController
  const viewTracker = new ViewTracker(sendReport, signal)
  document.addEventListener('visibilitychange', sendReport, { signal })
  window.addEventListener('pagehide', onPageTransition, { signal })
  window.addEventListener('pageshow', onPageTransition, { signal })
  const timer = setInterval(sendReport, HEARTBEAT_INTERVAL_MS)
  sendReport()
  return {
    sendReport,
    viewTracker,
    stopWatching() {
      abortController.abort()
      clearInterval(timer)
    },
  }
}
