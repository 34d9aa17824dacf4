import { expect, test } from 'vitest'
import {
  createResetDraft,
  canReset,
  createEdit,
  formatControlText,
  getControlText,
  updateDraft,
} from '../../src/client/drafts.ts'
import { createFormFields, planSave } from '../../src/host/form.ts'
import { example } from '../settings/example.ts'

const { schema } = example
const roundTripJson = (value) => JSON.parse(JSON.stringify(value))
const createFields = (layers) => createFormFields(schema, layers, 'saved')
const getClientField = (key, layers) => roundTripJson(createFields(layers)).find((field) => field.key === key)

/** Plans the save of a draft that was created under `layers`, after they have changed to `currentLayers`. */
function planDraftSave(key, layers, createDraft, currentLayers = layers) {
  const field = getClientField(key, layers)
  return planSave(schema, createFields(currentLayers), roundTripJson({ [key]: createEdit(field, createDraft(field)) }))
}
const enterText = (text) => (field) => updateDraft(field, undefined, text)
const resetField = (field) => createResetDraft(field, undefined)

test.each([
  ['warnAt', ' ５ ', 5],
  ['seconds', '0.5', 0.5],
  ['enabled', 'false', false],
  ['mode', 'ask', 'ask'],
  ['device', ' [Mac] ', '[Mac]'],
  ['file', '~/pool.txt', '~/pool.txt'],
  ['patterns', 'a, b\n\n  c  \n', ['a, b', 'c']],
])('%s typed as %j is saved as %j', (key, text, value) => {
  expect(planDraftSave(key, {}, enterText(text))).toEqual({ writes: [{ op: 'set', path: [key], value }], errors: {} })
})

test.each([
  ['warnAt', '2.5', 'found "2.5"; allowed: a whole number, at least 0'],
  ['patterns', 'fine\n(open', 'found "(open" (unclosed bracket); allowed: a text or a list of texts'],
])('%s typed as %j is rejected', (key, text, message) => {
  const { writes, errors } = planDraftSave(key, {}, enterText(text))
  expect([writes, errors[key].text.en]).toEqual([[], message])
})

test.each([
  ['unset', {}, { value: 3, isRemovable: false }],
  ['patched', { patch: { warnAt: '4' } }, { value: 4, origin: 'patch', isRemovable: false }],
  ['saved', { saved: { warnAt: 5 } }, { value: 5, origin: 'saved', isRemovable: true }],
  [
    'both',
    { patch: { warnAt: 0 }, saved: { warnAt: 5 } },
    { value: 5, origin: 'saved', isRemovable: true, overriddenValue: 0 },
  ],
])('a field has the origin of its value: %s', (_, layers, expected) => {
  const { value, origin, isRemovable, overriddenValue } = getClientField('warnAt', layers)
  expect({ value, origin, isRemovable, overriddenValue }).toEqual(expected)
})

test.each([
  ['many', 'many'],
  [Infinity, 'Infinity'],
  [{ at: 1 }, '{"at":1}'],
])('the invalid stored value %j is displayed with its validation error, and can be replaced', (stored, text) => {
  const layers = { saved: { warnAt: stored } }
  const field = getClientField('warnAt', layers)
  expect(formatControlText(field, field.value)).toBe(text)
  expect(field.validationError.en).toContain('allowed: a whole number')
  expect(planDraftSave('warnAt', layers, enterText('3')).writes).toEqual([{ op: 'set', path: ['warnAt'], value: 3 }])
})

test.each([
  ['removes a saved value', { saved: { warnAt: 5 } }, { op: 'unset' }],
  ['reverts to the patch', { patch: { warnAt: 4 }, saved: { warnAt: 5 } }, { op: 'unset' }],
  ['overrides an invalid patch value', { patch: { warnAt: 'many' } }, { op: 'set', value: 3 }],
])('a reset, or a blank number, %s', (_, layers, write) => {
  for (const createDraft of [resetField, enterText(' ')])
    expect(planDraftSave('warnAt', layers, createDraft).writes).toEqual([{ ...write, path: ['warnAt'] }])
})

test('a patch value is overridden by a reset to the default, and not by a blank number', () => {
  const layers = { patch: { warnAt: 4 } }
  expect(planDraftSave('warnAt', layers, resetField).writes).toEqual([{ op: 'set', path: ['warnAt'], value: 3 }])
  expect(planDraftSave('warnAt', layers, enterText('')).writes).toEqual([{ op: 'unset', path: ['warnAt'] }])
})

test('a repeated removal is not a conflict', () => {
  expect(planDraftSave('warnAt', { saved: { warnAt: 5 } }, resetField, {}).errors).toEqual({})
})

test('a switch with an invalid value displays its default', () => {
  expect(getControlText(getClientField('enabled', { patch: { enabled: 'flase' } }), undefined)).toBe('true')
})

test('emptied text and lists override the patch', () => {
  const patch = { device: 'Mac', patterns: ['a'] }
  expect(planDraftSave('device', { patch }, enterText('')).writes[0].value).toBe('')
  expect(planDraftSave('patterns', { patch }, enterText('')).writes[0].value).toEqual([])
})

test('a field at its default has nothing to reset, and typing its value back is no change', () => {
  const field = getClientField('warnAt', {})
  const draft = updateDraft(field, undefined, '4')
  expect([canReset(field, undefined), canReset(field, draft)]).toEqual([false, true])
  expect([updateDraft(field, draft, '3'), createResetDraft(field, draft)]).toEqual([undefined, undefined])
})

test('only another value set meanwhile for the same key is a conflict', () => {
  const planWithSavedLayer = (saved) => planDraftSave('warnAt', {}, enterText('4'), { saved })
  expect(planWithSavedLayer({ warnAt: 9 })).toMatchObject({
    writes: [],
    errors: { warnAt: { conflict: { value: 9 } } },
  })
  expect(planWithSavedLayer({ warnAt: 4 }).errors).toEqual({})
  expect(planWithSavedLayer({ hour: 9 }).errors).toEqual({})
})
