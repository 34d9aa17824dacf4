import { BoundedMap } from '../utils/index.ts'
import type { LocaleReport, PresenceReport } from './endpoints.ts'

/** `unknown` until a page has reported; other front ends never do. */
export type Presence = 'unknown' | PresenceReport['state']

/** Browsers throttle a background tab's timers to one a minute. After this timeout a tab has crashed or is suspended. */
const PRESENCE_TIMEOUT_MS = 150_000

/** A `closed` page counts as open for this long, because it may be reloading. */
const RELOAD_GRACE_MS = 3000

const MAX_CONVERSATION_COUNT = 1000

const MAX_PAGE_COUNT = 50

/** A browser can be newer than Node's time zone data, and reports `Etc/Unknown` if it has no zone. */
function isSupportedTimeZone(timeZone: string): boolean {
  try {
    new Date().toLocaleTimeString('en', { timeZone })
    return true
  } catch {
    return false
  }
}

/** The latest reports from DSH's open pages. */
export class BrowserPageRegistry {
  /** Of the open tab with the latest input, else of the latest to load. Both are retained when the last tab closes. */
  locale: string | undefined
  timeZone: string | undefined
  /** In the order of the reports. */
  readonly #localesByPage = new Map<string, LocaleReport>()
  readonly #reportsByPage = new Map<string, Omit<PresenceReport, 'page'> & { timestamp: number }>()
  readonly #inputTimes = new BoundedMap<number, string>(MAX_CONVERSATION_COUNT)

  get presence(): Presence {
    if (this.#reportsByPage.size === 0) return 'unknown'
    const now = performance.now()
    const openPages = [...this.#reportsByPage.values()].filter(
      ({ state, timestamp }) => now - timestamp < (state === 'closed' ? RELOAD_GRACE_MS : PRESENCE_TIMEOUT_MS),
    )
    if (openPages.length === 0) return 'closed'
    return openPages.some(({ state }) => state === 'visible') ? 'visible' : 'hidden'
  }

  /** Whether a visible page that has the focus displays `conversation`. */
  isDisplayed(conversation: string): boolean {
    return [...this.#reportsByPage.values()].some(
      ({ state, view, timestamp }) =>
        state === 'visible' &&
        view?.conversation === conversation &&
        view.hasFocus &&
        performance.now() - timestamp < PRESENCE_TIMEOUT_MS,
    )
  }

  /** The Unix time of the user's last input in `conversation`. */
  getLastInputTime(conversation: string): number | undefined {
    return this.#inputTimes.get(conversation)
  }

  recordInput(conversation: string, idleMs = 0): void {
    const now = Date.now()
    const previousTime = this.#inputTimes.get(conversation) ?? -Infinity
    // `previousTime` exceeds `now` after a clock rollback.
    if (now - idleMs > previousTime || previousTime > now) this.#inputTimes.set(conversation, now - idleMs)
  }

  recordLocale({ page = '', trigger = 'input', locale, timeZone }: LocaleReport): void {
    const pages = this.#localesByPage
    const previous = pages.get(page)
    // Deleting moves the page to the end; a repeated `load` keeps its position.
    if (trigger !== 'load') pages.delete(page)
    if (trigger !== 'close')
      pages.set(page, {
        trigger: trigger === 'load' ? (previous?.trigger ?? trigger) : trigger,
        locale,
        timeZone: timeZone && (timeZone === previous?.timeZone || isSupportedTimeZone(timeZone)) ? timeZone : undefined,
      })
    // A crashed tab never reports `close`.
    if (pages.size > MAX_PAGE_COUNT) pages.delete(pages.keys().next().value as string)
    const reports = [...pages.values()]
    const current = reports.findLast((report) => report.trigger === 'input') ?? reports.at(-1)
    this.locale = current?.locale ?? this.locale
    this.timeZone = current?.timeZone ?? this.timeZone
  }

  recordPresence({ page, count, state, view }: PresenceReport): void {
    if (view?.idleMs !== undefined) this.recordInput(view.conversation, view.idleMs)
    const now = performance.now()
    for (const [pageId, { timestamp }] of this.#reportsByPage)
      if (now - timestamp >= PRESENCE_TIMEOUT_MS) this.#reportsByPage.delete(pageId)
    if (count > (this.#reportsByPage.get(page)?.count ?? -1))
      this.#reportsByPage.set(page, { count, state, view, timestamp: now })
  }
}
