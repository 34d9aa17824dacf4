import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_LINE_LENGTH, parsePool, pickLine } from '../../src/gates/index.ts'

const createPool = (...expected) => ({ kind: 'lines', lines: expected })

test.for([
  ['each kind of line end', 'a\r\nb\rc\n', createPool('a', 'b', 'c')],
  ['comments and blanks', '# a\n  # b\n＃ 注释\n\n\u3000\n c ', createPool('c')],
  ['a # that is not first', 'Learn C# today # really', createPool('Learn C# today # really')],
  ['two files joined', 'a\n\uFEFF# comment\n\uFEFFb', createPool('a', 'b')],
  ['a line twice', 'a\na\nb', createPool('a', 'b')],
  ['tabs and emoji', 'a\tb 👩‍💻', createPool('a\tb 👩‍💻')],
  ['no content lines', '# a\n\n', { kind: 'empty' }],
  ['a replacement character', 'a\n# \uFFFD', { kind: 'undecodable', line: 2 }],
  ['UTF-16 read as UTF-8', 'a\0b\0', { kind: 'undecodable', line: 1 }],
  ['a line too long', `a\n${'x'.repeat(MAX_LINE_LENGTH + 1)}`, { kind: 'lineTooLong', line: 2 }],
])('a pool with %s', ([, text, expected]) => {
  expect(parsePool(text)).toEqual(expected)
})

test('every line but the previous can be picked, and the only line is picked again', () => {
  const picks = [0, 0.49, 0.5, 0.999].map((random) => pickLine(['a', 'b', 'c'], 'b', random))
  expect(picks).toEqual(['a', 'a', 'c', 'c'])
  expect(pickLine(['a'], 'a', 0.5)).toBe('a')
})

test('any text parses to an error, or to substrings that round-trip', () => {
  const fragment = fc.oneof(
    fc.constantFrom('\n', '\r', '\r\n', '#', ' ', '\t', '\uFEFF', '\u2028', '好'),
    fc.string({ unit: 'grapheme' }),
  )
  const property = fc.property(fc.array(fragment, { size: 'medium' }), (fragments) => {
    const text = fragments.join('')
    const parsed = parsePool(text)
    if (parsed.kind !== 'lines') return
    for (const line of parsed.lines) expect(text).toContain(line)
    for (const line of parsed.lines) expect(line).toMatch(/^[^#\s](?:[^\r\n]*\S)?$/u)
    expect(parsePool(parsed.lines.join('\n'))).toEqual(parsed)
  })
  return fc.assert(property, { seed: 1, numRuns: 500 })
})
