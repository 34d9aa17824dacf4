// The endpoint behind the row that a plugin shows under a turn in DSH's chat.
import { hash } from 'node:crypto'
import * as z from 'zod/mini'
import type { CommonSettings, Language, Localized } from '../settings/index.ts'
import type { JournalEntry } from '../storage/index.ts'
import { defineEndpoint } from './endpoints.ts'
import type { Host } from './host.ts'
import { selectLanguage } from './language.ts'

/** One line of a row. Its text quotes the model and files, so it is rendered as text, never as markup. */
export interface ChatItem {
  /** Unique in the turn, and stable while later entries change the item. */
  id: string
  turn: number
  tone: 'bad' | 'warn' | 'good' | 'neutral'
  /** A sentence before `text`. It is omitted if the turn's error message contains it. */
  reason?: string | undefined
  text: string
  /** A path or call. Where `reason` or `text` has it in backticks, it is rendered as code. */
  code?: string | undefined
  /** A block of text under the line. */
  quotation?: string | undefined
  /** Adds `BackupActions`. */
  backup?: { backupId: number; restoreLabel?: string | undefined } | undefined
}

export interface ChatResponse {
  /** A request with this `digest` gets `null` while the response is unchanged. */
  digest: string
  language: Language
  items: ChatItem[]
}

const MAX_TURN_ITEM_COUNT = 8
/** Items with a lower rank are retained first. */
const TONE_RANKS = { bad: 0, warn: 1, good: 2, neutral: 3 }

const formatOmission: Localized<(count: number) => string> = {
  en: (count) => `and ${count} more`,
  zh: (count) => `另有 ${count} 项`,
}

const CHAT_ENDPOINTS = {
  chat: defineEndpoint(
    z.object({ conversation: z.string(), locale: z.string(), digest: z.optional(z.string()) }),
  ).returns<ChatResponse | null>(),
}

export type ChatEndpoints = typeof CHAT_ENDPOINTS

/** Retains the `MAX_TURN_ITEM_COUNT` most severe items of each turn, in their order, and counts the others. */
export function limitChatItems(items: readonly ChatItem[], language: Language): ChatItem[] {
  return [...Map.groupBy(items, ({ turn }) => turn)].flatMap(([turn, turnItems]): ChatItem[] => {
    const omittedItems = new Set(
      turnItems
        .toSorted((first, second) => TONE_RANKS[first.tone] - TONE_RANKS[second.tone])
        .slice(MAX_TURN_ITEM_COUNT),
    )
    if (omittedItems.size === 0) return turnItems
    return [
      ...turnItems.filter((item) => !omittedItems.has(item)),
      { id: 'omitted', turn, tone: 'neutral', text: formatOmission[language](omittedItems.size) },
    ]
  })
}

export type TurnEntry = JournalEntry & { turn: number }

/** Serves `chat`. `createItems` receives the entries of `pluginId` in the conversation's turns, oldest first. */
export function registerChatEndpoint<S extends CommonSettings>(
  host: Host<S>,
  pluginId: string,
  createItems: (entries: TurnEntry[], language: Language) => ChatItem[] | Promise<ChatItem[]>,
): void {
  host.registerEndpoints(CHAT_ENDPOINTS, {
    async chat({ conversation, locale, digest: clientDigest }) {
      const language = selectLanguage(host.settings.language, locale)
      const entries = await host.journal.readEntries({ plugin: pluginId, conversation })
      const turnEntries = entries.filter((entry): entry is TurnEntry => entry.turn !== undefined).reverse()
      const items = limitChatItems(await createItems(turnEntries, language), language)
      const digest = hash('sha256', JSON.stringify([language, items]))
      return digest === clientDigest ? null : { digest, language, items }
    },
  })
}
