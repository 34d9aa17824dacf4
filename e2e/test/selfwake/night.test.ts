import { expect, test } from 'vitest'
import {
  installNotifyScript,
  LAST_WORDS,
  NIGHT_CONVERSATIONS,
  NIGHT_OPTIONS,
  readAlerts,
  runNight,
} from '../../fixtures/night.ts'
import { createSandbox, waitUntil } from '../../harness/index.ts'

const EXPECTED_TEXT = {
  finished: /Finished in .*, 12,400 tokens/,
  stop: /Stopped by loop-guard/,
  failure: /out of credit, HTTP 402/,
  stall: /No activity for/,
  approval: /Waiting for your approval/,
  question: /Waiting for your answer/,
  loss: /Likely loss of code: \d+ lines/,
}

test('each of eight conversations is notified once, by name, also across a kill', async () => {
  const sandbox = await createSandbox(NIGHT_OPTIONS)
  const readNotifications = installNotifyScript(sandbox)
  const web = await sandbox.startWeb()
  await runNight(sandbox, web)
  await web.process.stop('SIGKILL')

  const restarted = await sandbox.startWeb()
  await waitUntil('the three open turns are recorded as cut off', async () => {
    return (await readAlerts(sandbox)).filter(({ kind }) => kind === 'crash').length === 3
  })
  expect((await restarted.callEndpoint('selfwake', 'status')).alerts.unsentCount).toBe(0)

  const notifications = readNotifications()
  expect(notifications.map(({ title }) => title)).toEqual(['[PC] DSH: 9 alerts in 8 conversations'])
  const paragraphs = notifications[0].body.split('\n\n')
  for (const { title, alertKind } of NIGHT_CONVERSATIONS) {
    expect(paragraphs.filter((text) => text.startsWith(`workspace · ${title}\n`))).toEqual([
      expect.stringMatching(EXPECTED_TEXT[alertKind]),
    ])
  }
  expect(notifications[0].body).not.toContain(LAST_WORDS)
})
