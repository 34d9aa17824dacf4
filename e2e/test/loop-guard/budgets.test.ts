import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import {
  createBashReply,
  createReplyScript,
  createSandbox,
  createToolReply,
  HOST,
  waitUntil,
} from '../../harness/index.ts'
import { createGuardOptions, createLoopingScript, getEscalationSteps, isSummaryRequest, SUMMARY } from './scripts.ts'
import {
  createBlockingCommand,
  createJobReply,
  createSubagentCall,
  getTurnEndReasons,
  isChildRequest,
  startSession,
  waitForTurns,
} from './task-scripts.ts'

const USAGE = { inputTokens: 900, outputTokens: 100 }
const createWriteReply = ({ index }) => ({
  ...createToolReply('write', { file_path: `${index}.txt`, content: 'new' }),
  usage: USAGE,
})
const blockForever = () => new Promise(() => undefined)

test('a token budget reminds at 80%, spans goal rounds, shows in the command and restarts with the next task', async () => {
  const { sandbox, web, sessionId } = await startSession(createReplyScript(), { maxTokensPerTask: 10_000 })
  const getSpendingLine = async () => (await web.runCommand(sessionId, '/loop-guard')).text.split('\n').at(-1)
  expect(await getSpendingLine()).toBe('This task: 0 / 10,000 tokens, 0 minutes.')

  sandbox.model.script = (request) =>
    request.index % 2 === 1 || isSummaryRequest(request) ? { text: 'On it.', usage: USAGE } : createWriteReply(request)
  await web.runCommand(sessionId, '/goal Write files')
  await waitForTurns(sandbox, 6)
  expect(getTurnEndReasons(sandbox)).toEqual([...Array(5).fill('completed'), 'LOOP_GUARD'])
  expect(getEscalationSteps(sandbox.model.requests)).toEqual([...Array(8).fill(''), 'reminder', '', 'ended'])
  expect(await getSpendingLine()).toMatch(/^This task: 11,000 \/ 10,000 tokens, [\d.]+ minutes\.$/)

  sandbox.model.script = createReplyScript(
    { text: Array(500).fill('Let me check that again. ') },
    { text: 'Hello.', usage: USAGE },
  )
  await web.runTurn(sessionId, 'Hello.')
  expect(await getSpendingLine()).toMatch(/^This task: [\d,]+ \/ 10,000 tokens \(estimated\)/)
})

test('a token budget is estimated for a server that reports no usage', async () => {
  const script = createLoopingScript((request) => ({ ...createWriteReply(request), usage: undefined }))
  const sandbox = await createSandbox({
    ...createGuardOptions({ maxTokensPerTask: 50_000 }),
    localProvider: true,
    script,
  })
  expect((await sandbox.runHeadless()).stderr).toContain(
    'LOOP_GUARD: loop-guard ended this turn: This task has spent its budget of 50,000 tokens.',
  )
  const sentLength = sandbox.model.requests.slice(0, -1).reduce((sum, { body }) => sum + JSON.stringify(body).length, 0)
  expect(sentLength / 4).toBeGreaterThan(45_000)
  expect(sentLength / 4).toBeLessThan(65_000)
})

test("a token budget counts and stops a task's subagents, and one summary follows", async () => {
  const calls = ['A', 'B'].map((name) => createSubagentCall(`CHILD TASK ${name}`))
  const parentScript = createLoopingScript(({ index }) => ({
    ...(index === 0 ? { calls } : { text: 'Waiting.' }),
    usage: USAGE,
  }))
  const script = (request) => (isChildRequest(request) ? createWriteReply(request) : parentScript(request))
  // DSH 0.1's headless run does not wait for a background subagent.
  if (HOST === '0.1') for (const call of calls) Object.assign(call.args, { run_in_background: false })
  const sandbox = await createSandbox({ ...createGuardOptions({ maxTokensPerTask: 10_000 }), script })
  const { code, stdout, stderr } = await sandbox.runHeadless()

  expect([code, stdout.trim()]).toEqual([1, SUMMARY])
  expect(stderr).toContain('LOOP_GUARD: loop-guard ended this turn: This task has spent its budget of 10,000 tokens.')
  expect(sandbox.model.requests.filter(isSummaryRequest)).toHaveLength(1)
  // Each of the three agents may have one request in flight.
  expect(sandbox.model.requests.length).toBeLessThanOrEqual(10 + 3)
})

test('a time budget ends a hung call, a silent server and an unfinished tool call', async () => {
  const { sandbox, web, sessionId } = await startSession(createReplyScript(), { maxMinutesPerTask: 0.04 })
  async function* streamPartialArguments() {
    yield '{"file_path":"late.txt","content":"'
    await blockForever()
  }
  const replies = [
    () => createBashReply(createBlockingCommand('never')),
    blockForever,
    () => ({ text: 'Writing.', calls: [{ name: 'write', argumentChunks: streamPartialArguments() }] }),
  ]
  for (const reply of replies) {
    sandbox.model.script = createLoopingScript(reply)
    const { error } = (await web.runTurn(sessionId, 'Go.')).data.reason
    expect(error).toMatchObject({
      code: 'LOOP_GUARD',
      message: 'loop-guard ended this turn: This task has spent its budget of 0.04 min.',
    })
    expect(JSON.stringify(sandbox.readEvents('assistant/message').at(-1))).toContain(SUMMARY)
  }
  expect(JSON.stringify(sandbox.model.requests.at(-1).messages)).not.toContain('late.txt')
  expect(() => sandbox.readFile('late.txt')).toThrow('ENOENT')
})

test("a task's time excludes waits for an approval or an answer, and includes the wait for its job", async () => {
  const { sandbox, web, sessionId } = await startSession(createReplyScript())
  const getMinutes = async () =>
    Number(/([\d.]+) minutes/.exec((await web.runCommand(sessionId, '/loop-guard')).text)[1])
  const { args } = createBashReply('touch c.txt').calls[0]
  const pendingRequests = [
    [
      'approval/asked',
      createToolReply('bash', { ...args, sandbox_permissions: 'danger-full-access', justification: 'Needed' }),
    ],
    ['tool/call', createToolReply('ask_user_question', { questions: [{ id: 'file', question: 'Which file?' }] })],
  ]
  for (const [index, [eventType, reply]] of pendingRequests.entries()) {
    sandbox.model.script = createReplyScript(reply)
    await web.sendMessage(sessionId, 'Go.')
    await waitUntil('the request is pending', () => sandbox.readEvents(eventType).length > index)
    await waitUntil('the clock stands still', async () => {
      const minutes = await getMinutes()
      await setTimeout(700)
      return (await getMinutes()) === minutes
    })
    await web.callApi('session.cancel', { sessionId })
    await waitForTurns(sandbox, index + 1)
  }

  sandbox.model.script = createReplyScript(createJobReply(createBlockingCommand('release')))
  await web.runTurn(sessionId, 'Go.')
  const minutesBeforeWait = await getMinutes()
  await setTimeout(2400)
  sandbox.writeFile('release', '')
  await waitForTurns(sandbox, 4)
  expect((await getMinutes()) - minutesBeforeWait).toBeGreaterThan(0.025)
})
