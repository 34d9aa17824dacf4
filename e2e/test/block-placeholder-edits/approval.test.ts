import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { EditGuardStatus } from '../../../packages/block-placeholder-edits/src/status.ts'
import { createBashReply, createToolReply, createReplyScript, type Sandbox, waitUntil } from '../../harness/index.ts'
import {
  CART,
  listBackupPaths,
  createDelegatingScript,
  createDelegationReply,
  ELIDE_COMMAND,
  ELIDED,
  createGuardedSandbox,
  getModelInputs,
  PLUGIN,
  DENIAL_TEXT,
  READ_CART,
  SHRUNK,
  createCartWrite,
} from './fixture.ts'

const APPROVER_ROW = { insert: [{ id: 'manual-approver', name: join(import.meta.dirname, 'manual-approver.ts') }] }

/** Waits for the approval request at `index`, and returns its logged reason and a function that answers it. */
async function waitForApprovalRequest(sandbox: Sandbox, index: number) {
  const { data } = await waitUntil('DSH requests approval', () => sandbox.readEvents('approval/asked')[index])
  return { reason: data.reason, answer: (outcome: string) => sandbox.writeHomeFile(`answer-${index}`, outcome) }
}

test('the user can reject a change, which a retry does not override, and approve a placeholder', async () => {
  const sandbox = await createGuardedSandbox(
    [READ_CART, createCartWrite(SHRUNK), createCartWrite(SHRUNK), createCartWrite(ELIDED)],
    { mode: 'ask' },
    { rows: [APPROVER_ROW] },
  )
  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  const turnEnd = web.runTurn(sessionId, 'Trim the cart.')

  for (const index of [0, 1]) {
    const { reason, answer } = await waitForApprovalRequest(sandbox, index)
    expect(reason).toContain('src/cart.js would shrink')
    answer('rejected')
  }
  const { reason, answer } = await waitForApprovalRequest(sandbox, 2)
  expect(reason).toContain('line 6: // ... existing code ...')
  expect([sandbox.readFile('src/cart.js'), listBackupPaths(sandbox)]).toEqual([CART, []])
  answer('allowed-once')
  await turnEnd

  const [backupPath = ''] = listBackupPaths(sandbox)
  expect(getModelInputs(sandbox)[1]).toMatch(
    /The user rejected this change to src\/cart\.js[^]*would shrink[^]*Do not repeat/,
  )
  expect(getModelInputs(sandbox)[3]).toContain(backupPath)
  expect([sandbox.readFile('src/cart.js'), readFileSync(backupPath, 'utf8')]).toEqual([ELIDED, CART])

  expect(await web.callEndpoint<EditGuardStatus>(PLUGIN, 'status')).toMatchObject({
    denials: [
      { path: 'src/cart.js', rule: 'placeholder', line: 6, outcome: 'approved' },
      { path: 'src/cart.js', rule: 'shrink', outcome: 'rejected', denialCount: 2 },
    ],
    files: [{ path: `${sandbox.workspace}/src/cart.js`, backupPath }],
  })
  const { text } = await web.runCommand(sessionId, '/placeholders')
  expect(text).toMatch(
    /1 recent denial\.[^]*src\/cart\.js {2}shrink, 2 times.*\n\nApproved by you:\n.*src\/cart\.js:6 /,
  )
})

test.each([
  ['a headless run', { script: createReplyScript(READ_CART, createCartWrite(ELIDED)) }],
  [
    'full access',
    {
      script: createReplyScript(READ_CART, createCartWrite(ELIDED)),
      env: { DSH_PERMISSION_MODE: 'danger-full-access' },
    },
  ],
  ['a subagent', { script: createDelegatingScript([createDelegationReply()], [READ_CART, createCartWrite(ELIDED)]) }],
])('in %s approval is unavailable, so the model gets the full reason', async (_, options) => {
  const sandbox = await createGuardedSandbox([], { mode: 'ask' }, options)
  await sandbox.runHeadless()
  const reason = getModelInputs(sandbox).find((input) => input.startsWith('Error: '))
  expect(reason).toContain(DENIAL_TEXT)
  expect(reason).toMatch(/line 6: \/\/ \.\.\. existing code[^]*Write out the real content/)
  expect(sandbox.readFile('src/cart.js')).toBe(CART)
})

test('where approval is unavailable, a retry confirms as in deny mode', async () => {
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(SHRUNK), createCartWrite(SHRUNK)], {
    mode: 'ask',
  })
  await sandbox.runHeadless()
  expect([sandbox.readFile('src/cart.js'), listBackupPaths(sandbox).length]).toEqual([SHRUNK, 1])
})

test('a pending retry and the denials persist across a reload, and the backups across a restart', async () => {
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(SHRUNK)])
  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  await web.runTurn(sessionId, 'Trim the cart.')
  sandbox.configurePlugins({ [PLUGIN]: { language: 'zh' } })
  await waitUntil('the plugin reloads', async () => {
    const reply = await web.runCommand(sessionId, '/placeholders').catch(() => undefined)
    return reply?.text.includes('拒绝了 1 项')
  })

  sandbox.model.script = createReplyScript(createCartWrite(SHRUNK))
  await web.runTurn(sessionId, 'Yes, I mean it.')
  expect(sandbox.readFile('src/cart.js')).toBe(SHRUNK)

  await web.process.stop()
  const status = await (await sandbox.startWeb()).callEndpoint<EditGuardStatus>(PLUGIN, 'status')
  expect(status.files.map(({ backupPath }) => readFileSync(backupPath, 'utf8'))).toEqual([CART])
})

test('after a switch to ask, an offered retry prompts, an unread write does not, and a revert can be taken back', async () => {
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(SHRUNK)], {}, { rows: [APPROVER_ROW] })
  sandbox.writeFile('unread.js', CART)
  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  await web.runTurn(sessionId, 'Trim the cart.')
  sandbox.configurePlugins({ [PLUGIN]: { mode: 'ask', language: 'zh' } })
  await waitUntil('the plugin reloads', async () => {
    const reply = await web.runCommand(sessionId, '/placeholders').catch(() => undefined)
    return reply?.text.includes('拒绝')
  })

  sandbox.model.script = createReplyScript(
    createToolReply('write', { file_path: 'unread.js', content: SHRUNK }),
    createCartWrite(SHRUNK),
    createBashReply(ELIDE_COMMAND),
    createBashReply(`${ELIDE_COMMAND} # again`),
  )
  const turnEnd = web.runTurn(sessionId, 'Go on.')
  const answers = [
    ['src/cart.js 将从 59 行缩减', 'rejected'],
    ['修改已被回退', 'rejected'],
    ['修改已被回退', 'allowed-once'],
  ]
  for (const [index, [expectedReason, outcome]] of answers.entries()) {
    const { reason, answer } = await waitForApprovalRequest(sandbox, index)
    expect([reason, sandbox.readFile('src/cart.js')]).toEqual([expect.stringContaining(expectedReason), CART])
    answer(outcome)
  }
  await turnEnd
  expect(getModelInputs(sandbox)[3]).not.toContain('备份')
  expect([sandbox.readFile('unread.js'), sandbox.readFile('src/cart.js')]).toEqual([CART, ELIDED])
  await web.runCommand(sessionId, '/placeholders restore src/cart.js')
  expect(sandbox.readFile('src/cart.js')).toBe(CART)
})
