import { ALERT_KINDS, checkTimeZoneName, MAX_DAILY_WAKES } from '@dsh-bridle/core/gates'
import {
  defineNumber,
  defineEnum,
  defineInteger,
  type InferSettings,
  defineSettingsSchema,
  defineString,
  defineStringList,
  defineBoolean,
  type Localized,
} from '@dsh-bridle/core/settings'
import { WEBHOOK_FORMATS, type WebhookFormatName } from './channels/webhook-formats.ts'
import { validateWebhookUrl } from './channels/webhook-url.ts'

export const id = 'selfwake'

export const invalidSettingsEffect = { en: 'It stays silent until this is fixed.', zh: '改正之前不会唤醒。' }

const MINUTES_IN_A_YEAR = 525_600

const webhookFormatChoices = Object.fromEntries(
  Object.entries(WEBHOOK_FORMATS).map(([name, { label, chineseLabel = label }]) => [
    name,
    { en: label, zh: chineseLabel },
  ]),
) as Record<WebhookFormatName, Localized>

function findTimeZoneError(name: string) {
  const verdict = checkTimeZoneName(name)
  if (verdict.kind !== 'abbreviation')
    return verdict.kind === 'valid' ? undefined : { en: 'no such time zone', zh: '没有这个时区' }
  return {
    en: `an abbreviation is ambiguous; try ${verdict.suggestedNames.join(' or ')}`,
    zh: `时区缩写有歧义，请改用 ${verdict.suggestedNames.join(' 或 ')}`,
  }
}

export const schema = defineSettingsSchema({
  enabled: defineBoolean(true, {
    common: true,
    label: { en: 'Enabled', zh: '启用' },
    help: {
      en: 'When off, nothing is sent unless you ask for a test.',
      zh: '关闭后，除非你主动测试，否则不发送任何内容。',
    },
  }),
  delivery: defineEnum('conversation', {
    common: true,
    choices: {
      conversation: { en: 'Into the conversation', zh: '发到对话里' },
      notification: { en: 'Notification only', zh: '只发通知' },
    },
    label: { en: 'Delivery', zh: '送达方式' },
    help: {
      en: 'In the conversation the model speaks, which costs tokens. A notification never calls a model.',
      zh: '发到对话里由模型开口，会消耗 token；只发通知则从不调用模型。',
    },
  }),
  intervalMinutes: defineNumber(20, {
    common: true,
    max: MINUTES_IN_A_YEAR,
    label: { en: 'Minutes between wakes', zh: '唤醒间隔（分钟）' },
    help: { en: 'The shortest time from one wake to the next.', zh: '两次唤醒之间至少相隔多久。' },
  }),
  minIdleMinutes: defineNumber(20, {
    common: true,
    max: MINUTES_IN_A_YEAR,
    label: { en: 'Minutes of quiet', zh: '空闲时长（分钟）' },
    help: {
      en: 'How long you must be quiet before a wake. Also the longest delay of an alert.',
      zh: '你安静多久之后才唤醒；提醒的延迟也不会超过这个时长。',
    },
  }),
  maxUnanswered: defineInteger(7, {
    common: true,
    min: 1,
    label: { en: 'Unanswered wakes', zh: '未回应上限' },
    help: {
      en: 'After this many in a row, it is silent until you send a message.',
      zh: '连续这么多次没有回应后保持安静，直到你再发消息。',
    },
  }),
  quietStartHour: defineInteger(0, {
    common: true,
    max: 23,
    label: { en: 'Quiet from (hour)', zh: '免打扰开始（点）' },
    help: { en: 'The first quiet hour. The range may cross midnight.', zh: '从这个整点起不再唤醒，可以跨过午夜。' },
  }),
  quietEndHour: defineInteger(7, {
    common: true,
    max: 24,
    label: { en: 'Quiet until (hour)', zh: '免打扰结束（点）' },
    help: {
      en: 'Wakes resume at this hour. The same as the start means no quiet hours.',
      zh: '到这个整点恢复唤醒；与开始相同表示不设免打扰。',
    },
  }),
  dailyMax: defineInteger(12, {
    max: MAX_DAILY_WAKES,
    label: { en: 'Wakes a day', zh: '每日上限' },
    help: { en: 'The most wakes in one calendar day. 0 = no limit.', zh: '每个自然日最多唤醒几次，0 表示不限。' },
  }),
  maxIdleHours: defineNumber(48, {
    label: { en: 'Abandoned after (hours)', zh: '搁置时限（小时）' },
    help: {
      en: 'A conversation unused for longer gets a notification and no model call. 0 = no limit.',
      zh: '对话搁置超过这么久，就只发通知，不调用模型。0 表示不限。',
    },
  }),
  timeZone: defineString('', {
    check: findTimeZoneError,
    allowed: { en: 'an IANA time zone such as Asia/Shanghai', zh: 'IANA 时区名，如 Asia/Shanghai' },
    label: { en: 'Time zone', zh: '时区' },
    help: {
      en: "For quiet hours and the day, such as Asia/Shanghai. Empty: the browser's, else the system's.",
      zh: '用于免打扰时段和每日计数，如 Asia/Shanghai。留空则用浏览器的时区，其次是系统的。',
    },
  }),
  allowTools: defineBoolean(false, {
    label: { en: 'Allow tools in a wake', zh: '唤醒时允许使用工具' },
    help: { en: 'Lets the model run tools while you are away.', zh: '允许模型在你不在时运行工具。' },
  }),
  maxSteps: defineInteger(4, {
    label: { en: 'Steps in a wake', zh: '每次唤醒的步数' },
    help: { en: 'The most model steps in one wake. 0 = no limit.', zh: '一次唤醒中模型最多执行几步，0 表示不限。' },
  }),
  maxWakeMinutes: defineNumber(5, {
    isMinExclusive: true,
    max: 1440,
    label: { en: 'Wake deadline (minutes)', zh: '唤醒时限（分钟）' },
    help: { en: 'A wake that runs for longer is aborted.', zh: '一次唤醒超过这个时长就中止。' },
  }),
  poolFile: defineString('', {
    isPath: true,
    label: { en: 'Pool file', zh: '话题池文件' },
    help: {
      en: 'Things to say, one a line; # starts a comment line. Empty: the built-in pool.',
      zh: '要说的话，每行一句，# 开头的行是注释。留空则用内置话题池。',
    },
  }),
  notify: defineBoolean(true, {
    label: { en: 'Notifications', zh: '通知' },
    help: {
      en: 'When off, nothing goes to the system, a script or a webhook.',
      zh: '关闭后，不再向系统、脚本或 webhook 发送任何通知。',
    },
  }),
  alertDelayMinutes: defineNumber(2, {
    max: MINUTES_IN_A_YEAR,
    label: { en: 'Alert delay (minutes)', zh: '提醒延迟（分钟）' },
    help: {
      en: 'An alert is sent within this time, together with any others that occur meanwhile.',
      zh: '提醒会在这段时间内发出，期间出现的其他提醒合并发送。',
    },
  }),
  stallMinutes: defineNumber(10, {
    isMinExclusive: true,
    max: MINUTES_IN_A_YEAR,
    label: { en: 'Stalled after (minutes)', zh: '无动静时限（分钟）' },
    help: { en: 'A turn with no activity for this long is an alert.', zh: '一轮对话这么久没有动静就提醒你。' },
  }),
  mutedAlerts: defineStringList({
    check: (name) =>
      ALERT_KINDS.some((kind) => kind === name) ? undefined : { en: 'no such kind of alert', zh: '没有这种提醒' },
    allowed: { en: ALERT_KINDS.join(', '), zh: ALERT_KINDS.join('、') },
    label: { en: 'Muted alerts', zh: '不通知的提醒' },
    help: {
      en: `The kinds that send no notification: ${ALERT_KINDS.join(', ')}.`,
      zh: `这些种类不发通知：${ALERT_KINDS.join('、')}。`,
    },
  }),
  device: defineString('', {
    label: { en: 'Device label', zh: '设备标签' },
    help: { en: 'Starts the title of each notification. Empty: [PC].', zh: '放在每条通知标题的开头。留空则为【PC】。' },
  }),
  notifyScript: defineString('', {
    isPath: true,
    label: { en: 'Notification script', zh: '通知脚本' },
    help: {
      en: "Run with -Title and -Body instead of the system's notifier. Exit 0 means sent.",
      zh: '代替系统通知，运行时带 -Title 和 -Body 参数；退出码 0 表示已发送。',
    },
  }),
  webhookUrl: defineStringList({
    common: true,
    isSecret: true,
    check: validateWebhookUrl,
    allowed: { en: 'an http or https URL, or a list of them', zh: '一个 http 或 https 网址，或网址列表' },
    label: { en: 'Webhook URLs', zh: 'Webhook 地址' },
    help: {
      en: 'Also sends each notification to ntfy, Bark, ServerChan, Feishu, DingTalk, WeCom, Slack, Discord, Telegram or your own server. Append #secret=… for a bot that requires signing.',
      zh: '把每条通知也发到 ntfy、Bark、Server酱、飞书、钉钉、企业微信、Slack、Discord、Telegram 或你自己的服务器。机器人开启了加签时，在末尾加上 #secret=…。',
    },
  }),
  webhookFormat: defineEnum('auto', {
    choices: { auto: { en: 'By URL', zh: '按地址识别' }, ...webhookFormatChoices },
    label: { en: 'Webhook format', zh: 'Webhook 格式' },
    help: {
      en: 'For a self-hosted service. An unrecognized URL gets JSON with title and body.',
      zh: '用于自建的服务。识别不出的地址会收到含 title 和 body 的 JSON。',
    },
  }),
  includeConversationText: defineBoolean(false, {
    label: { en: 'Quote the conversation', zh: '附带对话内容' },
    help: {
      en: "Also sends the agent's last words and error messages to a script or webhook. The system's notifier always shows them.",
      zh: '把智能体最后说的话和错误信息也发给脚本或 webhook。系统通知总是显示这些内容。',
    },
  }),
  tickSeconds: defineNumber(60, {
    isMinExclusive: true,
    max: 86_400,
    label: { en: 'Seconds between checks', zh: '检查间隔（秒）' },
    help: {
      en: 'How often the gates are checked. A check calls no model.',
      zh: '多久检查一次各项条件，检查不调用模型。',
    },
  }),
  stateDir: defineString('', {
    isPath: true,
    label: { en: 'State folder', zh: '状态目录' },
    help: {
      en: "Holds state.json and selfwake.log. Empty: selfwake under DSH's home.",
      zh: '存放 state.json 和 selfwake.log。留空则为 DSH 主目录下的 selfwake。',
    },
  }),
  sessionsRoot: defineString('', {
    isPath: true,
    label: { en: 'Sessions folder', zh: '会话目录' },
    help: {
      en: "At the first start, its newest file time stands in for your last activity. Empty: DSH's own.",
      zh: '首次启动时，以其中最新的文件时间作为你上次活动的时间。留空则用 DSH 自己的目录。',
    },
  }),
})

export type Settings = InferSettings<typeof schema>
