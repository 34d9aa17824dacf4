import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { watchPresence } from '../../src/client/presence.ts'
import { BrowserPageRegistry } from '../../src/host/browser-pages.ts'

let pages
beforeEach(() => {
  vi.useFakeTimers()
  pages = new BrowserPageRegistry()
})
afterEach(() => {
  vi.useRealTimers()
  vi.unstubAllGlobals()
})

/** Runs `watchPresence` with its own `window` and `document`. */
function openTab(onReport = (report) => pages.recordPresence(report)) {
  const window = new EventTarget()
  const document = Object.assign(new EventTarget(), { visibilityState: 'visible' })
  vi.stubGlobal('window', window).stubGlobal('document', document)
  const setVisibility = (visibilityState) => {
    document.visibilityState = visibilityState
    document.dispatchEvent(new Event('visibilitychange'))
  }
  return { ...watchPresence(onReport), setVisibility, dispatchEvent: (type) => window.dispatchEvent(new Event(type)) }
}

const getPresenceAfter = (seconds) => {
  vi.advanceTimersByTime(seconds * 1000)
  return pages.presence
}

test('presence follows a tab from opening to closing', () => {
  expect(pages.presence).toBe('unknown')
  const tab = openTab()
  expect(getPresenceAfter(3600)).toBe('visible')
  tab.setVisibility('hidden')
  expect(getPresenceAfter(3600)).toBe('hidden')
  tab.dispatchEvent('pagehide')
  expect(getPresenceAfter(4)).toBe('closed')
  expect(getPresenceAfter(3600)).toBe('closed')
})

test('a reload never reads as closed', () => {
  const tab = openTab()
  tab.dispatchEvent('pagehide')
  tab.stopWatching()
  expect(getPresenceAfter(2)).toBe('hidden')
  openTab()
  expect(getPresenceAfter(10)).toBe('visible')
})

test('a page that is restored from the back/forward cache is open again', () => {
  const tab = openTab()
  tab.dispatchEvent('pagehide')
  tab.setVisibility('hidden')
  expect(getPresenceAfter(4)).toBe('closed')
  tab.setVisibility('visible')
  tab.dispatchEvent('pageshow')
  expect(pages.presence).toBe('visible')
})

test('the last reports of a closing tab may arrive in either order', () => {
  const reports = []
  const tab = openTab((report) => reports.push(report))
  tab.setVisibility('hidden')
  tab.dispatchEvent('pagehide')
  for (const report of reports.reverse()) pages.recordPresence(report)
  expect(getPresenceAfter(4)).toBe('closed')
})

test('a throttled tab may lose one report; a crashed tab times out as closed', () => {
  pages.recordPresence({ page: 'a', count: 0, state: 'hidden' })
  expect(getPresenceAfter(125)).toBe('hidden')
  expect(getPresenceAfter(30)).toBe('closed')
})

test('with several tabs, visible takes precedence over hidden, and hidden over closed', () => {
  pages.recordPresence({ page: 'a', count: 0, state: 'visible' })
  pages.recordPresence({ page: 'b', count: 0, state: 'hidden' })
  expect(pages.presence).toBe('visible')
  pages.recordPresence({ page: 'a', count: 1, state: 'closed' })
  expect(getPresenceAfter(4)).toBe('hidden')
})
