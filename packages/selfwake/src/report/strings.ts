// Shared by the plugin and its client.
import type { Localized } from '@dsh-bridle/core/settings'
import { formatCount, formatInteger } from '../strings/numbers.ts'
import type { Report, ReportCategory } from './types.ts'

const en = {
  title: 'While you were away',
  empty: 'Nothing happened while you were away.',
  truncated: 'Earlier alerts are not listed.',
  categories: {
    waiting: 'Waiting for you',
    failure: 'Failed',
    stop: 'Stopped',
    loss: 'Code may be lost',
    finished: 'Finished',
  } satisfies Record<ReportCategory, string>,
  interrupted: {
    approval: 'Was waiting for your approval. Send a message to continue.',
    question: 'Was waiting for your answer. Send a message to continue.',
  },
  formatLoss: (lineCount: number | undefined, isRestored: boolean) =>
    `Likely loss of code${lineCount ? `: ${formatCount(lineCount, 'line')}` : ''}.${isRestored ? ' Restored.' : ''}`,
  formatConversationCount: (count: number) => formatCount(count, 'conversation'),
  formatTokenCount: (count: number) => formatCount(count, 'token'),
  formatOmittedCount: (count: number) => `Earlier finished tasks: ${formatInteger(count)}.`,
  formatUnreadCount: (count: number) => `${formatInteger(count)} unread`,
  unread: 'Unread',
  close: 'Close',
  loading: 'Loading…',
  cannotOpen: 'This conversation is archived, deleted or in another DSH profile, so it cannot be opened here.',
}

export type ReportStrings = typeof en

const zh: ReportStrings = {
  title: '你不在的时候',
  empty: '你不在的时候没有发生什么。',
  truncated: '更早的提醒没有列出。',
  categories: { waiting: '等你处理', failure: '失败', stop: '被终止', loss: '代码可能丢失', finished: '已完成' },
  interrupted: { approval: '当时在等你审批。发一条消息即可继续。', question: '当时在等你回答。发一条消息即可继续。' },
  formatLoss: (lineCount, isRestored) =>
    `可能丢失了${lineCount ? ` ${formatInteger(lineCount)} 行` : ''}代码。${isRestored ? '已恢复。' : ''}`,
  formatConversationCount: (count) => `${formatInteger(count)} 个对话`,
  formatTokenCount: (count) => `${formatInteger(count)} token`,
  formatOmittedCount: (count) => `更早完成的任务：${formatInteger(count)} 个。`,
  formatUnreadCount: (count) => `${formatInteger(count)} 条未读`,
  unread: '未读',
  close: '关闭',
  loading: '加载中…',
  cannotOpen: '这个对话已归档、已删除或属于另一个 DSH profile，无法在这里打开。',
}

export const reportStrings: Localized<ReportStrings> = { en, zh }

/** Joins the parts that are not empty, and appends `tokenCount` unless it is 0. */
export const formatFacts = (strings: ReportStrings, parts: (string | undefined)[], tokenCount: number) =>
  [...parts, tokenCount && strings.formatTokenCount(tokenCount)].filter(Boolean).join(' · ')

export function formatReportSummary(report: Report, formatTime: (timestamp: number) => string): string {
  const strings = reportStrings[report.language]
  const interval = [...new Set([report.startedAt, report.endedAt].map((time) => formatTime(time)))].join(' – ')
  const conversationCount = strings.formatConversationCount(report.conversations.length)
  return formatFacts(strings, [interval, conversationCount], report.tokenCount)
}
