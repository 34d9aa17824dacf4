import { expect, test } from 'vitest'
import { HOST } from '../harness/index.ts'
import {
  clickSave,
  expectWithPolling,
  getControl,
  getField,
  getPluginListItem,
  openCard,
  openPluginList,
  readSavedSettings,
  saveCard,
  toggleAdvancedFields,
  useDshWeb,
} from './dsh-page.ts'

const startDsh = useDshWeb()

/** Whether the element is inside the viewport, and no other element covers its top or bottom edge. */
const isUnobscured = (locator) =>
  locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect()
    const isTopmost = (y) => element.contains(document.elementFromPoint((left + right) / 2, y))
    return left >= 0 && right <= innerWidth && isTopmost(top + 2) && isTopmost(bottom - 2)
  })

test('unsaved edits survive navigation, a running save and a lost response; the save bar covers nothing', async () => {
  const { sandbox, context, openTab, pageErrors } = await startDsh()
  const page = await openTab()
  let card = await openCard(page, 'loop-guard')
  const control = getControl(card, 'stopAt')
  await control.fill('9')
  const navigations = {
    0.1: [() => page.keyboard.press('Escape'), () => page.getByRole('dialog').getByText('General').click()],
    0.2: [() => openPluginList(page)],
  }
  for (const navigate of navigations[HOST]) {
    await navigate()
    await control.waitFor({ state: 'detached' })
    if (HOST === '0.1') await openPluginList(page)
    const listItem = getPluginListItem(page, 'loop-guard')
    await listItem.getByText('Unsaved').waitFor()
    await listItem.getByRole('button').first().click()
    expect(await control.inputValue()).toBe('9')
  }

  let handleSave
  await context.route(/dsh-bridle-loop-guard/, (route) =>
    handleSave && route.request().postData()?.includes('"save"') ? handleSave(route) : route.continue(),
  )
  const { promise: typing, resolve: finishTyping } = Promise.withResolvers()
  handleSave = (route) => typing.then(() => route.continue())
  await clickSave(card)
  await card.getByText('Saving…').waitFor()
  // The value from before the save is an edit too.
  await control.fill('5')
  await getControl(card, 'warnAt').fill('2')
  finishTyping()
  await card.getByText('Saving…').waitFor({ state: 'detached' })
  expect(readSavedSettings(sandbox, 'loop-guard')).toEqual({ stopAt: 9 })
  await saveCard(card)
  expect(readSavedSettings(sandbox, 'loop-guard')).toEqual({ stopAt: 5, warnAt: 2 })

  let dropCount = 3
  handleSave = (route) => (dropCount-- > 0 ? route.fetch().then(() => route.abort()) : route.continue())
  await control.fill('')
  await clickSave(card)
  await card.getByText('this may or may not be saved').waitFor()
  // The third response is lost too, and the automatic retry confirms the save.
  await saveCard(card)
  expect(readSavedSettings(sandbox, 'loop-guard')).toEqual({ warnAt: 2 })
  await context.unrouteAll()

  card = await openCard(page, 'selfwake')
  await toggleAdvancedFields(card)
  await getControl(card, 'webhookUrl').fill('http://127.0.0.1:1/secret-token')
  await getControl(card, 'dailyMax').fill('3')
  const storedText = await page.evaluate(() => sessionStorage.getItem('dsh-bridle.editor.selfwake'))
  expect(Object.keys(JSON.parse(storedText))).toEqual(['dailyMax'])
  await card.getByRole('button', { name: 'Discard' }).click()

  const saveButton = card.getByRole('button', { name: 'Save', exact: true })
  for (const width of [1280, 500, 390]) {
    await page.setViewportSize({ width, height: 700 })
    await getControl(card, 'dailyMax').fill(`lots ${width}`)
    await getControl(card, 'intervalMinutes').fill('45')
    await expectWithPolling(() => isUnobscured(saveButton)).toBe(true)
    await page.keyboard.press('Enter')
    const error = getField(card, 'dailyMax').locator('.bridle-error')
    await error.waitFor()
    for (const locator of [error, getControl(card, 'dailyMax'), card.locator('.bridle-footer p'), saveButton])
      await expectWithPolling(() => isUnobscured(locator)).toBe(true)
    for (let tabCount = 0; tabCount < 6; tabCount++) {
      await page.keyboard.press('Tab')
      expect(await isUnobscured(page.locator(':focus')), `Tab ${tabCount} at ${width} px`).toBe(true)
    }
    const contentRight = await card.evaluate((element) => element.getBoundingClientRect().left + element.scrollWidth)
    expect(contentRight).toBeLessThanOrEqual(width)
  }
  expect(pageErrors).toEqual([])
})
