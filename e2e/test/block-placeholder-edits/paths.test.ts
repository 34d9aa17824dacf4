import { existsSync, readFileSync, renameSync, symlinkSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, createToolReply, HOST, createReplyScript } from '../../harness/index.ts'
import {
  CART,
  listBackupPaths,
  createDelegatingScript,
  createDelegationReply,
  createGuardedSandbox,
  getModelInputs,
  SHRUNK,
  mergeReplies,
} from './fixture.ts'

// A shrink is a violation only relative to the old file, so a denial proves which file was read.
const SHRINK_COMMAND = `cat > app.js <<'EOF'\n${SHRUNK}EOF`
const FILES = { 'app.js': CART, 'sub/app.js': CART, 'sub/deep/app.js': CART, 'small/app.js': 'run()\n' }

const createPersistentReply = (command) => createToolReply('bash', { command })
const createMoveReply = (cd) => createToolReply('working_directory', { cd })
const createWriteReply = (path) => createToolReply('write', { file_path: path, content: SHRUNK })
const getDeniedPaths = (sandbox) =>
  getModelInputs(sandbox).flatMap((input) => [...input.matchAll(/^(\S+) would shrink/gm)].map(([, path]) => path))
const getChangedPaths = (sandbox) => Object.keys(FILES).filter((path) => sandbox.readFile(path) !== FILES[path])

async function runMinimalPreset(replies, options = {}) {
  const sandbox = await createGuardedSandbox(replies, {}, { files: FILES, ...options })
  const web = await sandbox.startWeb()
  await web.runTurn(await web.createSession({ agentPreset: 'minimal' }), 'Rewrite the app.')
  return sandbox
}

test("a write is checked in the persistent shell's own directory, however it got there", async () => {
  const cases = [
    ['cd sub', 'sub/app.js'],
    ['cd sub', 'sub/app.js'],
    ['false && cd deep', 'sub/app.js'],
    ['target=deep; cd "$target"', 'sub/deep/app.js'],
    ['source ../../leave.sh', 'app.js'],
    ['cd sub; exit', 'app.js'],
  ]
  const shrink = createPersistentReply(SHRINK_COMMAND)
  const sandbox = await runMinimalPreset(
    [
      ...cases.flatMap(([command], index) => [
        createPersistentReply(command),
        // The comment keeps each write from confirming the one before.
        createPersistentReply(`${SHRINK_COMMAND}\n# ${index}`),
      ]),
      // The persistent shell ignores both arguments.
      createToolReply('bash', { command: SHRINK_COMMAND, description: 'Save', workdir: 'small' }),
      mergeReplies(createPersistentReply('cd sub'), shrink),
      createPersistentReply('cd ../small'),
      createPersistentReply(`cd -\n${SHRINK_COMMAND}`),
      shrink,
    ],
    { files: { ...FILES, 'leave.sh': 'cd ../..\n' } },
  )
  expect(getDeniedPaths(sandbox)).toEqual([...cases.map(([, path]) => path), 'app.js', 'sub/app.js', 'sub/app.js'])
  expect(getChangedPaths(sandbox)).toEqual(['small/app.js'])
  expect(JSON.stringify([sandbox.readEvents(), getModelInputs(sandbox)])).not.toContain('bridle-cwd')
})

test.runIf(HOST === '0.2')('working_directory moves the persistent shell only when that restarts', async () => {
  const shrink = createPersistentReply(SHRINK_COMMAND)
  const sandbox = await runMinimalPreset([
    createPersistentReply('pwd'),
    createMoveReply('small'),
    shrink,
    shrink,
    createMoveReply('../sub'),
    createPersistentReply('exit'),
    shrink,
  ])
  expect([getDeniedPaths(sandbox), getChangedPaths(sandbox)]).toEqual([['app.js', 'sub/app.js'], ['app.js']])
  expect(listBackupPaths(sandbox).map((path) => readFileSync(path, 'utf8'))).toEqual([CART])
})

test('the persistent shell is followed into a renamed directory, and its exit is still reported', async () => {
  const sandbox = await createGuardedSandbox([], {}, { files: FILES })
  sandbox.model.script = createReplyScript(
    createPersistentReply('cd sub'),
    () => {
      renameSync(join(sandbox.workspace, 'sub'), join(sandbox.workspace, 'renamed'))
      return createPersistentReply(SHRINK_COMMAND)
    },
    // The shell holds the FIFO's only writable descriptor, so end of file means that it has exited.
    createPersistentReply(
      'cd ..; mkfifo alive; exec 9<>alive; (until [ -e exit-now ]; do sleep 0.05; done; kill -KILL $$) 9>&- &',
    ),
    async () => {
      await using fifo = await open(join(sandbox.workspace, 'alive'))
      sandbox.writeFile('exit-now', '')
      await fifo.readFile()
      return createPersistentReply('echo "run()" > created.js')
    },
  )
  const web = await sandbox.startWeb()
  await web.runTurn(await web.createSession({ agentPreset: 'minimal' }), 'Rewrite the app.')
  expect(getDeniedPaths(sandbox)).toEqual(['renamed/app.js'])
  expect(getModelInputs(sandbox)[3]).toContain('The persistent bash shell was reset')
  expect(existsSync(join(sandbox.workspace, 'created.js'))).toBe(false)
})

test('a one-off shell starts in workdir, and follows cd and symbolic links as bash does', async () => {
  const cases = [
    [undefined, 'cd missing', 'app.js'],
    ['sub', 'cd sub', 'sub/app.js'],
    ['small', 'cd missing && make; cd ..', 'app.js'],
    ['link', 'cd ..', 'sub/app.js'],
    [undefined, 'cd link; cd ..', 'app.js'],
    [undefined, 'if test -f missing; then cd small; fi', 'app.js'],
  ]
  const sandbox = await createGuardedSandbox(
    [
      ...cases.map(([workdir, prefix]) =>
        createToolReply('bash', { command: `${prefix}\n${SHRINK_COMMAND}`, description: 'Save', workdir }),
      ),
      createBashReply(SHRINK_COMMAND.replace('app.js', 'link/../app.js')),
      createBashReply(`mkdir new\ncd new\n${SHRINK_COMMAND}`),
      createBashReply(`cd small\n${SHRINK_COMMAND}`),
    ],
    {},
    { files: FILES },
  )
  symlinkSync(join(sandbox.workspace, 'sub/deep'), join(sandbox.workspace, 'link'))
  await sandbox.runHeadless()
  expect(getDeniedPaths(sandbox)).toEqual([...cases.map(([, , path]) => path), 'sub/app.js'])
  expect([getChangedPaths(sandbox), sandbox.readFile('new/app.js')]).toEqual([['small/app.js'], SHRUNK])
})

test.runIf(HOST === '0.2')('tools follow working_directory, and return to the root once it is deleted', async () => {
  const deleteDirectory = (name) => [createMoveReply(name), createBashReply(`rm -r ../${name}`)]
  const sandbox = await createGuardedSandbox(
    [
      createMoveReply('sub'),
      createWriteReply('app.js'),
      createToolReply('bash', { command: SHRINK_COMMAND, description: 'Save', workdir: 'deep' }),
      createMoveReply('..'),
      // In one message, since DSH itself restores the working directory before each step.
      mergeReplies(...deleteDirectory('first'), createBashReply(SHRINK_COMMAND)),
      mergeReplies(
        createToolReply('read', { file_path: 'app.js' }),
        ...deleteDirectory('second'),
        createWriteReply('app.js'),
      ),
    ],
    {},
    { files: { ...FILES, 'first/app.js': '', 'second/app.js': '' } },
  )
  await sandbox.runHeadless()
  expect([getDeniedPaths(sandbox), getChangedPaths(sandbox)]).toEqual([
    ['sub/app.js', 'sub/deep/app.js', 'app.js', 'app.js'],
    [],
  ])
})

test.runIf(HOST === '0.2')("a subagent's writes are checked in its cwd", async () => {
  const subagentReplies = [createBashReply(SHRINK_COMMAND), createWriteReply('deep/app.js')]
  const script = createDelegatingScript([createDelegationReply({ cwd: 'sub' })], subagentReplies)
  const sandbox = await createGuardedSandbox([], {}, { files: FILES, script })
  await sandbox.runHeadless()
  expect([getDeniedPaths(sandbox), getChangedPaths(sandbox)]).toEqual([['sub/app.js', 'sub/deep/app.js'], []])
})
