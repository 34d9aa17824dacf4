import { BoundedMap } from '@dsh-bridle/core/utils'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseCall } from '../../src/calls/index.ts'
import { LoopDetector, replayTurn } from '../../src/loops/index.ts'
import {
  createBashCall,
  createEditCall,
  createFailingCall,
  LIMITS,
  getName,
  createJobPollCall,
  createReadCall,
  createFailingTestCall,
  createErrorCall,
  generateList,
  createCall,
  createWriteCall,
} from './call-builders.ts'
import { LOOPING_TURNS } from './looping-turns.ts'

const createIdenticalCalls = (count) => generateList(count, () => createReadCall('a.ts'))
const createCounterCalls = (count) => generateList(count, (index) => createBashCall('./count.sh', `run ${index}`))
const cycle = generateList(30, (index) => createReadCall(`${getName(index % 4)}.ts`))

describe('the counters', () => {
  test.for([
    ['remind at the 3rd same result and deny the 5th', {}, createIdenticalCalls(9), [2], 4],
    [
      'count across other calls',
      {},
      generateList(9, (index) => [createReadCall('a.ts'), createReadCall(`${getName(index)}.ts`)]),
      [4],
      8,
    ],
    [
      'start a streak again at a changed result',
      {},
      [...createIdenticalCalls(2), ...generateList(9, () => createReadCall('a.ts', 'new'))],
      [4],
      6,
    ],
    [
      'start again at a new change',
      {},
      [...createIdenticalCalls(2), createEditCall('b.ts', 'x', 'y'), ...createIdenticalCalls(9)],
      [5],
      7,
    ],
    [
      'do not start again at a failed change',
      {},
      [...createIdenticalCalls(2), createErrorCall('edit', {}, 'no'), ...createIdenticalCalls(9)],
      [3],
      5,
    ],
    [
      'do not start again at an old change',
      {},
      generateList(9, () => [createEditCall('b.ts', 'x', 'y'), createReadCall('a.ts')]),
      [4, 5],
      6,
    ],
    ['deny the 13th run, whatever its results', {}, createCounterCalls(20), [11], 12],
    ['count a poll as a fifth', {}, generateList(40, () => createJobPollCall()), [14], 24],
    [
      'count a sleep with changing results as a fifth',
      {},
      generateList(70, (index) => createBashCall('sleep 1; ./n', `${index}`)),
      [59],
      60,
    ],
    [
      'count an advance without a sleep as a fifth',
      {},
      generateList(70, (index) => createBashCall('./n', `${index}%`)),
      [51],
      52,
    ],
    ['follow a higher stopAt, past noProgressLimit', { warnAt: 9, stopAt: 11 }, createIdenticalCalls(20), [8], 10],
    ['leave a repeat to hardLimit when stopAt is 0', { stopAt: 0, warnAt: 0 }, createIdenticalCalls(20), [], 12],
    ['give no reminder when warnAt is stopAt', { warnAt: 5 }, cycle, [], 9],
    ['let a first call through when stopAt is 1', { stopAt: 1 }, createIdenticalCalls(3), [], 1],
    [
      'deny nothing when all are 0',
      { warnAt: 0, stopAt: 0, hardLimit: 0, noProgressLimit: 0 },
      createIdenticalCalls(99),
      [],
      -1,
    ],
    ['catch a cycle late without noProgressLimit', { noProgressLimit: 0 }, cycle, [8, 9, 10, 11], 16],
    ['cap a turn', { maxCallsPerTurn: 3 }, generateList(9, (index) => createReadCall(getName(index))), [], 3],
    [
      'remind of a failing check at hardLimit, and deny it at a quarter more',
      { hardLimit: 6 },
      generateList(20, (index) => [createEditCall('a.ts', getName(index), 'x'), createFailingTestCall(index)]),
      [13],
      19,
    ],
  ])('%s', async ([, limits, calls, reminderIndexes, stopIndex]) => {
    const { stop, reminders } = await replayTurn(calls, { ...LIMITS, ...limits })
    expect([reminders.map(({ index }) => index), stop]).toEqual([reminderIndexes, stopIndex])
  })
})

/** Makes the calls, and returns the rule that denied the last, if any did. */
async function runCalls(detector, calls, method = 'checkCall') {
  let rule
  for (const call of calls) {
    detector.startMessage()
    const verdict = detector[method](await parseCall(call.tool, call.args), LIMITS)
    rule = verdict.violation?.rule
    verdict.finish?.({ text: call.result, isError: call.isError })
  }
  return rule
}

describe('a denial applies to the repetition, not to a new attempt', () => {
  const guesses = generateList(12, (index) => createFailingCall(`cat lib/${getName(index)}.ts`, 'No such file'))
  const createMismatchedEdit = (file_path, old_string) =>
    createErrorCall('edit', { file_path, old_string }, 'not found')
  const misses = generateList(12, (index) => createMismatchedEdit('pump.ts', `${' '.repeat(index)}return total`))
  test.for([
    [cycle, createReadCall('anchor.ts'), 'no-progress'],
    [cycle, createReadCall('anchor.ts', 'x', { limit: 900 }), 'no-progress'],
    [cycle, createReadCall('other.ts'), undefined],
    [cycle, createEditCall('anchor.ts', 'x', 'y'), undefined],
    [guesses, createBashCall('cat lib/another.ts'), 'response-cluster'],
    [guesses, createBashCall('ls lib'), undefined],
    [guesses, createReadCall('lib/index.ts'), undefined],
    [misses, createMismatchedEdit('pump.ts', 'return  total;'), 'response-cluster'],
    [misses, createMismatchedEdit('valve.ts', 'const open'), undefined],
  ])('case %#', async ([loop, next, rule]) => {
    const detector = new LoopDetector()
    expect(await runCalls(detector, loop)).toBeDefined()
    expect(await runCalls(detector, [next])).toBe(rule)
  })

  test('one new result lifts it', async () => {
    expect(
      await runCalls(new LoopDetector(), [
        ...guesses,
        createBashCall('ls lib', 'real.ts'),
        createBashCall('cat lib/real.ts'),
      ]),
    ).toBeUndefined()
  })
})

test('calls that are still running count', async () => {
  const detector = new LoopDetector()
  const parsedCall = await parseCall('read', { file_path: 'a.ts' })
  const verdicts = generateList(6, () => detector.checkCall(parsedCall, LIMITS))
  expect(verdicts.map(({ violation }) => violation?.rule)).toEqual([
    ...Array(4),
    'parallel-duplicate',
    'parallel-duplicate',
  ])

  for (const verdict of verdicts) verdict.finish?.()
  expect(detector.checkCall(parsedCall, LIMITS).kind).toBe('allow')
})

test('an ignored tool is never denied, and its changes are still progress', async () => {
  const detector = new LoopDetector()
  expect(await runCalls(detector, createIdenticalCalls(30), 'trackIgnoredCall')).toBeUndefined()
  for (let index = 0; index < 9; index++) {
    await runCalls(detector, [createCall('ide_edit', { line: index })], 'trackIgnoredCall')
    expect(await runCalls(detector, [createBashCall('make')])).toBeUndefined()
  }
})

test('after a compaction, many files may be read again', async () => {
  const files = generateList(2, () => generateList(30, (index) => createReadCall(`${getName(index)}.ts`)))
  const [kept, compacted] = [new LoopDetector(), new LoopDetector()]
  await Promise.all([runCalls(kept, files), runCalls(compacted, files)])
  compacted.recordCompaction()
  expect([await runCalls(kept, files.slice(0, 5)), await runCalls(compacted, files.slice(0, 5))]).toEqual([
    'no-progress',
    undefined,
  ])
})

test.for([
  [createReadCall('b.ts'), { hasProgress: true, weight: 1 }],
  [createReadCall('a.ts'), { hasProgress: false, weight: 1 }],
  [createJobPollCall(), { hasProgress: false, weight: 0.2 }],
  [createJobPollCall({ wait: true }), { hasProgress: false, weight: 0 }],
])('a round remembers what earlier rounds found: case %#', async ([call, round]) => {
  const detector = new LoopDetector()
  await runCalls(detector, [createJobPollCall({ wait: true }), createJobPollCall(), createReadCall('a.ts')])
  detector.endRound()
  await runCalls(detector, [call])
  expect(detector.endRound()).toEqual({ callCount: 1, ...round })
})

test('after a denial, a failing check runs again once there is a new change', async () => {
  const detector = new LoopDetector()
  const createRound = (index) => [createEditCall('a.ts', getName(index), 'x'), createFailingTestCall()]
  const rounds = [createWriteCall('unrelated.ts', 'x'), createReadCall('a.ts'), ...generateList(17, createRound)]
  expect(await runCalls(detector, rounds)).toBe('repeated-failure')
  expect(detector.getChangedPaths()).toEqual(['a.ts'])
  expect(await runCalls(detector, createRound(20))).toBeUndefined()
  expect(await runCalls(detector, createRound(21))).toBe('repeated-failure')
})

test('a sleep of unknown length weighs by the time that it takes', async () => {
  const call = await parseCall('bash', { command: 'sleep $DELAY; ./status' })
  const countAllowedCalls = (durationMs) => {
    const detector = new LoopDetector()
    return generateList(100, () => {
      detector.startMessage()
      const verdict = detector.checkCall(call, LIMITS)
      verdict.finish?.({ text: 'not ready', isError: false, durationMs })
      return verdict.kind === 'allow' ? [call] : []
    }).length
  }
  expect([10, 60_000].map(countAllowedCalls)).toEqual([24, 100])
})

describe('the inner calls of a program', () => {
  async function runProgram(detector, code, calls) {
    const verdict = detector.checkCall(await parseCall('run_code', { code }), LIMITS)
    const rules = []
    for (const call of calls) rules.push(await runCalls(verdict.getInnerDetector(), [call]))
    verdict.finish({ text: code, isError: false })
    return rules.find(Boolean)
  }
  const survey = generateList(50, (index) => [createReadCall('config.json'), createReadCall(`${getName(index)}.ts`)])

  test('are no repeats of those of earlier programs', async () => {
    const detector = new LoopDetector()
    for (let index = 0; index < 6; index++)
      expect(await runProgram(detector, `${getName(index)}()`, survey)).toBeUndefined()
  })

  test('are denied when they spin', async () => {
    expect(await runProgram(new LoopDetector(), 'spin()', createIdenticalCalls(9))).toBe('identical-result')
  })

  test('make a repeated program progress if they change something', async () => {
    const detector = new LoopDetector()
    for (let index = 0; index < 20; index++)
      expect(
        await runProgram(detector, 'fixNext()', [createEditCall(`${getName(index)}.ts`, 'x', 'y')]),
      ).toBeUndefined()
  })
})

test.for([
  ['read, missed edit, failing test', 'no-progress', 'edit-mismatch'],
  ['edit and revert', 'no-progress', 'edit-revert'],
  ['guessed paths', 'response-cluster', 'same-error'],
  ['a quiet job polled without end', 'identical-result', 'job-polling'],
  ['sleeping without end', 'identical-result', 'polling'],
  ['a read cycle that spans compactions', 'no-progress', 'hidden-result'],
  ['echoes that do nothing', 'no-progress', 'no-op'],
  ['fresh but useless edits', 'repeated-failure', 'same-error'],
  ['one file rewritten without end', 'repeated-rewrite', undefined],
  ['two calls in turn', 'no-progress', undefined],
])('%s is denied by its rule, with its cause', async ([title, rule, cause]) => {
  const { denial } = await replayTurn(LOOPING_TURNS[title][1], LIMITS)
  expect([denial.rule, denial.cause]).toEqual([rule, cause])
})

test('long waits get only reminders', async () => {
  const { stop, reminders } = await replayTurn(
    generateList(30, () => createJobPollCall({ wait: true })),
    LIMITS,
  )
  expect([stop, reminders.map(({ rule, count }) => `${rule} ${count}`)]).toEqual([
    -1,
    ['stalled-job 15', 'stalled-job 30'],
  ])
})

describe('properties', () => {
  const settings = { seed: 3, numRuns: 60 }
  const pool = [
    ...generateList(6, (index) => createReadCall(getName(index))),
    createBashCall('make'),
    createFailingTestCall(),
    createEditCall('a', 'x', 'y'),
    createCall('ping', {}),
  ]

  test('any endless walk through a fixed set of calls and results is denied', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...pool), { minLength: 200, maxLength: 200 }), async (calls) => {
        expect((await replayTurn(calls, LIMITS)).stop).toBeGreaterThanOrEqual(4)
      }),
      settings,
    ))

  test('any distinct checks between new edits pass', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.shuffledSubarray(pool), { maxLength: 40 }), async (rounds) => {
        const calls = rounds.flatMap((checks, index) => [createEditCall('b', getName(index), 'x'), ...checks])
        expect((await replayTurn(calls, LIMITS)).stop).toBe(-1)
      }),
      settings,
    ))

  test('any first call is allowed and any result is taken', () => {
    const tools = fc.oneof(fc.constantFrom('bash', 'pwsh', 'run_code', 'job_output', 'edit'), fc.string())
    const text = fc.string({ unit: 'binary' })
    const args = fc.oneof(fc.jsonValue(), fc.record({ command: text, code: fc.jsonValue() }))
    return fc.assert(
      fc.asyncProperty(fc.record({ tool: tools, args, result: text, isError: fc.boolean() }), async (call) => {
        expect(await replayTurn([call], LIMITS)).toEqual({ stop: -1, reminders: [] })
      }),
      { ...settings, numRuns: 300 },
    )
  })
})

test('BoundedMap keeps the latest entries', () => {
  const recent = new BoundedMap(10)
  for (let key = 0; key < 1000; key++) recent.set(key, true)
  const kept = generateList(1000, (key) => (recent.get(key) ? [key] : []))
  expect(kept).toEqual(generateList(20, (index) => 980 + index))
})
