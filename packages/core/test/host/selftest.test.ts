import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { runCommandLine } from '../../src/host/cli/index.ts'
import { example } from '../settings/example.ts'

const PACKAGE_NAME = '@dsh-bridle/loop-guard'

function createInstallationFiles(...packages) {
  const files = { 'profiles/web/package.json': JSON.stringify({ dsh: { profile: { bundles: packages } } }) }
  for (const name of packages) {
    files[`profiles/web/node_modules/${name}/package.json`] = '{"dsh":{"bundle":{"patch":"./cordis.patch.yml"}}}'
    files[`profiles/web/node_modules/${name}/cordis.patch.yml`] =
      `- insert:\n    - id: loop-guard\n      name: '${name}'\n`
  }
  return files
}

async function runSelftestWithFiles(files, { cases = [], args = ['--selftest'], options, commands = {} } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'selftest-'))
  const allFiles = { 'settings.yaml': 'locale: {preference: en}', ...createInstallationFiles(PACKAGE_NAME), ...files }
  for (const [name, content] of Object.entries(allFiles)) {
    if (content === undefined) continue
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), content)
  }
  const lines = []
  vi.stubEnv('DSH_HOME', home)
  for (const stream of ['log', 'error']) vi.spyOn(console, stream).mockImplementation((line) => lines.push(line))
  onTestFinished(() => {
    vi.restoreAllMocks()
    vi.unstubAllEnvs()
    rmSync(home, { recursive: true })
  })
  return { code: await runCommandLine({ ...example, cases, options }, commands, args), report: lines.join('\n') }
}

test('the report uses the language that DSH 0.2 saved in the web profile', async () => {
  const { report } = await runSelftestWithFiles({
    'profiles/web/cordis.patch.yml': '- id: locale\n  config: {preference: zh}\n',
  })
  expect(report).toMatch(/已检查的 DSH 主目录：.+（来自 DSH_HOME）\n自检通过。/)
})

const ROW = '- id: loop-guard\n  config:\n    warnAt: 4\n'

test.each([
  ['plain', ROW],
  ['with a BOM and CRLF', `\uFEFF${ROW.replaceAll('\n', '\r\n')}`],
  ['with CR alone', ROW.replaceAll('\n', '\r')],
  ['in flow style', '[{id: loop-guard, config: {warnAt: "4"}}]'],
  ['beside other rows', `- id: tool-web\n  disabled: true\n- id: selfwake\n  config: {language: zh}\n${ROW}`],
  ['with the package name', `- id: loop-guard\n  name: '${PACKAGE_NAME}'\n  config: {warnAt: 4}`],
])('a patch file %s gives the effective setting', async (_, patch) => {
  const { code, report } = await runSelftestWithFiles({ 'cordis.patch.yml': patch })
  expect(report).toMatch(/warnAt: 4 {2}\(from cordis\.patch\.yml:\d\)/)
  expect(report).toContain('mode: "deny"\n')
  expect(code).toBe(0)
})

test.each([
  ['an invalid value', ROW.replace('4', 'four'), ':1: warnAt: found "four"; allowed: a whole number'],
  ['an unknown key', ROW.replace('warnAt', 'warnat'), 'did you mean warnAt?'],
  ['a misspelt id', ROW.replace('loop-guard', 'loop-gaurd'), 'ignores the row "loop-gaurd"; the id is "loop-guard"'],
  ['an id in another case', ROW.replace('loop-guard', 'LoopGuard'), 'ignores the row "LoopGuard"'],
  ['an id in full-width letters', ROW.replace('loop-guard', 'ｌｏｏｐ－ｇｕａｒｄ'), 'the id is "loop-guard"'],
  ['the package name as the id', ROW.replace('loop-guard', `'${PACKAGE_NAME}'`), `ignores the row "${PACKAGE_NAME}"`],
  ['keys level with config', ROW.replace('    warnAt', '  warnAt'), 'warnAt has no effect here'],
  ['no config line', '- id: loop-guard\n  warnAt: 4\n', 'warnAt has no effect here'],
  ['config as a row', '- id: loop-guard\n- config:\n    warnAt: 4\n', ':2: DSH ignores a row without an id'],
  ['config at the margin', '- id: loop-guard\nconfig:\n  warnAt: 4\n', 'is not valid YAML'],
  ['config too deep', '- id: loop-guard\n    config:\n      warnAt: 4\n', 'is not valid YAML'],
  ['a misspelt config', ROW.replace('config', 'settings'), '"settings" has no effect; write "config:"'],
  ['the id as a key', '- loop-guard:\n    warnAt: 4\n', 'DSH ignores a row without an id'],
  ['a mapping', 'loop-guard:\n  warnAt: 4\n', 'must be a list of rows'],
  ['only comments', '# nothing\n', 'must be a list of rows'],
  ["the template's brackets", `[]\n${ROW}`, 'Delete the line "[]"'],
  ['a full-width colon', '- id：loop-guard\n', 'with an ASCII colon'],
  ['a tab', ROW.replace('    ', '\t'), 'is not valid YAML'],
  ['UTF-16', Buffer.from(`\uFEFF${ROW}`, 'utf16le'), 'save it again as UTF-8'],
  ['the old name', '- id: loop-guard\n  name: dshx-loop-guard\n', 'DSH skips this row'],
  ['a second insert', '- insert:\n    - id: loop-guard\n      name: x\n', 'inserts a second row'],
])('a patch file with %s fails with a diagnostic', async (_, patch, expectedMessage) => {
  const { code, report } = await runSelftestWithFiles({ 'cordis.patch.yml': patch })
  expect(report).toContain(expectedMessage)
  expect(code).toBe(1)
})

test('another plugin with the same row id fails, with the command that removes it', async () => {
  const { code, report } = await runSelftestWithFiles(createInstallationFiles(PACKAGE_NAME, 'dshx-loop-guard'))
  expect(report).toContain('Run: dsh plugin --profile web remove dshx-loop-guard')
  expect(code).toBe(1)
})

test("the home's row replaces the profile's entire config, and a saved value overrides both", async () => {
  const { code, report } = await runSelftestWithFiles({
    'profiles/web/cordis.patch.yml': '- id: loop-guard\n  config: {hour: 5, warnAt: 9}',
    'cordis.patch.yml': ROW,
    'settings.yaml': 'loop-guard: {warnAt: 2, language: en}',
  })
  expect(report).toContain('hour in profiles/web/cordis.patch.yml:1: no effect')
  expect(report).toContain('hour: 0\n')
  expect(report).toContain('warnAt: 2  (saved in settings.yaml; overrides 4 in cordis.patch.yml:1)')
  expect(code).toBe(0)
})

test("an invalid saved value fails, in DSH's chosen language", async () => {
  const { code, report } = await runSelftestWithFiles({
    'settings.yaml': 'locale: {preference: zh}\nloop-guard: {mode: x}',
  })
  expect(report).toContain('settings.yaml: mode：现为 "x"；允许：deny、ask')
  expect(code).toBe(1)
})

test('a value saved on DSH 0.1 applies on 0.2 until it has been migrated into the profile', async () => {
  const { report } = await runSelftestWithFiles({
    'settings.yaml': undefined,
    'settings.yaml.imported': 'loop-guard: {warnAt: 2, hour: 5, language: en}',
    'profiles/web/.dsh-bridle-loop-guard.migrated.json': '{"hour": 5}',
  })
  expect(report).toContain('warnAt: 2  (saved in settings.yaml.imported)')
  expect(report).toContain('hour: 0\n')
})

test('a !!js value is shown as such and never evaluated', async () => {
  const { code, report } = await runSelftestWithFiles({
    'cordis.patch.yml': ROW.replace('4', '!!js globalThis.evaluated = 1'),
  })
  expect(report).toContain('warnAt: ?  (a !!js expression')
  expect([code, globalThis.evaluated]).toEqual([0, undefined])
})

test('a case with an unexpected result fails', async () => {
  const { code, report } = await runSelftestWithFiles(
    {},
    { cases: [{ name: { en: 'adds' }, run: () => 3, expected: 2 }] },
  )
  expect(report).toContain('✗ adds: expected 2, got 3')
  expect(code).toBe(1)
})

test('a self-test option runs only if passed', async () => {
  const options = { '--notify': vi.fn(async ({ warnAt }) => [{ ok: true, text: `sent ${warnAt}` }]) }
  await runSelftestWithFiles({}, { options })
  expect(options['--notify']).not.toHaveBeenCalled()
  const notifyResult = await runSelftestWithFiles(
    { 'cordis.patch.yml': ROW },
    { options, args: ['--selftest', '--notify'] },
  )
  expect(notifyResult.report).toContain('✓ sent 4')
})

const createCommand = (run, hint) => ({ description: { en: 'Description' }, hint, run })
const COMMANDS = {
  echo: createCommand(
    async ({ argument, settings }) => ({ kind: 'success', text: `<${argument}>`, data: settings.warnAt }),
    '[TEXT]',
  ),
  fail: createCommand(() => Promise.reject(new Error('disk error'))),
}

test.for([
  [['--echo'], 0, /^<>$/],
  [['--echo', 'a b'], 0, /^<a b>$/],
  [['--echo=a=b'], 0, /^<a=b>$/],
  [['--echo', '--', '-a'], 0, /^<-a>$/],
  [['--echo', '\u001b[2J'], 0, /^<\\x1b\[2J>$/],
  [['--json', '--echo', 'a'], 0, /^{\s+"ok": true,\s+"text": "<a>",\s+"data": 4\s+}$/],
  [['--selftest', '--json'], 0, /"failureCount": 0/],
  [['--fail'], 1, /^disk error$/],
  [['--fail', '--json'], 1, /"ok": false/],
  [['--help'], 0, /--echo \[TEXT] +Description\n {2}--fail +Description\n {2}--selftest/],
  [['--fail', '-h'], 0, /^Usage/],
  [[], 2, /^Usage/],
  [['--ehco'], 2, /Unknown option '--ehco'.*--help/s],
  [['--echo', '--fail'], 2, /cannot be combined: --echo --fail/],
  [['--echo', 'a', 'b'], 2, /Unexpected argument: b/],
  [['--fail', 'a'], 2, /Unexpected argument: a/],
])('the command line %j exits with %i', async ([args, code, expectedOutput]) => {
  expect(await runSelftestWithFiles({ 'cordis.patch.yml': ROW }, { args, commands: COMMANDS })).toEqual({
    code,
    report: expect.stringMatching(expectedOutput),
  })
})
