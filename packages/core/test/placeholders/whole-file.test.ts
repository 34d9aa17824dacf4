import { describe, expect, test } from 'vitest'
import { checkEdit, createStatements, joinLines, checkWrite } from './helpers.ts'

describe('a truncated text', () => {
  test.for([
    ['a.js', ['function total() {', '  a()', '  b()', '}'], 2, '{'],
    ['a.js', ['hint = `one', 'two', 'three`'], 2, '`'],
    ['a.c', ['/* one', 'two */', 'int a;'], 1, '/*'],
    ['a.py', ['def total():', '    """One', '    two"""', '    a()'], 2, '"""'],
    ['a.json', ['{', '"a": [1],', '"b": 2', '}'], 2, '{'],
    ['a.rb', ['def total', '  a', '  b', 'end'], 2, 'def'],
    ['a.rb', ['items.each do |item|', '  a', '  b', 'end'], 2, 'do'],
    ['a.lua', ['function total()', '  a()', '  b()', 'end'], 2, 'function'],
    ['a.ex', ['def total do', '  a()', '  b()', 'end'], 2, 'do'],
    ['a.xml', ['<beans>', '<a/>', '<b/>', '</beans>'], 2, '<beans'],
    ['a.sh', ['if true; then', '  a', '  b', 'fi'], 2, 'if'],
    ['a.html', ['<main>', '<p>a</p>', '<p>b</p>', '</main>'], 2, '<main'],
    ['a.md', ['```', 'a', '```', 'b'], 2, '```'],
  ])('%s, inside %j', ([path, lines, kept, opener]) => {
    const [before, after] = [joinLines(lines), joinLines(lines.slice(0, kept))]
    expect(checkWrite(path, before, after).cutOff).toMatchObject({ cause: 'unclosed', opener })
    expect(checkEdit(path, before, after).rule).toBe('pass')

    expect(checkWrite(path, `${after}more\n`, after).rule).toBe('pass')
  })

  test.for(['def total():', 'def total():\n    sum = first +', 'def total():\n    sum = fir'])('ending %j', (after) => {
    const before = joinLines('def total():', '    sum = first + second', '    log(sum)', '    return sum')
    expect(checkWrite('a.py', before, after).cutOff).toEqual({ cause: 'unfinished', line: after.split('\n').length })
  })
})

test.for([
  ['a.rb', 'run(%(#{editor} "a"))'],
  ['a.rb', 'words = %w(<% <%# () ])'],
  ['a.rb', 'open = text[0] == ?('],
  ['a.sh', 'args=( ${args%%[:+=[]*} )'],
  ['a.xml', '<size>12" by 9</size><b c="d"/>'],
])('in %s, this is whole: %s', ([path, line]) => expect(checkWrite(path, 'old\n', joinLines(line)).rule).toBe('pass'))

describe('a dropped definition', () => {
  const helper = ['function rate(cart) {', ...createStatements(3), '}']
  const user = ['function total(cart) {', '  return rate(cart)', '}']

  test('is reported while the file uses it', () => {
    expect(checkWrite('a.js', joinLines(helper, user), joinLines(user)).cutOff).toEqual({
      cause: 'dropped-definition',
      name: 'rate',
      line: 2,
    })
  })

  test('is reported where the call was edited too', () => {
    const edited = user.map((line) => line.replace('rate(cart)', 'rate(cart) * 2'))
    const between = createStatements(5, 'x')
    expect(checkWrite('a.js', joinLines(helper, between, user), joinLines(between, edited)).cutOff).toMatchObject({
      name: 'rate',
    })
  })

  test('is reported where a shell script calls it', () => {
    const verdict = checkWrite(
      'a.sh',
      joinLines('upload() {', '  scp "$1" host:', '}', 'upload a.tar'),
      joinLines('upload a.tar'),
    )
    expect(verdict.cutOff).toMatchObject({ name: 'upload', line: 1 })
  })

  test.for([
    ['it is imported', ["import { rate } from './rate.js'", ...user]],
    ['everything is imported', ["import './globals.js'", "require('./more.js')", ...user]],
    ['each function became one line', [helper.join(' '), user.join(' ')]],
    ['its use went too', ['function total(cart) {', '  return 0', '}']],
    ['only a comment names it', ['// rate(cart) was wrong', 'const total = 0']],
    ['it is defined in another way', ['const rate = memo(lookUp)', ...user]],
  ])('passes where %s', ([, after]) =>
    expect(checkWrite('a.js', joinLines(helper, user), joinLines(after)).rule).toBe('pass'),
  )
})

describe('shrinking', () => {
  test.for([
    [40, 19, {}, true],
    [40, 20, {}, false],
    [39, 1, {}, false],
    [39, 1, { minLinesForShrink: 0 }, true],
    [40, 1, { shrinkRatio: 0 }, false],
    [40, 35, { shrinkRatio: 0.9 }, true],
  ])('from %i lines to %i with %j is a shrink: %s', ([from, to, options, isShrink]) => {
    expect(
      checkWrite('a.py', joinLines(createStatements(from)), joinLines(createStatements(to)), options).rule === 'shrink',
    ).toBe(isShrink)
  })

  test('a targeted edit gets a notice, and a reformatting passes', () => {
    const data = Array.from({ length: 60 }, (_, id) => ({ id }))
    expect(checkEdit('a.py', joinLines(createStatements(90)), joinLines(createStatements(1))).response).toBe('notice')
    expect(checkWrite('a.json', JSON.stringify(data, null, 2), JSON.stringify(data)).rule).toBe('pass')
  })

  test('emptying a file past the line limit is denied', () => {
    expect(checkWrite('a.py', joinLines(createStatements(150_000)), '')).toMatchObject({
      rule: 'shrink',
      linesBefore: 150_000,
    })
  })
})

describe('limits', () => {
  test.for([
    ['lines', 100_000, () => joinLines(createStatements(100_001))],
    ['characters', 12_000_000, () => 'a'.repeat(12_000_001)],
    ['nesting', 10_000, () => '('.repeat(10_001)],
  ])('a write past the limit on %s names it', ([limit, max, make]) => {
    expect(checkWrite('a.js', undefined, make())).toMatchObject({ rule: 'too-large', limit, max })
  })

  test('a small change to a file past them is checked', () => {
    const big = joinLines(createStatements(150_000))
    expect(
      checkWrite('a.js', big + joinLines(createStatements(5, 'w')), `${big}// rest unchanged\n`).placeholders,
    ).toMatchObject([{ line: 150_001, text: '// rest unchanged', certain: true }])
  })
})
