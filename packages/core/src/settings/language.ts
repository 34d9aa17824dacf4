export type Language = 'en' | 'zh'

/** One value for each supported language. */
export type Localized<T = string> = Readonly<Record<Language, T>>

/** The language for a locale tag such as `zh-CN` or `zh_TW.UTF-8`. */
export function getLocaleLanguage(locale: string): Language {
  return /^zh(?![a-z])/i.test(locale) ? 'zh' : 'en'
}
