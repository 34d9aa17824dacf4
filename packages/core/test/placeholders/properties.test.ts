import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { isHarmlessEdit } from '../../src/placeholders/index.ts'
import { COMMENT, CODE, lex } from '../../src/placeholders/lexer.ts'
import { getSyntax } from '../../src/placeholders/syntax.ts'
import { checkEdit, createStatements, joinLines, checkWrite } from './helpers.ts'
import { EXPLANATIONS, ORDINARY, PLACEHOLDERS, UNFAMILIAR } from './comment-samples.ts'

const COMMENTS = [...[PLACEHOLDERS, ORDINARY, EXPLANATIONS].flatMap((set) => Object.values(set).flat()), ...UNFAMILIAR]
const TYPES = [
  ['a.ts', (commentText) => `// ${commentText}`],
  ['a.java', (commentText) => `/* ${commentText} */`],
  ['a.py', (commentText) => `# ${commentText}`],
  ['a.lua', (commentText) => `-- ${commentText}`],
  ['a.html', (commentText) => `<!-- ${commentText} -->`],
  ['a.md', (commentText) => `(${commentText})`],
]
const FILE = [0, 1, 2, 3, 4, 5, 6].flatMap((i) => [
  `function step${i}() {`,
  ...createStatements(5, `s${i}x`),
  `  step${i + 1}()`,
  '}',
  '',
])

/** Some lines give way to a candidate, to new code, to both or to nothing. */
const changes = fc
  .record({
    type: fc.constantFrom(...TYPES),
    commentText: fc.option(fc.constantFrom(...COMMENTS)),
    from: fc.nat(FILE.length),
    lost: fc.oneof(fc.nat(10), fc.nat(FILE.length)),
    added: fc.nat(3),
  })
  .map(({ type: [path, comment], commentText, from, lost, added }) => {
    const newLines = [...(commentText ? [`  ${comment(commentText)}`] : []), ...createStatements(added, 'fresh')]
    return { path, before: joinLines(FILE), after: joinLines(FILE.toSpliced(from, lost, ...newLines)) }
  })

const fileFormats = fc.record({ crlf: fc.boolean(), bom: fc.boolean(), indent: fc.constantFrom('  ', '    ', '\t') })

function applyFormat(file, { crlf, bom, indent }) {
  return (bom ? '\uFEFF' : '') + file.replace(/^ {2}/gm, indent).replaceAll('\n', crlf ? '\r\n' : '\n')
}

test('CRLF, a BOM and indentation never change a verdict', async () => {
  const rules = new Set()
  await fc.assert(
    fc.property(changes, fileFormats, fileFormats, ({ path, before, after }, old, newLines) => {
      const verdict = checkWrite(path, before, after)
      rules.add(verdict.rule)
      expect(checkWrite(path, applyFormat(before, old), applyFormat(after, newLines))).toEqual(verdict)
    }),
    { seed: 11, numRuns: 3000 },
  )
  expect([...rules].sort()).toEqual(['cut-off', 'pass', 'placeholder', 'shrink', 'silent-loss'])
})

const PATHS =
  'js css py c java cs kt go rs php rb ex lua sh ps1 pl tf sql hs clj json toml yaml ini bat tex vue xml md x'
    .split(' ')
    .map((type) => `a.${type}`)
const PIECES = [
  ...String.raw`// /* */ # -- --[[ ]] <!-- --> ; " ' """ \ ( ) [ ] { } / <<END END r#" "# @" "@ =begin | : ... … end do`.split(
    ' ',
  ),
  ...'`,```,${,<script>,</script>,<pre>,\n,\n,\r\n, ,  ,\uFEFF,\ud83d'.split(','),
  ...'existing code,其余不变,function f() {,f(),def f():'.split(','),
]
const randomTexts = fc.array(fc.constantFrom(...PIECES), { maxLength: 60, size: 'max' }).map((list) => list.join(''))

test('fuzz: any text gets a verdict that points at real lines, and passes unchanged', async () => {
  await fc.assert(
    fc.property(fc.constantFrom(...PATHS), randomTexts, randomTexts, (path, before, after) => {
      const { placeholders = [], cutOff, loss } = checkWrite(path, before, after)
      const lines = after.split('\n')
      for (const { line, sourceText } of placeholders) expect(lines[line - 1]).toContain(sourceText)
      expect(cutOff?.line ?? 0).toBeLessThanOrEqual(lines.length)
      expect(loss?.ranges.at(-1)?.to ?? 0).toBeLessThanOrEqual(before.split('\n').length)
      expect(checkWrite(path, after, after).rule).toBe('pass')
    }),
    { seed: 12, numRuns: 5000 },
  )
})

test('fuzz: an edit that is called harmless passes, wherever in a file it falls', async () => {
  const code = fc.array(
    fc.constantFrom('a = 1', 'f(b)', ' ', '\n', '\n', '{', '}', '"', 'same', ...PIECES.slice(0, 9)),
    { maxLength: 6 },
  )
  let harmless = 0
  await fc.assert(
    fc.property(changes, fc.nat(300), fc.nat(40), code, ({ path, after: file }, from, length, pieces) => {
      const [old, newLines] = [file.slice(from, from + length), pieces.join('')]
      if (!isHarmlessEdit(path, old, newLines)) return
      harmless++
      expect(checkEdit(path, file, file.slice(0, from) + newLines + file.slice(from + length)).rule).toBe('pass')
    }),
    { seed: 14, numRuns: 10_000 },
  )
  expect(harmless).toBeGreaterThan(500)
})

test('fuzz: nothing inside a string or a comment leaks out of it', async () => {
  await fc.assert(
    fc.property(fc.constantFrom('a.js', 'a.java', 'a.go', 'a.rs', 'a.json'), randomTexts, (path, inside) => {
      const source = `f(${JSON.stringify(inside)}) // ${inside.replace(/[\r\n]/g, '')}x\ny`
      const { kinds, unclosed } = lex(source, getSyntax(path))
      expect([unclosed, kinds.at(-3), kinds.at(-1)]).toEqual([undefined, COMMENT, CODE])
    }),
    { seed: 13, numRuns: 2000 },
  )
})
