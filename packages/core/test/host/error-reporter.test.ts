import { afterEach, expect, test, vi } from 'vitest'
import { ErrorReporter, MAX_DISTINCT_ERROR_COUNT, printError } from '../../src/host/error-reporter.ts'

afterEach(() => vi.restoreAllMocks())

function createReporter() {
  const stderr = []
  const entries = []
  vi.spyOn(console, 'error').mockImplementation((text) => stderr.push(text))
  const reporter = new ErrorReporter('example', { append: (entry) => entries.push(entry) })
  return {
    stderr,
    entries,
    reportValue: (value) => reporter.reportError('hook', value, 'en'),
    reportMessage: (message, operation = 'hook') => reporter.reportError(operation, new Error(message), 'en'),
    listErrors: (language = 'en') => reporter.listErrors().map((error) => error[language]),
  }
}

test('each distinct error of one operation is reported with its stack', () => {
  const { reportMessage, reportValue, stderr, entries } = createReporter()
  reportMessage('first')
  reportMessage('second')
  reportValue(new Error('second'))
  expect(stderr).toEqual(
    ['first', 'second', 'second'].map((message) =>
      expect.stringMatching(`^\\[example\\] internal error in hook; .*: ${message}\n    at .*error-reporter.test.ts`),
    ),
  )
  expect(entries[0]).toMatchObject({
    plugin: 'example',
    kind: 'internal-error',
    fields: { operation: 'hook', message: 'first', count: 1 },
  })
  expect(entries[0].fields.stack[0]).toContain('error-reporter.test.ts')
})

test('a repeated error is counted, and written at each power of ten', () => {
  const { reportMessage, stderr, entries, listErrors } = createReporter()
  for (let index = 0; index < 250; index++) reportMessage('repeated')
  expect(listErrors()).toEqual([expect.stringMatching(/repeated \(250 times\)$/)])
  expect(listErrors('zh')).toEqual([expect.stringMatching(/repeated（共 250 次）$/)])
  expect(entries.map(({ fields }) => fields.count)).toEqual([1, 10, 100])
  expect(stderr.slice(1)).toEqual([expect.stringMatching(/\(10 times\)$/), expect.stringMatching(/\(100 times\)$/)])
})

test("errors beyond the limit share one count, and do not hide another operation's error", () => {
  const { reportMessage, stderr, listErrors } = createReporter()
  for (let index = 0; index < MAX_DISTINCT_ERROR_COUNT + 500; index++) reportMessage(`error ${index}`)
  reportMessage('error 0')
  reportMessage('unrelated', 'timer')
  expect(listErrors()[0]).toMatch(/error 0 \(2 times\)$/)
  expect(listErrors().slice(MAX_DISTINCT_ERROR_COUNT)).toEqual([
    `further internal errors in hook (500); the latest: error ${MAX_DISTINCT_ERROR_COUNT + 499}`,
    expect.stringMatching(/in timer; .*unrelated$/),
  ])
  expect(stderr).toHaveLength(MAX_DISTINCT_ERROR_COUNT + 4)
})

test.each([0, 275, 100_000])('a secret after %i characters is masked, and the report is bounded', (length) => {
  const { reportMessage, stderr, entries, listErrors } = createReporter()
  reportMessage(`${'.'.repeat(length)} API_TOKEN=hunter2hunter2hunter2 deploy\n    at API_TOKEN=hunter2hunter2`)
  printError('example', 'API_TOKEN=hunter2hunter2 deploy')
  expect(stderr).toHaveLength(2)
  expect(JSON.stringify([stderr, entries, listErrors()])).not.toContain('hunter')
  expect(listErrors()[0].length).toBeLessThan(400)
})

test.each([
  ['text', 'text'],
  [undefined, 'undefined'],
  [null, 'null'],
  [{ code: 7 }, '{ code: 7 }'],
  [Object.create(null), '[Object: null prototype] {}'],
])('the thrown value %j is reported', (value, expectedMessage) => {
  const { reportValue, entries } = createReporter()
  reportValue(value)
  expect(entries[0].fields).toMatchObject({ message: expectedMessage, stack: [] })
})
