import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createReplyScript, createSandbox, createToolReply, HOST, waitUntil } from '../../harness/index.ts'
import {
  createGuardOptions,
  createLoopingScript,
  getEscalationSteps,
  isSummaryRequest,
  READ_A,
  SUMMARY,
  TERMINATION_REASON,
} from './scripts.ts'
import {
  CHILD_PROMPT,
  createBlockingCommand,
  createJobReply,
  createSubagentCall,
  getTurnEndReasons,
  isChildRequest,
  startSession,
  waitForTermination,
  waitForTurns,
} from './task-scripts.ts'

const getLastText = (sandbox) => sandbox.readEvents('assistant/message').at(-1).data.message.content[0].text
const createWorkflowReply = (script) =>
  createToolReply('workflow', { script, meta: { name: 'run', description: 'Run children' } })

// DSH 0.1 limits the turns that jobs start.
test.runIf(HOST === '0.2')('a failing job that is restarted in each new turn is stopped', async () => {
  const { sandbox, web, sessionId } = await startSession(
    createLoopingScript(({ newInput }) =>
      newInput.includes('started background job') ? { text: 'Waiting.' } : createJobReply('sh job.sh'),
    ),
  )
  sandbox.writeFile('job.sh', `${createBlockingCommand('release')}; rm release; exit 1`)
  await web.sendMessage(sessionId, 'Go.')
  // Each job ends only after its turn, so that it starts a new one.
  for (let turnCount = 1; turnCount <= 20; turnCount++) {
    await waitForTurns(sandbox, turnCount)
    if (getTurnEndReasons(sandbox).includes('LOOP_GUARD')) break
    sandbox.writeFile('release', '')
  }
  expect(getTurnEndReasons(sandbox).at(-1)).toBe('LOOP_GUARD')
  expect(getTurnEndReasons(sandbox).length).toBeGreaterThan(3)
})

test.runIf(HOST === '0.2').for([
  ['the same report is stopped', () => 'The build fails.', 1],
  ['new reports runs to completion', (index) => `Fixed src/module_${index}.ts.`, 0],
])('a subagent that is restarted in each new turn with %s', async ([, createReport, exitCode]) => {
  let childCount = 0
  const sandbox = await createSandbox(createGuardOptions())
  sandbox.model.script = createLoopingScript(async (request) => {
    if (!isChildRequest(request)) {
      const isWaiting = /started subagent/.test(request.newInput) || childCount === 9
      return isWaiting ? { text: 'Waiting.' } : { calls: [createSubagentCall()] }
    }
    await waitForTurns(sandbox, childCount + 1)
    return { text: createReport(childCount++) }
  })
  const { code, stderr } = await sandbox.runHeadless()
  expect([code, stderr.includes('LOOP_GUARD'), childCount === 9]).toEqual([exitCode, exitCode === 1, exitCode === 0])
})

test('after a stop, a wake runs, a job makes no model call, and the next prompt gets its result', async () => {
  const loopingScript = createLoopingScript()
  const { sandbox, web, sessionId } = await startSession(
    (request) => (request.index === 0 ? createJobReply(createBlockingCommand('release')) : loopingScript(request)),
    {},
    { plugins: { 'loop-guard': {}, selfwake: {} } },
  )
  await web.runTurn(sessionId, 'Go.')
  const notices = sandbox.readEvents('user/message').map(({ data }) => data.source.summary)
  expect(notices.filter((summary) => summary?.includes(TERMINATION_REASON))).toEqual([])

  sandbox.model.script = createReplyScript({ text: 'Awake.' })
  await web.runCommand(sessionId, '/selfwake now')
  await waitForTurns(sandbox, 2)
  expect(getLastText(sandbox)).toBe('Awake.')

  const requestCount = sandbox.model.requests.length
  sandbox.writeFile('release', '')
  await waitForTurns(sandbox, 3)
  expect(sandbox.model.requests).toHaveLength(requestCount)
  expect(getLastText(sandbox)).toContain('its result is kept')

  sandbox.model.script = createReplyScript(READ_A)
  await web.runTurn(sessionId, 'Continue.')
  expect(getTurnEndReasons(sandbox)).toEqual(['LOOP_GUARD', 'completed', 'completed', 'completed'])
  expect(JSON.stringify(sandbox.model.requests.at(-1).messages)).toMatch(/background job \S+ .*finished/)
  expect(sandbox.model.requests.at(-1).newInput).toContain('alpha')
})

test.runIf(HOST === '0.2')(
  'a headless run exits with LOOP_GUARD although its subagents end later, without a model call',
  async () => {
    const sandbox = await createSandbox(createGuardOptions())
    const parentScript = createReplyScript(
      { calls: [createSubagentCall(), createSubagentCall(`${CHILD_PROMPT} with a call`)] },
      ...Array(20).fill(createLoopingScript()),
    )
    const childRequests = () => sandbox.model.requests.filter(isChildRequest)
    sandbox.model.script = async (request) => {
      if (!isChildRequest(request)) {
        if (request.index > 0) await waitUntil('both subagents have started', () => childRequests().length === 2)
        return parentScript(request)
      }
      await waitForTermination(sandbox)
      return { text: 'LATE RESULT', ...(request.newInput.includes('with a call') && READ_A) }
    }
    const { code, stdout, stderr } = await sandbox.runHeadless()

    expect([code, stdout.trim(), childRequests().length]).toEqual([1, SUMMARY, 2])
    expect(isSummaryRequest(sandbox.model.requests.at(-1))).toBe(true)
    expect(stderr.split(`LOOP_GUARD: ${TERMINATION_REASON}`)).toHaveLength(2)
    expect(stderr).toMatch(/\[loop-guard] Stopped subagent \S+: Its task was stopped\./)
    const reports = sandbox.readEvents('user/message').filter(({ data }) => data.source.kind === 'subagent-settled')
    expect(reports.map((report) => JSON.stringify(report).includes('LATE RESULT'))).toEqual([true, true])
  },
)

test('a termination names the queued messages and how to resume the goal, which then starts afresh', async () => {
  const { sandbox, web, sessionId } = await startSession(createLoopingScript())
  await web.runCommand(sessionId, '/goal Fix the pump')
  await waitForTurns(sandbox, 1)
  const getErrorMessage = () => sandbox.readEvents('turn/end').at(-1).data.reason.error.message
  expect(getErrorMessage()).toBe(`${TERMINATION_REASON}\nThe goal is on hold: "/goal resume" continues it.`)

  const firstRequests = [...sandbox.model.requests]
  sandbox.model.script = async (request) => {
    if (isSummaryRequest(request)) await web.sendMessage(sessionId, 'QUEUED')
    return createLoopingScript()(request)
  }
  await web.runCommand(sessionId, '/goal resume')
  await waitForTurns(sandbox, 2)
  expect(getEscalationSteps(sandbox.model.requests.slice(firstRequests.length + 1))).toEqual(
    getEscalationSteps(firstRequests.slice(1)),
  )
  expect(getErrorMessage()).toContain('\nQueued messages left waiting: 1.')
})

test('a schedule may repeat its work, and after three terminated firings is skipped until the user writes', async () => {
  const args = { prompt: 'Check a.txt', ...(HOST === '0.2' && { title: 'Check' }) }
  const insert = [
    ...(HOST === '0.1' ? [{ id: 'schedule', name: '@deepseek-ai/dsh-schedule' }] : []),
    { id: 'schedule-creator', name: join(import.meta.dirname, 'schedule-creator.ts'), config: { args } },
  ]
  const { sandbox, web, sessionId } = await startSession(
    createReplyScript(),
    { stopAt: 2, maxDenials: 1 },
    { rows: [{ insert }] },
  )
  const runFiring = async (script) => {
    const [requestCount, turnCount] = [sandbox.model.requests.length, getTurnEndReasons(sandbox).length]
    sandbox.model.script = script
    await web.runCommand(sessionId, '/fire')
    await waitForTurns(sandbox, turnCount + 1)
    return `${getTurnEndReasons(sandbox).at(-1)} ${sandbox.model.requests.length - requestCount}`
  }
  await web.runTurn(sessionId, 'Go.')
  for (let index = 0; index < 2; index++) expect(await runFiring(createReplyScript(READ_A))).toBe('completed 2')
  for (let index = 0; index < 3; index++) expect(await runFiring(createLoopingScript())).toBe('LOOP_GUARD 3')
  for (let index = 0; index < 2; index++) expect(await runFiring(createLoopingScript())).toBe('completed 0')
  expect(getLastText(sandbox)).toContain('3 scheduled runs in a row were stopped')

  sandbox.model.script = createReplyScript()
  await web.runTurn(sessionId, 'Fixed.')
  expect(await runFiring(createReplyScript(READ_A))).toBe('completed 2')
})

test("a workflow's identical children are stopped, unless they make progress or are started together", async () => {
  const startChild = `agent(${JSON.stringify(CHILD_PROMPT)})`
  let isProgressing = true
  const parentScript = createReplyScript(
    createWorkflowReply(`for (let i = 0; i < 7; i++) await ${startChild}; return 'worked'`),
    () => {
      isProgressing = false
      return createWorkflowReply(`await parallel(Array(7).fill(() => ${startChild})); return 'voted'`)
    },
    createWorkflowReply(`for (let i = 0; i < 40; i++) await ${startChild}; return 'looped'`),
    { text: SUMMARY },
  )
  const childScript = ({ index, newInput }) =>
    isProgressing && newInput.includes(CHILD_PROMPT)
      ? createToolReply('write', { file_path: `${index}.txt`, content: 'new' })
      : { text: 'Done.' }
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    script: (request) => (isChildRequest(request) ? childScript(request) : parentScript(request)),
  })
  const { code, stdout, stderr } = await sandbox.runHeadless()

  expect([code, stdout.trim()]).toEqual([1, SUMMARY])
  expect(stderr).toContain('LOOP_GUARD: loop-guard ended this turn: 4 subagents in a row with the same prompt')
  expect(sandbox.model.requests.filter(isChildRequest)).toHaveLength(7 * 2 + 7 + 5)
})

test("a ralph call's parent learns why its child was stopped, and stderr has a line", async () => {
  const rows = HOST === '0.2' ? [{ insert: [{ id: 'tool-ralph', name: '@deepseek-ai/dsh-tool-ralph' }] }] : []
  const parentScript = createReplyScript(createToolReply('ralph', { objective: CHILD_PROMPT }))
  const script = (request) => (isChildRequest(request) ? createLoopingScript()(request) : parentScript(request))
  const sandbox = await createSandbox({ ...createGuardOptions(), rows, script })
  const { code, stderr } = await sandbox.runHeadless()

  expect(code).toBe(0)
  expect(sandbox.model.requests.at(-1).newInput).toContain(`Its last message:\n${SUMMARY}\n\n${TERMINATION_REASON}`)
  expect(stderr).toMatch(/\[loop-guard] Stopped subagent \S+: `read a.txt` got the same result 4 times\./)
})

test('a termination lists the files changed while stuck, and not those changed before', async () => {
  const createWriteReply = (file_path, content) => createToolReply('write', { file_path, content })
  const script = createLoopingScript(({ index }) => {
    if (index < 2) return index === 0 ? createWriteReply('earlier.txt', 'done') : READ_A
    return createWriteReply('flag.txt', index % 2 === 0 ? 'on' : 'off')
  })
  const sandbox = await createSandbox({ ...createGuardOptions(), script })
  expect((await sandbox.runHeadless()).stderr).toMatch(/LOOP_GUARD: .*\nFiles changed while stuck: flag\.txt\.\n/)
})
