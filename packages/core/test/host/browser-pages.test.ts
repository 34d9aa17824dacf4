import { expect, test } from 'vitest'
import { BrowserPageRegistry } from '../../src/host/browser-pages.ts'
import { getRequestLocale, runWithRequestLocale } from '../../src/host/request-locale.ts'

test.each([
  ['en:load zh:load', 'zh'],
  ['en:load en:input zh:load', 'en'],
  ['en:input zh:input en:input', 'en'],
  ['en:input zh:input en:load', 'zh'],
  ['en:load zh:input zh:close', 'en'],
  ['zh:input zh:close', 'zh'],
  ['zh:input zh:close en:load', 'en'],
])('after the reports %s, the locale is %s', (reports, expectedLocale) => {
  const pages = new BrowserPageRegistry()
  for (const [locale, trigger] of reports.split(' ').map((report) => report.split(':')))
    pages.recordLocale({ page: locale, locale, trigger })
  expect(pages.locale).toBe(expectedLocale)
})

test.each([
  ['Asia/Shanghai', 'Asia/Shanghai'],
  ['Etc/Unknown', undefined],
  ['Mars/Olympus', undefined],
  ['', undefined],
])('the browser time zone %j is recorded as %j', (timeZone, expectedTimeZone) => {
  const pages = new BrowserPageRegistry()
  pages.recordLocale({ timeZone })
  expect(pages.timeZone).toBe(expectedTimeZone)
})

test("a request's locale applies to its handler, and not to a timer that outlives it", async () => {
  const { promise: timerLocale, resolve } = Promise.withResolvers()
  const result = await runWithRequestLocale({ pageLocale: 'zh', id: 1 }, async (payload) => {
    setTimeout(() => resolve(getRequestLocale()))
    await Promise.resolve()
    return [payload, getRequestLocale()]
  })
  expect([result, await timerLocale]).toEqual([[{ id: 1 }, 'zh'], undefined])
})
