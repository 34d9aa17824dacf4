import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, HOST, createSandbox, waitUntil } from '../../harness/index.ts'

const PATCH = 'profiles/web/cordis.patch.yml'

const readHomeFile = (sandbox, name) => readFileSync(join(sandbox.home, name), 'utf8')
const getField = async (web, plugin, key) =>
  (await web.callEndpoint(plugin, 'settings')).fields.find((field) => field.key === key)
const repeatCall = () => createBashReply('echo same')
const countExecutions = (sandbox) =>
  sandbox.model.requests.at(-1).messages.filter(({ content }) => content === 'same\n').length

test('a config or a saved section that is not a mapping is reported', async () => {
  const sandbox = await createSandbox({ plugins: { 'loop-guard': 'stopAt:3', 'block-placeholder-edits': {} } })
  sandbox.writeHomeFile('settings.yaml', 'block-placeholder-edits: ask\n')
  const { stderr } = await sandbox.runHeadless()
  expect(stderr).toContain('[loop-guard] config in cordis.patch.yml: found "stopAt:3"')
  expect(stderr).toContain('[block-placeholder-edits] config in the saved settings: found "ask"')
})

test('a save applies to the next turn, and changes only the edited lines of the patch', async () => {
  const sandbox = await createSandbox({ script: repeatCall })
  sandbox.linkPlugins(['loop-guard'])
  const original =
    '\uFEFF# mine\r\n- id: loop-guard\r\n  config:\r\n    # why\r\n    stopAt:  &limit 8  # not 5\r\n    hardLimit: !!js 40 + 2\r\n'
  sandbox.writeHomeFile(PATCH, original)
  const web = await sandbox.startWeb()
  expect(await getField(web, 'loop-guard', 'hardLimit')).toMatchObject({ value: 42 })

  // DSH's watcher has not seen this edit when the save arrives.
  const edited = `${original}    maxCallsPerTurn: 77\r\n`
  sandbox.writeHomeFile(PATCH, edited)
  expect(await web.callEndpoint('loop-guard', 'save', { stopAt: { input: '3', baseValue: 8 } })).toEqual({ errors: {} })
  expect(readHomeFile(sandbox, PATCH)).toBe(HOST === '0.1' ? edited : edited.replace('&limit 8', '&limit 3'))
  await web.runTurn(await web.createSession(), 'Work.')
  expect(countExecutions(sandbox)).toBe(2)
  expect(web.process.stderr).not.toContain('loop-guard')
})

test.runIf(HOST === '0.2')('settings saved on 0.1 apply in every profile on 0.2, until they are reset', async () => {
  const sandbox = await createSandbox({ host: '0.1', script: repeatCall })
  sandbox.linkPlugins(['loop-guard', 'selfwake'])
  const oldWeb = await sandbox.startWeb()
  await oldWeb.callEndpoint('loop-guard', 'save', { stopAt: { input: '3', baseValue: 5 } })
  await oldWeb.callEndpoint('selfwake', 'save', { enabled: { input: 'false', baseValue: true } })
  await oldWeb.process.stop()
  const saved = readHomeFile(sandbox, 'settings.yaml').replace(/^(loop-guard|selfwake):\n/gm, '$&  colour: red\n')
  sandbox.writeHomeFile('settings.yaml', saved)

  sandbox.host = '0.2'
  const { stderr } = await sandbox.runHeadless()
  expect(stderr).toContain('[loop-guard] colour in the saved settings: unknown key')
  expect(countExecutions(sandbox)).toBe(2)
  expect(existsSync(join(sandbox.home, 'settings.yaml'))).toBe(false)

  const web = await sandbox.startWeb()
  expect(await getField(web, 'selfwake', 'enabled')).toMatchObject({ value: false })
  await waitUntil('both sections are migrated', () => readHomeFile(sandbox, PATCH).match(/colour: red/g)?.length === 2)
  expect(await web.callEndpoint('loop-guard', 'save', { stopAt: { baseValue: 3 } })).toEqual({ errors: {} })
  await web.process.stop()

  const restartedWeb = await sandbox.startWeb()
  expect(await getField(restartedWeb, 'selfwake', 'enabled')).toMatchObject({ value: false, origin: 'patch' })
  await restartedWeb.runTurn(await restartedWeb.createSession(), 'Work.')
  expect(countExecutions(sandbox)).toBe(4)
  await sandbox.runHeadless()
  expect(countExecutions(sandbox)).toBe(2)
  expect(readHomeFile(sandbox, 'settings.yaml.imported')).toBe(saved)
})
