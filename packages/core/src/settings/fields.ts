import * as z from 'zod/mini'
import type { Localized } from './language.ts'

/** A key's label and help text in the settings form. */
export interface SettingDescription {
  label: Localized
  help: Localized
  /** The form shows common keys first, and collapses the others. */
  common?: boolean
  /** Only the key's own control in the form shows the value. */
  isSecret?: boolean
  /** The value lists provider ids. The form offers those of the running DSH, and an entry that matches none is reported. */
  isProviderList?: boolean
}

/** Returns why `text` is invalid, or `undefined` if it is valid. */
export type TextValidator = (text: string) => Localized | undefined

export interface FieldInfo extends SettingDescription {
  control: 'number' | 'switch' | 'choice' | 'text' | 'list'
  defaultValue: unknown
  /** The text after "allowed: " in a validation error. */
  allowed: Localized
  choices?: Readonly<Record<string, Localized>>
  /** The value is a path or a list of paths, in which a leading `~` expands to the home directory. */
  isPath?: boolean
}

export const fieldRegistry = z.registry<FieldInfo>()

export type SettingField<T> = z.ZodMiniType<T>

/**
 * Registers a field. `coerceInput` converts the raw input, or `info.defaultValue` if unset, and `type` validates it.
 */
function defineField<T>(
  type: z.ZodMiniType<T>,
  coerceInput: (input: unknown) => unknown,
  info: FieldInfo,
): SettingField<T> {
  const schema = z.pipe(
    z.transform((input: unknown) => coerceInput(input ?? info.defaultValue)),
    type,
  )
  fieldRegistry.add(schema, info)
  return schema
}

// NFKC converts the full-width digits and letters of Chinese input methods to ASCII.
const normalizeInput = (text: string) => text.normalize('NFKC').trim().toLowerCase()

const DECIMAL_PATTERN = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)$/

export interface NumberRange {
  /** Defaults to 0. */
  min?: number
  max?: number
  isMinExclusive?: boolean
}

function defineNumericField(
  isInteger: boolean,
  defaultValue: number,
  options: SettingDescription & NumberRange,
): SettingField<number> {
  const { min = 0, max, isMinExclusive = false, ...description } = options
  const bounds = [isMinExclusive ? z.gt(min) : z.gte(min), ...(max === undefined ? [] : [z.lte(max)])]
  const allowed = {
    en: `${isInteger ? 'a whole number' : 'a number'}, ${isMinExclusive ? 'above' : 'at least'} ${min}${max === undefined ? '' : ` and at most ${max}`}`,
    zh: `${isMinExclusive ? '大于' : '不小于'} ${min} ${max === undefined ? '' : `且不大于 ${max} `}的${isInteger ? '整数' : '数字'}`,
  }
  return defineField(
    (isInteger ? z.int() : z.number()).check(...bounds),
    (input) =>
      typeof input === 'string' && DECIMAL_PATTERN.test(normalizeInput(input)) ? Number(normalizeInput(input)) : input,
    { ...description, control: 'number', defaultValue, allowed },
  )
}

export const defineInteger = (defaultValue: number, options: SettingDescription & NumberRange) =>
  defineNumericField(true, defaultValue, options)

export const defineNumber = (defaultValue: number, options: SettingDescription & NumberRange) =>
  defineNumericField(false, defaultValue, options)

const BOOLEAN_LITERALS = new Map([
  ...['true', 'yes', 'on', '1'].map((literal) => [literal, true] as const),
  ...['false', 'no', 'off', '0'].map((literal) => [literal, false] as const),
])

export function defineBoolean(defaultValue: boolean, description: SettingDescription): SettingField<boolean> {
  return defineField(
    z.boolean(),
    (input) => (typeof input === 'object' ? input : BOOLEAN_LITERALS.get(normalizeInput(String(input)))),
    {
      ...description,
      control: 'switch',
      defaultValue,
      allowed: { en: 'true or false', zh: 'true 或 false' },
    },
  )
}

/** Accepts a key of `options.choices`. The keys must be lower-case; the values are their labels in the form. */
export function defineEnum<K extends string>(
  defaultValue: NoInfer<K>,
  options: SettingDescription & { choices: Record<K, Localized> },
): SettingField<K> {
  const keys = Object.keys(options.choices) as K[]
  return defineField(z.literal(keys), (input) => (typeof input === 'string' ? normalizeInput(input) : input), {
    ...options,
    control: 'choice',
    defaultValue,
    allowed: { en: keys.join(', '), zh: keys.join('、') },
  })
}

export interface StringFieldOptions extends SettingDescription {
  check?: TextValidator
  allowed?: Localized
  isPath?: boolean
}

function createStringSchema(validate: TextValidator | undefined) {
  return z.string().check((payload) => {
    const reason = validate?.(payload.value)
    if (reason) payload.issues.push({ code: 'custom', input: payload.value, params: { reason } })
  })
}

function coerceToString(input: unknown): unknown {
  if (typeof input === 'number') return String(input)
  // YAML parses an unquoted `[PC]` as a sequence with one item.
  if (Array.isArray(input) && input.length === 1 && typeof input[0] === 'string') return `[${input[0]}]`
  return input
}

/** A trimmed string. The empty string means unset, and is not passed to `check`. */
export function defineString(
  defaultValue: string,
  { check: validate, ...options }: StringFieldOptions,
): SettingField<string> {
  const coerceInput = (input: unknown) => {
    const value = options.isPath ? input : coerceToString(input)
    return typeof value === 'string' ? value.trim() : value
  }
  return defineField(
    createStringSchema((value) => (value === '' ? undefined : validate?.(value))),
    coerceInput,
    {
      allowed: options.isPath ? { en: 'a path', zh: '一个路径' } : { en: 'text', zh: '文本' },
      ...options,
      control: 'text',
      defaultValue,
    },
  )
}

/** A string array, empty by default. A scalar becomes a one-item array, and `check` validates each item. */
export function defineStringList({ check: validate, ...options }: StringFieldOptions): SettingField<string[]> {
  const coerceInput = (input: unknown) =>
    (Array.isArray(input) ? input : [input]).filter((item) => item !== null).map(coerceToString)
  return defineField(z.array(createStringSchema(validate)), coerceInput, {
    allowed: { en: 'a text or a list of texts', zh: '一段文本或文本列表' },
    ...options,
    control: 'list',
    defaultValue: [],
  })
}
