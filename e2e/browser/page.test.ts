import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { HOST, createReplyScript, PLUGINS, REPOSITORY_ROOT } from '../harness/index.ts'
import {
  closeCard,
  getCard,
  getPluginListItem,
  openConversation,
  sendChatMessage,
  getControl,
  openCard,
  openPluginList,
  saveCard,
  readSavedSettings,
  expectWithPolling,
  useDshWeb,
} from './dsh-page.ts'

const startDsh = useDshWeb()

/** Headless Chromium has no background tabs, so this sets `visibilityState` and dispatches its event. */
const hidePage = (page) =>
  page.evaluate(() => {
    Object.defineProperties(document, { visibilityState: { value: 'hidden' }, hidden: { value: true } })
    document.dispatchEvent(new Event('visibilitychange'))
  })

const waitForPresenceReport = (page) =>
  page.waitForResponse((response) => response.request().postData()?.includes('"presence"') && response.ok())

test('a wake goes to a visible page, also notifies when it is hidden, and only notifies when it is closed', async () => {
  const { sandbox, web, sessionId, openTab } = await startDsh({
    config: { selfwake: { notifyScript: 'notify.sh', quietEndHour: 0, mutedAlerts: ['finished'] } },
    prepare({ home }) {
      writeFileSync(join(home, 'sent'), '')
      writeFileSync(join(home, 'notify.sh'), `#!/bin/sh\necho "$2" >> '${home}/sent'\n`, { mode: 0o755 })
    },
  })
  const readNotifications = () => readFileSync(join(sandbox.home, 'sent'), 'utf8').split('\n').slice(0, -1)
  const getStatus = () => web.callEndpoint('selfwake', 'status')
  const sendTestWake = async (outcomes) => {
    await web.callEndpoint('selfwake', 'test')
    await expectWithPolling(async () => (await getStatus()).wakes.map(({ outcome }) => outcome)).toEqual(outcomes)
  }
  await web.runTurn(sessionId, 'Hello.')
  const [first, second] = [await openTab(), await openTab()]
  await second.close()
  await sendTestWake(['spoken'])
  expect(readNotifications()).toEqual([])

  await Promise.all([waitForPresenceReport(first), hidePage(first)])
  await sendTestWake(['spoken', 'spoken'])
  await expectWithPolling(readNotifications).toEqual(['[PC] DSH has a new message in your conversation'])

  // The unload beacon reports this well before the presence timeout would.
  await first.close({ runBeforeUnload: true })
  await expectWithPolling(async () => (await getStatus()).notes.join()).toContain("DSH's page is closed")
  const requestCount = sandbox.model.requests.length
  await sendTestWake(['spoken', 'spoken', 'notified'])
  expect([readNotifications()[1], sandbox.model.requests.length]).toEqual(['[PC] DSH', requestCount])
})

test('five tabs, the maximum that DSH can serve, all work', async () => {
  const { sandbox, openTab } = await startDsh()
  const tabs = []
  while (tabs.length < 5) tabs.push(await openTab())
  const card = await openCard(tabs[4], 'selfwake')
  await getControl(card, 'intervalMinutes').fill('45')
  await saveCard(card)
  expect(readSavedSettings(sandbox, 'selfwake')).toMatchObject({ intervalMinutes: 45 })
})

test('only an open card in a visible page polls its status', async () => {
  const { openTab, context } = await startDsh()
  await context.clock.install()
  const page = await openTab()
  await openPluginList(page)
  await page.evaluate(() => {
    const originalFetch = window.fetch
    window.polls = []
    window.fetch = (url, init) => {
      if (/"(?:method|endpoint)":"status"/.test(init?.body)) window.polls.push(/dsh-bridle-([\w-]+)/.exec(url)[1])
      return originalFetch(url, init)
    }
  })
  const getPolledPluginsInTenSeconds = async () => {
    await page.evaluate(() => window.polls.splice(0))
    await page.clock.runFor(10_000)
    return page.evaluate(() => [...new Set(window.polls)])
  }
  const card = await openCard(page, 'selfwake')
  await expectWithPolling(getPolledPluginsInTenSeconds).toEqual(['selfwake'])
  await closeCard(card)
  expect(await getPolledPluginsInTenSeconds()).toEqual([])
  await openCard(page, 'selfwake')
  await hidePage(page)
  expect(await getPolledPluginsInTenSeconds()).toEqual([])
})

test('an open page reconnects after a DSH restart, and reports its language and presence', async () => {
  const { sandbox, web, openTab, pageErrors } = await startDsh({ browserOptions: { locale: 'zh-CN' } })
  const page = await openTab()
  const card = await openCard(page, 'loop-guard')
  await getControl(card, 'stopAt').fill('9')
  await web.process.stop()
  await card.getByText('插件没有响应').waitFor()

  const report = waitForPresenceReport(page)
  const restartedWeb = await sandbox.startWeb(new URL(web.url).port)
  await report
  await expectWithPolling(async () => (await restartedWeb.callEndpoint('selfwake', 'status')).summary).toMatch(
    /\p{Script=Han}/u,
  )
  // The 0.2 executable replaces all of its own client modules after a restart, which closes the card and can throw.
  if (HOST === '0.2') {
    await card.waitFor({ state: 'detached' })
    await page.goto(restartedWeb.url)
    pageErrors.length = 0
    await openCard(page, 'loop-guard')
  }
  await card.getByText('插件没有响应').waitFor({ state: 'detached' })
  expect(await getControl(card, 'stopAt').inputValue()).toBe('9')
  await saveCard(card)
  expect([readSavedSettings(sandbox, 'loop-guard'), pageErrors]).toEqual([{ stopAt: 9 }, []])
})

test('a message and a slash command typed into a conversation reach the model and the plugin', async () => {
  const { sandbox, web, sessionId, openTab } = await startDsh()
  await web.runTurn(sessionId, 'First message.')
  await web.runTurn(await web.createSession(), 'Another conversation.')
  const page = await openTab()
  await openConversation(page, sessionId)
  sandbox.model.script = createReplyScript({ text: 'Second reply.' })
  await sendChatMessage(page, 'Second message.')
  await page.getByText('Second reply.').waitFor()
  await expectWithPolling(() =>
    sandbox.readEvents('turn/end').filter(({ session }) => session === sessionId),
  ).toHaveLength(2)

  for (const [index, line] of ['/loop-guard', '/loop-guard off'].entries()) {
    await sendChatMessage(page, line)
    await expectWithPolling(() => sandbox.readEvents('command/done')).toHaveLength(index + 1)
  }
  await page
    .getByText((await web.runCommand(sessionId, '/loop-guard off')).text.split('\n')[0])
    .first()
    .waitFor()
})

/** Replaces `pattern` in each plugin's client. DSH 0.2 serves many clients in one script, and its own stay intact. */
function patchClients(context, pattern, replacement) {
  const sources = PLUGINS.map((id) =>
    readFileSync(join(REPOSITORY_ROOT, 'packages', id, 'dist/client.js'), 'utf8').trim(),
  )
  for (const source of sources) expect(source).toMatch(pattern)
  return context.route(/@dsh-bridle\/.*client\.js/, async (route) => {
    let body = await (await route.fetch()).text()
    for (const source of sources) body = body.replace(source, () => source.replace(pattern, replacement))
    await route.fulfill({ contentType: 'text/javascript', body })
  })
}

test.for([
  ['throws while it loads', /require\("react"\)/, 'require("no-such-module")', true],
  ['throws while it starts', /\.get\("locale"\)/, '.get("locale").no.such()', true],
  ['lacks a service', /\["connection",/, '["no-such-service",', false],
  ['throws while it renders', /\.useSyncExternalStore/g, '.noSuchHook', false],
])("DSH's page and its own cards work when a client %s", async ([, pattern, replacement, expectsWarning]) => {
  const { context, openTab } = await startDsh()
  const warnings = []
  context.on('console', (message) => message.type() === 'warning' && warnings.push(message.text()))
  await patchClients(context, pattern, replacement)
  const page = await openTab()
  await openPluginList(page)
  if (HOST === '0.2') {
    await getPluginListItem(page, 'selfwake').getByRole('button').first().click()
    await page.locator('[data-plugin-detail] [data-plugin-rows]').waitFor()
    expect(await getCard(page, 'selfwake').count()).toBe(0)
    await openPluginList(page)
  }
  await page.getByRole('button', { name: /Agent loop/ }).click()
  await page.getByLabel('Parallel tool calls').waitFor()
  expect(await page.locator('.bridle').count()).toBe(0)
  expect(PLUGINS.filter((pluginId) => warnings.join().includes(pluginId))).toEqual(expectsWarning ? PLUGINS : [])
})
