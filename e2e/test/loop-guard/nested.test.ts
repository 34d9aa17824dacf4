import { expect, test } from 'vitest'
import { createBashReply, createToolReply, HOST, createReplyScript, createSandbox } from '../../harness/index.ts'
import {
  createGuardOptions,
  isSummaryRequest,
  getEscalationSteps,
  TERMINATION_REASON,
  READ_A,
  SUMMARY,
  createLoopingScript,
} from './scripts.ts'

const CODE_MODE = { env: { DSH_TOOLS_MODE: HOST === '0.1' ? 'code' : 'ptc' } }
const createProgramReply = (code) => createToolReply('run_code', { code, description: 'Run a program' })
const READ_STATEMENT = "await tools.read({ file_path: 'a.txt' })"

test.for([
  ['writes a summary', createLoopingScript(), `${SUMMARY}\n\nloop-guard ended this turn: \`read a.txt\``],
  [
    'gets an error for its summary',
    (request) => (isSummaryRequest(request) ? { status: 400 } : READ_A),
    TERMINATION_REASON,
  ],
  ['calls tools in the summary step', () => READ_A, 'loop-guard ended this turn: `read a.txt`'],
])('a subagent that %s ends normally, and its parent gets the termination reason', async ([, childScript, text]) => {
  const delegationReply = createToolReply('subagent', {
    description: 'Look',
    prompt: 'CHILD TASK',
    run_in_background: false,
  })
  // DSH 0.2 always runs a subagent in the background, so its result arrives in a later step or turn.
  const hasResult = ({ newInput }) => newInput.includes('loop-guard ended')
  const parentScript = (request) =>
    request.index === 0 ? delegationReply : hasResult(request) ? READ_A : { text: 'Done.' }
  const isChild = ({ messages }) =>
    messages.some(({ role, content }) => role === 'user' && content?.includes('CHILD TASK'))
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    script: (request) => (isChild(request) ? childScript(request) : parentScript(request)),
  })

  expect((await sandbox.runHeadless()).code).toBe(0)
  const parentRequests = sandbox.model.requests.filter((request) => !isChild(request))
  const [resultRequest, nextRequest] = parentRequests.slice(parentRequests.findIndex(hasResult))
  expect(resultRequest.newInput).toContain(text)
  expect(nextRequest.newInput).toContain('alpha')
  const turnEnds = sandbox.readEvents('turn/end')
  expect(turnEnds.filter(({ subagent }) => subagent)).toHaveLength(1)
  expect(new Set(turnEnds.map(({ data }) => data.reason.kind))).toEqual(new Set(['completed']))
})

test('a program that catches denials indefinitely is cancelled, and the model writes a summary', async () => {
  const script = createLoopingScript(() => createProgramReply(`for (;;) { try { ${READ_STATEMENT} } catch {} }`))
  const sandbox = await createSandbox({ ...createGuardOptions(), ...CODE_MODE, script })
  const { code, stdout, stderr } = await sandbox.runHeadless()

  expect([code, stdout.trim(), sandbox.model.requests.length]).toEqual([1, SUMMARY, 2])
  expect(stderr).toContain('LOOP_GUARD: loop-guard ended this turn: `read a.txt` got the same result 4 times.')
})

test('a loop across distinct programs is terminated', async () => {
  const script = createLoopingScript(({ index }) =>
    createProgramReply(`const v${index} = ${READ_STATEMENT}; return ${index}`),
  )
  const sandbox = await createSandbox({ ...createGuardOptions(), ...CODE_MODE, script })

  expect((await sandbox.runHeadless()).stderr).toContain('LOOP_GUARD')
  expect(getEscalationSteps(sandbox.model.requests).filter(Boolean).slice(0, 2)).toEqual(['reminder', 'denied'])
  expect(sandbox.model.requests.length).toBeLessThan(22)
})

test.for([
  ['a program without calls', () => createProgramReply('return 1')],
  ['a direct call, which bypasses both hooks,', () => READ_A],
])('in Code Mode, repeating %s ends the turn', async ([, reply]) => {
  const sandbox = await createSandbox({ ...createGuardOptions(), ...CODE_MODE, script: createLoopingScript(reply) })

  expect((await sandbox.runHeadless()).stderr).toContain('LOOP_GUARD')
  expect(getEscalationSteps(sandbox.model.requests).slice(0, 6)).toEqual(['', '', '', 'reminder', '', 'denied'])
})

test.for([
  [
    'probes for missing files',
    "for (let i = 0; i < 20; i++) { try { await tools.read({ file_path: i + '.txt' }) } catch {} }",
  ],
  [
    'polls with pauses',
    `for (let i = 0; i < 7; i++) { ${READ_STATEMENT}; await new Promise((go) => setTimeout(go, 700)) }`,
  ],
])('a program that %s runs to completion', async ([, code]) => {
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    ...CODE_MODE,
    script: createReplyScript(createProgramReply(`${code}; return 'finished'`)),
  })

  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(sandbox.model.requests[1].newInput).toContain('finished')
  expect(getEscalationSteps(sandbox.model.requests)).toEqual(['', ''])
})

test('a call that the approval step repeatedly denies ends the turn', async () => {
  const requestPermission = ({ index }) =>
    createToolReply('bash', {
      ...createBashReply('touch c.txt').calls[0].args,
      sandbox_permissions: 'danger-full-access',
      justification: `Try ${index}`,
    })
  const sandbox = await createSandbox({ ...createGuardOptions(), script: createLoopingScript(requestPermission) })
  expect((await sandbox.runHeadless()).stderr).toMatch(/LOOP_GUARD: .*same result 4 times/)
})
