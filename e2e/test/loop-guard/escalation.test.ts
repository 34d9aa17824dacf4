import { expect, test } from 'vitest'
import { createBashReply, createToolReply, HOST, createReplyScript, createSandbox } from '../../harness/index.ts'
import {
  createGuardOptions,
  isSummaryRequest,
  getEscalationSteps,
  TERMINATION_REASON,
  READ_A,
  createRepeatingScript,
  SUMMARY,
  createLoopingScript,
} from './scripts.ts'

test('a loop gets a reminder, denials, a summary request and termination with LOOP_GUARD', async () => {
  const sandbox = await createSandbox({ ...createGuardOptions(), script: createLoopingScript() })
  const { code, stdout, stderr } = await sandbox.runHeadless()
  const { requests } = sandbox.model

  expect(getEscalationSteps(requests)).toEqual(['', '', '', 'reminder', '', 'denied', 'denied', 'denied+ended'])
  expect(requests.at(-1).body.tools).toEqual(requests[0].body.tools)
  expect(requests[3].newInput).toContain('loop-guard reminder: `read a.txt` got the same result 3 times.\n')
  expect(JSON.stringify(requests.at(-1).messages)).not.toMatch(/repeating the exact same|Repeated tool call/)
  expect([code, stdout.trim()]).toEqual([1, SUMMARY])
  expect(stderr).toContain(`LOOP_GUARD: ${TERMINATION_REASON}`)
})

test('a tool call in the summary step does not run, and the turn still ends', async () => {
  const script = (request) => (isSummaryRequest(request) ? createBashReply('echo late > late.txt') : READ_A)
  const sandbox = await createSandbox({ ...createGuardOptions(), script })
  const { code, stderr } = await sandbox.runHeadless()

  expect([code, sandbox.model.requests.length]).toEqual([1, 8])
  expect(stderr).toContain(`LOOP_GUARD: ${TERMINATION_REASON}`)
  expect(() => sandbox.readFile('late.txt')).toThrow('ENOENT')
})

test('the turn ends although the provider retries every error', async () => {
  const rows = [{ id: 'llm-deepseek', config: { retryPolicy: { mode: 'always' } } }]
  const sandbox = await createSandbox({ ...createGuardOptions(), rows, script: createLoopingScript() })
  expect((await sandbox.runHeadless()).stderr).toContain('LOOP_GUARD')
  expect(sandbox.readEvents('llm/retry')).toEqual([])
})

test('after a denial a new attempt runs, and a file change allows the denied call again', async () => {
  const script = createReplyScript(
    ...Array(5).fill(READ_A),
    createToolReply('write', { file_path: 'c.txt', content: 'new' }),
    READ_A,
  )
  const sandbox = await createSandbox({ ...createGuardOptions(), script })

  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(getEscalationSteps(sandbox.model.requests).slice(5)).toEqual(['denied', '', ''])
  expect(sandbox.model.requests[7].newInput).toContain('alpha')
})

test('identical parallel calls count, and their denials count once', async () => {
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    script: createReplyScript({ calls: Array(9).fill(READ_A.calls[0]) }),
  })

  expect((await sandbox.runHeadless()).code).toBe(0)
  const { newInput } = sandbox.model.requests[1]
  expect(newInput.match(/alpha/g)).toHaveLength(4)
  expect(newInput.match(/Denials left before the turn ends: 2/g)).toHaveLength(5)
  expect(newInput.match(/loop-guard reminder/g)).toHaveLength(1)
  expect(newInput).not.toContain('loop-guard ended')
})

test.for([
  ['a cycle', ({ index }) => createBashReply(`seq ${index % 4}`), 'brought nothing new'],
  ['guessed paths', ({ index }) => createToolReply('read', { file_path: `guess-${index}.txt` }), 'got the same answer'],
  // DSH 0.2's DeepSeek adapter fails the request on malformed JSON, so there this row uses llm-pi-ai.
  [
    'malformed JSON',
    ({ index }) => createToolReply('read', `{"file_path": "${'a'.repeat(index + 1)}`),
    HOST === '0.2' ? 'same result 4 times' : 'got the same answer',
    { localProvider: HOST === '0.2' },
  ],
  [
    'unknown tools',
    ({ index }) => createToolReply(`open_${'x'.repeat(index + 1)}`, { path: 'a.txt' }),
    'got the same answer',
  ],
  [
    'results that differ in volatile text',
    () => createBashReply('echo "pid $$ at $(date +%T.%N)"; exit 2'),
    'same result 4 times',
  ],
  ['output that DSH spills to a file', () => createBashReply('seq 1 40000'), 'same result 4 times'],
  ['results that differ in content', () => createBashReply('echo $RANDOM$RANDOM-x'), 'ran 12 times'],
])('%s ends the turn', async ([, reply, reason, options]) => {
  const sandbox = await createSandbox({ ...createGuardOptions(), ...options, script: createLoopingScript(reply) })
  const { code, stderr } = await sandbox.runHeadless()

  expect(stderr).toMatch(new RegExp(`LOOP_GUARD: .*${reason}`))
  expect(code).toBe(1)
  expect(getEscalationSteps(sandbox.model.requests).find(Boolean)).toBe('reminder')
  expect(sandbox.model.requests.length).toBeLessThan(18)
})

test('edit, test, edit, test passes without a reminder from the plugin or from DSH', async () => {
  const reply = ({ index }) =>
    index % 2 ? createBashReply('echo 1 failed; exit 1') : createBashReply(`echo ${index} >> a.txt`)
  const sandbox = await createSandbox({ ...createGuardOptions(), script: createRepeatingScript(20, reply) })

  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(getEscalationSteps(sandbox.model.requests).join('')).toBe('')
})

test('a blocking wait on a running job gets reminders and no denial', async () => {
  const startJob = createToolReply('bash', { command: 'sleep 600', description: 'Build', run_in_background: true })
  // Job ids are random on DSH 0.2.
  const getJobId = ({ messages }) => /bash-[\da-f]+/.exec(messages.find(({ role }) => role === 'tool').content)[0]
  const waitForJob = (request) =>
    createToolReply('job_output', { job_id: getJobId(request), wait: true, timeout_ms: 1 })
  const killJob = (request) => createToolReply('job_kill', { job_id: getJobId(request) })
  const script = createReplyScript(startJob, ...Array(31).fill(waitForJob), killJob)
  const sandbox = await createSandbox({ ...createGuardOptions(), script })

  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(getEscalationSteps(sandbox.model.requests).filter(Boolean)).toEqual(['reminder', 'reminder'])
})

test('maxCallsPerTurn denies calls above the limit', async () => {
  const sandbox = await createSandbox({
    ...createGuardOptions({ maxCallsPerTurn: 2, maxDenials: 1 }),
    script: createLoopingScript(({ index }) => createBashReply(`echo ${index}`)),
  })
  expect((await sandbox.runHeadless()).stderr).toContain('This turn has used all of its 2 tool calls.')
  expect(getEscalationSteps(sandbox.model.requests)).toEqual(['', '', '', 'denied+ended'])
})

test('with maxDenials 0 the turn is never ended', async () => {
  const sandbox = await createSandbox({
    ...createGuardOptions({ maxDenials: 0 }),
    script: createRepeatingScript(10, () => READ_A),
  })
  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(getEscalationSteps(sandbox.model.requests).slice(5)).toEqual(Array(6).fill('denied'))
})

test.for([
  [{ providers: 'local' }, 'deepseek-official', true],
  [{ providers: ['Deepseek-Official'] }, 'deepseek-official', true],
  [{ providers: ['deepseek-official'] }, 'mybox', false],
  [{ ignoreTools: 're*' }, 'deepseek-official', false],
])(
  'with %j on %s, watched is %s; where it is not, DSH keeps its own reminder',
  async ([config, provider, isWatched]) => {
    const sandbox = await createSandbox({
      ...createGuardOptions(config),
      localProvider: provider === 'mybox',
      script: createRepeatingScript(6, () => READ_A),
    })
    await sandbox.runHeadless()
    expect(getEscalationSteps(sandbox.model.requests).includes('denied')).toBe(isWatched)
    expect(sandbox.model.requests[3].newInput.includes('repeating the exact same')).toBe(!isWatched)
  },
)

test('language zh selects Chinese strings', async () => {
  const sandbox = await createSandbox({ ...createGuardOptions({ language: 'zh' }), script: createLoopingScript() })
  expect((await sandbox.runHeadless()).stderr).toContain(
    'LOOP_GUARD: loop-guard 结束了本轮：`read a.txt` 已 4 次得到相同的结果。',
  )
  expect(sandbox.model.requests[3].newInput).toContain('loop-guard 提醒：')
})
