import { MAX_FAILURES, MAX_LINE_LENGTH, type GateContext, type SkipReason } from '@dsh-bridle/core/gates'
import { MINUTE } from '@dsh-bridle/core/utils'
import { alertStrings } from '../alerts/strings.ts'
import { channelStrings } from '../channels/strings.ts'
import type { PoolError } from '../types.ts'
import type { en } from './en.ts'
import { createDurationFormatter } from './duration.ts'
import { wakeStrings } from './wake.ts'

const formatDuration = createDurationFormatter(['天', '小时', '分钟', '秒'])

const fallbackReasons: typeof en.fallbackReasons = {
  chosen: '送达方式设为只发通知。',
  none: '你还没有在对话中发过言，或上次发言的对话没有在 DSH 中打开。',
  blank: '对话还是空的，模型没有可以接续的内容。',
  archived: '你上次发言的对话已归档。',
  queued: '对话里有排队的消息，唤醒会让它们开始执行。',
  pageClosed: 'DSH 页面已关闭。',
  noReader: 'DSH 启动后还没有打开过页面，发到对话里也没有人看。',
  contextFull: '对话的上下文快满了，唤醒可能触发压缩。',
  abandoned: '对话搁置的时间已超过 maxIdleHours。',
  failing: `模型已连续 ${MAX_FAILURES} 次唤醒失败，在你发消息之前不再调用。`,
}

function formatSkipReason(skipReason: SkipReason, { state, settings, zone }: GateContext): string {
  switch (skipReason.reason) {
    case 'settings':
      return '有一项设置不正确，可用 /selfwake 或 --selftest 查看。'
    case 'disabled':
      return '已停用（enabled: false）。'
    case 'storage':
      return `状态无法保存，唤醒也就无法计数：${skipReason.cause}`
    case 'paused':
      return `已暂停到 ${zone.formatTime(state.pausedUntil ?? 0)}，可用 /selfwake resume 恢复。`
    case 'unanswered':
      return `已连续 ${state.unanswered} 次唤醒没有回应，你再发一条消息即可清零。`
    case 'dailyMax':
      return `已达到每日 ${settings.dailyMax} 次的上限。`
    case 'quietHours':
      return `免打扰时段，到 ${settings.quietEndHour}:00 结束（${zone.name}）。`
    case 'idle':
      return `你空闲的时间还不到 ${formatDuration(settings.minIdleMinutes * MINUTE)}。`
    case 'interval':
      return `距上次唤醒还不到 ${formatDuration(settings.intervalMinutes * MINUTE)}。`
    case 'declined':
      return '模型没有要补充的。你再发消息或出现新的提醒后恢复唤醒。'
    case 'alertUnsent':
      return '还有提醒没有发出，提醒优先。'
    case 'elsewhere':
      return '对话在另一个 DSH 进程中打开，由它负责唤醒。'
    case 'busy':
      return '智能体正在工作，唤醒不会打断它。'
    case 'nowhere':
      return `系统通知已关闭（notify: false），唤醒无处可发。${fallbackReasons[skipReason.fallbackReason]}`
  }
}

function formatPoolCause(error: PoolError): string {
  switch (error.kind) {
    case 'missing':
      return '文件不存在'
    case 'notAFile':
      return '它不是文件'
    case 'tooLarge':
      return '文件超过 1 MiB'
    case 'empty':
      return '文件里只有注释和空行'
    case 'unreadable':
      return error.cause
    case 'undecodable':
      return `第 ${error.line} 行不是 UTF-8 或 UTF-16 文本，或含有控制字符，请把文件另存为 UTF-8 纯文本`
    case 'lineTooLong':
      return `第 ${error.line} 行超过 ${MAX_LINE_LENGTH} 个字符`
  }
}

export const zh: typeof en = {
  pool: [
    '还在吗？你什么时候想继续都可以。',
    '安静好一会儿了，要接着来吗？',
    '接下来有什么想让我看看的？',
    '要是卡在哪儿了，我们可以一起理一理。',
    '需要我简单说说现在的进展吗？',
    '不着急，想继续的时候说一声就好。',
    '上次聊完之后，有什么新情况吗？',
    '如果一直盯着屏幕，现在正好起来活动一下。',
  ],

  ...wakeStrings.zh,
  promptSummary: '自动唤醒',
  noTools: 'selfwake：自动唤醒期间不运行工具。请直接用文字回答；用户发言后工具即可恢复使用。',
  lastStep: 'selfwake：这是本次自动唤醒的最后一步，不再运行工具。请直接用文字回答；用户发言后工具即可恢复使用。',
  toolCallsDenied: '（模型一再调用工具，本次自动唤醒由 selfwake 结束。）',
  stepLimit: (steps) => `（本次自动唤醒已达到 ${steps} 步的上限，由 selfwake 结束。）`,

  device: '【PC】',
  titles: { wake: 'DSH', unreadReply: 'DSH 对话里有一条新消息' },
  unreadReplyBody: '打开 DSH 查看。',
  alerts: alertStrings.zh,
  testBody: '这是 selfwake 发出的测试通知。',
  ...channelStrings.zh,

  fallbackReasons,
  outcomes: {
    sending: '正在发送。',
    spoken: '模型已在对话中开口。',
    declined: '模型没有要补充的，放弃了这次唤醒。',
    notified: '已作为通知发出。',
    failed: '失败，原因见 selfwake.log。',
    dropped: '没有说出：你回来了，或对话正忙。',
    interrupted: '结果未知时 DSH 就停止了，不会重发。',
  },
  formatSkipReason,
  formatPoolError: (path, error) => `无法使用 ${path}，改用内置话题池：${formatPoolCause(error)}。`,
  formatStateDamaged: (backupPath, isRecovered) =>
    `state.json 已损坏，原文件保留为 ${backupPath}。${isRecovered ? '状态已从副本恢复。' : '唤醒间隔重新计时。'}`,
  formatNewerState: (file, version) =>
    `${file} 的格式版本是 ${version}，来自更新的 selfwake。请升级，或另设一个 stateDir。`,
  formatLogFailure: (cause) => `无法写入 selfwake.log，日志改在这里输出：${cause}`,

  formatSkipSummary: (reason) => `暂不唤醒。${reason}`,
  due: '各项条件都已满足，下次检查时就会唤醒。',
  gates: { interval: '唤醒间隔', idle: '空闲时长', unanswered: '未回应次数', quietHours: '不在免打扰时段' },
  details: {
    interval: (elapsedMs, minutes) =>
      `${elapsedMs === null ? '还没有唤醒过' : `上次唤醒在 ${formatDuration(elapsedMs)}前`}，需间隔 ${formatDuration(minutes * MINUTE)}`,
    idle: (idleMs, minutes) => `已空闲 ${formatDuration(idleMs)}，需满 ${formatDuration(minutes * MINUTE)}`,
    unanswered: (count, maxCount) => `连续 ${count} 次，满 ${maxCount} 次即停`,
    quietHours: (hours, zone) => (hours ? `免打扰为 ${hours.start}:00 至 ${hours.end}:00（${zone}）` : '未设置'),
  },
  formatNextWake: (time) => (time ? `下次唤醒最早在 ${time}。` : '目前没有计划中的唤醒。'),
  formatDailyCount: (count, maxCount) => `今天已唤醒 ${count} 次${maxCount ? `，上限 ${maxCount} 次` : ''}。`,
  formatRoute: (route) =>
    route.kind === 'conversation'
      ? '唤醒会发到你上次发言的对话里。'
      : `唤醒会以通知发出。${fallbackReasons[route.fallbackReason]}`,
  failedButNotified: '模型调用失败，已改发通知。',
  formatLastWake: (time, outcome) => `上次唤醒（${time}）：${outcome}`,
  formatNotSent: (reason) => `没有发出唤醒。${reason}`,
  formatNotStored: (cause) => `状态无法保存，所以没有生效：${cause}`,
  shellNote: '只有 DSH 在运行时才会发出唤醒和提醒。',
  resumed: '已取消暂停。',
  usage: '用法：/selfwake、/selfwake report、/selfwake now、/selfwake pause 2h 或 /selfwake resume。',
  pauseUsage: '请写明时长和单位，最长 365 天：/selfwake pause 2h，也可以写 30m、1h30m、3天。',
  joinSentences: (first, second) => first + second,
  formatLabelled: (label, detail) => `${label}：${detail}`,
}
