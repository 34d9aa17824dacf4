import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { readPatchForm, savePatchForm } from '../../src/host/patch/form-store.ts'
import { migrateSettings, readUnmigratedSettings } from '../../src/host/patch/migration.ts'
import { example } from '../settings/example.ts'

const { id } = example
const PATCH = 'web/cordis.patch.yml'
const ROW = '- id: loop-guard\n  config:\n'
const EDIT = { warnAt: { input: '8', baseValue: 3 } }

function createHome(files = {}, { overlays = [], inherited, layers = {} } = {}) {
  const home = fs.mkdtempSync(join(tmpdir(), 'bridle-patch-'))
  onTestFinished(() => fs.rmSync(home, { recursive: true }))
  const dir = join(home, 'web')
  fs.mkdirSync(dir)
  const writeFile = (name, content) => fs.writeFileSync(join(home, name), content)
  for (const [name, content] of Object.entries(files)) writeFile(name, content)
  const profile = { home, dir, patchPath: join(home, PATCH), overlays, readInheritedConfig: () => inherited }
  const context = { ...example, profile, layers }
  return { profile, context, writeFile, readPatch: () => fs.readFileSync(profile.patchPath, 'utf8') }
}

test.each([
  ['a missing space', { [PATCH]: `${ROW}    warnAt:8\n` }, `${PATCH}:1 is not a mapping`],
  ['a list', { [PATCH]: `${ROW}    - warnAt: 8\n` }, `${PATCH}:1 is not a mapping`],
  ['two rows', { [PATCH]: `${ROW}    hour: 1\n${ROW}    hour: 2\n` }, '(lines 1, 4), and only the last applies. Merge'],
  ['a row in the home', { [PATCH]: '[]', 'cordis.patch.yml': `# all\n${ROW}` }, 'cordis.patch.yml:2 overrides'],
  ['an overlay', { [PATCH]: '[]' }, '--patch file', [{ id, config: {} }]],
  ['a syntax error', { [PATCH]: `[]\n${ROW}` }, 'cannot be read as UTF-8 YAML (line 2'],
  ['another encoding', { [PATCH]: Buffer.from('# \xd6\xd0\n[]', 'latin1') }, 'cannot be read as UTF-8'],
  ['an expression', { [PATCH]: '- id: loop-guard\n  config: !!js ({})\n' }, '!!js expression'],
  ['an alias', { [PATCH]: '- {id: other, config: &c {}}\n- {id: loop-guard, config: *c}' }, 'YAML alias'],
  ['an aliased config', { [PATCH]: '- {id: loop-guard, config: &c {}}\n- {id: other, config: *c}' }, 'YAML alias'],
])(
  'with %s the form is read-only, names the file, and a save changes nothing',
  async (_, files, expected, overlays) => {
    const { profile, context } = createHome(files, { overlays })
    const { readOnlyReason } = readPatchForm(context)
    expect(readOnlyReason.en.replaceAll('\\', '/')).toContain(expected)
    for (const text of Object.values(readOnlyReason)) expect(text).toContain(profile.patchPath)
    expect(await savePatchForm(context, EDIT)).toEqual({ errors: {}, writeError: readOnlyReason })
    expect(fs.readFileSync(profile.patchPath)).toEqual(Buffer.from(files[PATCH]))
  },
)

test('rows without a config, and those of other plugins, leave the form writable', () => {
  const rows = '- {id: loop-guard, disabled: false}\n- {id: selfwake, config: "a:1"}\n'
  const { context } = createHome(
    { [PATCH]: rows + ROW, 'cordis.patch.yml': rows },
    { overlays: [{ id, disabled: false }] },
  )
  expect(readPatchForm(context).readOnlyReason).toBeUndefined()
})

test('a save waits for the lock, and preserves a concurrent write', async () => {
  const { profile, context, writeFile, readPatch } = createHome({ 'web/package.json.lock': `${process.pid}\n` })
  const pendingSaves = [savePatchForm(context, EDIT), savePatchForm(context, { hour: { input: '9', baseValue: 0 } })]
  expect(fs.existsSync(profile.patchPath)).toBe(false)
  writeFile(PATCH, `${ROW}    hour: 5\n`)
  fs.rmSync(join(profile.dir, 'package.json.lock'))
  expect(await Promise.all(pendingSaves)).toMatchObject([
    { errors: {} },
    { errors: { hour: { conflict: { value: 5 } } } },
  ])
  expect(readPatch()).toBe(`${ROW}    hour: 5\n    warnAt: 8\n`)
  expect(fs.readdirSync(profile.dir)).toEqual(['cordis.patch.yml'])
})

test('the lock of a process that has exited is taken over', async () => {
  const { pid } = spawnSync(process.execPath, ['--version'])
  const { context, readPatch } = createHome({ 'web/package.json.lock': `${pid}\n` })
  await savePatchForm(context, EDIT)
  expect(readPatch()).toBe(`${ROW}    warnAt: 8\n`)
})

test('one invalid value saves nothing', async () => {
  const { context, readPatch } = createHome({ [PATCH]: ROW })
  const { errors } = await savePatchForm(context, { ...EDIT, hour: { input: '99', baseValue: 0 } })
  expect([Object.keys(errors), readPatch()]).toEqual([['hour'], ROW])
})

test.skipIf(process.platform === 'win32')('a save keeps a symbolic link and the mode of its target', async () => {
  const { profile, context } = createHome({ 'dotfile.yml': ROW })
  const target = join(profile.home, 'dotfile.yml')
  fs.chmodSync(target, 0o640)
  fs.symlinkSync(target, profile.patchPath)
  await savePatchForm(context, EDIT)
  expect([fs.readFileSync(target, 'utf8'), fs.statSync(target).mode & 0o777]).toEqual([`${ROW}    warnAt: 8\n`, 0o640])
})

test('a !!js key shows the value that DSH computed', () => {
  const { context } = createHome({ [PATCH]: `${ROW}    warnAt: !!js 2 + 2\n` }, { layers: { patch: { warnAt: 4 } } })
  expect(readPatchForm(context).fields.find(({ key }) => key === 'warnAt')).toMatchObject({
    value: 4,
    validationError: undefined,
  })
})

test("a first save keeps the keys of a bundle's config, which the new row replaces", async () => {
  const { context, readPatch } = createHome({}, { inherited: { hour: 5, mode: 'ask' } })
  await savePatchForm(context, { ...EDIT, mode: { baseValue: 'ask' } })
  expect(readPatch()).toBe(`${ROW}    hour: 5\n    warnAt: 8\n`)
})

const SAVED = '\uFEFFloop-guard:\r\n  enabled: false\r\n  colour: red\r\n'

test.each(['settings.yaml', 'settings.yaml.imported'])('%s is migrated whole, and only once', async (name) => {
  const { profile, writeFile, readPatch } = createHome({ [name]: SAVED, [PATCH]: `${ROW}    enabled: true # why\n` })
  expect(await migrateSettings(profile, id)).toBe(true)
  expect(readPatch()).toBe(`${ROW}    enabled: false # why\n    colour: red\n`)
  writeFile(PATCH, ROW)
  expect([await migrateSettings(profile, id), readPatch()]).toEqual([false, ROW])
  expect(readUnmigratedSettings(profile, id)).toBeUndefined()
  expect(readUnmigratedSettings(profile, id, performance.timeOrigin)).toEqual({ enabled: false, colour: 'red' })

  writeFile('settings.yaml', `${SAVED}  hour: 5\r\n`)
  await migrateSettings(profile, id)
  expect(readPatch()).toBe(`${ROW}    hour: 5\n`)
})

test('a value that was saved on DSH 0.2 is not replaced by the one from 0.1', async () => {
  const row = "- id: loop-guard\n  name: '@dsh-bridle/loop-guard'\n  config:\n    enabled: true\n"
  const { profile, readPatch } = createHome({ 'settings.yaml.imported': SAVED, [PATCH]: row })
  expect(readUnmigratedSettings(profile, id)).toEqual({ colour: 'red' })
  await migrateSettings(profile, id)
  expect(readPatch()).toBe(`${row}    colour: red\n`)
})

test('settings stay unmigrated while the home overrides the profile, and a save then migrates them first', async () => {
  const layers = { saved: { enabled: false, colour: 'red' } }
  const { profile, context, writeFile, readPatch } = createHome(
    { 'settings.yaml': SAVED, 'cordis.patch.yml': ROW },
    { layers },
  )
  expect(await migrateSettings(profile, id)).toBe(false)
  expect(readUnmigratedSettings(profile, id)).toEqual(layers.saved)
  writeFile('cordis.patch.yml', '[]')
  await savePatchForm(context, { enabled: { baseValue: false } })
  expect([readPatch(), readUnmigratedSettings(profile, id)]).toEqual([`${ROW}    colour: red\n`, undefined])
})
