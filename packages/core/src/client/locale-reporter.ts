import type { LocaleReport } from '../host/endpoints.ts'

/** Input causes at most one report in this interval, except for Enter, which may submit a message. */
const INPUT_REPORT_INTERVAL_MS = 2000

/** Reports the tab's locale and time zone at load, on input and at close, so the host can follow the tab in use. */
export function watchLocale(getLocale: () => string, onReport: (report: LocaleReport) => void) {
  const page = Math.random().toString(36).slice(2)
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions()
  const sendReport = (trigger: LocaleReport['trigger']) => onReport({ page, trigger, locale: getLocale(), timeZone })
  let lastReportTime = -Infinity
  function onInput(event: Event): void {
    const isSubmit = (event as KeyboardEvent).key === 'Enter'
    if (!isSubmit && event.timeStamp - lastReportTime < INPUT_REPORT_INTERVAL_MS) return
    lastReportTime = event.timeStamp
    sendReport('input')
  }
  const abortController = new AbortController()
  const { signal } = abortController
  for (const type of ['pointerdown', 'keydown', 'input'])
    window.addEventListener(type, onInput, { signal, capture: true, passive: true })
  window.addEventListener('pagehide', () => sendReport('close'), { signal })
  sendReport('load')
  return { sendReport, stopWatching: () => abortController.abort() }
}
