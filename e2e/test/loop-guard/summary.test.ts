import { expect, test } from 'vitest'
import { createToolReply, createReplyScript, createSandbox } from '../../harness/index.ts'
import {
  createGuardOptions,
  isSummaryRequest,
  TERMINATION_REASON,
  READ_A,
  SUMMARY,
  createLoopingScript,
} from './scripts.ts'

const RETRY_ALWAYS = [{ id: 'llm-deepseek', config: { retryPolicy: { mode: 'always' } } }]

const countToolLists = (requests) => new Set(requests.map(({ body }) => JSON.stringify(body.tools))).size

// Like vLLM, the scripted model answers `"tools": []` with HTTP 400.
test('a local provider behind llm-pi-ai matches "local" and gets the summary request with all tools', async () => {
  const sandbox = await createSandbox({
    ...createGuardOptions({ providers: 'local' }),
    localProvider: true,
    script: createLoopingScript(),
  })
  const { code, stdout, stderr } = await sandbox.runHeadless()
  const { requests } = sandbox.model

  expect([code, stdout.trim()]).toEqual([1, SUMMARY])
  expect(stderr).toContain(`LOOP_GUARD: ${TERMINATION_REASON}`)
  expect(requests.map(({ body }) => body.model)).toEqual(Array(8).fill('small'))
  expect(countToolLists(requests)).toBe(1)
})

test('a pruning just before the summary defers no tool, in that turn or the next', async () => {
  const readLargeFile = createToolReply('read', { file_path: 'large.txt' })
  const readAtFullContext = { ...READ_A, usage: { inputTokens: 900_000, outputTokens: 10 } }
  const script = createReplyScript(readLargeFile, ...Array(6).fill(READ_A), readAtFullContext, { text: SUMMARY })
  const sandbox = await createSandbox({ ...createGuardOptions(), script })
  sandbox.writeFile('large.txt', `${'A line of a large file. '.repeat(4)}\n`.repeat(300))
  const web = await sandbox.startWeb()
  const id = await web.createSession()
  const hasPrunedResult = ({ messages }) => JSON.stringify(messages).includes('tool result middle pruned')

  expect((await web.runTurn(id, 'Go.')).data.reason.error.code).toBe('LOOP_GUARD')
  expect((await web.runTurn(id, 'Thanks.')).data.reason.kind).toBe('completed')
  const { requests } = sandbox.model
  expect([requests.findIndex(hasPrunedResult), requests.findIndex(isSummaryRequest)]).toEqual([8, 8])
  expect(countToolLists(requests)).toBe(1)
  expect(JSON.stringify(requests.at(-1).body.tools)).not.toContain('defer_loading')
})

test.for([
  ['is rejected', { localProvider: true }, 400, 1],
  ['fails again after a retry', {}, 500, 2],
  ['fails under the retry policy "always"', { rows: RETRY_ALWAYS }, 400, 2],
])('the error is LOOP_GUARD when the summary request %s', async ([, options, status, attemptCount]) => {
  const script = (request) => (isSummaryRequest(request) ? { status } : READ_A)
  const sandbox = await createSandbox({ ...createGuardOptions(), ...options, script })
  const { code, stderr } = await sandbox.runHeadless()

  expect(code).toBe(1)
  expect(stderr).toContain(`LOOP_GUARD: ${TERMINATION_REASON}\nThe summary request failed: `)
  expect(stderr).toContain('scripted failure')
  expect(sandbox.model.requests).toHaveLength(7 + attemptCount)
})

test('a transient failure of the summary request is retried, and the summary is delivered', async () => {
  const script = createReplyScript(...Array(7).fill(READ_A), { status: 500 }, { text: SUMMARY })
  const sandbox = await createSandbox({ ...createGuardOptions(), script })
  const { stdout, stderr } = await sandbox.runHeadless()

  expect(stdout.trim()).toBe(SUMMARY)
  expect(stderr).toContain(`LOOP_GUARD: ${TERMINATION_REASON}`)
  expect(stderr).not.toContain('The summary request failed')
})
