import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { schema as editsSchema } from '../../packages/block-placeholder-edits/src/settings.ts'
import { schema as loopsSchema } from '../../packages/loop-guard/src/settings.ts'
import { schema as wakeSchema } from '../../packages/selfwake/src/settings.ts'
import { HOST, PLUGINS, waitUntil } from '../harness/index.ts'
import {
  getPluginListItem,
  getControl,
  getField,
  openCard,
  openPluginList,
  clickSave,
  saveCard,
  readSavedSettings,
  expectWithPolling,
  useDshWeb,
  writeProfilePatch,
  toggleAdvancedFields,
  closeCard,
  getCard,
  readPackageMetadata,
} from './dsh-page.ts'

const startDsh = useDshWeb()

async function startDshWithOpenCard(pluginId, options) {
  const dsh = await startDsh(options)
  const page = await dsh.openTab()
  return { ...dsh, page, card: await openCard(page, pluginId) }
}

const getFieldKeys = (card) =>
  card.locator('[data-key]').evaluateAll((elements) => elements.map((element) => element.dataset.key))
const getFocusedKey = (page) => page.evaluate(() => document.activeElement.closest('[data-key]')?.dataset.key)

const SCHEMAS = { 'loop-guard': loopsSchema, 'block-placeholder-edits': editsSchema, selfwake: wakeSchema }

test.for([
  ['en', 'en-US', 'Default: '],
  ['zh', 'zh-CN', '默认：'],
])('in %s, each card has every key with its label, help and default, common ones first', async (row) => {
  const [language, locale, defaultPrefix] = row
  const { openTab, pageErrors, web } = await startDsh({ browserOptions: { locale } })
  const page = await openTab()
  for (const [pluginId, { fields }] of Object.entries(SCHEMAS)) {
    const card = await openCard(page, pluginId)
    const common = [...fields.keys()].filter((key) => fields.get(key).common)
    expect(await getFieldKeys(card)).toEqual(common)
    await toggleAdvancedFields(card)
    expect(await getFieldKeys(card)).toEqual([...new Set([...common, ...fields.keys()])])
    for (const [key, { label, help }] of fields) {
      const field = getField(card, key)
      expect(await field.getByLabel(label[language], { exact: true }).count()).toBe(1)
      expect(await field.textContent()).toContain(`${help[language]}${key} · ${defaultPrefix}`)
    }
  }
  if (HOST === '0.1') {
    const titles = PLUGINS.map((pluginId) => readPackageMetadata(pluginId, language).title)
    expect(await page.locator('.bridle-card strong').allTextContents()).toEqual(titles)
  }
  expect([pageErrors, web.process.stderr]).toEqual([[], ''])
})

test('a rejected value keeps the input, shows the error at the field, and saves nothing', async () => {
  const { sandbox, page, card } = await startDshWithOpenCard('selfwake')
  const initialSettings = readSavedSettings(sandbox, 'selfwake')
  await getControl(card, 'intervalMinutes').fill('45')
  await toggleAdvancedFields(card)
  await getControl(card, 'timeZone').fill('Mars/Olympus')
  await toggleAdvancedFields(card)
  await clickSave(card)

  await getField(card, 'timeZone').getByText('found "Mars/Olympus" (no such time zone); allowed: an IANA').waitFor()
  expect(await getControl(card, 'timeZone').inputValue()).toBe('Mars/Olympus')
  expect(await getControl(card, 'timeZone').getAttribute('aria-invalid')).toBe('true')
  await expectWithPolling(() => getFocusedKey(page)).toBe('timeZone')
  expect(readSavedSettings(sandbox, 'selfwake')).toEqual(initialSettings)

  await getControl(card, 'timeZone').fill('Asia/Shanghai')
  await saveCard(card)
  expect(readSavedSettings(sandbox, 'selfwake')).toEqual({
    ...initialSettings,
    intervalMinutes: 45,
    timeZone: 'Asia/Shanghai',
  })
})

test('every kind of control works by keyboard', async () => {
  const { sandbox, page, card } = await startDshWithOpenCard('block-placeholder-edits')
  const focusByTab = (key) =>
    waitUntil(`${key} has the focus`, async () => {
      await page.keyboard.press('Tab')
      return getControl(card, key).evaluateAll(([control]) => control === document.activeElement)
    })
  await focusByTab('mode')
  await page.keyboard.type('Ask')
  await focusByTab('allowIdenticalRetry')
  for (const key of ['Space', 'Tab', 'Enter']) await page.keyboard.press(key)
  await focusByTab('ignore')
  await page.keyboard.type('docs/**\n*.snap')
  await getControl(card, 'shrinkRatio').focus()
  await page.keyboard.press('ControlOrMeta+a')
  await page.keyboard.type('0.25\n')
  await card.getByText('Saved and in force.').waitFor()
  expect(readSavedSettings(sandbox, 'block-placeholder-edits')).toEqual({
    mode: 'ask',
    shrinkRatio: 0.25,
    allowIdenticalRetry: false,
    ignore: ['docs/**', '*.snap'],
  })
  expect(await getFocusedKey(page)).toBe('shrinkRatio')
})

// On 0.2 the card saves into the patch itself, so there is no second layer.
test.runIf(HOST === '0.1')(
  'a saved value is marked as overriding cordis.patch.yml, and a reset goes back to that',
  async () => {
    const { sandbox, card } = await startDshWithOpenCard('loop-guard', { config: { 'loop-guard': { stopAt: 7 } } })
    const field = getField(card, 'stopAt')
    await field.getByText('From cordis.patch.yml').waitFor()
    await getControl(card, 'stopAt').fill('9')
    await saveCard(card)
    await field.getByText('Overrides cordis.patch.yml').waitFor()
    expect(await field.textContent()).toContain('Default: 5 · cordis.patch.yml: 7')

    await field.getByRole('button', { name: 'Reset' }).click()
    await saveCard(card)
    await field.getByText('From cordis.patch.yml').waitFor()
    expect(await getControl(card, 'stopAt').inputValue()).toBe('7')
    expect(readSavedSettings(sandbox, 'loop-guard')).toEqual({})
  },
)

test('an invalid saved value is reported on the card and at its field, and a reset clears it', async () => {
  const { openTab, web } = await startDsh({
    prepare: (sandbox) =>
      HOST === '0.1'
        ? sandbox.writeHomeFile('settings.yaml', 'selfwake:\n  dailyMax: lots\n')
        : writeProfilePatch(sandbox, { selfwake: { notify: false, dailyMax: 'lots' } }),
  })
  const page = await openTab()
  await openPluginList(page)
  if (HOST === '0.1') await getPluginListItem(page, 'selfwake').getByText('Needs attention').waitFor()
  const card = await openCard(page, 'selfwake')
  const message = `dailyMax in ${HOST === '0.1' ? 'the saved settings' : 'cordis.patch.yml'}: found "lots"`
  expect(await card.getByRole('alert').textContent()).toContain(message)
  expect(web.process.stderr).toContain(message)
  expect(await getControl(card, 'dailyMax').inputValue()).toBe('lots')

  await getField(card, 'dailyMax').getByRole('button', { name: 'Reset to default' }).click()
  await saveCard(card)
  expect(await card.getByRole('alert').textContent()).toBe('')
})

test('an edit persists across a config reload, and a concurrent change is reported before it is overwritten', async () => {
  const { sandbox, card } = await startDshWithOpenCard('loop-guard')
  await getControl(card, 'stopAt').fill('9')
  writeProfilePatch(sandbox, { selfwake: { notify: false }, 'loop-guard': { warnAt: 2, stopAt: 6 } })
  await expectWithPolling(() => getControl(card, 'warnAt').inputValue()).toBe('2')
  if (HOST === '0.1') {
    await closeCard(card)
    await card.locator('.bridle-header').getByText('Unsaved').click()
  }

  await clickSave(card)
  await getField(card, 'stopAt').getByText('changed to 6 elsewhere').waitFor()
  expect(await getControl(card, 'stopAt').inputValue()).toBe('9')
  await saveCard(card)
  expect(readSavedSettings(sandbox, 'loop-guard')).toEqual(HOST === '0.1' ? { stopAt: 9 } : { warnAt: 2, stopAt: 9 })
})

test('when DSH cannot store a save, the card gives its reason and keeps the edit', async () => {
  const { sandbox, card } = await startDshWithOpenCard('loop-guard')
  await getControl(card, 'stopAt').fill('9')
  if (HOST === '0.1') {
    const path = join(sandbox.home, 'settings.yaml')
    rmSync(path)
    mkdirSync(path)
  } else {
    sandbox.writeHomeFile('profiles/web/package.json.lock', `${process.pid}\n`)
  }
  await clickSave(card)
  await card.getByText(HOST === '0.1' ? /^Not saved: .*EISDIR/ : /^Not saved: .*package\.json\.lock/).waitFor()
  expect(await getControl(card, 'stopAt').inputValue()).toBe('9')
})

test("a card follows DSH's language, unless the plugin has its own", async () => {
  const { sandbox, page, web } = await startDshWithOpenCard('loop-guard')
  const card = await openCard(page, 'selfwake')
  await toggleAdvancedFields(card)
  await getControl(card, 'language').selectOption('en')
  await saveCard(card)
  if (HOST === '0.1') {
    await web.callApi('settings.mutate', { ns: 'locale', ops: [{ op: 'set', path: ['preference'], value: 'zh' }] })
  } else {
    writeProfilePatch(sandbox, { selfwake: readSavedSettings(sandbox, 'selfwake'), locale: { preference: 'zh' } })
  }
  await page.getByText('插件', { exact: true }).first().waitFor()
  expect(await card.getAttribute('lang')).toBe('en')
  if (HOST === '0.2') await openCard(page, 'loop-guard')
  await getCard(page, 'loop-guard').getByRole('region', { name: '最近的干预' }).waitFor()
})
