import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { checkConfigFiles } from '../../src/host/patch/diagnostics.ts'
import { example } from '../settings/example.ts'

const createRow = (config) => `- id: ${example.id}\n  config: { ${config} }\n`

test.each([
  ['one row', createRow('warnAt: 4'), '[]', []],
  ['a repeated row', createRow('warnAt: 4').repeat(2), '[]', []],
  ['an override in the home', createRow('warnAt: 4'), createRow('warnAt: 5'), []],
  ['a row without a config', `${createRow('warnAt: 4')}- id: ${example.id}\n  disabled: false\n`, '[]', []],
  [
    'a second row',
    createRow('warnAt: 4') + createRow('hour: 5'),
    '[]',
    [/^warnAt in .*profile:1: no effect.*profile:3/],
  ],
  ['a second value', createRow('warnAt: 4') + createRow('warnAt: 5'), '[]', [/^warnAt in .*profile:1: no effect/]],
  ['a key that the home drops', createRow('warnAt: 4'), createRow('hour: 5'), [/^warnAt in .*home:1/]],
  ['invalid YAML', '[]', '- id: [\n', [/^The last valid settings still apply. .*home:\d: is not valid YAML/]],
])('checkConfigFiles with %s', (_, profile, home, expectedPatterns) => {
  const directory = mkdtempSync(join(tmpdir(), 'bridle-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  const paths = Object.entries({ profile, home }).map(([name, text]) => {
    writeFileSync(join(directory, name), text)
    return join(directory, name)
  })
  expect(checkConfigFiles(example, paths).map(({ en }) => en)).toEqual(
    expectedPatterns.map((pattern) => expect.stringMatching(pattern)),
  )
})
