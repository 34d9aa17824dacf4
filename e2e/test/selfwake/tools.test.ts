import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, createToolReply, HOST, createReplyScript, waitUntil } from '../../harness/index.ts'
import { createDeferredReply, createWakeFixture } from './fixture.ts'

const HELLO = { text: 'Hello.' }
const hasWorkspaceFile = (fixture, name) => existsSync(join(fixture.sandbox.workspace, name))
const getRequestSettings = ({ body, messages }) => ({ ...body, messages: messages[0], dsh_session_log: undefined })

test("a wake runs no tools, and the user's next turn has the same tools and model settings as before", async () => {
  const script = createReplyScript(
    HELLO,
    createBashReply('touch by-wake'),
    { text: 'Still there?' },
    createBashReply('touch by-user'),
  )
  const fixture = await createWakeFixture({}, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake spoken/)
  await web.runTurn(sessionId, 'Make a file.')

  const [before, wake, afterDenial, after] = fixture.sandbox.model.requests
  expect([hasWorkspaceFile(fixture, 'by-wake'), hasWorkspaceFile(fixture, 'by-user')]).toEqual([false, true])
  expect(getRequestSettings(wake)).toEqual(getRequestSettings(before))
  expect(afterDenial.newInput).toContain('no tools run during an automatic wake')
  expect(getRequestSettings(afterDenial)).toEqual(getRequestSettings(before))
  expect(getRequestSettings(after)).toEqual(getRequestSettings(before))
})

test('on a server that rejects an empty tool list, a wake answers after a denial, or ends in two requests', async () => {
  const toolCall = createBashReply('touch by-wake')
  const script = createReplyScript(HELLO, toolCall, { text: 'Still there?' }, HELLO, toolCall, toolCall)
  const fixture = await createWakeFixture({}, { script, localProvider: true })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake /)
  await web.runTurn(sessionId, 'Hello again.')
  expect(await fixture.waitForLogLine(/^wake /, 2)).toMatch(/TOOL_CALLS_DENIED.* A notification was sent/)

  const { requests } = fixture.sandbox.model
  expect(fixture.readOutcomes()).toEqual(['spoken', 'failed'])
  expect(requests.map(({ body }) => body.model)).toEqual(Array(6).fill('small'))
  for (const { body } of requests) expect(body.tools).toEqual(requests[0].body.tools)
  expect(JSON.stringify(fixture.sandbox.readEvents('assistant/message').at(-1))).toContain(
    'the model kept calling tools',
  )
  expect(fixture.sandbox.readEvents('turn/end').map(({ data }) => data.reason.kind)).toEqual(Array(4).fill('completed'))
  expect(hasWorkspaceFile(fixture, 'by-wake')).toBe(false)
})

test('a wake runs no program in Code Mode', async () => {
  const code = "await tools.bash({ command: 'touch by-wake', description: 'Touch' })"
  const script = createReplyScript(HELLO, createToolReply('run_code', { code, description: 'Touch' }))
  const fixture = await createWakeFixture({}, { script, env: { DSH_TOOLS_MODE: HOST === '0.1' ? 'code' : 'ptc' } })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake spoken/)
  expect(fixture.sandbox.model.requests[2].newInput).toContain('no tools run during an automatic wake')
  expect(hasWorkspaceFile(fixture, 'by-wake')).toBe(false)
})

test.for(['queue', 'steer'])('a message typed during a wake (%s) has its tools', async (mode) => {
  const wake = createDeferredReply(createBashReply('touch by-wake'))
  const answer = ({ newInput }) =>
    newInput.includes('Make a file.') ? createBashReply('touch by-user') : { text: 'Fine.' }
  const fixture = await createWakeFixture({}, { script: createReplyScript(HELLO, wake.script, answer, answer) })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil('the wake reaches the model', () => fixture.getWakeRequests()[0])
  await web.sendMessage(sessionId, 'Make a file.', { mode })
  wake.release()

  await waitUntil("the user's tool has run", () => hasWorkspaceFile(fixture, 'by-user'))
  const { requests } = fixture.sandbox.model
  expect(requests.find(({ newInput }) => newInput.includes('Make a file.')).tools).toEqual(requests[0].tools)
  expect(hasWorkspaceFile(fixture, 'by-wake')).toBe(false)
  expect(fixture.readNotifications()).toEqual([])
})

test('a model that only calls tools is ended at the step limit, and the next message has its tools', async () => {
  const last = createDeferredReply(createBashReply('touch by-wake'))
  const script = createReplyScript(
    HELLO,
    createBashReply('touch by-wake'),
    last.script,
    createBashReply('touch by-user'),
  )
  const fixture = await createWakeFixture({ maxSteps: 2 }, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil("the wake's second step", () => fixture.sandbox.model.requests[2])
  last.release()

  await fixture.waitForLogLine(/^wake failed: .*STEP_LIMIT.* A notification was sent/)
  await web.sendMessage(sessionId, 'Make a file.')
  await waitUntil("the user's tool has run", () => hasWorkspaceFile(fixture, 'by-user'))
  expect(fixture.sandbox.model.requests[3].newInput).toContain('Make a file.')
  expect(hasWorkspaceFile(fixture, 'by-wake')).toBe(false)
})

test('with allowTools a wake runs tools, up to the step limit', async () => {
  const script = ({ index }) => (index === 0 ? HELLO : { text: 'Working.', ...createBashReply(`touch step-${index}`) })
  const fixture = await createWakeFixture({ allowTools: true }, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake spoken/)
  expect([1, 2, 3, 4].map((step) => hasWorkspaceFile(fixture, `step-${step}`))).toEqual([true, true, true, false])
  expect(fixture.getWakeRequests()[0].newInput).not.toContain('Do not call tools')
  const [first, ...wakeSteps] = fixture.sandbox.model.requests
  expect(wakeSteps.map(({ newInput }) => newInput.includes('this is the last step'))).toEqual([
    false,
    false,
    false,
    true,
  ])
  for (const { body } of wakeSteps) expect(body.tools).toEqual(first.body.tools)
  expect(JSON.stringify(fixture.sandbox.readEvents('assistant/message').at(-1))).toContain('its step limit of 4')
})

test.for([1, 2])('with allowTools and maxSteps %i, the model is told to answer in the last step', async (maxSteps) => {
  const answer = ({ newInput }) =>
    newInput.includes('this is the last step') ? { text: 'Still there?' } : createBashReply('true')
  const script = (request) => (request.index === 0 ? HELLO : answer(request))
  const fixture = await createWakeFixture({ allowTools: true, maxSteps }, { script, localProvider: true })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  expect(await fixture.waitForLogLine(/^wake /)).toMatch(/^wake spoken/)
  expect(fixture.sandbox.model.requests).toHaveLength(1 + maxSteps)
  expect(JSON.stringify(fixture.sandbox.readEvents('assistant/message').at(-1))).toContain('Still there?')
})

test('a plugin that never lets a turn stop cannot extend a wake', async () => {
  const rows = [{ insert: [{ id: 'turn-extender', name: join(import.meta.dirname, 'turn-extender.ts') }] }]
  const fixture = await createWakeFixture({ maxSteps: 2 }, { rows })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^wake /)
  expect(fixture.sandbox.readEvents('turn/end')[1].data.reason.kind).toBe('aborted')
  expect(fixture.sandbox.model.requests).toHaveLength(3)
})

test('the tool restriction persists across a config reload in the middle of a wake', async () => {
  const wake = createDeferredReply(createBashReply('touch by-wake'))
  const fixture = await createWakeFixture({}, { script: createReplyScript(HELLO, wake.script) })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil('the wake reaches the model', () => fixture.getWakeRequests()[0])
  fixture.updateConfig({ enabled: false })
  await fixture.waitForLogLine(/^silent disabled/)
  wake.release()
  await fixture.waitForLogLine(/^wake spoken/)
  expect(hasWorkspaceFile(fixture, 'by-wake')).toBe(false)
})

test('the tool restriction lasts exactly as long as the wake, even when the plugin is unloaded in the middle', async () => {
  const wake = createDeferredReply(createBashReply('touch by-wake'))
  const fixture = await createWakeFixture(
    {},
    { script: createReplyScript(HELLO, wake.script, HELLO, createBashReply('touch by-user')) },
  )
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil('the wake reaches the model', () => fixture.getWakeRequests()[0])
  fixture.sandbox.writeHomeFile('cordis.patch.yml', '- {id: selfwake, disabled: true}')
  await waitUntil('the plugin is unloaded', () =>
    web.callEndpoint('selfwake', 'status').then(
      () => false,
      () => true,
    ),
  )
  wake.release()
  await waitUntil('the wake has ended', () => fixture.sandbox.readEvents('turn/end')[1])
  await web.sendMessage(sessionId, 'Make a file.')
  await waitUntil("the user's tool has run", () => hasWorkspaceFile(fixture, 'by-user'))
  expect(hasWorkspaceFile(fixture, 'by-wake')).toBe(false)
})

test('another conversation keeps its tools and steps during a wake', async () => {
  const script = createReplyScript(
    HELLO,
    createDeferredReply(HELLO).script,
    createBashReply('true'),
    createBashReply('true'),
    createBashReply('touch by-user'),
  )
  const fixture = await createWakeFixture({ maxSteps: 1 }, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil('the wake reaches the model', () => fixture.getWakeRequests()[0])
  await web.runTurn(await web.createSession(), 'Make a file.')
  expect(hasWorkspaceFile(fixture, 'by-user')).toBe(true)
  expect(fixture.sandbox.model.requests[4].tools).toEqual(fixture.sandbox.model.requests[0].tools)
})

test('a wake that the user stops is not a failure', async () => {
  const fixture = await createWakeFixture({}, { script: createReplyScript(HELLO, createDeferredReply(HELLO).script) })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await waitUntil('the wake reaches the model', () => fixture.getWakeRequests()[0])
  await web.callApi('session.cancel', { sessionId })
  await fixture.waitForLogLine(/^wake dropped/)
  expect(fixture.readNotifications()).toEqual([])
})

test("text that comes with a denied call is the wake's last message", async () => {
  const toolCall = createBashReply('touch by-wake')
  const script = createReplyScript(HELLO, { text: 'Still there?', ...toolCall }, toolCall)
  const fixture = await createWakeFixture({}, { script })
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  expect(await fixture.waitForLogLine(/^wake /)).toMatch(/^wake spoken/)
  const { message } = fixture.sandbox.readEvents('assistant/message').at(-1).data
  expect(message.content).toEqual([{ type: 'text', text: 'Still there?' }])
  expect(fixture.sandbox.model.requests).toHaveLength(3)
})
