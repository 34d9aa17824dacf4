import { readFileSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, createToolReply, HOST, createReplyScript } from '../../harness/index.ts'
import {
  CART,
  listBackupPaths,
  createDelegatingScript,
  createDelegationReply,
  ELIDED,
  createGuardedSandbox,
  getModelInputs,
  PLUGIN,
  DENIAL_TEXT,
  READ_CART,
  SHRUNK,
  mergeReplies,
  createCartWrite,
} from './fixture.ts'

const countDenialsPerStep = (sandbox: Parameters<typeof getModelInputs>[0]) =>
  getModelInputs(sandbox).map((newInput) => newInput.split(DENIAL_TEXT).length - 1)
const SHRINK_COMMAND = `cat > src/cart.js <<'EOF'\n${SHRUNK}EOF`

test('an identical retry in a later step confirms, and a private backup keeps the old bytes', async () => {
  // The last line is GBK, which no UTF-8 round trip would keep.
  const bytes = Buffer.concat([Buffer.from(`${CART}// `), Buffer.from([0xbc, 0xdb, 0xb8, 0xf1, 0x0d, 0x0a])])
  const reworded = createToolReply('bash', { description: 'Confirm the rewrite', command: SHRINK_COMMAND })
  const sandbox = await createGuardedSandbox(
    [createBashReply(SHRINK_COMMAND), reworded],
    {},
    { files: { 'src/cart.js': bytes } },
  )
  await sandbox.runHeadless()

  const [backupPath = '', ...otherPaths] = listBackupPaths(sandbox)
  expect(getModelInputs(sandbox)).toEqual([
    expect.stringContaining('send the identical call again'),
    expect.stringContaining(backupPath),
  ])
  expect([sandbox.readFile('src/cart.js'), otherPaths]).toEqual([SHRUNK, []])
  expect(readFileSync(backupPath).equals(bytes)).toBe(true)
  expect([statSync(backupPath).mode & 0o777, statSync(dirname(backupPath)).mode & 0o777]).toEqual([0o600, 0o700])
})

test('a duplicate call in the same message does not confirm', async () => {
  const sandbox = await createGuardedSandbox([
    READ_CART,
    mergeReplies(createCartWrite(SHRUNK), createCartWrite(SHRUNK)),
  ])
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), sandbox.readFile('src/cart.js')]).toEqual([[0, 2], CART])
})

test('a retry confirms only once', async () => {
  const sandbox = await createGuardedSandbox([
    READ_CART,
    createCartWrite(SHRUNK),
    createCartWrite(SHRUNK),
    createCartWrite(CART),
    createCartWrite(SHRUNK),
  ])
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), sandbox.readFile('src/cart.js')]).toEqual([[0, 1, 0, 0, 1], CART])
})

test('a retry does not confirm once the file has changed', async () => {
  const sandbox = await createGuardedSandbox([
    createBashReply(SHRINK_COMMAND),
    createBashReply('sed -i s/price3/cost3/ src/cart.js'),
    createBashReply(SHRINK_COMMAND),
  ])
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), sandbox.readFile('src/cart.js')]).toEqual([
    [1, 0, 1],
    CART.replace('price3', 'cost3'),
  ])
})

test('a confirmation that DSH rejects for an unread file remains valid after the read', async () => {
  const sandbox = await createGuardedSandbox([
    createCartWrite(SHRUNK),
    createCartWrite(SHRUNK),
    READ_CART,
    createCartWrite(SHRUNK),
  ])
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), sandbox.readFile('src/cart.js'), listBackupPaths(sandbox).length]).toEqual([
    [1, 0, 0, 0],
    SHRUNK,
    1,
  ])
})

test('no retry passes a placeholder that replaces code, and the message states the alternative', async () => {
  const sandbox = await createGuardedSandbox([
    READ_CART,
    createCartWrite(ELIDED),
    createCartWrite(ELIDED),
    createCartWrite(ELIDED),
  ])
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), sandbox.readFile('src/cart.js')]).toEqual([[0, 1, 1, 1], CART])
  expect(getModelInputs(sandbox)[1]).toMatch(/including price1, price2[^]*delete it without leaving a placeholder/)
})

test('a placeholder that replaces nothing is applied, with a backup and a one-line notice', async () => {
  const added = `${CART}\n// ... existing code ...\n`
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(added)])
  const { stderr } = await sandbox.runHeadless()
  const [backupPath = ''] = listBackupPaths(sandbox)
  expect([sandbox.readFile('src/cart.js'), readFileSync(backupPath, 'utf8'), stderr]).toEqual([added, CART, ''])
  expect(getModelInputs(sandbox)[1]).toMatch(
    new RegExp(`was applied, but check it: placeholder on line 61.*${backupPath}$`),
  )
})

test('with allowIdenticalRetry off a denial is not overridable', async () => {
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(SHRUNK), createCartWrite(SHRUNK)], {
    allowIdenticalRetry: false,
  })
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), sandbox.readFile('src/cart.js')]).toEqual([[0, 1, 1], CART])
  expect(getModelInputs(sandbox)[1]).not.toContain('identical call')
})

test('a confirmed change is denied if its backup cannot be saved', async () => {
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(SHRUNK), createCartWrite(SHRUNK)])
  sandbox.writeHomeFile(PLUGIN, 'a file in place of the directory')
  await sandbox.runHeadless()
  expect(getModelInputs(sandbox)[2]).toMatch(/the backup of src\/cart\.js failed: ENOTDIR/)
  expect(sandbox.readFile('src/cart.js')).toBe(CART)
})

test("a subagent is guarded, and cannot confirm its parent's call", async () => {
  const script = createDelegatingScript(
    [createBashReply(SHRINK_COMMAND), createDelegationReply()],
    [READ_CART, createBashReply(SHRINK_COMMAND)],
  )
  const sandbox = await createGuardedSandbox([], {}, { script })
  await sandbox.runHeadless()
  const deniedResults = sandbox
    .readEvents('tool/result')
    .filter(({ data }) => JSON.stringify(data).includes(DENIAL_TEXT))
  expect([deniedResults.map(({ subagent }) => subagent), sandbox.readFile('src/cart.js')]).toEqual([
    [false, true],
    CART,
  ])
})

const CODE_MODE = { env: { DSH_TOOLS_MODE: HOST === '0.1' ? 'code' : 'ptc' } }
const createProgramReply = (body: string) =>
  createToolReply('run_code', {
    description: 'Rewrite',
    code: `await tools.read({ file_path: 'src/cart.js' })\n${body}`,
  })
const formatWriteStatement = (content: string) =>
  `await tools.write(${JSON.stringify({ file_path: 'src/cart.js', content })})`

test('inside run_code a denial is thrown, and the model reads it once', async () => {
  const sandbox = await createGuardedSandbox([createProgramReply(formatWriteStatement(ELIDED))], {}, CODE_MODE)
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), sandbox.readFile('src/cart.js')]).toEqual([[1], CART])
})

test('a program cannot confirm its own call or hide the denial; the next step can confirm it', async () => {
  const retryingProgram = createProgramReply(
    `for (let i = 0; i < 3; i++) try { ${formatWriteStatement(SHRUNK)}; break } catch {}\nreturn 'done'`,
  )
  let intermediateContent = ''
  const sandbox = await createGuardedSandbox(
    [
      retryingProgram,
      () => {
        intermediateContent = sandbox.readFile('src/cart.js')
        return retryingProgram
      },
    ],
    {},
    CODE_MODE,
  )
  await sandbox.runHeadless()
  expect([countDenialsPerStep(sandbox), intermediateContent, sandbox.readFile('src/cart.js')]).toEqual([
    [1, 0],
    CART,
    SHRUNK,
  ])
  expect(getModelInputs(sandbox)[1]).toContain(listBackupPaths(sandbox)[0])
})

test.each([
  ['loop-guard', PLUGIN],
  [PLUGIN, 'loop-guard'],
])('%s with %s terminates a turn that repeats a denied write indefinitely', async (first, second) => {
  const sandbox = await createGuardedSandbox([], {}, { plugins: { [first]: {}, [second]: {} } })
  // The limit of 50 replies makes a broken guard fail the test instead of hanging it.
  sandbox.model.script = createReplyScript(READ_CART, ...Array.from({ length: 50 }, () => createCartWrite(ELIDED)))
  const { code, stderr } = await sandbox.runHeadless()
  expect([code, sandbox.readFile('src/cart.js')]).toEqual([1, CART])
  expect(stderr).toContain('LOOP_GUARD')
  expect(getModelInputs(sandbox)[1]).toContain(DENIAL_TEXT)
  expect(sandbox.model.requests.length).toBeLessThan(12)
})
