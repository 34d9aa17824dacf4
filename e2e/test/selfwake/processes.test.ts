import { mkdirSync, readdirSync, rmSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, HOST, createReplyScript, waitUntil } from '../../harness/index.ts'
import { createDeferredReply, createWakeFixture } from './fixture.ts'

test('two processes send each wake once, from the one that has the conversation', async () => {
  const fixture = await createWakeFixture({ maxUnanswered: 3 })
  const [first, second] = [await fixture.startSession(), await fixture.startSession()]
  await first.web.runTurn(first.sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake /, 3)
  await second.web.runTurn(second.sessionId, 'Over here.')
  await fixture.waitForLogLine(/^wake /, 6)
  await fixture.waitForTicks(20)
  expect(fixture.getWokenSessionIds()).toEqual([
    first.sessionId,
    first.sessionId,
    first.sessionId,
    second.sessionId,
    second.sessionId,
    second.sessionId,
  ])
  expect(fixture.readNotifications()).toEqual([])
  const timestamps = fixture.readState().wakes.map(({ at }) => at)
  expect(
    Math.min(...timestamps.slice(1).map((timestamp, index) => timestamp - timestamps[index])),
  ).toBeGreaterThanOrEqual(600)
})

test('after kill -9 in the middle of a wake, another process neither repeats it nor stops waking', async () => {
  const fixture = await createWakeFixture(
    { maxUnanswered: 2 },
    { script: createReplyScript({ text: 'Hello.' }, createDeferredReply({}).script) },
  )
  const [killed] = [await fixture.startSession(), await fixture.startSession()]
  await killed.web.runTurn(killed.sessionId, 'Hello.')
  await waitUntil('the wake reaches the model', () => fixture.getWakeRequests()[0])
  await fixture.waitForLogLine(/^silent elsewhere/)
  await killed.web.process.stop('SIGKILL')

  await fixture.waitForLogLine(/^wake notified/)
  await fixture.waitForTicks(15)
  expect(fixture.readOutcomes()).toEqual(['interrupted', 'notified'])
  expect(fixture.getWakeRequests()).toHaveLength(1)
  expect(fixture.readState().unanswered).toBe(2)
})

test('a restart after days, with a stale lock, causes one wake, and only after the idle time was observed', async () => {
  const daysAgo = Date.now() - 3 * 86_400_000
  const state = { version: 1, lastFiredAt: daysAgo, lastActiveAt: daysAgo, checkedAt: daysAgo }
  const fixture = await createWakeFixture({ minIdleMinutes: 0.1, intervalMinutes: 20, maxUnanswered: 7 }, { state })
  mkdirSync(join(fixture.sandbox.home, 'selfwake/state.json.lock'))
  const startTime = Date.now()
  await fixture.startSession()
  await fixture.waitForLogLine(/^wake notified/)
  await fixture.waitForTicks()
  expect(fixture.readState().lastFiredAt - startTime).toBeGreaterThanOrEqual(6000)
  expect(fixture.readNotifications()).toHaveLength(1)
})

test.for([
  ['an hour old', 60, /^wake notified/],
  ['fresh', 0, /^silent idle/],
])("at the first start, DSH's newest session file gives the last activity time: %s", async ([, minutes, expected]) => {
  const state = { lastFiredAt: Date.now() - 86_400_000, unanswered: 2, lastLine: 'Hello?' }
  const fixture = await createWakeFixture({ minIdleMinutes: 20, maxUnanswered: 3, sessionsRoot: 'old' }, { state })
  fixture.sandbox.writeHomeFile('old/--work--/session-1/session.jsonl.zstd', '')
  const time = new Date(Date.now() - minutes * 60_000)
  utimesSync(join(fixture.sandbox.home, 'old/--work--/session-1/session.jsonl.zstd'), time, time)
  await fixture.sandbox.startWeb()
  await fixture.waitForLogLine(expected)
  await fixture.waitForTicks()
  expect(fixture.readState()).toMatchObject({ version: 2, unanswered: minutes ? 3 : 2 })
})

test('a damaged state file is renamed, and wakes continue', async () => {
  const fixture = await createWakeFixture()
  fixture.sandbox.writeHomeFile('selfwake/state.json', '{"unanswered": ')
  await fixture.startSession()
  await fixture.waitForLogLine(/^state state\.json was damaged/)
  await fixture.waitForLogLine(/^wake notified/)
  expect(readdirSync(join(fixture.sandbox.home, 'selfwake')).filter((name) => name.includes('damaged'))).toHaveLength(1)
})

test('an unwritable state directory skips wakes with a reason, until it is writable', async () => {
  const fixture = await createWakeFixture({}, { state: null })
  fixture.sandbox.writeHomeFile('selfwake', 'a file in the way')
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  expect((await web.runCommand(sessionId, '/selfwake')).text).toMatch(/^Silent\. The state cannot be stored.*EEXIST/)
  expect(await web.runCommand(sessionId, '/selfwake pause 1h')).toMatchObject({ kind: 'error' })
  await waitUntil('stderr has the reason', () => web.process.stderr.includes('[selfwake] silent storage'))
  expect([fixture.getWokenSessionIds(), fixture.readNotifications()]).toEqual([[], []])

  rmSync(join(fixture.sandbox.home, 'selfwake'))
  await fixture.waitForLogLine(/^wake spoken/)
  expect(web.process.stderr.match(/silent storage/g)).toHaveLength(1)
})

test('a woken conversation opens and works after the plugin is removed', async () => {
  const toolCall = createBashReply('true')
  const fixture = await createWakeFixture(
    { allowTools: true, maxSteps: 2 },
    { script: createReplyScript({ text: 'Hello.' }, toolCall, toolCall) },
  )
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake /)
  await web.process.stop('SIGTERM')
  fixture.sandbox.linkPlugins([])

  const webWithoutPlugin = await fixture.sandbox.startWeb()
  const throughSeq = fixture.sandbox.readEvents('assistant/message')[1].seq
  const history = await (HOST === '0.1'
    ? webWithoutPlugin.callApi('session.history', { sessionId })
    : webWithoutPlugin.callApi('session.page', { address: { kind: 'session', sessionId }, throughSeq }))
  expect(JSON.stringify(history)).toContain('Automatic wake')
  fixture.sandbox.model.script = createReplyScript(createBashReply('echo works > proof'))
  expect((await webWithoutPlugin.runTurn(sessionId, 'Still working?')).data.reason).toEqual({ kind: 'completed' })
  expect(fixture.sandbox.readFile('proof')).toBe('works\n')
  await expect(webWithoutPlugin.runCommand(sessionId, '/selfwake')).rejects.toThrow('does not know')
})
