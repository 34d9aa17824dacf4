import { expect, test } from 'vitest'
import { editPatch, parsePatch } from '../../src/host/patch/document.ts'

/** An `undefined` value removes the key. */
function applyChanges(text, changes) {
  const writes = Object.entries(changes).map(([key, value]) =>
    value === undefined ? { op: 'unset', path: [key] } : { op: 'set', path: [key], value },
  )
  return editPatch(text, 'guard', writes)
}

const ROW = '- id: guard\n  config:\n'
const createRow = (...lines) => ROW + lines.map((line) => `    ${line}\n`).join('')

const CASES = [
  [
    'a value',
    createRow('# above', 'a:   1   # why', 'b: 0x10'),
    { a: 2 },
    createRow('# above', 'a:   2   # why', 'b: 0x10'),
  ],
  ['an equal value', createRow('a: 0x10'), { a: 16 }, createRow('a: 0x10')],
  [
    'a new key',
    `${createRow('a: 1 # why')}\n# next\n- id: other\n`,
    { b: true },
    `${createRow('a: 1 # why', 'b: true')}\n# next\n- id: other\n`,
  ],
  ['an empty value', createRow('a: # why', 'b: 1'), { a: 2 }, createRow('a: 2 # why', 'b: 1')],
  ['a key after an empty value', createRow('a:'), { b: 2 }, createRow('a:', 'b: 2')],
  ['an anchored value', createRow('a: &n 1'), { a: 2 }, createRow('a: &n 2')],
  ['an alias', createRow('a: &n 1', 'b: *n'), { b: 2 }, createRow('a: &n 1', 'b: 2')],
  ['a key beside !!js', createRow('a: !!js process.pid  + 1'), { b: 2 }, createRow('a: !!js process.pid  + 1', 'b: 2')],
  ['a !!js value', createRow('a: !!js 1 + 1 # why'), { a: 3 }, createRow('a: 3 # why')],
  ['a block scalar', createRow('a: | # why', '  # text', 'b: 1'), { a: 'x' }, createRow('# why', 'a: x', 'b: 1')],
  [
    'strings that need quotes',
    ROW,
    { a: 'no', b: '1', c: 'x: #y', d: '', e: '~/f' },
    createRow('a: "no"', 'b: "1"', 'c: "x: #y"', 'd: ""', 'e: ~/f'),
  ],
  [
    'a block list',
    createRow('a:', '  - x # 1', '  - y # 2', "  - 'z'"),
    { a: ['w', 'x', 'z', '*'] },
    createRow('a:', '  - w', '  - x # 1', '  # 2', "  - 'z'", '  - "*"'),
  ],
  ['the only list item', createRow('a:', '- x', 'b: 1'), { a: ['y'] }, createRow('a:', '- y', 'b: 1')],
  ['an emptied list', createRow('a: # why', '  - x'), { a: [] }, createRow('# why', 'a: []')],
  [
    'a removed key',
    createRow('# above', 'a: 1', 'b: 2 # why', 'c: 3'),
    { a: undefined, b: undefined },
    createRow('# above', '# why', 'c: 3'),
  ],
  ['the last key removed', `# above\n${createRow('a: 1')}`, { a: undefined }, `# above\n${ROW}`],
  ['a removed list', createRow('a:', '  # why', '  - x', 'b: 1'), { a: undefined }, createRow('# why', 'b: 1')],
  ['an absent key removed', '[]\n', { a: undefined }, '[]\n'],
  ['an empty file', '# header\n[]\n', { a: 1 }, `# header\n${createRow('a: 1')}`],
  ['a new row', '- id: other\n  disabled: true', { a: 1 }, `- id: other\n  disabled: true\n${ROW}    a: 1`],
  ['an indented file', '  -   id: guard\n', { a: 1 }, '  -   id: guard\n      config:\n        a: 1\n'],
  ['a null config', '- id: guard\n  config: ~ # why\n', { a: 1 }, '- id: guard\n  config: # why\n    a: 1\n'],
  [
    'a row beside one without config',
    `${createRow('a: 1')}- id: guard\n  disabled: false\n`,
    { a: 2 },
    `${createRow('a: 2')}- id: guard\n  disabled: false\n`,
  ],
  [
    'a row with another name',
    '- {id: guard, name: other}\n',
    { a: 1 },
    `- {id: guard, name: other}\n${createRow('a: 1')}`,
  ],
  [
    'an inserted row',
    '- insert:\n  - id: guard\n    name: ./x\n',
    { a: 1 },
    '- insert:\n  - id: guard\n    name: ./x\n    config:\n      a: 1\n',
  ],
  [
    'flow style',
    '[{id: guard, config: { a: 1, b: 2, c: 3 }}]',
    { a: undefined, b: [4], d: 'x,y' },
    '[{id: guard, config: { b: [4], c: 3, d: "x,y" }}]',
  ],
  [
    'the last flow key removed',
    '- {id: guard, config: {a: 1, b: 2}}',
    { b: undefined, a: undefined },
    '- {id: guard, config: {}}',
  ],
  ['a new flow row', '[{id: other}]', { a: 1 }, '[{id: other}, {id: guard, config: {a: 1}}]'],
  [
    'flow style over lines',
    '- id: guard\n  config: {\n    a: 1, # why\n    b: 2\n    }\n',
    { b: undefined },
    '- id: guard\n  config: {\n    a: 1, # why\n    }\n',
  ],
]

test.each(CASES)('an edit changes only its own lines: %s', (_, before, changes, after) => {
  expect(applyChanges(before, changes)).toBe(after)
  if (!before.includes('\n')) return
  const convertToWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`
  expect(applyChanges(convertToWindows(before), changes)).toBe(convertToWindows(after))
})

test.each([2, undefined])('a value that an alias refers to is not set to %s', (value) => {
  expect(applyChanges(createRow('a: &n 1', 'b: *n'), { a: value })).toBeUndefined()
})

test('any sequence of edits gives the expected config and keeps every comment', () => {
  const values = [
    undefined,
    undefined,
    0,
    true,
    '',
    'null',
    '中 文',
    'a\nb',
    [],
    ['x'],
    ['z', 'x', 'x'],
    ['y', '- [', 'z'],
  ]
  let seed = 1
  const pickItem = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length]
  const getConfig = (text) => ({ ...parsePatch(text, 'guard').rows.at(0)?.fields.config })
  for (const [name, original] of CASES.filter(([title]) => !/alias|block scalar/.test(title))) {
    let text = original
    for (let round = 0; round < 40; round++) {
      const changes = { [pickItem(['a', 'b', 'c'])]: pickItem(values), [pickItem(['a', 'b', 'c'])]: pickItem(values) }
      const context = `${name}: ${JSON.stringify(changes)} in\n${text}`
      const expected = { ...getConfig(text), ...changes }
      text = applyChanges(text, changes)
      expect(text, context).toBeDefined()
      expect(getConfig(text), context).toEqual(expected)
      for (const comment of original.match(/# \w+/g) ?? []) expect(text, context).toContain(comment)
    }
  }
})
