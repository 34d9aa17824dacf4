import { expect, test } from 'vitest'
import {
  createBashReply,
  createToolReply,
  HOST,
  createReplyScript,
  createSandbox,
  waitUntil,
} from '../../harness/index.ts'
import { createGuardOptions, getEscalationSteps, READ_A, SUMMARY, createLoopingScript } from './scripts.ts'
import { getTurnEndReasons, startSession, waitForTermination } from './task-scripts.ts'

/** Returns a script that answers each goal round with `reply`, then with text. */
const createGoalScript = (reply) =>
  createLoopingScript((request) =>
    request.newInput.includes('<goal_round>') ? reply(request) : { text: 'Still on it.' },
  )

test('the command and the card list the interventions, and a new message resets the escalation', async () => {
  const { sandbox, web, sessionId } = await startSession(createLoopingScript())
  expect((await web.runCommand(sessionId, '/loop-guard')).text).toBe(
    'This conversation is watched. No interventions so far.',
  )
  await web.runTurn(sessionId, 'Go.')

  const { interventions } = await web.callEndpoint('loop-guard', 'status')
  expect(interventions.map(({ kind }) => kind)).toEqual(['termination', 'denial', 'denial', 'denial', 'reminder'])
  const lines = (await web.runCommand(sessionId, '/loop-guard')).text.split('\n')
  expect(lines[0]).toBe('This conversation is watched. Recent interventions: 5.')
  expect(lines[1]).toMatch(/ {2}Ended: `read a.txt` got the same result 4 times\.$/)
  expect((await web.runCommand(sessionId, '/loop-guard sideways')).kind).toBe('error')

  sandbox.model.script = createReplyScript(READ_A)
  await web.runTurn(sessionId, 'Once more.')
  expect(getTurnEndReasons(sandbox)).toEqual(['LOOP_GUARD', 'completed'])
  expect(sandbox.model.requests.at(-1).newInput).toContain('alpha')
})

test('off and on apply to one conversation, and off persists across a config reload', async () => {
  const { sandbox, web, sessionId } = await startSession(createReplyScript())
  const countDenials = async (session) => {
    const startIndex = sandbox.model.requests.length
    sandbox.model.script = createReplyScript(...Array(5).fill(READ_A))
    await web.runTurn(session, 'Go.')
    return getEscalationSteps(sandbox.model.requests.slice(startIndex)).filter((step) => step === 'denied').length
  }
  expect((await web.runCommand(sessionId, '/loop-guard OFF')).text).toContain('not watched')
  sandbox.configurePlugins({ 'loop-guard': { stopAt: 4 } })
  await waitUntil('the reload', async () => {
    const form = await web.callEndpoint('loop-guard', 'settings').catch(() => undefined)
    return form?.fields.some(({ key, value }) => key === 'stopAt' && value === 4)
  })

  expect(await countDenials(sessionId)).toBe(0)
  expect(await countDenials(await web.createSession())).toBe(2)
  await web.runCommand(sessionId, '/loop-guard on')
  expect(await countDenials(sessionId)).toBe(2)
})

test('a queued message is preserved when the turn is terminated', async () => {
  const { sandbox, web, sessionId } = await startSession(createReplyScript())
  sandbox.model.script = async (request) => {
    if (request.index === 1) await web.sendMessage(sessionId, 'QUEUED')
    return createLoopingScript()(request)
  }
  await web.runTurn(sessionId, 'Go.')
  expect(getTurnEndReasons(sandbox)).toEqual(['LOOP_GUARD'])

  sandbox.model.script = createReplyScript()
  await web.sendMessage(sessionId, 'LATER')
  await waitUntil('both messages are answered', () => getTurnEndReasons(sandbox).length === 3)
  expect(sandbox.model.requests.slice(8).map(({ newInput }) => /QUEUED|LATER/.exec(newInput)?.[0])).toEqual([
    'QUEUED',
    'LATER',
  ])
})

test('a steering message at the last denial resets the escalation', async () => {
  const { sandbox, web, sessionId } = await startSession(createReplyScript())
  const steerAndRead = async () => {
    await web.sendMessage(sessionId, 'Read it once more.', { mode: 'steer' })
    return READ_A
  }
  sandbox.model.script = createReplyScript(...Array(6).fill(READ_A), steerAndRead, READ_A)
  await web.runTurn(sessionId, 'Go.')

  expect(getTurnEndReasons(sandbox)).toEqual(['completed'])
  expect(sandbox.model.requests[7].newInput).not.toContain('loop-guard ended')
  expect(sandbox.model.requests[8].newInput).toContain('alpha')
})

test.runIf(HOST === '0.2')('a late answer to a timed question resets the escalation', async () => {
  const plugins = [
    { id: 'ask', name: '@deepseek-ai/dsh-tool-ask-user', config: { mode: 'timed', timeout: 1 } },
    { id: 'fs', name: '@deepseek-ai/dsh-tool-fs' },
  ]
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    rows: [{ id: 'preset-standard', config: { id: 'standard', plugins } }],
  })
  const web = await sandbox.startWeb()
  const agentId = await web.createSession()
  const question = createToolReply('ask_user_question', { questions: [{ id: 'file', question: 'Which file?' }] })
  const answerAndRead = async () => {
    const { callId } = sandbox.readEvents('tool/call')[0].data
    const answer = { answers: [{ id: 'file', selected: [], custom: 'a.txt' }] }
    await web.callRemote('userQuestions/answer', { agentId, callId, answer })
    return READ_A
  }
  sandbox.model.script = createReplyScript(question, ...Array(6).fill(READ_A), answerAndRead, READ_A)
  await web.runTurn(agentId, 'Go.')

  expect(getTurnEndReasons(sandbox)).toEqual(['completed'])
  expect(getEscalationSteps(sandbox.model.requests).slice(6)).toEqual(['denied', 'denied', 'denied', ''])
  expect(sandbox.model.requests[9].newInput).toContain('alpha')
})

test('a conversation that was truncated and terminated continues after a restart without the plugin', async () => {
  const loopingScript = createLoopingScript()
  const { sandbox, web, sessionId } = await startSession((request) =>
    request.index === 0 ? { reasoning: Array(500).fill('Let me think again. ') } : loopingScript(request),
  )
  await web.runTurn(sessionId, 'Go.')
  expect(getEscalationSteps(sandbox.model.requests)[1]).toBe('cut')
  // DSH writes its log in the background; a later turn's start waits for that.
  sandbox.model.script = createReplyScript()
  await web.runTurn(sessionId, 'Thanks.')
  await web.process.stop()

  sandbox.linkPlugins([])
  await (await sandbox.startWeb()).runTurn(sessionId, 'Still there?')
  expect(getTurnEndReasons(sandbox)).toEqual(['LOOP_GUARD', 'completed', 'completed'])
  expect(JSON.stringify(sandbox.model.requests.at(-1).messages)).toContain(SUMMARY)
})

test('an active goal does not restart a terminated turn', async () => {
  const { sandbox, web, sessionId } = await startSession(createLoopingScript())
  await web.runCommand(sessionId, '/goal Fix the pump')
  await waitForTermination(sandbox)

  sandbox.model.script = createReplyScript(createToolReply('get_goal', {}))
  await web.runTurn(sessionId, 'Where do we stand?')
  expect(sandbox.model.requests.at(-1).newInput).toContain('"activation":"disarmed"')
  expect(getTurnEndReasons(sandbox)).toEqual(['LOOP_GUARD', 'completed'])
})

test.for([
  ['the same call', () => READ_A],
  ['a get_goal call', () => createToolReply('get_goal', {})],
  ['no call at all', () => ({ text: 'I am still working on the pump.' })],
])('a goal whose rounds contain only %s gets a reminder, then is terminated', async ([, reply]) => {
  const { sandbox, web, sessionId } = await startSession(createGoalScript(reply))
  await web.runCommand(sessionId, '/goal Fix the pump')
  await waitForTermination(sandbox)

  expect(getTurnEndReasons(sandbox)).toEqual([...Array(4).fill('completed'), 'LOOP_GUARD'])
  expect(getEscalationSteps(sandbox.model.requests).filter(Boolean)).toEqual(['reminder', 'ended'])
  expect(sandbox.readEvents('turn/end').at(-1).data.reason.error.message).toContain('4 goal rounds in a row')
  expect(JSON.stringify(sandbox.readEvents('assistant/message').at(-1))).toContain(SUMMARY)
})

test('a goal with new results in each round continues, although each round repeats a call', async () => {
  const reply = ({ index }) => ({ calls: [...READ_A.calls, ...createBashReply(`echo ${index} >> b.txt`).calls] })
  const { sandbox, web, sessionId } = await startSession(createGoalScript(reply))
  await web.runCommand(sessionId, '/goal Fix the pump')
  await waitUntil('ten rounds', () => getTurnEndReasons(sandbox).length >= 10)

  expect(new Set(getTurnEndReasons(sandbox))).toEqual(new Set(['completed']))
  expect(getEscalationSteps(sandbox.model.requests).join('')).toBe('')
})
