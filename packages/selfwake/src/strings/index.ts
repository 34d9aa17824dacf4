import type { Localized } from '@dsh-bridle/core/settings'
import { en } from './en.ts'
import { zh } from './zh.ts'

export type SelfwakeStrings = typeof en

export const stringsByLanguage: Localized<SelfwakeStrings> = { en, zh }
