// The strings of terminations, and of the rules that apply to a whole task.
import type { BudgetLimits, Spending } from '@dsh-bridle/core/loops'
import type { Localized } from '@dsh-bridle/core/settings'
import { MINUTE } from '@dsh-bridle/core/utils'

const formatNumber = (value: number) => value.toLocaleString('en-US', { maximumFractionDigits: 2 })

type TaskSpending = Spending & { isEstimated: boolean }

const formatRatio = (spent: number, limit: number) =>
  formatNumber(spent) + (limit > 0 ? ` / ${formatNumber(limit)}` : '')
const formatTokens = ({ tokenCount }: Spending, limits: BudgetLimits) =>
  formatRatio(Math.round(tokenCount), limits.maxTokensPerTask)
const formatMinutes = ({ elapsedMs }: Spending, limits: BudgetLimits) =>
  formatRatio(elapsedMs / MINUTE, limits.maxMinutesPerTask)

export const TASK_DESCRIPTIONS = {
  'identical-subagents': (count: number) => ({
    en: `${count} subagents in a row with the same prompt brought nothing new and changed nothing.`,
    zh: `连续 ${count} 个提示词相同的子智能体既没有带来新信息，也没有产生新改动。`,
  }),
  'schedule-terminations': (count: number) => ({
    en: `${count} scheduled runs in a row were stopped, so the next ones are skipped until you send a message.`,
    zh: `定时任务已连续 ${count} 次被停止，在你发送消息之前，后续的触发都会跳过。`,
  }),
  'token-budget': (limit: number) => ({
    en: `This task has spent its budget of ${formatNumber(limit)} tokens.`,
    zh: `当前任务的 ${formatNumber(limit)} 个 token 预算已用完。`,
  }),
  'token-budget-low': (limit: number) => ({
    en: `This task has spent 80% of its budget of ${formatNumber(limit)} tokens.`,
    zh: `当前任务的 ${formatNumber(limit)} 个 token 预算已用掉 80%。`,
  }),
  'time-budget': (limit: number) => ({
    en: `This task has spent its budget of ${formatNumber(limit)} min.`,
    zh: `当前任务的 ${formatNumber(limit)} 分钟预算已用完。`,
  }),
  'time-budget-low': (limit: number) => ({
    en: `This task has spent 80% of its budget of ${formatNumber(limit)} min.`,
    zh: `当前任务的 ${formatNumber(limit)} 分钟预算已用掉 80%。`,
  }),
}

const REPORT_ADVICE = { en: 'Tell the user what is done and what is left.', zh: '请告诉用户哪些已完成、哪些还没做。' }
const LOW_BUDGET_ADVICE = {
  en: 'Finish the most important part now and leave the files in a working state. The task ends when the budget is spent.',
  zh: '请立即完成最重要的部分，并让文件保持可用。预算用完后任务即结束。',
}

export const TASK_ADVICE: Record<keyof typeof TASK_DESCRIPTIONS, Localized> = {
  'identical-subagents': {
    en: 'Use the results you have, or change the prompt. If you are stuck, tell the user.',
    zh: '请使用已有的结果，或修改提示词。如果卡住了，请告诉用户。',
  },
  'schedule-terminations': REPORT_ADVICE,
  'token-budget': REPORT_ADVICE,
  'token-budget-low': LOW_BUDGET_ADVICE,
  'time-budget': REPORT_ADVICE,
  'time-budget-low': LOW_BUDGET_ADVICE,
}

const en = {
  noticeLabels: { summary: 'loop-guard asked for a summary', final: 'loop-guard is ending the turn' },
  formatChangedFiles: (paths: string[], omittedCount: number) =>
    `Files changed while stuck: ${paths.join(', ')}${omittedCount > 0 ? ` and ${omittedCount} more` : ''}.`,
  formatQueuedCount: (count: number) => `Queued messages left waiting: ${count}. Send a message to run them.`,
  goalResumeHint: 'The goal is on hold: "/goal resume" continues it.',
  resultKept:
    'Background work has reported, and its result is kept. loop-guard stopped this task: send a message to continue.',
  taskStopped: 'Its task was stopped.',
  timeoutMark: '[interrupted by loop-guard: time budget spent]',
  formatSubagentStop: (sessionId: string, description: string) => `Stopped subagent ${sessionId}: ${description}`,
  formatChildStop: (message: string) => `loop-guard stopped a subagent of this call. Its last message:\n${message}`,
  formatSpending: (spending: TaskSpending, limits: BudgetLimits) =>
    `This task: ${formatTokens(spending, limits)} tokens${spending.isEstimated ? ' (estimated)' : ''}, ${formatMinutes(spending, limits)} minutes.`,
}

export type StopStrings = typeof en

const zh: StopStrings = {
  noticeLabels: { summary: 'loop-guard 要求模型做总结', final: 'loop-guard 正在结束本轮' },
  formatChangedFiles: (paths, omittedCount) =>
    `卡住期间改动的文件：${paths.join('、')}${omittedCount > 0 ? `，另有 ${omittedCount} 个` : ''}。`,
  formatQueuedCount: (count) => `还有 ${count} 条消息在排队，再发一条消息即可让它们运行。`,
  goalResumeHint: '目标已暂停：输入“/goal resume”可继续。',
  resultKept: '后台工作已有结果，结果已保留。loop-guard 已停止当前任务：发送消息即可继续。',
  taskStopped: '它所属的任务已被停止。',
  timeoutMark: '[时间预算已用完，被 loop-guard 中断]',
  formatSubagentStop: (sessionId, description) => `已停止子智能体 ${sessionId}：${description}`,
  formatChildStop: (message) => `loop-guard 停止了这次调用的一个子智能体。它的最后一条消息：\n${message}`,
  formatSpending: (spending, limits) =>
    `当前任务：${formatTokens(spending, limits)} 个 token${spending.isEstimated ? '（估算）' : ''}，${formatMinutes(spending, limits)} 分钟。`,
}

export const stopStrings = { en, zh }
