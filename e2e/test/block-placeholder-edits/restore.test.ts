import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createReplyScript, REPOSITORY_ROOT } from '../../harness/index.ts'
import { CART, createCartWrite, createGuardedSandbox, listBackupPaths, PLUGIN, READ_CART, SHRUNK } from './fixture.ts'

const NOTICE = /The user restored \S*src\/cart\.js from a backup/

test('a loss is restored from another conversation and from a shell, and its agent is told once each time', async () => {
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(SHRUNK), createCartWrite(SHRUNK)])
  const runCli = (...args: string[]) =>
    sandbox.spawnProcess(process.execPath, [join(REPOSITORY_ROOT, 'packages', PLUGIN, 'index.js'), ...args]).finished
  let web = await sandbox.startWeb()
  const readNextInput = async (sessionId: string) => {
    sandbox.model.script = createReplyScript()
    await web.runTurn(sessionId, 'Continue.')
    return sandbox.model.requests.at(-1).newInput
  }
  const sessionId = await web.createSession()
  await web.runTurn(sessionId, 'Trim the cart.')
  expect(sandbox.readFile('src/cart.js')).toBe(SHRUNK)

  const otherSessionId = await web.createSession()
  const runCommand = async (input: string) => (await web.runCommand(otherSessionId, `/placeholders ${input}`)).text
  expect(await runCommand('diff src/cart.js')).toContain('\n-export function price11(cart) {\n')
  const [, undoInput] = /To undo: \/placeholders (.+)/.exec(await runCommand('restore src/cart.js'))
  expect(sandbox.readFile('src/cart.js')).toBe(CART)
  expect(await readNextInput(sessionId)).toMatch(NOTICE)
  expect(await readNextInput(sessionId)).not.toMatch(NOTICE)
  expect(await readNextInput(await web.createSession())).not.toMatch(NOTICE)

  // While DSH is running.
  expect(await runCli('--restore', undoInput.split(' ')[1])).toMatchObject({ code: 0 })
  expect(sandbox.readFile('src/cart.js')).toBe(SHRUNK)
  expect(await readNextInput(sessionId)).toMatch(NOTICE)

  // While it is not.
  await web.process.dispose()
  const { data } = JSON.parse((await runCli('--status', '--json')).stdout)
  expect(data.files).toMatchObject([{ path: join(sandbox.workspace, 'src/cart.js'), lostLineCount: 44 }])
  expect((await runCli('--diff', String(data.files[0].id))).stdout).toContain('-export function price11')
  expect(await runCli('--restore')).toMatchObject({ code: 1, stderr: expect.stringContaining('44 lines lost') })
  rmSync(join(sandbox.workspace, 'src'), { recursive: true })
  expect(await runCli('--restore', 'src')).toMatchObject({ code: 0 })
  expect(sandbox.readFile('src/cart.js')).toBe(CART)

  web = await sandbox.startWeb()
  expect(await readNextInput(sessionId)).toMatch(NOTICE)
  expect(await readNextInput(sessionId)).not.toMatch(NOTICE)
  expect(await runCli('--purge', 'src/cart.js')).toMatchObject({ code: 0 })
  expect(listBackupPaths(sandbox)).toEqual([])
})
