import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { HOST } from '../harness/index.ts'
import {
  expectWithPolling,
  getControl,
  getField,
  openCard,
  PROFILE_PATCH_PATH,
  saveCard,
  useDshWeb,
} from './dsh-page.ts'

const startDsh = useDshWeb()

const ROW = '# mine\n- id: loop-guard\n  config:\n'

test.runIf(HOST === '0.2')('the card is read-only while a save would damage the patch or have no effect', async () => {
  const { sandbox, openTab, pageErrors } = await startDsh({
    install: (sandbox) => sandbox.linkPlugins(['loop-guard']),
    prepare: (sandbox) => sandbox.writeHomeFile(PROFILE_PATCH_PATH, `${ROW}    stopAt:8\n`),
  })
  const patchPath = join(sandbox.home, PROFILE_PATCH_PATH)
  const card = await openCard(await openTab(), 'loop-guard')
  const control = getControl(card, 'stopAt')
  async function expectReadOnly(reason) {
    await expectWithPolling(() => card.getByRole('alert').innerText()).toContain(reason)
    expect(await control.isDisabled()).toBe(true)
  }
  await expectReadOnly(`${patchPath}:2 is not a mapping. Write one "key: value" a line`)

  const validPatch = `${ROW}    stopAt: 8 # why\n`
  sandbox.writeHomeFile(PROFILE_PATCH_PATH, validPatch + validPatch)
  await expectReadOnly('(lines 2, 6), and only the last applies. Merge them into one.')

  sandbox.configurePlugins({ 'loop-guard': { stopAt: 6 } })
  sandbox.writeHomeFile(PROFILE_PATCH_PATH, validPatch)
  await expectReadOnly(`${join(sandbox.home, 'cordis.patch.yml')}:1 overrides this profile's settings`)

  sandbox.configurePlugins({})
  await control.fill('9')
  await saveCard(card)
  expect(readFileSync(patchPath, 'utf8')).toBe(validPatch.replace('8', '9'))
  expect(await card.getByRole('alert').innerText()).toBe('')

  await getField(card, 'stopAt').getByRole('button', { name: 'Reset to default (5)' }).click()
  await saveCard(card)
  expect(readFileSync(patchPath, 'utf8')).toBe(`${ROW}    # why\n`)
  expect([await control.inputValue(), pageErrors]).toEqual(['5', []])
})
