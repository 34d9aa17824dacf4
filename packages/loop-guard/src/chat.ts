// The items of loop-guard's row in the chat.
import type { ChatItem, TurnEntry } from '@dsh-bridle/core/host'
import type { Language, Localized } from '@dsh-bridle/core/settings'
import { type Intervention, parseInterventions } from './interventions.ts'
import { strings } from './strings.ts'

const formatCount = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`

const en = {
  formatReminders: (count: number) => `sent ${formatCount(count, 'reminder')}`,
  formatDenials: (count: number) => `denied ${formatCount(count, 'call')}`,
  formatSteps(steps: string[], isTerminated: boolean, isSubagent: boolean): string {
    const text = steps.join(', ').replace(/^./, (letter) => letter.toUpperCase())
    if (!isTerminated) return `${text}${isSubagent ? ' (subagent)' : ''}.`
    const target = isSubagent ? 'a subagent' : 'the turn'
    return text ? `${text}, then stopped ${target}.` : `Stopped ${target}.`
  },
  formatCut: (isSubagent: boolean): string => (isSubagent ? "Cut a subagent's message." : 'Cut the message.'),
  retained: ' This text was kept:',
  discarded: ' Its tool call did not run.',
}

const CHAT_STRINGS: Localized<typeof en> = {
  en,
  zh: {
    formatReminders: (count) => `已提醒 ${count} 次`,
    formatDenials: (count) => `已拒绝 ${count} 次调用`,
    formatSteps(steps, isTerminated, isSubagent) {
      if (!isTerminated) return `${steps.join('，')}${isSubagent ? '（子智能体）' : ''}。`
      const target = isSubagent ? '一个子智能体' : '本轮'
      return steps.length > 0 ? `${steps.join('，')}，随后终止了${target}。` : `已终止${target}。`
    },
    formatCut: (isSubagent) => (isSubagent ? '已截断子智能体的消息。' : '已截断这条消息。'),
    retained: '保留的内容：',
    discarded: '其中的工具调用没有执行。',
  },
}

type InterventionEntry = TurnEntry & Intervention

/** Each cut is an item. Other entries share one per call, or per rule if the rule covers several calls. */
function getGroupKey({ id, turn, kind, isSubagent, trigger: { rule, call } }: InterventionEntry): string {
  return kind === 'cut' ? id : JSON.stringify([turn, isSubagent, rule === 'response-cluster' ? rule : (call ?? rule)])
}

function describeCut({ fields, isSubagent = false }: InterventionEntry, language: Language) {
  const { formatCut, retained, discarded } = CHAT_STRINGS[language]
  const text = formatCut(isSubagent)
  if (fields.blockKind === 'arguments') return { text: text + discarded }
  const quotation = typeof fields.retainedText === 'string' ? fields.retainedText.trim() : ''
  return quotation ? { text: text + retained, quotation } : { text }
}

function describeEscalation(group: InterventionEntry[], language: Language): Pick<ChatItem, 'text' | 'tone'> {
  const { formatReminders, formatDenials, formatSteps } = CHAT_STRINGS[language]
  const { reminder, denial, termination } = Object.groupBy(group, ({ kind }) => kind)
  const steps = [reminder && formatReminders(reminder.length), denial && formatDenials(denial.length)]
  return {
    tone: termination ? 'bad' : 'warn',
    text: formatSteps(
      steps.filter((step) => step !== undefined),
      termination !== undefined,
      group.some(({ isSubagent }) => isSubagent),
    ),
  }
}

export function createChatItems(entries: readonly TurnEntry[], language: Language): ChatItem[] {
  const interventions = entries.flatMap((entry) =>
    parseInterventions([entry]).map((parsed) => ({ ...entry, ...parsed })),
  )
  return [...Map.groupBy(interventions, getGroupKey)].map(([id, group]): ChatItem => {
    const latest = group.findLast(({ kind }) => kind === 'termination') ?? (group.at(-1) as InterventionEntry)
    const { turn, kind, trigger } = latest
    return {
      id,
      turn,
      tone: 'warn',
      reason: strings[language].formatTrigger(trigger),
      code: trigger.call,
      ...(kind === 'cut' ? describeCut(latest, language) : describeEscalation(group, language)),
    }
  })
}
