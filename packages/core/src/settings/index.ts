export {
  defineNumber,
  defineEnum,
  defineInteger,
  type FieldInfo,
  defineStringList,
  type TextValidator,
  defineString,
  defineBoolean,
} from './fields.ts'
export { type Language, type Localized, getLocaleLanguage } from './language.ts'
export { findClosestName } from './closest-name.ts'
export {
  validateSetting,
  formatSettingValue,
  formatValidationError,
  type SettingOrigin,
  type ValidationError,
  type ResolvedSettings,
  resolveSettings,
} from './resolve.ts'
export { type CommonSettings, type SettingsSchema, type InferSettings, defineSettingsSchema } from './schema.ts'
