import { expect, test } from 'vitest'
import { createBashReply, createReplyScript, createToolReply, waitUntil } from '../harness/index.ts'
import {
  CART,
  createCartWrite,
  ELIDE_COMMAND,
  ELIDED,
  READ_CART,
  SHRUNK,
} from '../test/block-placeholder-edits/fixture.ts'
import { expectWithPolling, openConversation, sendChatMessage, useDshWeb } from './dsh-page.ts'

const startDsh = useDshWeb()

const MARKUP = '<img src=x onerror=alert(1)>'
const READ_NOTES = createToolReply('read', { file_path: 'notes.txt' })
const FILES = { 'src/cart.js': CART, 'src/order.js': CART, 'notes.txt': 'Nothing yet.\n' }

const getRows = (page) => page.locator('.bridle-chat')
const readRowLines = (page) => getRows(page).locator('li > p').allTextContents()
const getVisibleText = (page, text) => page.getByText(text).filter({ visible: true })

function* generateRepetition() {
  yield `1. Stop the server.\n2. Delete ${MARKUP}.\n`
  for (;;) yield 'Let me check that again. '
}

test('each intervention has a line under its turn, which survives a restart and is shared by one request', async () => {
  const { sandbox, web, sessionId, context, openTab, pageErrors } = await startDsh({
    files: FILES,
  })
  const page = await openTab()
  const runTurn = (text, ...replies) => {
    sandbox.model.script = createReplyScript(...replies)
    return web.runTurn(sessionId, text)
  }
  await runTurn('Read the cart.', READ_CART)
  await openConversation(page, sessionId)
  await getVisibleText(page, 'Done.').waitFor()

  await runTurn('Add a discount.', createCartWrite(ELIDED), { text: 'Done. I updated the file.' })
  await expectWithPolling(() => readRowLines(page)).toEqual(['src/cart.js: write denied, never redone'])

  await runTurn('Write all of it.', createCartWrite(`${CART}// Discounts apply last.\n`))
  await runTurn('Simplify it.', createCartWrite(SHRUNK), createCartWrite(SHRUNK))
  await runTurn('Shorten the order.', createBashReply(ELIDE_COMMAND.replace('cart.js', 'order.js')))
  await runTurn('How do I reset it?', { text: generateRepetition() }, { text: '3. Restart the server.' })
  await runTurn('Check the notes.', READ_NOTES, READ_NOTES, READ_NOTES)
  await runTurn('Wait for the notes.', ...Array.from({ length: 9 }, () => READ_NOTES))
  const lines = [
    'src/cart.js: write denied, written in full in a later turn',
    expect.stringMatching(/^src\/cart\.js: write denied, confirmed by a retry, \d+ lines lost$/),
    'src/order.js: write reverted, never redone',
    expect.stringMatching(/^The output repeated "Let me check that again\." \d+ times\. Cut the message\./),
    'read notes.txt got the same result 3 times. Sent 1 reminder.',
    // The turn's error has the reason.
    'Sent 1 reminder, denied 3 calls, then stopped the turn.',
  ]
  await expectWithPolling(() => readRowLines(page)).toEqual(lines)
  expect(await getRows(page).filter({ visible: true }).count()).toBe(lines.length)
  expect(await getRows(page).locator('blockquote').textContent()).toContain(`1. Stop the server.\n2. Delete ${MARKUP}.`)
  expect(await getRows(page).locator('img').count()).toBe(0)
  expect(await getVisibleText(page, 'loop-guard ended this turn').count()).toBe(1)

  const eventCount = sandbox.readEvents().length
  const lossRow = getRows(page).filter({ hasText: 'lines lost' })
  await lossRow.getByRole('button', { name: 'Diff' }).click()
  await lossRow.getByText('-// Discounts apply last.').waitFor()
  await lossRow.getByRole('button', { name: 'Restore' }).click()
  await lossRow.getByText('restored by you').waitFor()
  expect(sandbox.readFile('src/cart.js')).toBe(`${CART}// Discounts apply last.\n`)
  expect(sandbox.readEvents()).toHaveLength(eventCount)

  // After a restart DSH 0.2 replaces its own client modules in an open page, which throws.
  await page.close()
  await web.process.stop()
  const restartedWeb = await sandbox.startWeb(new URL(web.url).port)
  const restartedPage = await context.newPage()
  let requestCount = 0
  restartedPage.on('request', (request) => {
    // A poll has a `digest`.
    const body = request.postData() ?? ''
    if (request.url().includes('dsh-bridle-loop-guard') && body.includes('"chat"') && !body.includes('digest'))
      requestCount++
  })
  await restartedPage.goto(restartedWeb.url)
  await expectWithPolling(() => readRowLines(restartedPage)).toEqual(
    lines.with(1, expect.stringMatching(/lines lost, restored by you$/)),
  )
  expect([requestCount, pageErrors]).toEqual([1, []])
})

test('in Chinese: replies on the New Session page and during a turn stay visible, and a wake is labelled', async () => {
  const { sandbox, web, sessionId, openTab, pageErrors } = await startDsh({
    files: FILES,
    browserOptions: { locale: 'zh-CN', colorScheme: 'dark' },
  })
  const page = await openTab()
  for (const [line, reply] of [
    ['/placeholders x', '用法：/placeholders'],
    ['/selfwake pause 2h', '暂停'],
    ['/loop-guard off', '/loop-guard on'],
  ]) {
    await openConversation(page, await web.createSession())
    await page.locator('[data-chat-flow-kind]').waitFor({ state: 'detached' })
    await sendChatMessage(page, line)
    await page.locator('[data-chat-flow-kind=command]').getByText(reply).waitFor()
  }
  expect(sandbox.model.requests).toEqual([])

  await openConversation(page, sessionId)
  const typeCommand = async () => {
    await sendChatMessage(page, '/loop-guard off')
    await waitUntil('the command is done', () => sandbox.readEvents('command/done').length === 4)
    return READ_CART
  }
  sandbox.model.script = createReplyScript(READ_NOTES, typeCommand, createCartWrite(SHRUNK), createCartWrite(SHRUNK))
  await web.runTurn(sessionId, '精简购物车。')
  await getRows(page).getByText('写入被拒绝，模型已重试确认').waitFor()
  // DSH 0.1 does not fold a turn, so its own command row is the visible one.
  await expectWithPolling(() => getVisibleText(page, '/loop-guard on').count()).toBe(1)

  await web.runCommand(sessionId, '/selfwake resume')
  await sendChatMessage(page, '/selfwake now')
  await getRows(page).getByText('你手动触发的测试唤醒。').waitFor()
  expect(pageErrors).toEqual([])
})
