// Unsaved form input. Every control holds text, which the host parses into a value.
import type { FieldEdit, FormField, SaveResult } from '../host/form.ts'

export interface Draft {
  text: string
  /** Saving removes the key. */
  isReset?: boolean
  /** The draft must not be written to web storage. */
  isSecret?: boolean
  /** The field's value when the user began to change it. */
  baseValue: unknown
}

export type Drafts = Readonly<Record<string, Draft | undefined>>

const stringifyValue = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value))

/** The control's text for `value`, which may be invalid and of any type. */
export function formatControlText({ control }: FormField, value: unknown): string {
  return control === 'list' && Array.isArray(value) ? value.map(stringifyValue).join('\n') : stringifyValue(value)
}

/** The control's text. A switch cannot display an invalid value, so it displays the default, which applies. */
export function getControlText(field: FormField, draft: Draft | undefined): string {
  const value = field.control === 'switch' && field.validationError ? field.defaultValue : field.value
  return draft?.text ?? formatControlText(field, value)
}

/** The draft for `text`, or `undefined` if `text` equals the field's valid value and no save is about to change it. */
export function updateDraft(
  field: FormField,
  draft: Draft | undefined,
  text: string,
  isSaving = false,
): Draft | undefined {
  if (text === formatControlText(field, field.value) && !field.validationError && !isSaving) return undefined
  return { text, isSecret: field.isSecret, baseValue: draft ? draft.baseValue : field.value }
}

/** The text after a reset: that of `overriddenValue`, else of `defaultValue`. */
function getResetText(field: FormField): string {
  return formatControlText(field, field.overriddenValue ?? field.defaultValue)
}

export function canReset(field: FormField, draft: Draft | undefined): boolean {
  if (field.isRemovable) return !draft?.isReset
  return (draft?.text ?? formatControlText(field, field.value)) !== getResetText(field)
}

/** The form cannot remove a value from cordis.patch.yml on DSH 0.1, so there a reset saves the default over it. */
export function createResetDraft(field: FormField, draft: Draft | undefined, isSaving = false): Draft | undefined {
  const text = getResetText(field)
  return field.isRemovable
    ? { text, isReset: true, isSecret: field.isSecret, baseValue: draft ? draft.baseValue : field.value }
    : updateDraft(field, draft, text, isSaving)
}

export const splitEntries = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)

export function createEdit(field: FormField, { text, isReset, baseValue }: Draft): FieldEdit {
  // As on DSH's own cards, a number left blank removes the saved value. Only an invalid patch value is overridden.
  const isBlank = field.control === 'number' && text.trim() === ''
  if (isReset || isBlank)
    return field.validationError && !field.isRemovable ? { input: field.defaultValue, baseValue } : { baseValue }
  return { input: field.control === 'list' ? splitEntries(text) : text, baseValue }
}

/** The text of the value that applies once a blank number is saved. */
export function getBlankText(field: FormField): string {
  return field.isRemovable || field.validationError ? getResetText(field) : formatControlText(field, field.value)
}

interface CompletedSave {
  sentDrafts: Drafts
  errors: SaveResult['errors']
  /** The fields after the save; absent if nothing was stored. */
  savedFields: FormField[] | undefined
}

/** The drafts that remain after a save: all if it failed, else those entered while it ran. */
export function rebaseDrafts(drafts: Drafts, { sentDrafts, errors, savedFields }: CompletedSave): Drafts {
  function rebaseDraft(key: string, draft: Draft): Draft | undefined {
    // The form now shows the conflict, so the next save may overwrite `conflict.value`.
    const conflict = errors[key]?.conflict
    if (conflict) return { ...draft, baseValue: conflict.value }
    const field = sentDrafts[key] && savedFields?.find((savedField) => savedField.key === key)
    if (!field) return draft
    if (draft === sentDrafts[key]) return undefined
    return draft.isReset ? createResetDraft(field, undefined) : updateDraft(field, undefined, draft.text)
  }
  return Object.fromEntries(Object.entries(drafts).map(([key, draft]) => [key, draft && rebaseDraft(key, draft)]))
}
