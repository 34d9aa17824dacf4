import { expect, test } from 'vitest'
import { waitUntil } from '../../harness/index.ts'
import { createWakeFixture } from './fixture.ts'

const LONG_INTERVAL_CONFIG = { minIdleMinutes: 20, intervalMinutes: 20, maxUnanswered: 7, dailyMax: 12 }

test("/selfwake and the card show the same gates, in the browser's zone and language", async () => {
  const fixture = await createWakeFixture(LONG_INTERVAL_CONFIG)
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.', { clientTimeZone: 'Pacific/Chatham' })
  const { text } = await web.runCommand(sessionId, '/selfwake')
  expect(text.split('\n')).toEqual([
    'Silent. You have not yet been seen quiet for 20 min.',
    '✓ Interval: no wake yet; needs 20 min',
    expect.stringMatching(/^✗ You are away: quiet for \d+ s; needs 20 min$/),
    '✓ Unanswered wakes: 0 in a row; stops at 7',
    '✓ Outside quiet hours: none are set',
    expect.stringMatching(/^Earliest next wake: \d{4}-\d\d-\d\d \d\d:\d\d\.$/),
    'Wakes today: 0 of 12.',
    'A wake would go into the conversation you last spoke in.',
  ])
  const status = await web.callEndpoint('selfwake', 'status')
  expect(status).toMatchObject({ silent: true, summary: text.split('\n')[0], timeZone: 'Pacific/Chatham' })
  expect(status.next.at).toBe(fixture.readState().lastActiveAt + 20 * 60_000)

  await web.callEndpoint('selfwake', 'hello', { locale: 'zh-CN', timeZone: 'Asia/Shanghai' })
  expect(await web.callEndpoint('selfwake', 'status')).toMatchObject({
    summary: '暂不唤醒。你空闲的时间还不到 20 分钟。',
    timeZone: 'Asia/Shanghai',
  })
})

test('/selfwake now and the test button skip the gates and count toward no limit', async () => {
  const fixture = await createWakeFixture(LONG_INTERVAL_CONFIG)
  const { web, sessionId } = await fixture.startSession()
  expect(await web.runCommand(sessionId, '/selfwake now')).toMatchObject({
    kind: 'success',
    text: expect.stringMatching(/notification was sent/),
  })
  expect(fixture.getWokenSessionIds()).toEqual([])

  await web.runTurn(sessionId, 'Hello.')
  expect(await web.runCommand(sessionId, '/selfwake now')).toMatchObject({
    text: 'The model spoke in the conversation.',
  })
  await fixture.waitForLogLine(/^wake spoken \(now\)/)
  expect(await web.callEndpoint('selfwake', 'test')).toMatchObject({ ok: true })
  await fixture.waitForLogLine(/^wake spoken \(now\)/, 2)

  const { wakes, notes } = await web.callEndpoint('selfwake', 'status')
  expect(wakes.map(({ outcome, manual }) => [outcome, manual])).toEqual([
    ['notified', true],
    ['spoken', true],
    ['spoken', true],
  ])
  expect(notes).toContain('Wakes today: 0 of 12.')
  expect(fixture.readState()).toMatchObject({ unanswered: 0, lastFiredAt: null })
})

test('a pause survives a restart, and resume ends it', async () => {
  const fixture = await createWakeFixture()
  const { web, sessionId } = await fixture.startSession()
  expect((await web.runCommand(sessionId, '/selfwake pause 2h')).text).toMatch(/^Paused until /)
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil('the message is stored', () => fixture.readState().unanswered === 0)
  await web.process.stop('SIGKILL')

  const restarted = await fixture.startSession()
  await fixture.waitForTicks(15)
  expect(fixture.readLog().at(-1)).toMatch(/^silent paused/)
  expect(fixture.readOutcomes()).toEqual([])
  await restarted.web.runCommand(restarted.sessionId, '/selfwake resume')
  await fixture.waitForLogLine(/^wake notified/)
})

test('an invalid value skips wakes and is reported, and the corrected file applies without a restart', async () => {
  const fixture = await createWakeFixture({ timeZone: 'Beijing' }, { state: null })
  const { web, sessionId } = await fixture.startSession()
  await fixture.waitForLogLine(/^silent settings/)
  await waitUntil('stderr names the key', () =>
    /\[selfwake\] timeZone.*"Beijing".*stays silent/.test(web.process.stderr),
  )
  expect(await web.runCommand(sessionId, '/selfwake now')).toMatchObject({
    kind: 'error',
    text: expect.stringMatching(/IANA time zone/),
  })
  expect(fixture.readNotifications()).toEqual([])

  fixture.updateConfig({ timeZone: 'asia/shanghai' })
  await fixture.waitForLogLine(/^wake notified/)
})
