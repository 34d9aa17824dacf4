import { expect, test } from 'vitest'
import { HOST } from '../harness/index.ts'
import {
  clickSave,
  expectWithPolling,
  getControl,
  getField,
  getPluginListItem,
  openCard,
  openConversation,
  openPluginList,
  PROFILE_PATCH_PATH,
  readSavedSettings,
  saveCard,
  sendChatMessage,
  toggleAdvancedFields,
  useDshWeb,
  writeProfilePatch,
} from './dsh-page.ts'

const startDsh = useDshWeb()

test('the cards show the values in force, unmatched providers, and errors in the patch', async () => {
  const config = {
    selfwake: { notify: false },
    'block-placeholder-edits': { allowIdenticalRetry: 'flase' },
    'loop-guard': { stopAt: 7, providers: ['depseek'] },
  }
  const { sandbox, web, sessionId, openTab, pageErrors } = await startDsh({ config })
  const page = await openTab()
  const editsCard = await openCard(page, 'block-placeholder-edits')
  expect(await getControl(editsCard, 'allowIdenticalRetry').getAttribute('aria-checked')).toBe('true')

  const card = await openCard(page, 'loop-guard')
  const warning = 'no provider matches "depseek", so no conversation is watched; available: deepseek-official'
  expect(await getField(card, 'providers').innerText()).toContain(warning)
  await expectWithPolling(() => web.process.stderr).toContain(`providers in cordis.patch.yml: ${warning}`)
  await getControl(card, 'stopAt').fill('')
  // On 0.2 the card edits the patch itself, so a blank number removes the key.
  const expectedStopAt = HOST === '0.1' ? '7' : '5'
  expect(await getControl(card, 'stopAt').getAttribute('placeholder')).toBe(expectedStopAt)
  await clickSave(card)
  await card.getByText('Saved, but a marked setting needs attention.').waitFor()
  expect(await getControl(card, 'stopAt').inputValue()).toBe(expectedStopAt)
  expect(readSavedSettings(sandbox, 'loop-guard').stopAt).toBeUndefined()

  await getControl(card, 'providers').fill('deepseek')
  await saveCard(card)
  await web.runTurn(sessionId, 'Hello.')
  expect((await web.runCommand(sessionId, '/loop-guard')).text).not.toMatch(/not watched|no provider/)
  await getField(card, 'providers').getByRole('button', { name: 'deepseek-official' }).click()
  expect(await getControl(card, 'providers').inputValue()).toBe('deepseek\ndeepseek-official')
  await card.getByRole('button', { name: 'Discard' }).click()

  await openPluginList(page)
  const badge = getPluginListItem(page, 'selfwake').getByText('Needs attention')
  writeProfilePatch(sandbox, { selfwake: { notify: false, dailyMax: 'lots' } })
  await badge.waitFor()
  writeProfilePatch(sandbox, { selfwake: { notify: false } })
  await badge.waitFor({ state: 'detached' })

  const wakeRow = '- id: selfwake\n  config: { notify: false }\n'
  const wakeCard = await openCard(page, 'selfwake')
  const getAlertText = () => wakeCard.getByRole('alert').first().innerText()
  sandbox.writeHomeFile(PROFILE_PATCH_PATH, `- id: selfwake\n  config: { dailyMax: 3 }\n${wakeRow}`)
  await expectWithPolling(getAlertText).toMatch(/replaces the whole config|only the last applies/)
  await expectWithPolling(() => web.process.stderr).toMatch(/dailyMax in \S+cordis.patch.yml:1: no effect/)

  sandbox.writeHomeFile(PROFILE_PATCH_PATH, `${wakeRow}- id: [\n`)
  await expectWithPolling(getAlertText).toContain('The last valid settings still apply')
  expect((await web.runCommand(sessionId, '/loop-guard')).text).toContain('is not valid YAML')

  sandbox.writeHomeFile(PROFILE_PATCH_PATH, `${wakeRow}  disabled: true\n`)
  await page.getByText(/not running: .* in cordis\.patch\.yml/i).waitFor()
  await openPluginList(page)
  await getPluginListItem(page, 'selfwake')
    .getByText(/^Not running/)
    .waitFor()
  expect(pageErrors).toEqual([])
})

test('each tab is answered in its own language, also with a time zone that Node lacks', async () => {
  const { sandbox, web, sessionId, context, openTab } = await startDsh()
  await web.runTurn(sessionId, 'Hello.')
  await context.addInitScript(() => {
    const { resolvedOptions } = Intl.DateTimeFormat.prototype
    Intl.DateTimeFormat.prototype.resolvedOptions = function () {
      return { ...resolvedOptions.call(this), timeZone: 'Etc/Unknown' }
    }
  })
  const englishPage = await openTab()
  await openConversation(englishPage, sessionId)
  await context.addInitScript(() =>
    Object.defineProperties(navigator, { language: { value: 'zh-CN' }, languages: { value: ['zh-CN'] } }),
  )
  const chinesePage = await openTab()
  const chineseCard = await openCard(chinesePage, 'selfwake')
  await toggleAdvancedFields(chineseCard)
  const hanPattern = /\p{Script=Han}/u
  const getLoopGuardReply = async () => (await web.runCommand(sessionId, '/loop-guard')).text
  await expectWithPolling(getLoopGuardReply).toMatch(hanPattern)

  await englishPage.keyboard.press('Enter')
  await expectWithPolling(getLoopGuardReply).not.toMatch(hanPattern)
  const commandCount = sandbox.readEvents('command/done').length
  await sendChatMessage(englishPage, '/placeholders')
  await expectWithPolling(() => sandbox.readEvents('command/done').length).toBeGreaterThan(commandCount)
  await expectWithPolling(async () => (await web.runCommand(sessionId, '/placeholders')).text).not.toMatch(hanPattern)
  expect((await web.runCommand(sessionId, '/placeholders')).kind).toBe('success')

  // The Chinese tab is not the last in use, and its card still gets Chinese text from the host.
  const response = await chinesePage.waitForResponse((candidate) =>
    /selfwake.*"status"/.test(candidate.url() + candidate.request().postData()),
  )
  expect(await response.text()).toMatch(hanPattern)
  expect(web.process.stderr).toBe('')
})
