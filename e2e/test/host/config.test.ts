import { expect, test } from 'vitest'
import { createBashReply, HOST, PLUGINS, createSandbox, waitUntil } from '../../harness/index.ts'

const createPluginConfigs = (config) => Object.fromEntries(PLUGINS.map((plugin) => [plugin, config]))
const repeatCall = () => createBashReply('echo same')
const countExecutions = (sandbox) =>
  sandbox.model.requests.at(-1).messages.filter(({ content }) => content === 'same\n').length
const getPluginLines = (stderr, plugin) => stderr.split('\n').filter((line) => line.startsWith(`[${plugin}]`))

test('an empty config means the defaults, and nothing is added to the prompt', async () => {
  const [baseline, sandbox] = await Promise.all([
    createSandbox(),
    createSandbox({ plugins: createPluginConfigs(null) }),
  ])
  expect(await sandbox.runHeadless()).toEqual({ code: 0, stdout: 'Done.\n', stderr: '' })
  await baseline.runHeadless()
  const serializeRequests = ({ model, root }) =>
    JSON.stringify(model.requests.map(({ body }) => [body.system, body.messages, body.tools])).replaceAll(root, '')
  expect(serializeRequests(sandbox)).toBe(serializeRequests(baseline))
})

test.each([
  ['an unknown key', { colour: 'red' }, 'colour in cordis.patch.yml: unknown key, set to "red"; allowed keys: '],
  ['an invalid value', { language: 'fr' }, 'language in cordis.patch.yml: found "fr"; allowed: auto, en, zh.'],
  [
    'a config that is not a mapping',
    'language：zh',
    'config in cordis.patch.yml: found "language：zh"; allowed: one "key: value" a line',
  ],
])(
  'with %s DSH starts, each plugin reports it once, and the guard works on defaults',
  async (_, config, expectedMessage) => {
    const sandbox = await createSandbox({ plugins: createPluginConfigs(config), script: repeatCall })
    const { stderr } = await sandbox.runHeadless()
    for (const plugin of PLUGINS)
      expect(getPluginLines(stderr, plugin)).toEqual([expect.stringContaining(expectedMessage)])
    expect(countExecutions(sandbox)).toBe(4)
  },
)

test("an invalid stored value is reported in DSH's chosen language, and the valid ones apply", async () => {
  const rows = HOST === '0.2' ? [{ id: 'locale', config: { preference: 'zh' } }] : []
  const sandbox = await createSandbox({ plugins: { 'loop-guard': {} }, script: repeatCall, rows })
  sandbox.writeHomeFile('settings.yaml', 'locale:\n  preference: zh\nloop-guard:\n  stopAt: 3\n  hardLimit: many\n')
  // On 0.2 only the web profile has a chosen language.
  const web = HOST === '0.2' ? await sandbox.startWeb() : undefined
  await web?.runTurn(await web.createSession(), 'Work.')
  const { stderr } = web?.process ?? (await sandbox.runHeadless())
  expect(getPluginLines(stderr, 'loop-guard')).toEqual([
    expect.stringContaining('hardLimit：现为 "many"；允许：不小于 0 的整数'),
  ])
  expect(countExecutions(sandbox)).toBe(2)
})

test("with no language preference, the system's language is used", async () => {
  const sandbox = await createSandbox({ plugins: { 'loop-guard': { stopAt: -1 } }, env: { LANG: 'zh_CN.UTF-8' } })
  expect((await sandbox.runHeadless()).stderr).toContain('stopAt：现为 -1')
})

test('an edit applies without a restart, and an invalid one is reported at once and in the status', async () => {
  const sandbox = await createSandbox({ plugins: { 'loop-guard': {} }, script: repeatCall })
  const web = await sandbox.startWeb()
  sandbox.configurePlugins({ 'loop-guard': { stopAt: '3', warnAt: 'soon' } })
  const expectedMessage =
    'warnAt in cordis.patch.yml: found "soon"; allowed: a whole number, at least 0. The default applies.'
  await waitUntil('the invalid value is reported', () => getPluginLines(web.process.stderr, 'loop-guard').length > 0)
  const sessionId = await web.createSession()
  await web.runTurn(sessionId, 'Work.')
  expect(countExecutions(sandbox)).toBe(2)
  expect((await web.runCommand(sessionId, '/loop-guard')).text).toContain(expectedMessage)
  expect(getPluginLines(web.process.stderr, 'loop-guard')).toEqual([`[loop-guard] ${expectedMessage}`])
})
