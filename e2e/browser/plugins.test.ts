import { Journal } from '@dsh-bridle/core/storage'
import { expect, test } from 'vitest'
import { createBashReply, createToolReply, createReplyScript } from '../harness/index.ts'
import { getControl, openCard, saveCard, expectWithPolling, toggleAdvancedFields, useDshWeb } from './dsh-page.ts'

const startDsh = useDshWeb()

const MARKUP = '<img src=x onerror=alert(1)>'
const HOUR_MS = 3_600_000

const getSectionEntries = (card, title) => card.getByRole('region', { name: title }).getByRole('listitem')

test('loop-guard: a saved limit applies from the next tool call, and the denial appears on the card as text', async () => {
  const { sandbox, web, sessionId, openTab } = await startDsh()
  const page = await openTab()
  const card = await openCard(page, 'loop-guard')
  await card.getByText('None in the last 30 days.').waitFor()

  const repeatedCall = createBashReply(`echo '${MARKUP}'`)
  const saveMidTurn = async () => {
    await getControl(card, 'stopAt').fill('3')
    await saveCard(card)
    return repeatedCall
  }
  sandbox.model.script = createReplyScript(repeatedCall, repeatedCall, saveMidTurn)
  await web.runTurn(sessionId, 'Go.')
  expect(sandbox.model.requests.slice(1).map(({ newInput }) => newInput.startsWith('Error: '))).toEqual([
    false,
    false,
    true,
  ])

  const [denial] = (await web.callEndpoint('loop-guard', 'status')).interventions
  await getSectionEntries(card, 'Recent interventions').getByText(`Denied: \`${denial.trigger.call}\``).waitFor()
  expect(denial.trigger.call).toContain(MARKUP)
  expect((await web.runCommand(sessionId, '/loop-guard')).text).toContain(denial.trigger.call)
  expect(await card.locator('img').count()).toBe(0)
})

test('block-placeholder-edits: the card lists denials, diffs and restores a loss, and saves a glob', async () => {
  const code = Array.from({ length: 50 }, (_, index) => `export const value${index} = ${index}\n`).join('')
  const { sandbox, web, sessionId, openTab } = await startDsh({ files: { 'a.js': code, 'b.js': code } })
  const page = await openTab()
  const card = await openCard(page, 'block-placeholder-edits')

  const content = `export const value0 = 1\n// ... existing code ... ${MARKUP}\n`
  const elidedWrite = createToolReply('write', { file_path: 'a.js', content })
  const shrinkingWrite = createToolReply('write', { file_path: 'b.js', content: `export const value0 = '${MARKUP}'\n` })
  const createReadReply = (name) => createToolReply('read', { file_path: name })
  sandbox.model.script = createReplyScript(
    createReadReply('a.js'),
    createReadReply('b.js'),
    elidedWrite,
    shrinkingWrite,
    shrinkingWrite,
  )
  await web.runTurn(sessionId, 'Go.')
  expect(sandbox.readFile('a.js')).toBe(code)
  await expectWithPolling(() => getSectionEntries(card, 'Recent denials').allTextContents()).toEqual([
    expect.stringMatching(/b\.js · shrink · .*confirmed/),
    expect.stringContaining(`a.js:2 · placeholder// ... existing code ... ${MARKUP}`),
  ])
  const lossRow = getSectionEntries(card, 'Changed files').filter({ hasText: 'b.js' })
  await lossRow.getByText('50 lines lost').waitFor()
  await lossRow.getByRole('button', { name: 'Diff' }).click()
  await lossRow.getByText(`+export const value0 = '${MARKUP}'`).waitFor()
  expect(await card.locator('img').count()).toBe(0)
  await lossRow.getByRole('button', { name: 'Restore' }).click()
  await lossRow.getByText(/Restored \S*b\.js from backup/).waitFor()
  expect(sandbox.readFile('b.js')).toBe(code)
  await lossRow.getByRole('button', { name: 'Undo restore' }).click()
  await expectWithPolling(() => sandbox.readFile('b.js')).toContain(MARKUP)

  await toggleAdvancedFields(card)
  await getControl(card, 'ignore').fill('a.*')
  await saveCard(card)
  sandbox.model.script = createReplyScript(elidedWrite)
  await web.runTurn(sessionId, 'Again.')
  expect(sandbox.readFile('a.js')).toBe(content)
})

test('selfwake: the card shows the gates of /selfwake and a 24-hour timeline, and its button sends a wake', async () => {
  // At 15:00 in Shanghai, today or yesterday.
  const timestamp = Date.now() - ((Date.now() - 7 * HOUR_MS) % (24 * HOUR_MS))
  const wakes = [{ id: 'past', at: timestamp, pid: 1, manual: false, outcome: 'failed', notified: false }]
  const { sandbox, web, sessionId, openTab } = await startDsh({
    config: { selfwake: { notifyScript: 'notify.sh', quietStartHour: 21, quietEndHour: 6 } },
    prepare: (sandbox) => sandbox.writeHomeFile('selfwake/state.json', JSON.stringify({ version: 1, wakes })),
    browserOptions: { timezoneId: 'Asia/Shanghai' },
  })
  await web.runTurn(sessionId, 'Hello.')
  const page = await openTab()
  const card = await openCard(page, 'selfwake')
  await card.getByText('Asia/Shanghai', { exact: true }).waitFor()

  const { text } = await web.runCommand(sessionId, '/selfwake')
  const gates = await getSectionEntries(card, 'Status').evaluateAll((rows) =>
    rows.map(({ children: [mark, label] }) => `${mark.textContent} ${label.textContent}`),
  )
  expect(gates).toHaveLength(4)
  expect(gates).toEqual(text.match(/^[✓✗] [^:]+/gm))
  await card.getByText('Earliest next wake').waitFor()

  const day = await card.locator('[data-part=day]').boundingBox()
  const getHourRanges = async (part) => {
    const boxes = await Promise.all(
      (await card.locator(`[data-part=${part}]`).all()).map((element) => element.boundingBox()),
    )
    return boxes.map(({ x, width }) => [x, x + width].map((edge) => Math.round(((edge - day.x) / day.width) * 24)))
  }
  expect((await getHourRanges('quiet')).join(' ')).toBe('0,6 21,24')
  expect(await getHourRanges('wake')).toEqual([[15, 15]])

  await card.getByRole('button', { name: 'Send a test wake' }).click()
  await getSectionEntries(card, 'Last 24 hours')
    .getByText('The model spoke in the conversation. (Asked for by you.)')
    .waitFor()
  expect(sandbox.model.requests.at(-1).newInput).toContain('selfwake')
  sandbox.model.script = () => ({ status: 401 })
  await card.getByRole('button', { name: 'Send a test wake' }).click()
  await card.getByRole('status').getByText('HTTP 401').waitFor()
  await card.getByRole('status').getByText('The test uses the saved settings').waitFor()

  const error = { kind: 'nonzero-exit', program: 'notify.sh', exitStatus: '3', stderr: MARKUP }
  const fields = { channelId: 'script', alertIds: ['a'], isSent: false, error }
  new Journal(sandbox.home).append({ plugin: 'selfwake', kind: 'alert-delivery', fields })
  await getSectionEntries(card, 'Alert notifications').getByText(`exited with 3: ${MARKUP}`).waitFor()
})

test('a Chinese browser locale alone selects Chinese strings, for the model too', async () => {
  const { sandbox, web, sessionId, openTab } = await startDsh({ browserOptions: { locale: 'zh-CN' } })
  const page = await openTab()
  const card = await openCard(page, 'loop-guard')
  await getControl(card, 'stopAt').fill('两次')
  await page.keyboard.press('Enter')
  await card.getByText('现为 "两次"；允许：不小于 0 的整数').waitFor()
  await getControl(card, 'stopAt').fill('２')
  await saveCard(card)

  sandbox.model.script = createReplyScript(createBashReply('ls'), createBashReply('ls'))
  await web.runTurn(sessionId, 'Go.')
  expect(sandbox.model.requests.at(-1).newInput).toMatch(/^Error: .*\p{Script=Han}/u)
  await getSectionEntries(card, '最近的干预').getByText('拒绝：').waitFor()
})
