// The item of selfwake's row in the chat. DSH 0.2 titles a wake's turn "Execution requested", without its origin.
import { type ChatItem, type Host, isFromPlugin, registerChatEndpoint, type TurnEntry } from '@dsh-bridle/core/host'
import type { Language, Localized } from '@dsh-bridle/core/settings'
import { id, type Settings } from './settings.ts'
import { stringsByLanguage } from './strings/index.ts'

const CHAT_STRINGS: Localized<{ automatic: string; manual: string }> = {
  en: {
    automatic: 'Automatic wake: this turn started after a quiet period, without a message from you.',
    manual: 'Test wake, which you asked for.',
  },
  zh: { automatic: '自动唤醒：这一轮在一段空闲之后自动开始，并非由你的消息发起。', manual: '你手动触发的测试唤醒。' },
}

export function createChatItems(entries: readonly TurnEntry[], language: Language): ChatItem[] {
  const { automatic, manual } = CHAT_STRINGS[language]
  return entries.flatMap(({ id: entryId, kind, turn, timestamp }): ChatItem[] => {
    if (kind !== 'wake-turn') return []
    const wake = entries.find((entry) => entry.kind === 'wake' && entry.timestamp >= timestamp)?.fields
    const isManual = wake?.isManual === true && Number(wake.startedAt) <= timestamp
    return [{ id: entryId, turn, tone: 'neutral', text: isManual ? manual : automatic }]
  })
}

export function registerChatRows(host: Host<Settings>): void {
  // A `wake` entry does not identify the turn: it is written after the outcome, when the next turn may have begun.
  host.on('agent/inbox/claimed', ({ agent, message: { source } }) => {
    const isWakePrompt = Object.values(stringsByLanguage).some(({ promptSummary }) => promptSummary === source.summary)
    if (isWakePrompt && isFromPlugin(id, source)) host.recordEntry(agent, { kind: 'wake-turn', fields: {} })
  })
  registerChatEndpoint(host, id, createChatItems)
}
