import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Journal } from '@dsh-bridle/core/storage'
import { expect, test } from 'vitest'
import { createWakeFixture } from './fixture.ts'

const SECRET = `ghp_${'a1B2'.repeat(9)}`

test('wakes and notifications are journaled with secrets masked, and listed after a kill', async () => {
  const fixture = await createWakeFixture({ minIdleMinutes: 20, poolFile: 'pool.txt' })
  const { sandbox } = fixture
  const scriptPath = join(sandbox.home, 'notify.sh')
  writeFileSync(scriptPath, `${readFileSync(scriptPath, 'utf8')}echo 'rejected ${SECRET}' >&2\nexit 3\n`)
  sandbox.writeHomeFile('pool.txt', `Rotate ${SECRET} today.`)
  const { web, sessionId } = await fixture.startSession()

  const reply = await web.runCommand(sessionId, '/selfwake now')
  expect(reply).toMatchObject({ kind: 'error', text: expect.stringMatching(/exited with 3: rejected \*\*\*$/) })
  expect(fixture.readNotifications()).toEqual([['[PC] DSH', 'Rotate *** today.']])
  await web.runTurn(sessionId, 'Hello.')
  await web.runCommand(sessionId, '/selfwake now')
  await fixture.waitForLogLine(/^wake spoken/)
  await web.process.stop('SIGKILL')

  const entries = await new Journal(sandbox.home).readEntries({ plugin: 'selfwake', kinds: ['wake', 'notification'] })
  expect(entries).toMatchObject([
    { kind: 'wake', conversation: sessionId, turn: 2, fields: { outcome: 'spoken', isManual: true } },
    { kind: 'wake', fields: { outcome: 'failed', fallbackReason: 'blank' } },
    { kind: 'notification', fields: { trigger: 'wake', isSent: false, error: { stderr: 'rejected ***' } } },
  ])
  expect(fixture.readLog(/^wake failed/)).toEqual([expect.stringMatching(/rejected \*\*\*$/)])

  rmSync(join(sandbox.home, 'selfwake/state.json'))
  const restarted = await fixture.startSession()
  expect((await restarted.web.callEndpoint('selfwake', 'status')).wakes).toMatchObject([
    { outcome: 'failed', text: expect.stringMatching(/rejected \*\*\*$/) },
    { outcome: 'spoken' },
  ])
  expect((await restarted.web.runCommand(restarted.sessionId, '/selfwake')).text).toMatch(/Last wake, .*model spoke/)
})
