import { expect, test } from 'vitest'
import { createBashReply, createReplyScript, createSandbox, createToolReply, HOST } from '../../harness/index.ts'
import { createGuardOptions, createLoopingScript, getEscalationSteps } from './scripts.ts'

const generateList = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index)).flat()
/** A name without digits, since names that differ only in digits count as copies of one file. */
const getName = (index) => `part-${String.fromCharCode(97 + (index % 26), 97 + Math.floor(index / 26))}`
const createFiles = (count, getPath = (name) => `${name}.txt`) =>
  Object.fromEntries(generateList(count, getName).map((name) => [getPath(name), `old ${name}\n`]))
const createReadReply = (file_path) => createToolReply('read', { file_path })
const createEditReply = (file_path, old_string, new_string) =>
  createToolReply('edit', { file_path, old_string, new_string })
const mergeReplies = (replies) => ({ calls: replies.flatMap(({ calls }) => calls) })
const createJobReply = (command) => createToolReply('bash', { command, description: 'Run', run_in_background: true })
const getAllInput = (sandbox) => sandbox.model.requests.map(({ newInput }) => newInput).join('\n')

/** Runs `replies` as one headless task, which must complete without a denial. */
async function runBenignTask(options, replies) {
  const sandbox = await createSandbox({ ...createGuardOptions(), ...options, script: createReplyScript(...replies) })
  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(sandbox.model.requests.length).toBeGreaterThan(replies.length)
  expect(getAllInput(sandbox)).not.toContain('loop-guard denied')
  return sandbox
}

test('a failed batch, a second pass, status calls, passing reruns, polls and heredocs are not denied', async () => {
  const readReplies = generateList(16, (index) => createReadReply(`${getName(index)}.txt`))
  const failingBatch = mergeReplies(generateList(14, (index) => createReadReply(`missing/${getName(index)}.txt`)))
  const sandbox = await runBenignTask(
    { files: { ...createFiles(16), 'run-tests': 'echo ok\n', 'check-locales': 'echo locales are missing; exit 1\n' } },
    [
      failingBatch,
      failingBatch,
      ...readReplies.flatMap((reply, index) => (index < 6 ? [reply, createBashReply('ls | wc -l')] : [reply])),
      ...readReplies,
      ...generateList(7, () => createBashReply('sh run-tests')),
      // The sleep is skipped; a wait weighs by the time that it asks for.
      ...generateList(26, () => createBashReply('test -e slow && sleep 60; echo build pending; exit 8')),
      ...generateList(17, (index) =>
        createBashReply(`cat > ${getName(index)}.json <<'EOF'\n{}\nEOF\nsh check-locales`),
      ),
    ],
  )
  expect(getAllInput(sandbox).match(/old part-pa/g)).toHaveLength(2)
  expect(getAllInput(sandbox).match(/build pending\n/g)).toHaveLength(26)
})

test('identical jobs start together, and a poll that follows the advice is not denied', async () => {
  const getJobId = ({ messages }) => /bash-[\da-f]+/.exec(messages.find(({ role }) => role === 'tool').content)[0]
  const createPoll = (args) => (request) => createToolReply('job_output', { job_id: getJobId(request), ...args })
  const sandbox = await runBenignTask({}, [
    mergeReplies(generateList(7, () => createJobReply('sleep 600'))),
    ...generateList(15, () => createPoll()),
    ...generateList(12, () => createPoll({ wait: true, timeout_ms: 1 })),
  ])
  expect(getAllInput(sandbox).match(/started background job/g)).toHaveLength(7)
  expect(getAllInput(sandbox)).toContain('Call the tool with `wait: true`')
})

test('in Code Mode, a program may read what earlier programs have read', async () => {
  const createProgramReply = (code) => createToolReply('run_code', { code, description: 'Run a program' })
  const createLoop = (count, body) =>
    `for (const name of ${JSON.stringify(generateList(count, getName))}) { const file_path = name + '.txt'; await tools.read({ file_path }); ${body} }`
  const rename = "await tools.edit({ file_path, old_string: 'old', new_string: 'new' })"
  const sandbox = await runBenignTask(
    { env: { DSH_TOOLS_MODE: HOST === '0.1' ? 'code' : 'ptc' }, files: createFiles(100) },
    [
      createProgramReply(`${createLoop(100, '')}; return 'surveyed'`),
      createProgramReply(`${createLoop(100, `if (name.startsWith('part-c')) ${rename}`)}; return 'renamed'`),
    ],
  )
  expect(sandbox.model.requests[2].newInput).toContain('renamed')
  expect(getEscalationSteps(sandbox.model.requests).join('')).toBe('')
})

test('a result that DSH has pruned may be read again', async () => {
  const spec = generateList(300, (index) => `Requirement ${index} applies to every part of the product.\n`).join('')
  // The reported usage fills the context, so DSH prunes the long result before its next request.
  const usage = { inputTokens: 900_000, outputTokens: 10 }
  const replies = generateList(7, (index) => [
    createReadReply('spec.md'),
    { ...createReadReply(`${getName(index)}.txt`), usage },
  ])
  const nextReply = createReplyScript(...replies)
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    files: { ...createFiles(7), 'spec.md': spec },
    script: (request) => (/compaction/i.test(request.newInput) ? { text: 'The work so far.' } : nextReply(request)),
  })

  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(sandbox.readEvents('compaction/prune').length).toBeGreaterThanOrEqual(5)
  expect(sandbox.readEvents('tool/call')).toHaveLength(14)
  expect(getAllInput(sandbox)).not.toContain('loop-guard')
})

test.runIf(HOST === '0.2')('one check may run in ten working directories', async () => {
  const sandbox = await runBenignTask(
    { files: createFiles(10, (name) => `${name}/a.txt`) },
    generateList(10, (index) => [
      createToolReply('working_directory', { cd: `${index === 0 ? '' : '../'}${getName(index)}` }),
      createBashReply('ls'),
    ]),
  )
  expect(getEscalationSteps(sandbox.model.requests).join('')).toBe('')
})

test('useless edits get a denial, and the check runs again after the real fix', async () => {
  const attempts = generateList(17, (index) => [
    createBashReply(`echo ${getName(index)} >> a.txt`),
    createBashReply('sh check'),
  ])
  const sandbox = await createSandbox({
    ...createGuardOptions(),
    files: { 'a.txt': 'alpha\n', check: 'grep -q fixed a.txt && echo passed || { echo 1 failed; exit 1; }\n' },
    script: createReplyScript(...attempts, createBashReply('echo fixed >> a.txt'), createBashReply('sh check')),
  })

  expect((await sandbox.runHeadless()).code).toBe(0)
  expect(getEscalationSteps(sandbox.model.requests).filter(Boolean)).toEqual(['reminder', 'denied'])
  expect(sandbox.model.requests.at(-1).newInput).toContain('passed')
})

test.for([
  [
    'an edit whose old text is not found',
    ({ index }) =>
      index === 0 ? createReadReply('a.txt') : createEditReply('a.txt', `${' '.repeat(index)}alpha`, 'b'),
    'whitespace and indentation included',
    10,
  ],
  [
    'a hung command',
    () => createToolReply('bash', { command: 'sleep 600', description: 'Build', timeoutMs: 50 }),
    'got the same result 4 times',
    5,
  ],
])('%s is denied in time, with its advice', async ([, reply, advice, maxRequestIndex]) => {
  const sandbox = await createSandbox({ ...createGuardOptions(), script: createLoopingScript(reply) })

  expect((await sandbox.runHeadless()).code).toBe(1)
  const request = sandbox.model.requests.find(({ newInput }) => newInput.includes('loop-guard denied'))
  expect(request.newInput).toContain(advice)
  expect(request.index).toBeLessThanOrEqual(maxRequestIndex)
})
