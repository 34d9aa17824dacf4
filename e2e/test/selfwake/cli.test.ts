import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createSandbox, REPOSITORY_ROOT } from '../../harness/index.ts'

test('the command line shares its pause with DSH, whether or not that is running', async () => {
  const sandbox = await createSandbox({ plugins: { selfwake: { notify: false } } })
  const runCli = (...args) =>
    sandbox.spawnProcess(process.execPath, [join(REPOSITORY_ROOT, 'packages/selfwake/index.js'), ...args]).finished
  const readPauseEnd = async () => JSON.parse((await runCli('--status', '--json')).stdout).data.pausedUntil

  expect(await runCli('--report')).toMatchObject({ code: 0, stdout: 'Nothing happened while you were away.\n' })
  expect(await runCli('--pause', '2')).toMatchObject({ code: 1, stderr: expect.stringContaining('--pause 2h') })
  expect(await readPauseEnd()).toBeNull()
  expect(await runCli('--pause', '2h')).toMatchObject({ code: 0, stdout: expect.stringContaining('--resume') })

  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  expect((await web.runCommand(sessionId, '/selfwake')).text).toContain('Paused until')
  expect((await runCli('--resume')).code).toBe(0)
  expect((await web.runCommand(sessionId, '/selfwake')).text).not.toContain('Paused until')
  await web.runCommand(sessionId, '/selfwake pause 3d')
  expect(await readPauseEnd()).toBeGreaterThan(Date.now())

  await web.process.stop('SIGKILL')
  sandbox.configurePlugins({ selfwake: { notify: false, intervalMinutes: 'often' } })
  expect((await runCli('--status')).stdout).toContain('A setting is wrong')
})
