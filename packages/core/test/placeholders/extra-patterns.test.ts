import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { compileExtraPatterns, validateExtraPattern } from '../../src/placeholders/index.ts'
import { getMaxPatternInputLength } from '../../src/placeholders/extra-patterns.ts'
import { checkReplacement, createStatements, joinLines, checkWrite } from './helpers.ts'

test.for([
  ['FILL ME', undefined],
  ['^(\\w+\\s*)+omitted$', undefined],
  ['待补充|\\p{Lu}{9}', undefined],
  ['(', 'invalid'],
  ['\\q', 'invalid'],
  ['', 'matches-empty'],
  ['todo|', 'matches-empty'],
  ['^(a|b*)$', 'matches-empty'],
  ['x{0,3}', 'matches-empty'],
  ['/a*/i', 'matches-empty'],
  ['a(?=b)', 'unsupported'],
  ['(a)\\1', 'unsupported'],
  ['(a{100}){100}', 'too-costly'],
  ['\\w.{1000}\\d$', 'too-costly'],
  ['.{150}x.{150}', 'too-costly'],
  ['(.{15}){15}', 'too-costly'],
  [`a${'.'.repeat(300)}`, 'too-costly'],
  ['rest.{0,80}omitted', undefined],
])('the problem with /%s/ is %s', ([source, problem]) => expect(validateExtraPattern(source)).toBe(problem))

test.for([
  [['FILL ME'], 1_000_000],
  [['.{200}'], 100_000],
  [['.{200}', '\\d{200}'], 50_000],
])('the patterns %j search at most %i characters', async ([sources, expectedLength]) => {
  expect(getMaxPatternInputLength(await compileExtraPatterns(sources))).toBe(expectedLength)
})

test('a pattern without a problem compiles, and does not match an empty line', async () => {
  const pieces = String.raw`a é ( (?: (?<n> ) | * + ? {2} {0,} { [a-z] [^] [ ] . ^ $ \b \d \. \u0041 \p{L} \ -`.split(
    ' ',
  )
  const sources = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((list) => list.join(''))
  const sound = (await fc.sample(sources, { seed: 4, numRuns: 5000 })).filter((source) => !validateExtraPattern(source))
  expect(sound.length).toBeGreaterThan(500)
  const patterns = await compileExtraPatterns(sound)
  expect(sound.filter((_, index) => patterns[index].test(''))).toEqual([])
})

test('a new line that matches is a placeholder, and final where it replaces code', async () => {
  const options = { extraPatterns: await compileExtraPatterns(['^fill\\(me\\)', '^(\\w+\\s*)+omitted$']) }
  const line = '  FILL(ME)'
  expect(checkReplacement('a.js', createStatements(3), [line], options).placeholders).toMatchObject([
    { line: 6, text: 'FILL(ME)', certain: true },
  ])
  expect(checkWrite('a.js', undefined, line, options).placeholders).toMatchObject([{ certain: false }])
  expect(checkWrite('a.js', joinLines(line), joinLines(line, 'run()'), options).rule).toBe('pass')
  // This line would hold a backtracking engine for years.
  expect(checkWrite('a.js', undefined, `${'word '.repeat(60)}!`, options).rule).toBe('pass')
})

test.for([
  ['/skip/i', '# SKIP', '# keep'],
  ['/^skip$/', 'skip', 'skipped'],
  ['/a\\/b/g', 'a/b', 'ab'],
  ['/\\* skip \\*/', '/* skip */', '* skip *'],
  ['// skip //', '// skip //', '/ skip /'],
  ['/api/users', '/api/users', 'api'],
])('the entry %s matches %j, and not %j', async ([entry, matchingLine, otherLine]) => {
  const [pattern] = await compileExtraPatterns([entry])
  expect([pattern.test(matchingLine), pattern.test(otherLine)]).toEqual([true, false])
})
