import * as z from 'zod/mini'
import { isRecord, maskUrls } from '../utils/index.ts'
import type { FieldInfo, SettingField } from './fields.ts'
import type { Localized } from './language.ts'
import { findClosestName } from './closest-name.ts'
import type { SettingsSchema } from './schema.ts'

/** `patch` is cordis.patch.yml; `saved` is DSH's stored settings, which take precedence. */
export type SettingOrigin = 'patch' | 'saved'

export interface ValidationError {
  origin: SettingOrigin
  /** Absent if the layer is not a mapping. */
  key?: string
  /** States the actual value and the allowed values. */
  text: Localized
}

export interface ResolvedSettings<S> {
  /** A key with an invalid value has its default value. */
  values: S
  /** The layer that sets each key; unset keys are absent. */
  origins: Record<string, SettingOrigin>
  errors: ValidationError[]
}

/** Formats `value` as JSON. If `isSecret`, only the number of its items is visible. */
export function formatSettingValue(value: unknown, isSecret = false): string {
  if (isSecret) return JSON.stringify(Array.isArray(value) ? value.map(() => '***') : '***')
  return typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? String(value))
}

function formatInput(value: unknown, isSecret?: boolean): string {
  const text = maskUrls(formatSettingValue(value, isSecret))
  return text.length > 80 ? `${text.slice(0, 79)}…` : text
}

export type ValidationResult = { ok: true; value: unknown } | { ok: false; text: Localized }

/** Validates and coerces `input` for `key`. A `key` that `schema` lacks is an error. */
export function validateSetting<S>(schema: SettingsSchema<S>, key: string, input: unknown): ValidationResult {
  const info = schema.fields.get(key)
  if (!info) return { ok: false, text: formatUnknownKeyError(key, input, schema.fields) }
  const result = z.safeParse(schema.shape[key as keyof S] as SettingField<unknown>, input, { reportInput: true })
  if (result.success) return { ok: true, value: result.data }
  const [issue] = result.error.issues
  const reason = issue?.code === 'custom' ? (issue.params?.reason as Localized) : undefined
  const actual = formatInput(reason ? issue?.input : input, info.isSecret)
  // A masked value does not identify the invalid item.
  const itemNumber = info.isSecret && Array.isArray(input) && input.length > 1 && Number(issue?.path[0]) + 1
  return {
    ok: false,
    text: {
      en: `found ${actual}${itemNumber ? ` as item ${itemNumber}` : ''}${reason ? ` (${reason.en})` : ''}; allowed: ${info.allowed.en}`,
      zh: `${itemNumber ? `第 ${itemNumber} 项` : ''}现为 ${actual}${reason ? `（${reason.zh}）` : ''}；允许：${info.allowed.zh}`,
    },
  }
}

function formatUnknownKeyError(key: string, input: unknown, fields: ReadonlyMap<string, FieldInfo>): Localized {
  const keys = [...fields.keys()]
  const closestKey = findClosestName(key, keys)
  const actual = formatInput(input, fields.get(closestKey ?? '')?.isSecret)
  return {
    en: `unknown key, set to ${actual}${closestKey ? ` (did you mean ${closestKey}?)` : ''}; allowed keys: ${keys.join(', ')}`,
    zh: `未知的配置项，值为 ${actual}${closestKey ? `（是不是 ${closestKey}？）` : ''}；允许的配置项：${keys.join('、')}`,
  }
}

function formatInvalidLayerError(layer: unknown): Localized {
  return {
    en: `found ${formatInput(layer)}; allowed: one "key: value" a line, with an ASCII colon and a space after it, and no leading dash`,
    zh: `现为 ${formatInput(layer)}；允许：每行一个“key: value”，用英文冒号，冒号后留一个空格，行首不加短横线`,
  }
}

/** Merges the unvalidated `layers` over the defaults of `schema`. Never throws. */
export function resolveSettings<S>(
  schema: SettingsSchema<S>,
  layers: Partial<Record<SettingOrigin, unknown>>,
): ResolvedSettings<S> {
  const defaults = schema.defaults as Record<string, unknown>
  const values = { ...defaults }
  const origins: Record<string, SettingOrigin> = {}
  let errors: ValidationError[] = []
  for (const origin of ['patch', 'saved'] as const) {
    const layer = layers[origin] ?? {}
    if (!isRecord(layer)) {
      errors.push({ origin, text: formatInvalidLayerError(layer) })
      continue
    }
    for (const [key, input] of Object.entries(layer)) {
      const isKnownKey = schema.fields.has(key)
      if (isKnownKey && input == null) continue
      const result = validateSetting(schema, key, input)
      if (isKnownKey) {
        values[key] = result.ok ? result.value : defaults[key]
        origins[key] = origin
        // Drop the error of an overridden value.
        errors = errors.filter((error) => error.key !== key)
      }
      if (!result.ok) errors.push({ origin, key: maskUrls(key), text: result.text })
    }
  }
  return { values: values as S, origins, errors }
}

const ORIGIN_LABELS: Record<SettingOrigin, Localized> = {
  patch: { en: 'cordis.patch.yml', zh: 'cordis.patch.yml' },
  saved: { en: 'the saved settings', zh: '已保存的设置' },
}

/** Formats one line with the key, its origin, the actual value and the allowed values. */
export function formatValidationError({ origin, key = 'config', text }: ValidationError): Localized {
  return {
    en: `${key} in ${ORIGIN_LABELS[origin].en}: ${text.en}.`,
    zh: `${ORIGIN_LABELS[origin].zh} 中的 ${key}：${text.zh}。`,
  }
}
