import { expect, test } from 'vitest'
import {
  checkBudgets,
  estimateTokenCount,
  INITIAL_ESCALATION,
  reduceEscalation,
  SubagentSeries,
  TaskClock,
} from '../../src/loops/index.ts'

const EVENTS = {
  message: { type: 'message-start' },
  denial: { type: 'denial', isInProgram: false },
  inner: { type: 'denial', isInProgram: true },
  progress: { type: 'turn-end', hasProgress: true },
  stall: { type: 'turn-end', hasProgress: false },
}
const LIMITS = { warnAt: 3, stopAt: 5, hardLimit: 12, noProgressLimit: 8, maxCallsPerTurn: 0 }

test.for([
  ['denial denial', 2, 'none'],
  ['denial message denial', 2, 'terminate'],
  ['denial message denial', 3, 'deny'],
  ['denial message denial', 0, 'deny'],
  ['inner inner', 2, 'terminate'],
  ['denial stall message denial', 2, 'terminate'],
  ['denial progress message denial', 2, 'deny'],
])('the events "%s" with maxDenials %i end in the action %s', ([names, maxDenials, expectedAction]) => {
  let step = { state: INITIAL_ESCALATION }
  for (const name of names.split(' ')) step = reduceEscalation(step.state, EVENTS[name], { maxDenials })
  expect(step.action).toBe(expectedAction)
})

test.for([
  [799, 47_999, []],
  [800, 0, ['remind token-budget']],
  [999, 48_000, ['remind token-budget', 'remind time-budget']],
  [1000, 0, ['terminate token-budget']],
  [900, 60_000, ['terminate time-budget', 'remind token-budget']],
])('%i of 1,000 tokens and %i ms of a minute give %j', ([tokenCount, elapsedMs, expectedVerdicts]) => {
  const verdicts = checkBudgets({ tokenCount, elapsedMs }, { maxTokensPerTask: 1000, maxMinutesPerTask: 1 })
  expect(verdicts.map(({ action, rule }) => `${action} ${rule}`)).toEqual(expectedVerdicts)
  expect(checkBudgets({ tokenCount, elapsedMs }, { maxTokensPerTask: 0, maxMinutesPerTask: 0 })).toEqual([])
})

test('estimateTokenCount weighs Chinese more than ASCII', () => {
  expect(estimateTokenCount('abcdefgh一二三四五')).toBe(2 + 3)
})

test('a task clock excludes a pause, unless includePause follows it', () => {
  const clock = new TaskClock()
  for (const [isRunning, now] of [
    [true, 100],
    [true, 105],
    [false, 110],
    [true, 500],
    [false, 520],
  ])
    clock.setRunning(isRunning, now)
  expect(clock.getElapsedMs(600)).toBe(30)
  clock.includePause()
  expect(clock.getElapsedMs(600)).toBe(110)
})

test.for([
  ['one after another', 1, LIMITS, 5],
  ['together', 20, LIMITS, 20],
  ['with stopAt 0', 1, { ...LIMITS, stopAt: 0 }, 20],
])('identical subagents that are started %s', ([, batchSize, limits, expectedCount]) => {
  const series = new SubagentSeries()
  let startedCount = 0
  for (let index = 0; index < 20; index += batchSize) {
    const batch = Array.from({ length: batchSize }, () => series.startSubagent(limits)).filter(
      (count) => count === undefined,
    )
    startedCount += batch.length
    batch.forEach(() => series.endSubagent('The build fails.', limits))
  }
  expect(startedCount).toBe(expectedCount)
})
