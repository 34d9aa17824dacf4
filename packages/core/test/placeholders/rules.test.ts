import { describe, expect, test } from 'vitest'
import { checkChange, isHarmlessEdit, measureText } from '../../src/placeholders/index.ts'
import { RULES } from '../../src/placeholders/rules.ts'
import { maskSecrets } from '../../src/storage/index.ts'
import { checkEdit, checkReplacement, checkWrite, createStatements, DEFAULT_OPTIONS, joinLines } from './helpers.ts'

const PLACEHOLDER = '// ... existing code ...'
const replaceBlock = (...newLines) => checkReplacement('a.js', createStatements(6), newLines)
const createFunction = (name, lineCount = 3) => [`function ${name}() {`, ...createStatements(lineCount, name), '}']
const replaceBody = (...newLines) =>
  checkReplacement('a.js', createFunction('run', 6), ['function run() {', ...newLines, '}'])
const createParagraphs = (count, word) => Array.from({ length: count }, (_, index) => `- ${word}${'x'.repeat(index)}`)
const extraPatterns = [{ test: (line) => line.includes('FILL_ME'), cost: 7 }]
const writeStatements = (oldCount, newCount) =>
  checkWrite('a.py', joinLines(createStatements(oldCount)), joinLines(createStatements(newCount)))

/** For each rule, a change that violates it and a similar one that violates none or a milder one. */
const CASES = {
  'tool-marker': {
    firing: () =>
      checkReplacement(
        'a.js',
        [`f(${'a,'.repeat(2000)})`],
        [`f(${'a,'.repeat(999)}... (line truncated to 2000 chars)`],
      ),
    nearMiss: () => checkReplacement('a.js', ['hint = ""'], ['hint = "(line truncated to 2000 chars)"']),
  },
  'placeholder-replaces-code': {
    firing: () => replaceBlock(PLACEHOLDER),
    nearMiss: () => checkReplacement('a.js', [], [PLACEHOLDER]),
    nearMissRuleId: 'possible-placeholder',
  },
  'extra-pattern': {
    firing: () => checkReplacement('a.js', createStatements(6), ['FILL_ME'], { extraPatterns }),
    nearMiss: () => checkReplacement('a.js', [], ['FILL_ME'], { extraPatterns }),
    nearMissRuleId: 'likely-placeholder',
  },
  'tool-call-markup': {
    firing: () => checkWrite('a.js', undefined, joinLines('<tool_call>', '{"name": "read"}', '</tool_call>')),
    nearMiss: () => checkWrite('a.js', undefined, joinLines('prompt = `', '<tool_call>', '`')),
  },
  'redacted-value': {
    firing: () => checkEdit('.env', 'API_KEY=example-0001\n', 'API_KEY=<redacted>\n'),
    nearMiss: () => checkEdit('.env', 'API_KEY=\n', 'API_KEY=<redacted>\n'),
  },
  'likely-placeholder': {
    firing: () => replaceBlock('// Download logic remains the same'),
    nearMiss: () => replaceBlock('// Download logic moved to download.js'),
  },
  'placeholder-in-new-text': {
    firing: () => checkWrite('a.js', undefined, joinLines(PLACEHOLDER, 'run()')),
    nearMiss: () => checkWrite('Dockerfile', undefined, joinLines('# Copy the rest of the source code', 'COPY . .')),
  },
  'cut-off': {
    firing: () => checkWrite('a.js', undefined, 'function run() {\n  const total = order.wei'),
    nearMiss: () => checkWrite('a.js', undefined, 'function run() {\n  const total = order.weight\n'),
  },
  shrink: {
    firing: () => writeStatements(40, 15),
    nearMiss: () => writeStatements(40, 21),
    nearMissRuleId: 'large-deletion',
  },
  'possible-placeholder': {
    firing: () => replaceBody('// pricing computation'),
    nearMiss: () => replaceBody('// pricing computation', 'total = computePrice()'),
  },
  'possible-cut-off': {
    firing: () =>
      checkWrite('a.md', joinLines(createParagraphs(20, 'task')), `${joinLines(createParagraphs(15, 'task'))}- ta`),
    nearMiss: () =>
      checkWrite('a.md', joinLines(createParagraphs(20, 'task')), joinLines(createParagraphs(15, 'task'))),
  },
  'dropped-definition': {
    firing: () => checkEdit('a.js', joinLines(createFunction('fetchRows'), 'fetchRows()'), 'fetchRows()\n'),
    nearMiss: () =>
      checkEdit(
        'a.js',
        joinLines(createFunction('fetchRows'), 'fetchRows()'),
        joinLines('function read() {', createFunction('fetchRows').slice(1), 'fetchRows()'),
      ),
  },
  'emptied-file': { firing: () => writeStatements(20, 3), nearMiss: () => writeStatements(20, 10) },
  'unbalanced-deletion': {
    firing: () => checkReplacement('a.js', ['try {', ...createStatements(3), '} finally {}'], ['try {']),
    nearMiss: () => checkReplacement('a.js', ['try {', ...createStatements(3), '} finally {}'], []),
  },
  'replaced-document': {
    firing: () =>
      checkWrite('a.md', joinLines(createParagraphs(12, 'garden')), joinLines(createParagraphs(12, 'invoice'))),
    nearMiss: () =>
      checkWrite('a.md', joinLines(createParagraphs(12, 'garden')), joinLines(createParagraphs(12, 'the garden'))),
  },
  'large-deletion': { firing: () => writeStatements(90, 60), nearMiss: () => writeStatements(90, 75) },
}

describe.for(RULES)('$id', ({ id, response }) => {
  test('fires', () => expect(CASES[id].firing()).toMatchObject({ ruleId: id, response }))
  test('has a near miss', () => expect(CASES[id].nearMiss().ruleId).toBe(CASES[id].nearMissRuleId))
})

describe('a benign comment beside a deletion is not denied', () => {
  test.for([
    ['// 安静处理'],
    ['// Add more names as needed'],
    ['// TODO: implement'],
    ['// Section hidden for now'],
    ['// 处理剩余内容', 'tail = text.slice(index)'],
    ['// Everything else is unchanged', 'v0 = { ...state }'],
    ['width = 40 // same as before'],
  ])('%s', (newLines) => expect(['none', 'notice']).toContain(replaceBlock(...newLines).response))

  test("a Protocol's ellipsis bodies", () => {
    const methods = ['a', 'b', 'c', 'd'].flatMap((name) => [`    def ${name}(self):`, '        ...'])
    expect(checkReplacement('a.py', createStatements(12), ['class Shape(Protocol):', ...methods]).response).toBe('none')
  })
})

describe('content that is no content is denied', () => {
  test.for([
    ['<!-- CONTEXT OFFLOADED -->', 'tool-marker'],
    ['Content (702 bytes) saved to: /tmp/store/1.txt', 'tool-marker'],
    ['<｜DSML｜invoke name="read">', 'tool-call-markup'],
    ['<function=read>', 'tool-call-markup'],
  ])('%s', ([line, ruleId]) => expect(replaceBlock(line).ruleId).toBe(ruleId))

  test.for(['"<redacted>"', '"[REDACTED]"', '"********"', '"ex-****"'])('key = %s', (value) => {
    expect(checkReplacement('a.js', ['key = "ex-0001"'], [`key = ${value}`]).ruleId).toBe('redacted-value')
    expect(isHarmlessEdit('a.js', 'key = "ex-0001"', `key = ${value}`)).toBe(false)
  })
})

describe('moved code', () => {
  const movedLines = createFunction('fetchRows', 60)
  const check = (after, otherText) =>
    checkChange(
      {
        path: 'a.js',
        before: joinLines(movedLines, 'fetchRows()'),
        after,
        isWholeFile: true,
        getOtherFileTexts: () => [otherText],
      },
      DEFAULT_OPTIONS,
    )

  test('is not lost', () => {
    expect(check('fetchRows()\n', `export ${joinLines(movedLines)}`)).toEqual({
      rule: 'pass',
      response: 'none',
      lostLineCount: 0,
    })
  })

  test('makes a placeholder a notice', () => {
    expect(check(joinLines(PLACEHOLDER, 'fetchRows()'), joinLines(movedLines))).toMatchObject({
      response: 'notice',
      lostLineCount: 0,
    })
  })

  test('does not include isolated equal lines', () => {
    const otherText = joinLines(movedLines.filter((_, index) => index % 2 === 0))
    expect(check('fetchRows()\n', otherText)).toMatchObject({ ruleId: 'shrink', lostLineCount: 62 })
  })
})

describe('shrink', () => {
  test('counts characters', () => {
    const [before, after] = [100, 10].map((length) =>
      joinLines(Array.from({ length: 40 }, (_, index) => `${index}${'文'.repeat(length)}`)),
    )
    expect(checkWrite('a.md', before, after)).toMatchObject({
      ruleId: 'shrink',
      characters: { before: 4070, after: 470 },
    })
  })

  test('leaves a file of few, long lines to `emptied-file`', () => {
    const before = JSON.stringify(Array.from({ length: 2000 }, (_, id) => ({ id })))
    expect(checkWrite('a.json', before, '[{"id":0}]')).toMatchObject({
      ruleId: 'emptied-file',
      isProbablyAccident: true,
    })
  })

  test.for([
    [80, { ruleId: 'shrink', isCumulative: true, linesBefore: 320, linesAfter: 80 }],
    [155, { response: 'none' }],
  ])('from 320 lines at the start of the task, via 160, to %i', ([lineCount, expected]) => {
    const [start, before, after] = [320, 160, lineCount].map((count) => joinLines(createStatements(count)))
    expect(
      checkChange(
        { path: 'a.py', before, after, isWholeFile: true, taskStartSize: measureText(start) },
        DEFAULT_OPTIONS,
      ),
    ).toMatchObject(expected)
  })
})

test('a placeholder for more than 100,000 lines is non-overridable', () => {
  const verdict = checkWrite('a.js', joinLines(createStatements(100_010)), joinLines(createStatements(3), PLACEHOLDER))
  expect(verdict).toMatchObject({ response: 'non-overridable-denial', lostLineCount: 100_007 })
})

test('a quoted line is masked before it is truncated', () => {
  const secret = `ghp_${'a1B2'.repeat(9)}`
  const line = `// ... existing code ... ${' '.repeat(55)}${secret}${' '.repeat(200)}.`
  const [{ text, sourceText }] = checkReplacement('a.js', createStatements(6), [line], { maskSecrets }).placeholders
  expect(text).not.toContain('a1B2')
  expect([text.length, sourceText]).toEqual([200, line])
})

test.for([
  ['', true],
  [joinLines(createStatements(10)), false],
])('only a shrink to an empty file is probably an accident', ([after, isProbablyAccident]) => {
  expect(checkWrite('a.py', joinLines(createStatements(60)), after)).toMatchObject({
    ruleId: 'shrink',
    isProbablyAccident,
  })
})
