import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, createReplyScript, createToolReply, HOST, waitUntil } from '../../harness/index.ts'
import {
  CART,
  createCartWrite,
  createDelegatingScript,
  createDelegationReply,
  createGuardedSandbox,
  ELIDE_COMMAND,
  ELIDED,
  FUNCTIONS,
  getModelInputs,
  listBackupPaths,
  PLUGIN,
  READ_CART,
  readJournalEntries,
  restoreFile,
} from './fixture.ts'

const REVERT_TEXT = `${PLUGIN} reverted your change to src/cart.js`
const readBackups = (sandbox) => listBackupPaths(sandbox).map((path) => readFileSync(path, 'utf8'))
const createEditReply = (old_string, new_string) =>
  createToolReply('edit', { file_path: 'src/cart.js', old_string, new_string })
const formatWait = (name) => `until [ -e ${name} ]; do sleep 0.05; done`
const waitForFile = (sandbox, name) => waitUntil(`${name} exists`, () => existsSync(join(sandbox.workspace, name)))

test('a routine backup is saved once per task and after a change by the user, and adds nothing to the prompt', async () => {
  const sandbox = await createGuardedSandbox([])
  const versions = [CART]
  const recordVersion = (reply) => () => {
    versions.push(sandbox.readFile('src/cart.js'))
    return reply
  }
  sandbox.model.script = createReplyScript(
    READ_CART,
    createEditReply('* 11', '* 12'),
    createBashReply('sed -i s/price3/cost3/ src/cart.js'),
    createEditReply('absent', 'text'),
    () => {
      sandbox.writeFile('src/cart.js', `${CART}// By the user.\n`)
      return recordVersion(createBashReply('sed -i s/price4/cost4/ src/cart.js'))()
    },
    { text: 'Done.' },
    recordVersion(createBashReply('sed -i s/price5/cost5/ src/cart.js')),
    createBashReply('sed -i s/price6/cost6/ src/cart.js'),
  )
  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  await web.runTurn(sessionId, 'Rename.')
  await web.runTurn(sessionId, 'Rename more.')
  expect(readBackups(sandbox).sort()).toEqual(versions.sort())
  expect(getModelInputs(sandbox).join('\n')).not.toContain(PLUGIN)
})

test("a placeholder stays if the user saves it in mid-call or a background job writes it, and a script's is reverted", async () => {
  const sandbox = await createGuardedSandbox([])
  const contents = []
  const resetCart = (reply) => () => {
    contents.push(sandbox.readFile('src/cart.js'))
    sandbox.writeFile('src/cart.js', CART)
    return reply
  }
  const command = `${formatWait('go')}; ${ELIDE_COMMAND}; touch written`
  sandbox.model.script = createReplyScript(
    READ_CART,
    createCartWrite(ELIDED),
    createBashReply(`touch started; ${formatWait('saved')}`),
    resetCart(createBashReply(`${ELIDE_COMMAND}; touch ran`)),
    resetCart(createToolReply('bash', { command, description: 'Rewrite', run_in_background: true })),
    createBashReply(`touch go; ${formatWait('written')}`),
  )
  const run = sandbox.runHeadless()
  await waitForFile(sandbox, 'started')
  sandbox.writeFile('src/cart.js', ELIDED)
  sandbox.writeFile('saved', '')
  await run

  const inputs = getModelInputs(sandbox)
  expect([...contents, sandbox.readFile('src/cart.js'), sandbox.readFile('ran')]).toEqual([ELIDED, CART, ELIDED, ''])
  expect(inputs[3]).toMatch(new RegExp(`${REVERT_TEXT}: placeholder on line 6[^]*rest of the command did run`))
  for (const input of [inputs[2], inputs[5]]) expect(input).toContain('src/cart.js changed on disk and stays')
  await restoreFile(sandbox, 'src/cart.js')
  expect(sandbox.readFile('src/cart.js')).toBe(CART)
})

test('cumulative shrinking is denied, a denial after rm names the backup, and a dropped stash comes back', async () => {
  const keepFunctions = (count) => createCartWrite(FUNCTIONS.slice(0, count).join('\n'))
  const sandbox = await createGuardedSandbox(
    [
      createBashReply('git stash drop'),
      READ_CART,
      ...[10, 8, 7, 5].map(keepFunctions),
      createBashReply('rm src/cart.js'),
      createCartWrite(ELIDED),
    ],
    {},
    { files: { 'src/cart.js': CART, 'notes.txt': 'Old.\n' } },
  )
  const runGit = (script) =>
    execFileSync('sh', ['-ec', script.replaceAll('git', 'git -c user.name=Test -c user.email=test@example.com')], {
      cwd: sandbox.workspace,
    })
  runGit('git init -q --template=; git add .; git commit -qm first; echo Stashed. > notes.txt; git stash -q')
  await sandbox.runHeadless()

  const inputs = getModelInputs(sandbox)
  expect(inputs[5]).toContain('would shrink from 59 lines at the start of this task to 24')
  const [, backupPath] = /An earlier call deleted src\/cart\.js.*: (.+)/.exec(inputs[7])
  expect(readFileSync(backupPath, 'utf8')).toBe(FUNCTIONS.slice(0, 7).join('\n'))
  await restoreFile(sandbox, '.git')
  runGit('git stash pop -q')
  expect(sandbox.readFile('notes.txt')).toBe('Stashed.\n')
})

test('a command past the risk limit is denied once, and an ignored .env is backed up', async () => {
  const removal = createBashReply('rm -r data')
  const sandbox = await createGuardedSandbox(
    [removal, removal, createBashReply('rm -r app')],
    {},
    { files: { '.gitignore': '.env\n', 'app/.env': 'KEY=1\n', 'data/dump.bin': new Uint8Array(32_000_001) } },
  )
  await sandbox.runHeadless()
  expect(getModelInputs(sandbox).map((input) => input.includes(PLUGIN))).toEqual([true, false, false])
  expect(getModelInputs(sandbox)[0]).toMatch(
    /could destroy a file of more than 32,000,000 bytes[^]*identical call again/,
  )
  expect([readdirSync(sandbox.workspace), readBackups(sandbox)]).toEqual([['.gitignore'], ['KEY=1\n']])
})

test('with an unwritable store, the cause is reported once and only a known loss is denied', async () => {
  const sandbox = await createGuardedSandbox([
    READ_CART,
    createEditReply('* 11', '* 12'),
    createBashReply('sed -i s/price3/cost3/ src/cart.js'),
    createBashReply(ELIDE_COMMAND),
    createBashReply('rm -r src'),
  ])
  sandbox.writeHomeFile(PLUGIN, 'a file in place of the directory')
  const { stderr } = await sandbox.runHeadless()
  expect(getModelInputs(sandbox).slice(1)).toEqual([
    expect.not.stringContaining(PLUGIN),
    expect.not.stringContaining(PLUGIN),
    expect.stringContaining(REVERT_TEXT),
    expect.stringMatching(/denied this call.*ENOTDIR/),
  ])
  expect(sandbox.readFile('src/cart.js')).toBe(CART.replace('* 11', '* 12').replace('price3', 'cost3'))
  expect(stderr.match(/ENOTDIR/g)).toHaveLength(1)
})

test('a file that a program destroys is restored even if DSH is killed during the call', async () => {
  const sandbox = await createGuardedSandbox([
    READ_CART,
    createBashReply(
      `node -e 'fs.truncateSync("src/ca" + "rt.js")'; touch destroyed; while [ -e destroyed ]; do sleep 0.05; done`,
    ),
  ])
  const dsh = sandbox.startHeadless('Do the task.')
  await waitForFile(sandbox, 'destroyed')
  await dsh.stop()
  expect([sandbox.readFile('src/cart.js'), readBackups(sandbox)]).toEqual(['', []])
  await restoreFile(sandbox, 'src/cart.js')
  expect([sandbox.readFile('src/cart.js'), readdirSync(join(sandbox.home, PLUGIN, 'recovery'))]).toEqual([CART, []])
})

test("a subagent's script is checked against the files that its parent read", async () => {
  const command = `node -e 'fs.writeFileSync("src/ca" + "rt.js", ${JSON.stringify(ELIDED)})'`
  const script = createDelegatingScript([READ_CART, createDelegationReply()], [createBashReply(command)])
  const sandbox = await createGuardedSandbox([], {}, { script })
  await sandbox.runHeadless()
  expect(sandbox.readFile('src/cart.js')).toBe(CART)
  expect(readJournalEntries(sandbox)).toMatchObject([
    { kind: 'revert', isSubagent: true, fields: { path: 'src/cart.js', lostLineCount: 44 } },
  ])
})

test("in Code Mode, a nested command's placeholder is reverted and the model is told once", async () => {
  const code = `await tools.bash(${JSON.stringify({ command: ELIDE_COMMAND, description: 'Rewrite' })})`
  const env = { DSH_TOOLS_MODE: HOST === '0.1' ? 'code' : 'ptc' }
  const sandbox = await createGuardedSandbox(
    [createToolReply('run_code', { description: 'Rewrite', code })],
    {},
    { env },
  )
  await sandbox.runHeadless()
  expect([sandbox.readFile('src/cart.js'), getModelInputs(sandbox)[0].split(REVERT_TEXT).length - 1]).toEqual([CART, 1])
})

test("in a persistent shell, a command's files are found in the shell's directory", async () => {
  const commands = ['cd src', ELIDE_COMMAND.replace('src/', ''), 'cd ../lib', 'rm tax.js']
  const sandbox = await createGuardedSandbox(
    commands.map((command) => createToolReply('bash', { command })),
    {},
    { files: { 'src/cart.js': CART, 'lib/tax.js': 'run()\n' } },
  )
  const web = await sandbox.startWeb()
  await web.runTurn(await web.createSession({ agentPreset: 'minimal' }), 'Rewrite the app.')
  expect([sandbox.readFile('src/cart.js'), readBackups(sandbox).sort()]).toEqual([CART, [ELIDED, 'run()\n']])
})
