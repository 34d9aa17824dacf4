import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readAlerts } from '../../fixtures/night.ts'
import { createBashReply, createReplyScript, createToolReply, waitUntil } from '../../harness/index.ts'
import { createWakeFixture } from './fixture.ts'

/** Every alert is sent within 0.6 s, and no wake is. */
const ALERT_CONFIG = { mutedAlerts: [], minIdleMinutes: 20, alertDelayMinutes: 0.01, tickSeconds: 60 }

test('a failed send shows in the status and is retried after a kill, which is an alert itself', async () => {
  const script = createReplyScript({ status: 402 }, () => new Promise(() => {}))
  const fixture = await createWakeFixture({ ...ALERT_CONFIG, notifyScript: 'flaky.sh' }, { script })
  const { sandbox } = fixture
  const flakyScript = `#!/bin/sh\ncd '${sandbox.home}'\n[ -e online ] && exec ./notify.sh "$@"\necho offline >&2; exit 3\n`
  writeFileSync(join(sandbox.home, 'flaky.sh'), flakyScript, { mode: 0o755 })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^alert .*offline/)
  expect((await web.runCommand(await web.createSession(), '/selfwake')).text).toMatch(
    /Alerts not yet sent: 1\.\nLast alert notification, .*exited with 3: offline The next attempt/,
  )
  await web.sendMessage(await web.createSession(), 'Hang.')
  await waitUntil('the second request arrives', () => sandbox.model.requests[1])
  await web.process.stop('SIGKILL')

  sandbox.writeHomeFile('online', '')
  await sandbox.startWeb()
  const readBodies = () =>
    fixture
      .readNotifications()
      .map(([, body]) => body)
      .join('|')
  await waitUntil('the crash is notified', () => readBodies().includes('Cut off'))
  expect(readBodies()).toMatch(
    /^workspace · Test\|[\d: -]+ Failed: the account is out of credit, HTTP 402[^|]*\|+workspace · [^|]+\|[\d: -]+ Cut off: DSH exited during the turn\.$/,
  )
})

test('a goal is one alert with the tokens of all its rounds, and a cancelled turn is none', async () => {
  const usage = { inputTokens: 1000, outputTokens: 50 }
  const fixture = await createWakeFixture({ ...ALERT_CONFIG, includeConversationText: true })
  const { sandbox } = fixture
  const completeGoal = () => {
    const { id, revision } = sandbox.readEvents('goal/change').at(-1).data.goal
    return { ...createToolReply('update_goal', { goal_id: id, revision, action: 'complete' }), usage }
  }
  sandbox.model.script = createReplyScript(() => new Promise(() => {}), { text: 'Halfway.', usage }, completeGoal, {
    text: 'All\ndone.',
    usage,
  })
  const { web, sessionId } = await fixture.startSession()
  await web.createPresenceReporter()('hidden')
  await web.sendMessage(sessionId, 'Hang.')
  await waitUntil('the request arrives', () => sandbox.model.requests[0])
  await web.callApi('session.cancel', { sessionId })
  await waitUntil('the step ends', () => sandbox.readEvents('step/end')[0])
  await web.runCommand(sessionId, '/goal Finish the work')
  await fixture.waitForLogLine(/^alert /)
  expect(fixture.readNotifications()).toEqual([
    ['[PC] DSH: a task finished', expect.stringMatching(/ Goal completed in .*, 3,150 tokens\.\|“All done\.”$/)],
  ])
  expect(await readAlerts(sandbox)).toHaveLength(1)
})

test('a headless run notifies before it exits if it failed or ran long', async () => {
  const script = createReplyScript({ text: 'Quick.' }, { status: 402 }, createBashReply('sleep 1'))
  const fixture = await createWakeFixture({ ...ALERT_CONFIG, alertDelayMinutes: 20 }, { script })
  const { sandbox } = fixture
  const readTitles = () => fixture.readNotifications().map(([title]) => title)
  expect(await sandbox.runHeadless()).toMatchObject({ code: 0, stderr: '' })
  expect(readTitles()).toEqual([])

  // Slower than the 5 s that DSH allows for unloading.
  const slowScript = `#!/bin/sh\nsleep 6\nexec '${sandbox.home}/notify.sh' "$@"\n`
  writeFileSync(join(sandbox.home, 'slow.sh'), slowScript, { mode: 0o755 })
  fixture.updateConfig({ notifyScript: 'slow.sh' })
  expect(await sandbox.runHeadless()).toMatchObject({ code: 1 })
  expect(readTitles()).toEqual(['[PC] DSH: a task failed'])

  fixture.updateConfig({ minIdleMinutes: 0.01 })
  expect(await sandbox.runHeadless()).toMatchObject({ code: 0, stderr: '' })
  expect(readTitles()).toEqual(['[PC] DSH: a task failed', '[PC] DSH: a task finished'])
})
