import type { Alert, AlertKind } from '@dsh-bridle/core/gates'
import type { Localized } from '@dsh-bridle/core/settings'
import { createDurationFormatter } from '../strings/duration.ts'
import { formatCount, formatInteger } from '../strings/numbers.ts'

const formatEnglishDuration = createDurationFormatter(['d', 'h', 'min', 's'])
const formatChineseDuration = createDurationFormatter(['天', '小时', '分钟', '秒'])

const getDurationMs = ({ startedAt, endedAt, timestamp }: Alert, now: number) =>
  (endedAt ?? now) - (startedAt ?? timestamp)

/** Explanations of the provider's HTTP status. */
const STATUS_CAUSES: Record<number, Localized> = {
  401: { en: 'the API key was rejected', zh: 'API 密钥被拒绝' },
  402: { en: 'the account is out of credit', zh: '账户余额不足' },
  403: { en: 'access was denied', zh: '没有访问权限' },
  429: { en: 'a rate limit or quota was reached', zh: '触发了限流或配额' },
}

function listCauses({ errorCode, httpStatus }: Alert, language: keyof Localized): string[] {
  const causes = httpStatus ? [STATUS_CAUSES[httpStatus]?.[language], `HTTP ${httpStatus}`] : []
  return [...causes, errorCode === `HTTP_${httpStatus}` ? undefined : errorCode].flatMap((cause) => cause ?? [])
}

const en = {
  titles: {
    approval: 'DSH is waiting for your approval',
    question: 'DSH has a question for you',
    failure: 'DSH: a task failed',
    crash: 'DSH: a task was cut off',
    stall: 'DSH: a task is stalled',
    stop: 'DSH: loop-guard stopped a task',
    loss: 'DSH: code may have been lost',
    finished: 'DSH: a task finished',
  } satisfies Record<AlertKind, string>,
  formatSummaryTitle: (alertCount: number, conversationCount: number) =>
    `DSH: ${alertCount} alerts in ${formatCount(conversationCount, 'conversation')}`,
  /** What happened. It contains no conversation text. */
  formatEvent(alert: Alert, now: number): string {
    const duration = formatEnglishDuration(getDurationMs(alert, now))
    const { tokenCount, lostLineCount, rule } = alert
    switch (alert.kind) {
      case 'approval':
        return 'Waiting for your approval.'
      case 'question':
        return 'Waiting for your answer to a question.'
      case 'failure':
        return `Failed: ${listCauses(alert, 'en').join(', ')}.`
      case 'crash':
        return 'Cut off: DSH exited during the turn.'
      case 'stall':
        return `No activity for ${duration}.`
      case 'stop':
        return `Stopped by loop-guard${rule ? ` (${rule})` : ''}.`
      case 'loss':
        return `Likely loss of code${lostLineCount ? `: ${formatCount(lostLineCount, 'line')}` : ''}. /placeholders lists the backup.`
      case 'finished':
        return `${alert.isGoal ? 'Goal completed' : 'Finished'} in ${duration}${tokenCount ? `, ${formatCount(tokenCount, 'token')}` : ''}.`
    }
  },
  formatQuotation: (text: string) => `“${text}”`,
  formatAttempt: (channelId: string, alertCount: number, result: string) =>
    `${formatCount(alertCount, 'alert')} via ${channelId}. ${result}`,
  formatUnsentCount: (count: number) => `Alerts not yet sent: ${count}.`,
  formatRetry: (time: string) => `The next attempt is not before ${time}.`,
  formatLastAttempt: (time: string, text: string) => `Last alert notification, ${time}: ${text}`,
}

export type AlertStrings = typeof en

const zh: AlertStrings = {
  titles: {
    approval: 'DSH 正在等你审批',
    question: 'DSH 有问题要问你',
    failure: 'DSH：任务失败',
    crash: 'DSH：任务被中断',
    stall: 'DSH：任务没有动静',
    stop: 'DSH：loop-guard 终止了任务',
    loss: 'DSH：代码可能丢失',
    finished: 'DSH：任务已完成',
  },
  formatSummaryTitle: (alertCount, conversationCount) => `DSH：${conversationCount} 个对话有 ${alertCount} 条提醒`,
  formatEvent(alert, now) {
    const duration = formatChineseDuration(getDurationMs(alert, now))
    const { tokenCount, lostLineCount, rule } = alert
    switch (alert.kind) {
      case 'approval':
        return '正在等你审批。'
      case 'question':
        return '正在等你回答问题。'
      case 'failure':
        return `失败：${listCauses(alert, 'zh').join('，')}。`
      case 'crash':
        return '被中断：DSH 在这一轮进行中退出了。'
      case 'stall':
        return `已有 ${duration}没有动静。`
      case 'stop':
        return `被 loop-guard 终止${rule ? `（${rule}）` : ''}。`
      case 'loss':
        return `可能丢失了${lostLineCount ? ` ${lostLineCount} 行` : ''}代码。/placeholders 可列出备份。`
      case 'finished':
        return `${alert.isGoal ? '目标已完成' : '已完成'}，用时 ${duration}${tokenCount ? `，消耗 ${formatInteger(tokenCount)} token` : ''}。`
    }
  },
  formatQuotation: (text) => `“${text}”`,
  formatAttempt: (channelId, alertCount, result) => `${alertCount} 条提醒，渠道 ${channelId}。${result}`,
  formatUnsentCount: (count) => `尚未发出的提醒：${count} 条。`,
  formatRetry: (time) => `最早在 ${time} 重试。`,
  formatLastAttempt: (time, text) => `上次提醒通知（${time}）：${text}`,
}

export const alertStrings: Localized<AlertStrings> = { en, zh }
