import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createReplyScript, createSandbox, createToolReply, waitUntil } from '../../harness/index.ts'
import { createGuardOptions, isSummaryRequest, getEscalationSteps, READ_A, readJournalText } from './scripts.ts'

function* generateRepetition(phrase, count = Number.POSITIVE_INFINITY) {
  yield 'The plan is simple. '
  for (let index = 0; index < count; index++) yield phrase
}

test.for([
  ['text', 'Let me check that again. '],
  ['reasoning', '让我再检查一下这个文件。'],
])('repeating %s is truncated, omitted from the history, and retried', async ([field, phrase]) => {
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    script: createReplyScript({ [field]: generateRepetition(phrase) }, { text: 'Recovered.' }),
  })
  const { code, stdout } = await sandbox.runHeadless()
  const [first, retry] = sandbox.model.requests

  expect([code, stdout.trim()]).toEqual([0, 'Recovered.'])
  await waitUntil('DSH aborts the request', () => first.isAborted)
  expect(retry.newInput).toContain(`loop-guard cut your last message: The output repeated "${phrase.trim()}"`)
  const retainedText = JSON.stringify(retry.messages.findLast(({ role }) => role === 'assistant'))
  expect(retainedText).toContain('The plan is simple.')
  expect(retainedText.split(phrase.trim())).toHaveLength(2)
})

test('a retry that repeats again ends the turn with LOOP_GUARD', async () => {
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    script: () => ({ text: generateRepetition('Again and again. ') }),
  })
  const { code, stderr } = await sandbox.runHeadless()

  expect([code, sandbox.model.requests.length]).toEqual([1, 2])
  expect(stderr).toContain('LOOP_GUARD: loop-guard ended this turn: The output repeated "Again and again."')
})

test('a later repetition in the same turn gets its own retry', async () => {
  const script = createReplyScript({ text: generateRepetition('One more. ') }, READ_A, {
    text: generateRepetition('One more. '),
  })
  const sandbox = await createSandbox({ ...createGuardOptions(), script })

  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(getEscalationSteps(sandbox.model.requests)).toEqual(['', 'cut', '', 'cut'])
})

test('a repeating summary is truncated and gets no retry', async () => {
  const script = (request) => (isSummaryRequest(request) ? { text: generateRepetition('I am stuck. ') } : READ_A)
  const sandbox = await createSandbox({ ...createGuardOptions(), script })

  expect((await sandbox.runHeadless()).stderr).toContain('LOOP_GUARD: loop-guard ended this turn: `read a.txt`')
  expect(sandbox.model.requests).toHaveLength(8)
})

test.for([
  ['the user asked for it', {}, 'Write this line 200 times.'],
  ['cutRepeatingText is off', { cutRepeatingText: false }, 'Do the task.'],
])('repetition is not truncated when %s', async ([, config, task]) => {
  const sandbox = await createSandbox({
    ...createGuardOptions(config),
    script: createReplyScript({ text: generateRepetition('I will not loop in class.\n', 200) }),
  })
  expect((await sandbox.runHeadless(task)).stdout.match(/not loop/g)).toHaveLength(200)
})

const ROW = 'unknown,none,待定\n'

/** Returns a `write` call whose content repeats `ROW` without end. */
function createRunawayWrite() {
  function* generateArguments() {
    yield '{"file_path":"runaway.csv","content":"a,b,c\\n'
    while (true) yield JSON.stringify(ROW.repeat(10)).slice(1, -1)
  }
  return { name: 'write', argumentChunks: generateArguments() }
}

test.for([
  ["DeepSeek's adapter", false],
  ['llm-pi-ai', true],
])(
  'through %s, a cut call never runs, a retry confirms data, and the conversation resumes',
  async ([, localProvider]) => {
    const content = ROW.repeat(500)
    const script = createReplyScript(
      { reasoning: 'I need a file.', text: 'Writing it.', calls: [...READ_A.calls, createRunawayWrite()] },
      createToolReply('write', { file_path: 'data.csv', content }),
    )
    const sandbox = await createSandbox({ ...createGuardOptions(), localProvider, script })
    const web = await sandbox.startWeb()
    const sessionId = await web.createSession()
    await web.runTurn(sessionId, 'Go.')
    const [first, retry] = sandbox.model.requests

    await waitUntil('DSH aborts the request', () => first.isAborted)
    expect(retry.newInput).toContain('alpha')
    expect(retry.newInput).toContain('This call did not run')
    expect(retry.newInput).toContain('loop-guard cut your last message: The output repeated "unknown,none,待定"')
    expect(retry.newInput).toContain('up to 64000 bytes of it will pass')
    expect(JSON.stringify(retry.body.messages)).toContain('Writing it.')
    expect(JSON.stringify(retry.body.messages)).not.toContain('runaway.csv')
    expect(existsSync(join(sandbox.workspace, 'runaway.csv'))).toBe(false)
    expect(readFileSync(join(sandbox.workspace, 'data.csv'), 'utf8')).toBe(content)

    // DSH writes its log in the background; a later turn's start waits for that.
    await web.runTurn(sessionId, 'Thanks.')
    await web.process.stop()
    sandbox.linkPlugins([])
    await (await sandbox.startWeb()).runTurn(sessionId, 'Still there?')
    const resumed = sandbox.model.requests.at(-1)
    expect(resumed.newInput).toContain('Still there?')
    expect(JSON.stringify(resumed.messages)).toContain('This call did not run')
  },
)

test('a retried call that exceeds the confirmed limit ends the turn, and both cuts are in the journal', async () => {
  const sandbox = await createSandbox({ ...createGuardOptions(), script: () => ({ calls: [createRunawayWrite()] }) })
  const { code, stderr } = await sandbox.runHeadless()

  expect([code, sandbox.model.requests.length]).toEqual([1, 2])
  expect(stderr).toMatch(/LOOP_GUARD: loop-guard ended this turn: The output repeated "unknown,none,待定" 3\d{3} times/)
  expect(existsSync(join(sandbox.workspace, 'runaway.csv'))).toBe(false)
  const cuts = readJournalText(sandbox)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ kind }) => kind === 'cut')
  const fields = { blockKind: 'arguments', retainedText: `{"file_path":"runaway.csv","content":"a,b,c\n${ROW}` }
  expect(cuts).toMatchObject([{ fields }, { fields }])
})
