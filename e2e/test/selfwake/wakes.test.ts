import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, createReplyScript, createToolReply, HOST, waitUntil } from '../../harness/index.ts'
import { createDeferredReply, createWakeFixture, isWakeRequest } from './fixture.ts'

const HELLO = { text: 'Hello.' }
const WAKE_ENDED = 'the automatic wake is over'
const BACKGROUND_JOB = createToolReply('bash', {
  command: 'until [ -e release ]; do sleep 0.1; done',
  description: 'Wait for the file',
  run_in_background: true,
})
const hangRequest = () => createDeferredReply(HELLO).script()
const hasWorkspaceFile = (fixture, name) => existsSync(join(fixture.sandbox.workspace, name))
const waitForWakeRequest = (fixture, count = 1) =>
  waitUntil(
    `wake ${count} reaches the model`,
    () => fixture.getWakeRequests().filter(({ newInput }) => !newInput.includes(WAKE_ENDED))[count - 1],
  )
const waitForTurnEnds = (fixture, count) =>
  waitUntil(`${count} turns have ended`, () => fixture.sandbox.readEvents('turn/end')[count - 1])

test('a wake has the time, to-dos and alerts, keeps the To-dos panel, and a decline lasts until an alert or message', async () => {
  const todos = [
    { content: 'Parse the header', status: 'completed' },
    { content: 'Stream the rows', status: 'in_progress' },
  ]
  const userScript = createReplyScript(createToolReply('todo_write', { todos }), HELLO)
  const script = (request) => {
    if (request.newInput.includes('Scheduled failure')) return { status: 401 }
    return isWakeRequest(request) ? { text: '**(Nothing to add.)**' } : userScript(request)
  }
  const config = { maxUnanswered: 5, timeZone: 'Asia/Kathmandu', mutedAlerts: ['finished'] }
  const rows = [{ insert: [{ id: 'turn-starter', name: join(import.meta.dirname, 'turn-starter.ts') }] }]
  const fixture = await createWakeFixture(config, { script, rows })
  const { web, sessionId } = await fixture.startSession()
  await web.createPresenceReporter()('hidden')
  await web.runTurn(sessionId, 'Plan it.')
  await fixture.waitForLogLine(/^silent declined/)
  await fixture.waitForTicks(10)
  expect([fixture.readOutcomes(), fixture.readNotifications()]).toEqual([['declined'], []])
  expect(fixture.readState()).toMatchObject({ unanswered: 0, failures: 0 })
  const [{ newInput }] = fixture.getWakeRequests()
  expect(newInput).toMatch(/Local time: \d{4}-\d\d-\d\d \d\d:\d\d \(Asia\/Kathmandu\)/)
  expect(newInput).toContain('Open to-dos (1):\n- Stream the rows\n')
  const todoWrite = fixture.sandbox.readEvents('todo/write').at(-1)
  expect(todoWrite.data.todos).toEqual(todos)
  expect(todoWrite.seq).toBeGreaterThan(fixture.sandbox.readEvents('turn/start').at(-1).seq)

  await web.runCommand(await web.createSession(), '/start-turn Scheduled failure')
  await fixture.waitForLogLine(/^wake declined/, 2)
  expect(fixture.getWakeRequests()[1].newInput).toMatch(/Alerts since the user last wrote:\n[^]*HTTP 401/)
  const logTags = fixture.readLog(/^(alert|wake) /).map((line) => line.split(' ')[0])
  expect(logTags).toEqual(['wake', 'alert', 'wake'])

  await web.runTurn(sessionId, 'Back.')
  await fixture.waitForLogLine(/^wake declined/, 3)
})

test('a job, a message and a goal each preempt a hung wake, and run with their tools', async () => {
  const script = (request) => {
    const { newInput } = request
    if (newInput.includes(WAKE_ENDED)) {
      const name = newInput.includes('Make a file.')
        ? 'by-user'
        : /background job/.test(newInput)
          ? 'by-job'
          : 'by-goal'
      return createBashReply(`touch ${name}`)
    }
    if (isWakeRequest(request)) return hangRequest()
    if (hasWorkspaceFile(fixture, 'by-goal')) return hangRequest()
    return request.index === 0 ? BACKGROUND_JOB : HELLO
  }
  const fixture = await createWakeFixture({}, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Start the job.')
  await waitForWakeRequest(fixture)
  fixture.sandbox.writeFile('release', '')
  await waitUntil("the job's follow-up has run", () => hasWorkspaceFile(fixture, 'by-job'))

  // With `maxUnanswered: 1`, the next wake also shows that the dropped one did not count.
  await waitForWakeRequest(fixture, 2)
  await web.sendMessage(sessionId, 'Make a file.')
  await waitUntil("the user's tool has run", () => hasWorkspaceFile(fixture, 'by-user'))

  await waitForWakeRequest(fixture, 3)
  await web.runCommand(sessionId, '/goal Finish the export')
  await waitUntil("the goal's tool has run", () => hasWorkspaceFile(fixture, 'by-goal'))
  expect([fixture.readOutcomes(), fixture.readNotifications()]).toEqual([Array(3).fill('dropped'), []])
  const turnEnds = fixture.sandbox.readEvents('turn/end').map(({ data }) => data.reason.kind)
  expect(turnEnds).toEqual(Array(3).fill(['completed', 'aborted']).flat())
  expect(web.process.stderr).toBe('')
})

test('/selfwake now reports the outcome and its cause, and a hung wake ends at its deadline', async () => {
  const fixture = await createWakeFixture({ enabled: false })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  for (const [reply, kind, text] of [
    [{ status: 401 }, 'error', /\(HTTP 401, AUTH\)\. The provider rejected the API key/],
    [{ text: ' ' }, 'error', /The reply was empty/],
    [{ text: '(nothing to add)' }, 'success', /^The model declined/],
  ]) {
    fixture.sandbox.model.script = () => reply
    expect(await web.runCommand(sessionId, '/selfwake now')).toMatchObject({ kind, text: expect.stringMatching(text) })
  }
  expect((await web.runCommand(await web.createSession(), '/selfwake now')).text).toMatch(/^The conversation is empty/)
  expect(fixture.getWokenSessionIds()).toHaveLength(3)

  fixture.sandbox.model.script = hangRequest
  fixture.updateConfig({ enabled: true, maxWakeMinutes: 0.01 })
  await fixture.waitForLogLine(/^wake failed: .*DEADLINE/)
  fixture.sandbox.model.script = () => HELLO
  expect((await web.runTurn(sessionId, 'Back.')).data.reason.kind).toBe('completed')
})

test('a goal makes its conversation the target, and no wake is sent while it runs', async () => {
  const script = (request) => (request.index === 0 || isWakeRequest(request) ? HELLO : hangRequest())
  const fixture = await createWakeFixture({ enabled: false }, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  const goalSessionId = await web.createSession()
  await web.runCommand(goalSessionId, '/goal Finish the export')
  await waitUntil('the goal round reaches the model', () => fixture.sandbox.model.requests[1])
  fixture.updateConfig({ enabled: true })
  await fixture.waitForLogLine(/^silent busy/)
  expect(fixture.getWokenSessionIds()).toEqual([])
  await web.callApi('session.cancel', { sessionId: goalSessionId })
  await fixture.waitForLogLine(/^wake spoken/)
  expect(fixture.getWokenSessionIds()).toEqual([goalSessionId])
})

test('a wake starts no pruning or compaction', async () => {
  const withUsage = (reply, inputTokens) => ({ ...reply, usage: { inputTokens, outputTokens: 10 } })
  const script = createReplyScript(createBashReply('seq 4000'), HELLO, withUsage(createBashReply('true'), 900_000))
  const fixture = await createWakeFixture({ maxUnanswered: 2 }, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Count.')
  await fixture.waitForLogLine(/^wake failed: .*CONTEXT_FULL/)
  await fixture.waitForLogLine(/^wake notified: The conversation's context is nearly full/)
  expect(fixture.sandbox.model.requests).toHaveLength(3)
  expect(fixture.sandbox.readEvents().filter(({ type }) => type.startsWith('compaction/'))).toEqual([])

  // The control: the user's own turn is pruned.
  await web.runTurn(sessionId, 'Back.')
  expect(fixture.sandbox.readEvents('compaction/prune')).not.toEqual([])
})

test("a wake does not undo loop-guard's stop, with allowTools or through a job that finishes in it", async () => {
  let phase = 'loop'
  const script = (request) => {
    if (request.index === 0) return BACKGROUND_JOB
    if (isWakeRequest(request)) phase = 'wake'
    if (phase === 'loop') return createBashReply('false')
    return request.newInput.includes('no tools run') ? hangRequest() : createBashReply('touch after-stop')
  }
  const fixture = await createWakeFixture({ allowTools: true }, { script, otherPlugins: { 'loop-guard': {} } })
  const { web, sessionId } = await fixture.startSession()
  expect((await web.runTurn(sessionId, 'Go.')).data.reason.error.code).toBe('LOOP_GUARD')
  const { newInput, index } = await waitForWakeRequest(fixture)
  expect(newInput).toMatch(/This conversation: Stopped by loop-guard[^]*Do not call tools/)
  await waitUntil("the wake's call is denied", () => fixture.sandbox.model.requests[index + 1])
  fixture.updateConfig({ enabled: false })
  await fixture.waitForLogLine(/^silent disabled/)
  fixture.sandbox.writeFile('release', '')
  await waitForTurnEnds(fixture, 3)
  expect(fixture.sandbox.model.requests).toHaveLength(index + 2)
  expect(hasWorkspaceFile(fixture, 'after-stop')).toBe(false)
})

test('a conversation that a schedule revives gets no wake until a page is open, and an unsent wake is not unanswered', async () => {
  const schedule = createToolReply('schedule_create', { prompt: 'Check it.', title: 'Check', after_seconds: 3 })
  const script = createReplyScript(HOST === '0.2' ? schedule : HELLO)
  const fixture = await createWakeFixture({ enabled: false }, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil('the message is stored', () => fixture.readState().conversation)
  await web.process.stop('SIGTERM')
  const hasScheduleFired = fixture.sandbox.readEvents('turn/start').length > 1
  fixture.updateConfig({ enabled: true, notifyScript: 'missing.sh' })

  const restartedWeb = await fixture.sandbox.startWeb()
  // These requests also load the agent without user input: 0.1 revives none, and a slow run may have used the schedule.
  if (HOST === '0.1') await restartedWeb.callApi('session.models', { sessionId })
  else if (hasScheduleFired) await restartedWeb.callRemote('commands/list', { agentId: sessionId })
  await fixture.waitForLogLine(/^wake failed: No page has been open/, 2)
  expect(fixture.getWokenSessionIds()).toEqual([])
  await restartedWeb.createPresenceReporter()('visible')
  await fixture.waitForLogLine(/^wake spoken/)
  expect(fixture.getWokenSessionIds()).toEqual([sessionId])
})

test('a pause survives a state file that was damaged, or written by a fast clock, while DSH was down', async () => {
  const now = Date.now()
  const fastTime = now + 3 * 86_400_000
  const state = { version: 2, pausedAt: now - 1000, pausedUntil: now + 7_200_000, checkedAt: fastTime }
  const fixture = await createWakeFixture({}, { state })
  const web = await fixture.sandbox.startWeb()
  await fixture.waitForLogLine(/^silent paused/)
  await web.process.stop('SIGTERM')
  fixture.sandbox.writeHomeFile('selfwake/state.json', '\0\0\0')
  await fixture.sandbox.startWeb()
  await fixture.waitForLogLine(/^state .*recovered from its replica/)
  await fixture.waitForLogLine(/^silent paused/, 2)
  expect(fixture.readState().pausedUntil).toBe(state.pausedUntil)
})
