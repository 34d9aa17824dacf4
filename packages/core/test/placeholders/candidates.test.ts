import { describe, expect, test } from 'vitest'
import { de } from '../../src/placeholders/lexicon/de.ts'
import { en } from '../../src/placeholders/lexicon/en.ts'
import { es } from '../../src/placeholders/lexicon/es.ts'
import { fr } from '../../src/placeholders/lexicon/fr.ts'
import { pt } from '../../src/placeholders/lexicon/pt.ts'
import { ru } from '../../src/placeholders/lexicon/ru.ts'
import { zh } from '../../src/placeholders/lexicon/zh.ts'
import { analyzeText, mayMatchPhrase, PHRASE_PATTERNS } from '../../src/placeholders/text-features.ts'
import { checkReplacement, createStatements, joinLines, checkWrite } from './helpers.ts'
import { EXPLANATIONS, ORDINARY, PLACEHOLDERS, UNFAMILIAR } from './comment-samples.ts'

const flattenSamples = (byLanguage) => Object.values(byLanguage).flat()
const BODY = ['function total(cart) {', ...createStatements(8), '}']
const replaceBody = (commentText) =>
  checkReplacement('cart.js', BODY, ['function total(cart) {', `  // ${commentText}`, '}'])

describe('comment text', () => {
  test.for(flattenSamples(PLACEHOLDERS))('in place of a body, is denied: %s', (commentText) => {
    expect(replaceBody(commentText)).toMatchObject({ rule: 'placeholder', response: expect.stringMatching(/denial/) })
  })

  test.for(UNFAMILIAR)('in place of a body, is reported but never non-overridable: %s', (commentText) => {
    expect(['likely-placeholder', 'possible-placeholder']).toContain(replaceBody(commentText).ruleId)
  })

  test.for(PHRASE_PATTERNS)(
    'the example of a phrase pattern has its confidence: $example',
    ({ example, confidence }) => {
      expect(analyzeText(example).confidence).toBe(confidence)
    },
  )

  test.for(flattenSamples(EXPLANATIONS))('in place of a body, passes: %s', (commentText) => {
    expect(replaceBody(commentText).rule).toBe('pass')
  })

  test.for(flattenSamples(ORDINARY))('above new code, passes: %s', (commentText) => {
    const newLines = [`  // ${commentText}`, ...createStatements(2, 'fresh')]
    expect(checkReplacement('cart.js', createStatements(4), newLines).rule).toBe('pass')
    expect(checkWrite('cart.js', undefined, joinLines(newLines)).rule).toBe('pass')
  })

  test.for([
    ['... existing code ...', true],
    ['其余代码保持不变', true],
    ['unchanged', true],
    ['the usual dance', false],
    ['you already have this part', false],
  ])('"%s" is non-overridable: %s', ([commentText, certain]) => {
    expect(replaceBody(commentText).placeholders).toMatchObject([{ line: 7, text: `// ${commentText}`, certain }])
  })
})

describe('forms', () => {
  test.for([
    ['a.py', '# rest of the file unchanged'],
    ['a.py', '...'],
    ['a.py', 'pass  # same as before'],
    ['a.py', '// ... existing code ...'],
    ['a.kt', 'TODO()  // same deal as last time'],
    ['a.rs', '/* solo muestro lo que cambia */'],
    ['a.c', '/* ... */'],
    ['a.c', '/*\n * The other functions\n * are unchanged.\n */'],
    ['a.js', 'function total() { /* unchanged */ }'],
    ['a.js', 'function total() { ... }'],
    ['a.js', '...'],
    ['a.tsx', '{/* ... */}'],
    ['a.html', '<!-- 其余内容不变 -->'],
    ['a.sql', '-- other tables unchanged'],
    ['a.lua', '--[[ existing code ]]'],
    ['a.clj', ';; keep the rest as is'],
    ['a.ps1', '<# other functions omitted #>'],
    ['Dockerfile', '# ... remaining steps ...'],
    ['a.md', '[rest of the document unchanged]'],
    ['a.md', '（其余章节省略）'],
    ['a.yaml', '... other services ...'],
    ['a.json', '"...": "other keys unchanged"'],
    ['a.json', '<whatever you had here>'],
    ['a.js', '[... tool result middle pruned ...]'],
    ['a.js', '(Showing lines 1-20 of 60. Use offset=21 to continue.)'],
    ['a.js', '[Showing only the top 24 lines; ask for more]'],
    ['a.css', 'Warning: truncated output (original token count: 714)'],
    ['a.md', '[Output too large (20 kB), clipped. Saved to out.txt]'],
    ['a.tsx', '<<< 1873 bytes elided from tool output >>>'],
    ['a.js', 'log(first, [... omitted end of long line]'],
    ['a.json', '"_rest": "... all other entries stay the same ...",'],
    ['a.html', '<!-- keep whatever was here -->'],
    ['a.css', '.total { /* same rules as now */ }'],
    ['a.py', '[已写入 a.py]'],
  ])('in %s, denied in place of code: %s', ([path, newLines]) => {
    expect(checkReplacement(path, createStatements(8), [newLines]).rule).toBe('placeholder')
  })

  test.for([
    ['a.js', 'hint = "// ... existing code ..."'],
    ['a.js', 'hint = `\n// ... existing code ...\n${a}\n// rest unchanged\n`'],
    ['a.js', 'merged = { ...existing, ...rest }'],
    ['a.js', 'pattern = /\\/\\/ ... existing code .../'],
    ['a.js', '/**\n * @example\n * // ... existing code ...\n */'],
    ['a.py', '"""\n# ... existing code ...\n"""'],
    ['a.py', 'class Shape(Protocol):\n    def area(self): ...'],
    ['a.pyi', 'def area(self):\n    ...'],
    ['a.go', 'hint := `\n// ... existing code ...\n`'],
    ['a.rs', 'let hint = r#"\n// ... existing code ...\n"#;'],
    ['a.sh', 'cat <<END\n# ... existing code ...\nEND'],
    ['a.yaml', 'hint: |\n  # ... existing code ...\nend: 1'],
    ['a.md', '```js\n// ... existing code ...\n```'],
    ['a.md', 'Never write `// ... existing code ...` in a file.'],
    ['a.html', '<pre>\n<!-- rest unchanged -->\n</pre>'],
    ['a.c', 'int log(const char *format,\n  ...\n);'],
  ])('in %s, passes: %s', ([path, newLines]) => {
    expect(checkReplacement(path, createStatements(1), [newLines]).rule).toBe('pass')
    expect(checkWrite(path, undefined, joinLines(newLines)).rule).toBe('pass')
  })
})

describe('where nothing is lost', () => {
  const above = (commentText) => checkWrite('a.js', undefined, joinLines(`// ${commentText}`, createStatements(3)))
  const alone = (commentText) =>
    checkWrite('a.js', undefined, joinLines(createStatements(3), '', `// ${commentText}`, ''))

  test.for(['... existing code ...', 'rest of the file unchanged', '此处省略', '... other methods', '...'])(
    'denied, open to confirmation: %s',
    (commentText) =>
      expect(above(commentText)).toMatchObject({ placeholders: [{ line: 1, certain: false }], loss: { lines: 0 } }),
  )

  test.for(['Same logic as above', 'Existing code'])(
    'a comment on the code below it, but not on its own: %s',
    (commentText) => {
      expect([above(commentText).rule, alone(commentText).rule]).toEqual(['pass', 'placeholder'])
    },
  )

  test.for([
    'Check that file was truncated:',
    'Repeat those tests with a different class',
    '---- The actual constructors follow ----',
    'Main test suite',
    'For brevity',
    '012 are skipped (in_skip)',
    'Preserve current xml.dom functions.',
    'the rest of the arguments are the content of the element',
    'Test row skipping',
    '(*...',
  ])('passes: %s', (commentText) =>
    expect([above(commentText).rule, alone(commentText).rule]).toEqual(['pass', 'pass']),
  )
})

describe('context', () => {
  const placeholder = '// ... existing code ...'

  test('a placeholder that the old text had passes, also when it moves', () => {
    const before = joinLines(placeholder, createStatements(9))
    expect(checkWrite('a.js', before, joinLines(createStatements(8), `    ${placeholder}`)).rule).toBe('pass')
  })

  test('an old placeholder does not cover a new one', () => {
    const before = joinLines(placeholder, createStatements(12))
    const verdict = checkWrite('a.js', before, joinLines(placeholder, createStatements(5), placeholder))
    expect(verdict.placeholders).toMatchObject([{ line: 7, text: placeholder, certain: true }])
  })

  test.for(['test/fixtures/a.js', 'src/__snapshots__/a.js', 'testdata\\a.js'])('in %s only a loss counts', (path) => {
    expect(checkWrite(path, undefined, joinLines(placeholder)).rule).toBe('pass')
    expect(checkReplacement(path, createStatements(4), [placeholder]).rule).toBe('placeholder')
  })

  test('new code nearby does not excuse an emptied body', () => {
    const newLines = [
      'function total(cart) {',
      '  // left alone; refer to my last message',
      '}',
      ...createStatements(9, 'fresh'),
    ]
    expect(checkReplacement('a.js', BODY, newLines).rule).toBe('placeholder')
  })

  test('code that is commented out is not lost', () => {
    const old = ['const rest = existing.slice(1)', 'keep(rest)', 'return unchanged']
    expect(
      checkReplacement(
        'a.js',
        old,
        old.map((line) => `// ${line}`),
      ).rule,
    ).toBe('pass')
  })

  test.for([
    '未修改的记录不会写回',
    'Der Rest der Division wird verworfen',
    'Snapshots stay the same size regardless of history',
  ])('a comment on the next function is not denied beside a deletion: %s', (commentText) =>
    expect(checkReplacement('a.js', BODY, [`// ${commentText}`]).response).not.toMatch(/denial/),
  )

  test("YAML's end of a document passes where the file marks its start", () => {
    const keys = (count) => Array.from({ length: count }, (_, i) => `key${i}: ${i}`)
    expect(checkWrite('a.yaml', joinLines(keys(9)), joinLines('---', keys(5), '...')).rule).toBe('pass')
    expect(checkWrite('a.yaml', joinLines(keys(9)), joinLines(keys(5), '...')).rule).toBe('placeholder')
  })

  test('a sentence of a document is its content', () => {
    const sentence = '* There still exists some other feature (or bug) not listed in this README'
    expect(checkReplacement('a.md', createStatements(9), [sentence]).rule).toBe('pass')
  })

  test('a wrapped sentence is not a candidate', () => {
    const wrapped = [
      'It is best to group the module-level helpers, so put the two new',
      'functions below your existing',
    ]
    expect(checkReplacement('a.rst', createStatements(9), wrapped).rule).toBe('pass')
  })

  test('the loss names its lines and first definitions', () => {
    const old = [...BODY, '', 'const tax = (sum) => {', ...createStatements(2, 't'), '}']
    expect(checkReplacement('a.js', old, [placeholder]).loss).toEqual({
      lines: 14,
      ranges: [{ from: 6, to: 20 }],
      definitions: ['total', 'tax'],
    })
  })
})

describe('comments that are no placeholder', () => {
  const createEnum = (comment) => joinLines('enum color {', '  RED = 1,', `  ${comment}`, '};')

  test.for([
    ['// others omitted', 'none'],
    ['/* ... */', 'none'],
    ['// ... existing members ...', 'overridable-denial'],
    ['// ... other methods ...', 'overridable-denial'],
  ])('in a list of a new file, %s gets the response %s', ([comment, response]) => {
    expect(checkWrite('color.h', undefined, createEnum(comment)).response).toBe(response)
  })

  test('an ellipsis that ends a new file is denied', () => {
    expect(checkWrite('a.js', undefined, joinLines('run()', '// ...')).ruleId).toBe('placeholder-in-new-text')
  })

  test.for(['// Add more colors as needed', '// quiet mode', '// 拿掉提示，讓頁面更簡潔'])(
    'at a small deletion, passes: %s',
    (comment) => {
      expect(checkReplacement('a.js', createStatements(5), [comment]).rule).toBe('pass')
    },
  )

  test('an unfamiliar comment at a large deletion gets a notice', () => {
    expect(checkReplacement('a.js', createStatements(10), ['// quiet mode']).ruleId).toBe('possible-placeholder')
  })

  test('a remark above a shorter form of the same statements is not denied', () => {
    const names = ['width', 'height', 'depth', 'margin', 'padding']
    const oldLines = [
      'const pick = createPicker()',
      ...names.flatMap((name) => [`box.${name} = pick(`, `${name},`, `'${name}',`, 'true)']),
    ]
    const newLines = ['// The rest of the code remains the same', ...names.map((name) => `box.${name} = ${name} ?? 0`)]
    expect(checkReplacement('a.js', oldLines, newLines).response).toBe('notice')
  })
})

test('the prefilter accepts every entry of a key class, in any letter case', () => {
  // It is compiled only after this many calls.
  for (let count = 0; count <= 1000; count++) mayMatchPhrase('// Parse the header')
  const entries = [en, de, fr, es, pt, ru, zh].flatMap(({ omitted, brevity }) => `${omitted},${brevity}`.split(','))
  expect(entries.filter((entry) => !mayMatchPhrase(`// ${entry.replace('*', '').toUpperCase()}`))).toEqual([])
  expect(mayMatchPhrase('// as it was')).toBe(true)
  expect(mayMatchPhrase('// Parse the header')).toBe(false)
})
