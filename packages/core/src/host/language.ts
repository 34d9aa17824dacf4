import { type CommonSettings, type Language, getLocaleLanguage } from '../settings/index.ts'

let systemLocale: string | undefined

/** Returns `setting` unless it is `auto`; else the language of the first non-empty of `locales`, or of the system. */
export function selectLanguage(setting: CommonSettings['language'], ...locales: (string | undefined)[]): Language {
  if (setting !== 'auto') return setting
  return getLocaleLanguage(locales.find(Boolean) ?? (systemLocale ??= new Intl.PluralRules().resolvedOptions().locale))
}
