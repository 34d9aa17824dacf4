import {
  defineNumber,
  defineEnum,
  defineInteger,
  defineStringList,
  defineSettingsSchema,
  defineString,
  defineBoolean,
} from '../../src/settings/index.ts'

const description = { label: { en: 'Label', zh: '名称' }, help: { en: 'Help', zh: '说明' } }
const rejectParentheses = (entry) => (entry.includes('(') ? { en: 'unclosed bracket', zh: '括号未闭合' } : undefined)

/** A plugin with one setting of each type. */
export const example = {
  id: 'loop-guard',
  schema: defineSettingsSchema({
    warnAt: defineInteger(3, description),
    hour: defineInteger(0, { ...description, max: 23 }),
    seconds: defineNumber(60, { ...description, isMinExclusive: true }),
    enabled: defineBoolean(true, description),
    mode: defineEnum('deny', { ...description, choices: { deny: description.label, ask: description.label } }),
    device: defineString('', description),
    file: defineString('', { ...description, isPath: true }),
    patterns: defineStringList({ ...description, check: rejectParentheses }),
  }),
}
