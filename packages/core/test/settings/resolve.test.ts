import { homedir } from 'node:os'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { resolveEffectiveSettings } from '../../src/host/live-settings.ts'
import { formatValidationError, resolveSettings } from '../../src/settings/index.ts'
import { example } from './example.ts'

const { schema } = example
const DEFAULTS = {
  warnAt: 3,
  hour: 0,
  seconds: 60,
  enabled: true,
  mode: 'deny',
  device: '',
  file: '',
  patterns: [],
  language: 'auto',
}

test.each([undefined, null, {}, { warnAt: null }])('config %j resolves to the defaults', (patch) => {
  expect(resolveSettings(schema, { patch })).toEqual({ values: DEFAULTS, origins: {}, errors: [] })
})

test.each([
  ['warnAt', 0, 0],
  ['warnAt', '4', 4],
  ['warnAt', ' ５ ', 5],
  ['seconds', '0.5', 0.5],
  ['seconds', '.5', 0.5],
  ['enabled', false, false],
  ['enabled', 'False', false],
  ['enabled', 'off', false],
  ['enabled', 0, false],
  ['enabled', 'yes', true],
  ['mode', 'ASK', 'ask'],
  ['language', 'ZH', 'zh'],
  ['device', ['PC'], '[PC]'],
  ['device', 13, '13'],
  ['device', '【PC】', '【PC】'],
  ['patterns', 'a, b', ['a, b']],
  ['patterns', ['a', 404, null], ['a', '404']],
])('%s: %j is coerced to %j', (key, input, expected) => {
  const { values, errors } = resolveSettings(schema, { patch: { [key]: input } })
  expect(errors).toEqual([])
  expect(values).toEqual({ ...DEFAULTS, [key]: expected })
})

test.each([
  ['warnAt', 'three', 'found "three"; allowed: a whole number, at least 0'],
  ['warnAt', -1, 'found -1; allowed: a whole number, at least 0'],
  ['warnAt', 2.5, 'found 2.5; allowed: a whole number, at least 0'],
  ['warnAt', '', 'found ""; allowed: a whole number, at least 0'],
  ['warnAt', true, 'found true; allowed: a whole number, at least 0'],
  ['hour', 24, 'found 24; allowed: a whole number, at least 0 and at most 23'],
  ['seconds', 0, 'found 0; allowed: a number, above 0'],
  ['seconds', '1,5', 'found "1,5"; allowed: a number, above 0'],
  ['seconds', Number.POSITIVE_INFINITY, 'found Infinity; allowed: a number, above 0'],
  ['enabled', 'maybe', 'found "maybe"; allowed: true or false'],
  ['mode', 'warn', 'found "warn"; allowed: deny, ask'],
  ['file', ['a'], 'found ["a"]; allowed: a path'],
  ['patterns', ['ok', '('], 'found "(" (unclosed bracket); allowed: a text or a list of texts'],
])('%s: %j keeps its default and is reported', (key, input, expectedMessage) => {
  const { values, errors } = resolveSettings(schema, { patch: { [key]: input } })
  expect(values).toEqual(DEFAULTS)
  expect(errors.map((error) => formatValidationError(error).en)).toEqual([
    `${key} in cordis.patch.yml: ${expectedMessage}.`,
  ])
})

test('an unknown key is reported with the closest key, and the other keys still apply', () => {
  const { values, errors } = resolveSettings(schema, { patch: { warn_at: 4, hour: 5 } })
  expect(values).toEqual({ ...DEFAULTS, hour: 5 })
  expect(errors).toHaveLength(1)
  expect(errors[0].text.en).toMatch(/^unknown key, set to 4 \(did you mean warnAt\?\); allowed keys: warnAt, hour,/)
  expect(errors[0].text.zh).toContain('是不是 warnAt')
})

test.each(['warnAt：4', [{ warnAt: 4 }], 4])('config %j is reported as not being a mapping', (patch) => {
  const { values, errors } = resolveSettings(schema, { patch })
  expect(values).toEqual(DEFAULTS)
  expect(formatValidationError(errors[0]).en).toMatch(/^config in cordis.patch.yml: found .*ASCII colon/)
})

test('a saved value overrides a patch value, even an invalid one', () => {
  expect(resolveSettings(schema, { patch: { warnAt: 'x', hour: 1 }, saved: { warnAt: 9 } })).toEqual({
    values: { ...DEFAULTS, warnAt: 9, hour: 1 },
    origins: { warnAt: 'saved', hour: 'patch' },
    errors: [],
  })
})

test.each([
  ['~/pool.txt', `${homedir()}/pool.txt`],
  ['~\\pool.txt', `${homedir()}\\pool.txt`],
  ['~pool.txt', '~pool.txt'],
])('the path %s expands to %s', (file, expanded) => {
  expect(resolveEffectiveSettings(schema, { patch: { file, device: '~' } }).values).toMatchObject({
    file: expanded,
    device: '~',
  })
})

test('the resolved values are valid for any config', async () => {
  const keys = fc.oneof(fc.constantFrom(...Object.keys(DEFAULTS), '__proto__', 'toString'), fc.string())
  const layer = fc.oneof(fc.dictionary(keys, fc.jsonValue()), fc.jsonValue())
  await fc.assert(
    fc.property(layer, layer, (patch, saved) => {
      const { values } = resolveSettings(schema, { patch, saved })
      expect(resolveSettings(schema, { patch: values })).toMatchObject({ values, errors: [] })
    }),
    { seed: 1, numRuns: 500 },
  )
})
