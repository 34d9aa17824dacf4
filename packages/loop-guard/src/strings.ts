import type { Localized } from '@dsh-bridle/core/settings'
import { getCauseAdvice } from './cause-advice.ts'
import type { Intervention, Trigger } from './interventions.ts'
import { TASK_ADVICE, TASK_DESCRIPTIONS } from './stop-strings.ts'

// A description is one self-contained sentence. It is the first line of each message, which is all that the page shows.

const DESCRIPTIONS: Record<Trigger['rule'], (count: number, quotation: string, tools: string) => Localized> = {
  ...TASK_DESCRIPTIONS,
  'identical-result': (count, call) => ({
    en: `\`${call}\` got the same result ${count} times.`,
    zh: `\`${call}\` 已 ${count} 次得到相同的结果。`,
  }),
  'parallel-duplicate': (count, call) => ({
    en: `\`${call}\` was already called ${count} times, some of them still running.`,
    zh: `\`${call}\` 已调用 ${count} 次，其中有的仍在运行。`,
  }),
  'stalled-job': (count, call) => ({
    en: `\`${call}\` waited ${count} times with no news from the job.`,
    zh: `\`${call}\` 已等待 ${count} 次，任务没有任何新输出。`,
  }),
  'repeat-limit': (count, call) => ({
    en: `\`${call}\` ran ${count} times with nothing changed in between.`,
    zh: `\`${call}\` 已运行 ${count} 次，其间没有任何改动。`,
  }),
  'no-progress': (count, _, tools) => ({
    en: `${count} recent calls (${tools}) brought nothing new and changed nothing.`,
    zh: `最近 ${count} 次调用（${tools}）既没有带来新信息，也没有产生新改动。`,
  }),
  'response-cluster': (count, call) => ({
    en: `${count} calls like \`${call}\` got the same answer, whatever their arguments.`,
    zh: `${count} 次类似 \`${call}\` 的调用，不论参数怎么换，得到的回答都一样。`,
  }),
  'repeated-failure': (count, call) => ({
    en: `\`${call}\` failed the same way ${count} times, whatever was changed.`,
    zh: `不论怎么修改，\`${call}\` 已 ${count} 次以同样的方式失败。`,
  }),
  'repeated-rewrite': (count, call) => ({
    en: `\`${call}\` rewrites one file: ${count} versions so far, with no new result in between.`,
    zh: `\`${call}\` 在反复重写同一个文件：已写了 ${count} 个版本，其间没有任何新结果。`,
  }),
  'argument-depth-limit': (count, call) => ({
    en: `The arguments of \`${call}\` nest more than ${count} levels deep, which is too deep to check.`,
    zh: `\`${call}\` 的参数嵌套超过 ${count} 层，无法检查。`,
  }),
  'turn-call-limit': (count) => ({
    en: `This turn has used all of its ${count} tool calls.`,
    zh: `本轮的 ${count} 次工具调用已经用完。`,
  }),
  'goal-no-progress': (count) => ({
    en: `${count} goal rounds in a row brought nothing new and changed nothing.`,
    zh: `目标已连续 ${count} 轮既没有带来新信息，也没有产生新改动。`,
  }),
  'output-repetition': (count, phrase) => ({
    en: phrase ? `The output repeated "${phrase}" ${count} times.` : 'The output ran on with nothing but white space.',
    zh: phrase ? `输出中“${phrase}”重复了 ${count} 次。` : '输出中只有无休止的空白。',
  }),
}

const ADVICE: Record<Trigger['rule'], Localized> = {
  ...TASK_ADVICE,
  'identical-result': {
    en: 'Use the result you have, or do something different. If you are waiting, sleep 30 seconds or more between checks. If you are stuck, tell the user.',
    zh: '请使用已有的结果，或换一种做法。如果在等待，请在两次检查之间 sleep 至少 30 秒。如果卡住了，请告诉用户。',
  },
  'parallel-duplicate': {
    en: 'Make the call once and use its result.',
    zh: '只调用一次，然后使用它的结果。',
  },
  'stalled-job': {
    en: 'You may keep waiting. Use a longer timeout, or check whether the job hangs.',
    zh: '可以继续等待。请加长超时时间，或检查任务是否已经卡死。',
  },
  'repeat-limit': {
    en: 'Change something before you run it again, or work with the results you have. If you are waiting, sleep 30 seconds or more between checks.',
    zh: '请先做出改动再运行，或使用已有的结果。如果在等待，请在两次检查之间 sleep 至少 30 秒。',
  },
  'no-progress': {
    en: 'Repeating or rewording them will not help. Act on what you know, try another approach, or reply to the user and say what you need.',
    zh: '重复或换个说法都无济于事。请根据已知信息行动、换一种思路，或直接回复用户，说明你需要什么。',
  },
  'response-cluster': {
    en: 'Stop guessing. Read that answer, find its cause in another way, or tell the user what is in the way.',
    zh: '不要再猜了。请细读那条回答，用别的办法查明原因，或告诉用户遇到了什么阻碍。',
  },
  'repeated-failure': {
    en: 'If your edits are meant to fix it, they miss the cause. Read the failure again, check that the edited code is what runs, or tell the user. If this run is denied, the next one after a new fix is allowed.',
    zh: '如果这些修改是为了修复它，说明没有找到原因。请重读失败信息，确认运行的正是你修改的代码，或告诉用户。如果这次运行被拒绝，做出新的修复后可以再运行一次。',
  },
  'repeated-rewrite': {
    en: 'Keep the version you have and take the next step. If it does not work, find the cause in another way, or tell the user.',
    zh: '请保留现有版本，继续下一步。如果它不起作用，请用别的办法查明原因，或告诉用户。',
  },
  'argument-depth-limit': {
    en: 'Flatten the arguments, or pass the data in a file.',
    zh: '请减少参数的嵌套层数，或改用文件传递数据。',
  },
  'turn-call-limit': {
    en: 'Tell the user what is done and what is left.',
    zh: '请告诉用户哪些已完成、哪些还没做。',
  },
  'output-repetition': {
    en: 'Go on from where the repetition began, without repeating yourself: take the next step or give your answer.',
    zh: '请从开始重复的地方继续，不要再重复：执行下一步，或给出答案。',
  },
  'goal-no-progress': {
    en: 'Take a different step now. If the goal is reached or cannot be, mark it complete or blocked.',
    zh: '请立即采取不同的步骤。如果目标已达成或无法达成，请将它标记为完成或受阻。',
  },
}

const getDescription = ({ rule, count, call, phrase, tools = [] }: Trigger) =>
  DESCRIPTIONS[rule](count, call ?? phrase ?? '', tools.join(', '))

function getDescriptionWithAdvice(trigger: Trigger, language: keyof Localized): string {
  return `${getDescription(trigger)[language]}\n${(getCauseAdvice(trigger) ?? ADVICE[trigger.rule])[language]}`
}

const en = {
  formatTrigger: (trigger: Trigger) => getDescription(trigger).en,
  formatReminder: (trigger: Trigger) => `loop-guard reminder: ${getDescriptionWithAdvice(trigger, 'en')}`,
  formatDenial: (trigger: Trigger, remainingDenials: number | undefined) =>
    `loop-guard denied this call: ${getDescriptionWithAdvice(trigger, 'en')}${remainingDenials ? `\nDenials left before the turn ends: ${remainingDenials}.` : ''}`,
  formatTermination: (trigger: Trigger) => `loop-guard ended this turn: ${getDescription(trigger).en}`,
  // `reason` is not in the first line, since the page shows it in the turn's error.
  formatTerminationDenial: (reason: string) => `No more tools will run. Answer in text.\n${reason}`,
  formatSummaryPrompt: (reason: string) =>
    `${reason}\nDo not call any tool: every call will be denied. Answer in text. Tell the user briefly what you did, where you are stuck and what would help.`,
  formatSummaryFailure: (reason: string, errorMessage: string) =>
    `${reason}\nThe summary request failed: ${errorMessage}`,
  formatRetryPrompt: (trigger: Trigger) =>
    `loop-guard cut your last message: ${getDescriptionWithAdvice(trigger, 'en')}`,
  formatConfirmationHint: (maxSize: number) =>
    `If the repetition is intended data, send it again in full in your next message: up to ${maxSize} bytes of it will pass. Generate anything longer with a command.`,
  cutCallDenial:
    'This call did not run: loop-guard stopped the message and discarded the arguments, because the output kept repeating.',
  cutMark: '[repetition cut by loop-guard]',

  commandDescription: 'Show what the loop guard did, or switch it for this conversation',
  statusDescription: 'List the latest interventions in all conversations',
  usage: 'Use /loop-guard, /loop-guard off or /loop-guard on.',
  state: {
    allConversations: 'All conversations.',
    watched: 'This conversation is watched.',
    off: 'This conversation is not watched: "/loop-guard on" resumes.',
    formatOtherProvider: (provider: string, providers: string) =>
      `This conversation is not watched: its provider is ${provider}, and "providers" is ${providers}.`,
    formatNoProvider: (providers: string) => `This conversation will be watched if its provider matches: ${providers}.`,
  },
  formatRecentCount: (count: number): string =>
    count === 0 ? ' No interventions so far.' : ` Recent interventions: ${count}.`,
  formatIntervention: ({ kind, isSubagent, trigger }: Intervention) =>
    `${{ reminder: 'Reminded', denial: 'Denied', cut: 'Cut', termination: 'Ended' }[kind]}${isSubagent ? ' (subagent)' : ''}: ${getDescription(trigger).en}`,
}

export type LoopGuardStrings = typeof en

const zh: LoopGuardStrings = {
  formatTrigger: (trigger) => getDescription(trigger).zh,
  formatReminder: (trigger) => `loop-guard 提醒：${getDescriptionWithAdvice(trigger, 'zh')}`,
  formatDenial: (trigger, remainingDenials) =>
    `loop-guard 拒绝了这次调用：${getDescriptionWithAdvice(trigger, 'zh')}${remainingDenials ? `\n再被拒绝 ${remainingDenials} 次，本轮就会结束。` : ''}`,
  formatTermination: (trigger) => `loop-guard 结束了本轮：${getDescription(trigger).zh}`,
  formatTerminationDenial: (reason) => `不会再运行任何工具，请用文字回答。\n${reason}`,
  formatSummaryPrompt: (reason) =>
    `${reason}\n不要再调用工具，任何调用都会被拒绝。请用文字回答，简要告诉用户你做了什么、卡在哪里、需要什么帮助。`,
  formatSummaryFailure: (reason, errorMessage) => `${reason}\n总结请求失败：${errorMessage}`,
  formatRetryPrompt: (trigger) => `loop-guard 截断了你的上一条消息：${getDescriptionWithAdvice(trigger, 'zh')}`,
  formatConfirmationHint: (maxSize) =>
    `如果这些重复内容确实是所需的数据，请在下一条消息中完整地重新发送：不超过 ${maxSize} 字节即可通过。更长的内容请用命令生成。`,
  cutCallDenial: '这次调用没有运行：输出不断重复，loop-guard 已中止该消息并丢弃调用参数。',
  cutMark: '[重复内容已被 loop-guard 截断]',

  commandDescription: '查看循环防护的干预记录，或为当前对话开关它',
  statusDescription: '列出所有对话中最近的干预',
  usage: '用法：/loop-guard、/loop-guard off 或 /loop-guard on。',
  state: {
    allConversations: '所有对话：',
    watched: '正在监视当前对话。',
    off: '未监视当前对话：输入“/loop-guard on”可恢复。',
    formatOtherProvider: (provider, providers) =>
      `未监视当前对话：它的提供方是 ${provider}，而 providers 设为 ${providers}。`,
    formatNoProvider: (providers) => `当前对话的提供方符合以下设置时才会监视：${providers}。`,
  },
  formatRecentCount: (count) => (count === 0 ? '尚无干预。' : `最近干预 ${count} 次。`),
  formatIntervention: ({ kind, isSubagent, trigger }) =>
    `${{ reminder: '提醒', denial: '拒绝', cut: '截断', termination: '结束' }[kind]}${isSubagent ? '（子智能体）' : ''}：${getDescription(trigger).zh}`,
}

export const strings = { en, zh }
