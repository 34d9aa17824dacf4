import * as z from 'zod/mini'
import { defineEnum, type SettingField, type FieldInfo, fieldRegistry } from './fields.ts'
import type { Language } from './language.ts'

export interface CommonSettings {
  language: 'auto' | Language
}

/** The single definition of each setting's type, default value and description. */
export interface SettingsSchema<S> {
  shape: { readonly [K in keyof S]: SettingField<S[K]> }
  /** Every key in the order of the form and the manual. */
  fields: ReadonlyMap<string, FieldInfo>
  defaults: S
}

export type InferSettings<T> = T extends SettingsSchema<infer S> ? S : never

/** Combines `pluginFields` with the fields of `CommonSettings`. */
export function defineSettingsSchema<S extends object>(
  pluginFields: { [K in keyof S]: SettingField<S[K]> },
): SettingsSchema<S & CommonSettings> {
  const shape: Record<string, SettingField<unknown>> = {
    ...pluginFields,
    language: defineEnum('auto', {
      choices: {
        auto: { en: 'Automatic', zh: '自动' },
        en: { en: 'English', zh: 'English' },
        zh: { en: '中文', zh: '中文' },
      },
      label: { en: 'Language', zh: '语言' },
      help: {
        en: 'For all that you or the model read. Automatic follows DSH, then the browser, then the system.',
        zh: '你和模型看到的所有文字都用这种语言。“自动”依次跟随 DSH、浏览器和系统。',
      },
    }),
  }
  const entries = Object.entries(shape)
  type AllSettings = S & CommonSettings
  return {
    shape: shape as SettingsSchema<AllSettings>['shape'],
    fields: new Map(entries.map(([key, type]) => [key, fieldRegistry.get(type) as FieldInfo])),
    defaults: Object.fromEntries(entries.map(([key, type]) => [key, z.parse(type, undefined)])) as AllSettings,
  }
}
