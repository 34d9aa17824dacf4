import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { simulateCall } from './simulate.ts'

const createPatch = (body: string) => `*** Begin Patch\n${body}\n*** End Patch`
const applyPatch = (input: string, files: Record<string, string> = { f: 'one\nsame\ntwo\nsame\n' }) =>
  simulateCall('apply_patch', { input }, files)

test.each([
  ['a hunk', '@@\n one\n-same\n+x', 'one\nx\ntwo\nsame\n'],
  ['a first hunk with no @@', '-one\n+x', 'x\nsame\ntwo\nsame\n'],
  ['an anchor', '@@ two\n-same\n+x', 'one\nsame\ntwo\nx\n'],
  ['two hunks in order', '@@\n-same\n+x\n@@\n-same\n+y', 'one\nx\ntwo\ny\n'],
  ['the end of the file', '@@\n-same\n+x\n*** End of File', 'one\nsame\ntwo\nx\n'],
  ['only additions, which are appended', '@@ one\n+x', 'one\nsame\ntwo\nsame\nx\n'],
  ['other indentation', '@@\n-   two  \n+x', 'one\nsame\nx\nsame\n'],
  ['a blank line after the hunk', '@@\n-two\n+x\n', 'one\nsame\nx\nsame\n'],
  ['an added line that looks like a header', '@@\n-two\n+*** Add File: g', 'one\nsame\n*** Add File: g\nsame\n'],
  ['a second update of the file', '-one\n+x\n*** Update File: ./f\n-x\n+y', 'y\nsame\ntwo\nsame\n'],
])('an update with %s', async (_, hunks, after) => {
  expect(await applyPatch(createPatch(`*** Update File: f\n${hunks}`))).toEqual({ f: ['targeted', after] })
})

test('a later exact match takes precedence over a fuzzy one, and typographic quotes match ASCII quotes', async () => {
  const input = createPatch('*** Update File: f\n-a\n+x\n*** Update File: g\n-say("a-b")\n+y')
  expect(await applyPatch(input, { f: '  a\na\n', g: 'say(“a–b”)\n' })).toEqual({
    f: ['targeted', '  a\nx\n'],
    g: ['targeted', 'y\n'],
  })
})

test.each([
  ['a heredoc wrapper', (patch: string) => `<<'EOF'\n${patch}\nEOF\n`],
  ['CRLF', (patch: string) => patch.replaceAll('\n', '\r\n')],
  ['an indented last line', (patch: string) => patch.replace('*** End', '  *** End')],
])('several files, with %s', async (_, transformPatch) => {
  const patch = createPatch('*** Add File: new file\n+a\n+\n*** Delete File: gone\n*** Update File: f\n-a\n+x')
  expect(await applyPatch(transformPatch(patch), { f: 'a\r\nb\r\n', gone: 'x' })).toEqual({
    'new file': ['whole', 'a\n\n'],
    f: ['targeted', 'x\nb\n'],
  })
})

test('deleting a file and adding it again is a whole-file write', async () => {
  expect(await applyPatch(createPatch('*** Delete File: f\n*** Add File: f\n+x'))).toEqual({ f: ['whole', 'x\n'] })
})

test('a moved file is compared with its original content, and a write to its old path creates a new file', async () => {
  expect(await applyPatch(createPatch('*** Update File: f\n*** Move to: g\n-one\n+x\n*** Add File: f\n+stub'))).toEqual(
    {
      f: ['targeted', 'x\nsame\ntwo\nsame\n'],
      '?f': ['whole', 'stub\n'],
    },
  )
})

test.each(['-absent\n+x', '@@ absent\n-one\n+x', '-two\n+x\n@@\n-one\n+y'])(
  'hunks that do not match: %j',
  async (hunks) => {
    expect(await applyPatch(createPatch(`*** Update File: f\n${hunks}`))).toEqual({})
  },
)

test('an oversized patch reports the exceeded limit', async () => {
  expect(await applyPatch(createPatch('*** Add File: f\n+x\n'.repeat(1001)))).toBe('writes')
  expect(await applyPatch(createPatch(`*** Add File: f\n${'+\n'.repeat(200_000)}`))).toBe('patch-lines')
  const nearMatch = createPatch(`*** Update File: f\n${' a\n'.repeat(50_000)}-b`)
  expect(await applyPatch(nearMatch, { f: 'a\n'.repeat(100_000) })).toBe('work')
})

test('fuzz: a patch made from any set of line edits gives the edited file', async () => {
  const text = fc.constantFrom('', ' ', '@@', '*** End Patch', '+', '-', '\t', '代码', '*** Add File: x')
  const edits = fc.array(fc.record({ text, removed: fc.boolean(), added: fc.array(text, { maxLength: 2 }) }))
  const property = fc.asyncProperty(edits, async (lines) => {
    const oldLines = lines.map(({ text }, index) => `${text}#${index}`)
    const hunks = lines.flatMap(({ removed, added }, index) =>
      removed || added.length > 0
        ? ['@@', (removed ? '-' : ' ') + oldLines[index], ...added.map((line) => `+${line}`)]
        : [],
    )
    const editedLines = lines.flatMap(({ removed, added }, index) => [...(removed ? [] : [oldLines[index]]), ...added])
    const [before, after] = [oldLines, editedLines].map((file) => file.map((line) => `${line}\n`).join(''))
    expect(await applyPatch(createPatch(['*** Update File: f', ...hunks].join('\n')), { f: before ?? '' })).toEqual({
      f: ['targeted', after],
    })
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

test('fuzz: any sequence of patch lines changes only files that it names', async () => {
  const headers = ['Add File: f', 'Update File: f', 'Update File: g', 'Delete File: f', 'Move to: g', 'End of File']
  const lines = [
    ...headers.map((header) => `*** ${header}`),
    '*** End Patch',
    '@@',
    '@@ a',
    ' a',
    '-a',
    '+a',
    '',
    '\r',
    'a',
  ]
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...lines), { maxLength: 20 }), async (randomLines) => {
    const changed = Object.keys(await applyPatch(randomLines.join('\n'), { f: 'a\n\na' }))
    expect(changed.filter((name) => !randomLines.some((line) => line.endsWith(`: ${name.at(-1)}`)))).toEqual([])
  })
  await fc.assert(property, { seed: 2, numRuns: 2000 })
})
