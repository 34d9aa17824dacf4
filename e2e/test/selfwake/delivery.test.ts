import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createToolReply, createReplyScript, waitUntil } from '../../harness/index.ts'
import { createDeferredReply, isWakeRequest, createWakeFixture } from './fixture.ts'

test('wakes stop at maxUnanswered, and only a human message starts them again', async () => {
  const fixture = await createWakeFixture({ maxUnanswered: 2 })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'A private remark.')
  await fixture.waitForLogLine(/^wake spoken/, 2)
  await web.runCommand(sessionId, '/selfwake')
  await fixture.waitForTicks(15)
  expect(fixture.getWokenSessionIds()).toEqual([sessionId, sessionId])
  expect(fixture.readLog(/^silent /).at(-1)).toContain('unanswered: Wakes in a row')

  const [first, second] = fixture.getWakeRequests().map(({ newInput }) => newInput)
  expect(first).toMatch(/The user has been away for \d+ (s|min)/)
  expect(first).toContain('went unanswered: 0.')
  expect(first).toContain('If there is unfinished work')
  expect(second).toContain('went unanswered: 1.')
  const getPoolLine = (prompt) => /language of the conversation:\n(.*)/.exec(prompt)[1]
  expect(getPoolLine(second)).not.toBe(getPoolLine(first))

  await web.runTurn(sessionId, 'Back.')
  await fixture.waitForLogLine(/^wake spoken/, 4)
  expect(fixture.readNotifications()).toEqual([])
  expect(fixture.readLog(/private remark|Done\./)).toEqual([])
  expect(web.process.stderr).toBe('')
})

test('a wake goes to the conversation of the last human message, not to a newer blank conversation or a subagent', async () => {
  const fixture = await createWakeFixture({ delivery: 'notification', notify: false })
  const { web, sessionId: olderSessionId } = await fixture.startSession()
  const latestSessionId = await web.createSession()
  await web.runTurn(olderSessionId, 'First.')
  fixture.sandbox.model.script = createReplyScript(
    createToolReply('subagent', { description: 'Look', prompt: 'Look around.' }),
  )
  await web.runTurn(latestSessionId, 'Second.')
  await web.runCommand(await web.createSession(), '/selfwake')
  await web.runCommand(olderSessionId, '/selfwake')
  expect(fixture.sandbox.readEvents('user/message').some(({ subagent }) => subagent)).toBe(true)
  await fixture.waitForLogLine(/^silent nowhere/)

  fixture.updateConfig({ delivery: 'conversation' })
  await fixture.waitForLogLine(/^wake spoken/)
  expect(fixture.getWokenSessionIds()).toEqual([latestSessionId])
})

test('a running turn is not interrupted, and its end counts as activity', async () => {
  const deferredReply = createDeferredReply({ text: 'Finished.' })
  const fixture = await createWakeFixture({}, { script: createReplyScript(deferredReply.script) })
  const { web, sessionId } = await fixture.startSession()
  await web.sendMessage(sessionId, 'Work.')
  await fixture.waitForLogLine(/^silent busy/)
  await fixture.waitForTicks()
  deferredReply.release()
  await fixture.waitForLogLine(/^wake spoken/)
  const [{ time: turnEndTime }] = fixture.sandbox.readEvents('turn/end')
  expect(fixture.readState().lastFiredAt - turnEndTime).toBeGreaterThanOrEqual(600)
  expect(fixture.readOutcomes()).toEqual(['spoken'])
})

test('a conversation whose background subagent is working is not woken', async () => {
  const child = createDeferredReply({ text: 'Found it.' })
  const parentScript = createReplyScript(
    createToolReply('subagent', { description: 'Look', prompt: 'Look around.', run_in_background: true }),
  )
  const script = (request) => (request.newInput.includes('Look around.') ? child.script() : parentScript(request))
  const fixture = await createWakeFixture({}, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Delegate.')
  await fixture.waitForTicks(15)
  expect(fixture.readLog().at(-1)).toMatch(/^silent busy/)
  child.release()
  await fixture.waitForLogLine(/^wake spoken/)
})

test("the user's pool is used without the instruction to resume work, and is reloaded when it changes", async () => {
  const fixture = await createWakeFixture({ poolFile: 'pool.txt', language: 'zh' })
  const { web, sessionId } = await fixture.startSession()
  await fixture.waitForLogLine(/^pool 无法使用 .*pool\.txt.*文件不存在/)
  for (const [index, line] of ['喝口水吧', '该休息了'].entries()) {
    fixture.sandbox.writeHomeFile('pool.txt', Buffer.from(`\uFEFF# 注释\r\n${line}\r\n`, 'utf16le'))
    await web.runTurn(sessionId, '你好')
    await fixture.waitForLogLine(/^wake spoken/, index + 1)
    expect(fixture.getWakeRequests()[index].newInput).toContain(`\n${line}\n如果除了已经说过的`)
  }
})

test('with no loaded conversation, the pool line is sent verbatim as a notification', async () => {
  const line = `-n "it's" $(date) & <b>`
  const fixture = await createWakeFixture({ poolFile: 'pool.txt' }, { state: null })
  fixture.sandbox.writeHomeFile('pool.txt', line)
  await fixture.startSession()
  await fixture.waitForLogLine(/^wake notified: You have not spoken in a conversation yet/)
  expect(fixture.readNotifications()).toEqual([['[PC] DSH', line]])
  expect(fixture.sandbox.model.requests).toEqual([])
})

test.for([
  ['delivery is notification', { delivery: 'notification' }, /notifications only/],
  ['the conversation is abandoned', { maxIdleHours: 0.0001 }, /longer than maxIdleHours/],
])('no model is called when %s', async ([, config, cause]) => {
  const fixture = await createWakeFixture({ ...config, device: 'Desk' })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  expect(await fixture.waitForLogLine(/^wake notified/)).toMatch(cause)
  expect(fixture.readNotifications()).toEqual([['Desk DSH', fixture.readState().lastLine]])
  expect(fixture.getWakeRequests()).toEqual([])
})

test('an archived conversation is not woken', async () => {
  const fixture = await createWakeFixture({ enabled: false })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await web.callApi('workspace.archiveSession', { sessionId })
  fixture.updateConfig({ enabled: true })
  await fixture.waitForLogLine(/^wake notified: .* is archived/)
  expect(fixture.getWokenSessionIds()).toEqual([])
})

test('a wake does not start a message that the user left queued', async () => {
  const failingReply = createDeferredReply({ status: 401 })
  const fixture = await createWakeFixture({}, { script: createReplyScript(failingReply.script) })
  const { web, sessionId } = await fixture.startSession()
  await web.sendMessage(sessionId, 'First.')
  await waitUntil('the model receives a request', () => fixture.sandbox.model.requests[0])
  await web.sendMessage(sessionId, 'Queued.')
  failingReply.release()
  await fixture.waitForLogLine(/^wake notified: The conversation has queued messages/)
  expect(fixture.sandbox.model.requests).toHaveLength(1)
})

test('failed wakes fall back to notifications, and after three no model is called until the user writes', async () => {
  const replies = [{ status: 401 }, { text: ' ' }, { status: 401 }]
  const script = (request) => (isWakeRequest(request) && replies.shift()) || { text: 'Fine.' }
  const fixture = await createWakeFixture({ maxUnanswered: 5 }, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake notified: The model failed on 3 wakes/, 2)
  expect(fixture.readLog(/^wake failed: The model's turn failed \(.+ A notification was sent/)).toHaveLength(3)
  expect(fixture.getWokenSessionIds()).toHaveLength(3)
  expect(fixture.readNotifications()).toHaveLength(5)

  await web.runTurn(sessionId, 'Back.')
  await fixture.waitForLogLine(/^wake spoken/)
})

test('a visible page gets a wake, a hidden page also a notification, a closed page only a notification', async () => {
  const fixture = await createWakeFixture({ includeConversationText: true })
  const { web, sessionId } = await fixture.startSession()
  const reportPresence = web.createPresenceReporter()
  await reportPresence('visible')
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake spoken/)
  expect(fixture.readNotifications()).toEqual([])

  await reportPresence('hidden')
  await web.runTurn(sessionId, 'Again.')
  await fixture.waitForLogLine(/^wake spoken/, 2)
  expect(fixture.readNotifications()).toEqual([['[PC] DSH has a new message in your conversation', 'Done.']])

  await reportPresence('closed')
  await waitUntil('the page counts as closed', async () =>
    (await web.callEndpoint('selfwake', 'status')).notes.join().includes('page is closed'),
  )
  await web.runTurn(sessionId, 'Over HTTP.')
  await fixture.waitForLogLine(/^wake notified: DSH's page is closed/)
  expect(fixture.getWakeRequests()).toHaveLength(2)
})

const QUESTION = createToolReply('ask_user_question', { questions: [{ id: 'which', question: 'Which one?' }] })
const ESCALATION = createToolReply('bash', {
  command: 'true',
  description: 'Run it',
  sandbox_permissions: 'danger-full-access',
  justification: 'It needs more.',
})

test.for([
  ['a question', QUESTION, /for your answer to a question/],
  ['an approval', ESCALATION, /for your approval/],
])('%s that stays pending causes one notification and no model call', async ([, reply, body]) => {
  const fixture = await createWakeFixture({}, { script: createReplyScript(reply) })
  const { web, sessionId } = await fixture.startSession()
  await web.sendMessage(sessionId, 'Go.')
  await fixture.waitForLogLine(/^alert /)
  await fixture.waitForTicks(15)
  expect(fixture.readNotifications()).toEqual([[expect.stringMatching(/^\[PC\] DSH /), expect.stringMatching(body)]])
  expect(fixture.sandbox.model.requests).toHaveLength(1)
  const { alerts } = await web.callEndpoint('selfwake', 'status')
  expect(alerts).toMatchObject({ unsentCount: 0, attempts: [{ isSent: true }] })
})

test('a headless run gets no wake', async () => {
  const script = createReplyScript(createToolReply('bash', { command: 'sleep 1', description: 'Wait' }))
  const fixture = await createWakeFixture({ minIdleMinutes: 0 }, { state: null, script })
  expect(await fixture.sandbox.runHeadless()).toMatchObject({ code: 0, stderr: '' })
  expect(existsSync(join(fixture.sandbox.home, 'selfwake'))).toBe(false)
  expect(fixture.readNotifications()).toEqual([])
})
