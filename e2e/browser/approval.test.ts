import { expect, test } from 'vitest'
import { HOST, createReplyScript, waitUntil } from '../harness/index.ts'
import { CART, PLUGIN, READ_CART, SHRUNK, createCartWrite } from '../test/block-placeholder-edits/fixture.ts'
import { selectConversation, useDshWeb } from './dsh-page.ts'

const startDsh = useDshWeb()

test("the approval prompt gives the edit guard's reason, in the page's language on 0.2, and can be accepted", async () => {
  const { sandbox, web, sessionId, openTab } = await startDsh({
    config: { [PLUGIN]: { mode: 'ask' } },
    files: { 'src/cart.js': CART },
    script: createReplyScript(READ_CART, createCartWrite(SHRUNK)),
    browserOptions: { locale: 'zh-CN' },
  })
  // No page is open yet, so the logged reason is in the system's language.
  await web.sendMessage(sessionId, 'Trim the cart.')
  const { data } = await waitUntil('DSH requests approval', () => sandbox.readEvents('approval/asked')[0])
  expect(data.reason).toContain('src/cart.js would shrink from 59 lines to 4')

  const page = await openTab()
  // The prompt replaces the composer, for which `openConversation` would wait.
  await selectConversation(page, sessionId)
  const reason = page.getByText(HOST === '0.2' ? 'src/cart.js 将从 59 行缩减到 4 行' : data.reason)
  await reason.waitFor()
  await waitUntil('the reason keeps its line breaks', () =>
    reason.evaluate((element) => getComputedStyle(element).whiteSpace === 'pre-line'),
  )
  expect(sandbox.readFile('src/cart.js')).toBe(CART)
  await page.getByRole('button', { name: /允许/ }).click()
  await waitUntil('the turn ends', () => sandbox.readEvents('turn/end')[0])
  expect(sandbox.readFile('src/cart.js')).toBe(SHRUNK)
})
