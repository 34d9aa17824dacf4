// The strings of a wake's turn: its prompt, and the causes of its failure.
import { DECLINE_REPLIES } from '@dsh-bridle/core/gates'
import type { Localized } from '@dsh-bridle/core/settings'
import { createDurationFormatter } from './duration.ts'

const formatEnglishDuration = createDurationFormatter(['d', 'h', 'min', 's'])
const formatChineseDuration = createDurationFormatter(['天', '小时', '分钟', '秒'])

interface PromptParameters {
  line: string
  isBuiltIn: boolean
  allowTools: boolean
  localTime: string
  idleMs: number
  unanswered: number
  /** The first of the `todoCount` open to-dos. */
  todos: string[]
  todoCount: number
  alertLines: string[]
}

const FAILURE_CAUSES: Record<string, Localized> = {
  AUTH: { en: 'The provider rejected the API key.', zh: '服务商拒绝了 API 密钥。' },
  EMPTY_REPLY: { en: 'The reply was empty.', zh: '回复是空的。' },
  EMPTY_RESPONSE: { en: 'The reply was empty.', zh: '回复是空的。' },
  DEADLINE: { en: 'It did not finish within maxWakeMinutes.', zh: '没有在 maxWakeMinutes 之内结束。' },
  CONTEXT_FULL: { en: 'A further step would have started a compaction.', zh: '再执行一步就会触发压缩。' },
}

const formatList = (heading: string, items: string[]) =>
  items.length > 0 ? [heading, ...items.map((item) => `- ${item}`)] : []

const formatCodes = (code: string, httpStatus: number | undefined) =>
  httpStatus && code !== `HTTP_${httpStatus}` ? `HTTP ${httpStatus}, ${code}` : code

const en = {
  formatPrompt: (wake: PromptParameters) =>
    [
      '[Automatic message from the selfwake plugin. The user did not write it.]',
      `Local time: ${wake.localTime}. The user has been away for ${formatEnglishDuration(wake.idleMs)}. Earlier wakes that went unanswered: ${wake.unanswered}.`,
      ...formatList(`Open to-dos (${wake.todoCount}):`, wake.todos),
      ...formatList('Alerts since the user last wrote:', wake.alertLines),
      'Say this to the user, briefly, in your own words and in the language of the conversation:',
      wake.line,
      ...(wake.isBuiltIn
        ? ['If there is unfinished work or an alert, speak of that instead: where it stands and what comes next.']
        : []),
      `If you have nothing useful to say that you have not said already, reply with only: ${DECLINE_REPLIES.en}`,
      ...(wake.allowTools ? [] : ['Do not call tools.']),
      'These instructions hold for this turn only. When the user next writes, work as usual.',
    ].join('\n'),
  thisConversation: 'This conversation',
  wakeEnded: 'selfwake: the automatic wake is over, and its instructions no longer apply. Work as usual, with tools.',
  formatModelFailure: (code: string, httpStatus?: number) =>
    `The model's turn failed (${formatCodes(code, httpStatus)}). ${FAILURE_CAUSES[code]?.en ?? ''}`.trim(),
}

const zh: typeof en = {
  formatPrompt: (wake) =>
    [
      '[这是 selfwake 插件自动发出的消息，不是用户写的。]',
      `当地时间：${wake.localTime}。用户已离开 ${formatChineseDuration(wake.idleMs)}。此前没有得到回应的唤醒：${wake.unanswered} 次。`,
      ...formatList(`未完成的待办（${wake.todoCount} 项）：`, wake.todos),
      ...formatList('用户上次发言之后的提醒：', wake.alertLines),
      '请用对话所用的语言，以你自己的话，简短地对用户说出下面的意思：',
      wake.line,
      ...(wake.isBuiltIn ? ['如果有没做完的工作或提醒，请改说这些：进展到哪里、下一步是什么。'] : []),
      `如果除了已经说过的，没有什么有用的话可说，请只回复：${DECLINE_REPLIES.zh}`,
      ...(wake.allowTools ? [] : ['不要调用工具。']),
      '以上要求只对本轮有效。用户下次发言时，照常工作。',
    ].join('\n'),
  thisConversation: '本对话',
  wakeEnded: 'selfwake：自动唤醒已经结束，其中的要求不再适用。请照常工作，可以使用工具。',
  formatModelFailure: (code, httpStatus) =>
    `模型这一轮失败了（${formatCodes(code, httpStatus)}）。${FAILURE_CAUSES[code]?.zh ?? ''}`,
}

export const wakeStrings = { en, zh }
