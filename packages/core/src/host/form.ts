// The host side of the settings form. The client only renders; the schema and all validation are here.
import {
  type CommonSettings,
  formatSettingValue,
  validateSetting,
  type FieldInfo,
  type Localized,
  type SettingOrigin,
  resolveSettings,
  type SettingsSchema,
} from '../settings/index.ts'
import { isRecord } from '../utils/index.ts'
import type { SettingLayers, SettingWrite } from './live-settings.ts'

export interface FormField extends FieldInfo {
  key: string
  /** The stored value, even if invalid, with `~` unexpanded. */
  value: unknown
  /** Absent when the key is not set. */
  origin?: SettingOrigin
  /** The value is in the writable layer, so the form can remove it. */
  isRemovable: boolean
  /** The value in cordis.patch.yml that a saved value overrides. */
  overriddenValue?: unknown
  validationError?: Localized
  /** The value is valid, but matches nothing in the running DSH. */
  warning?: Localized
  /** Entries that a list offers. */
  suggestions?: string[]
}

/** The response of the `settings` endpoint. */
export interface SettingsFormData {
  language: CommonSettings['language']
  fields: FormField[]
  /** Validation errors, warnings, errors in the config files, and internal errors. */
  diagnostics: Localized[]
  needsAttention: boolean
  /** Why nothing can be saved, with the file's path and the remedy. */
  readOnlyReason?: Localized
}

export interface FieldEdit {
  /** Absent to remove the key. */
  input?: unknown
  /** The field's value when the edit began, for conflict detection. */
  baseValue: unknown
}

/** The response of the `save` endpoint. Nothing was saved if `errors` has a key or `writeError` is set. */
export interface SaveResult {
  /** By setting key. `conflict` holds the current value if it differs from the edit's `baseValue`. */
  errors: Record<string, { text: Localized; conflict?: { value: unknown } }>
  /** Why the edits could not be stored. A plain string is an error message, which has no translation. */
  writeError?: Localized | string
  /** The edits were stored, but DSH has not applied them, for this reason. */
  reloadError?: string
}

// JSON has no NaN or Infinity, which YAML has.
const toJsonValue = (value: unknown) => (typeof value === 'number' && !Number.isFinite(value) ? String(value) : value)

const isJsonEqual = (left: unknown, right: unknown) => JSON.stringify(left) === JSON.stringify(right)

/** Creates one form field for each key of `schema`. A save writes to the layer `writableOrigin`. */
export function createFormFields<S>(
  schema: SettingsSchema<S>,
  layers: SettingLayers,
  writableOrigin: SettingOrigin,
): FormField[] {
  const { origins, errors } = resolveSettings(schema, layers)
  return [...schema.fields].map(([key, info]) => {
    const getLayerValue = (origin: SettingOrigin) => {
      const layer = layers[origin]
      const input = isRecord(layer) ? layer[key] : undefined
      if (input == null) return undefined
      const result = validateSetting(schema, key, input)
      return result.ok ? result.value : toJsonValue(input)
    }
    const origin = origins[key]
    return {
      ...info,
      key,
      value: origin ? getLayerValue(origin) : info.defaultValue,
      origin,
      isRemovable: origin === writableOrigin,
      overriddenValue: origin === 'saved' ? getLayerValue('patch') : undefined,
      validationError: errors.find((error) => error.key === key)?.text,
    }
  })
}

function formatConflictError(valueText: string): Localized {
  return {
    en: `changed to ${valueText} elsewhere while you were editing; save again to replace that`,
    zh: `在你编辑期间，别处已把它改为 ${valueText}；再次保存即可替换`,
  }
}

/** Converts `edits` to writes, with an error for each edit that is invalid or conflicts with `fields`. */
export function planSave<S>(schema: SettingsSchema<S>, fields: FormField[], edits: unknown) {
  const writes: SettingWrite[] = []
  const errors: SaveResult['errors'] = {}
  for (const { key, value, isSecret, isRemovable } of fields) {
    const edit = isRecord(edits) ? edits[key] : undefined
    if (!isRecord(edit)) continue
    const result = edit.input == null ? undefined : validateSetting(schema, key, edit.input)
    // Neither a value that is already stored nor a removal of an absent one is a conflict, so a save is idempotent.
    const isApplied = result ? result.ok && isJsonEqual(result.value, value) : !isRemovable
    if (result && !result.ok) errors[key] = { text: result.text }
    else if (!isJsonEqual(edit.baseValue, value) && !isApplied)
      errors[key] = { text: formatConflictError(formatSettingValue(value, isSecret)), conflict: { value } }
    else writes.push(result ? { op: 'set', path: [key], value: result.value } : { op: 'unset', path: [key] })
  }
  return { writes, errors }
}
