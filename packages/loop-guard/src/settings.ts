import { isValidToolEntry } from '@dsh-bridle/core/calls'
import {
  defineInteger,
  defineNumber,
  defineStringList,
  type InferSettings,
  defineSettingsSchema,
  defineBoolean,
} from '@dsh-bridle/core/settings'

export const id = 'loop-guard'

export const schema = defineSettingsSchema({
  warnAt: defineInteger(3, {
    common: true,
    label: { en: 'Remind at', zh: '第几次提醒' },
    help: {
      en: 'Remind the model when one call gets the same result this many times. 0 turns all reminders off.',
      zh: '同一调用得到相同结果达到这个次数时提醒模型。0 表示关闭所有提醒。',
    },
  }),
  stopAt: defineInteger(5, {
    common: true,
    label: { en: 'Deny at', zh: '第几次拒绝' },
    help: {
      en: 'Deny the call that would get the same result this many times in a row. 0 turns this rule off. "Runs of one call" (under More settings) and "Calls without progress" still apply, and may deny it sooner.',
      zh: '同一调用连续得到相同结果，到这一次就拒绝。0 表示关闭此规则。“同一调用的次数上限”（在“更多设置”中）和“无进展调用上限”仍然生效，可能更早拒绝。',
    },
  }),
  noProgressLimit: defineInteger(8, {
    common: true,
    label: { en: 'Calls without progress', zh: '无进展调用上限' },
    help: {
      en: 'Deny repeats after about this many calls that bring nothing new, whatever their shape. 0 is off.',
      zh: '大约这么多次调用都没有带来新信息或新改动后，拒绝继续重复，不论形式。0 表示关闭。',
    },
  }),
  maxDenials: defineInteger(3, {
    common: true,
    label: { en: 'Denials before the turn ends', zh: '拒绝几次后结束本轮' },
    help: {
      en: 'After this many denials the model sums up and the turn ends. 0 never ends it.',
      zh: '拒绝达到这个次数后，模型做个总结，本轮随即结束。0 表示从不结束。',
    },
  }),
  hardLimit: defineInteger(12, {
    label: { en: 'Runs of one call', zh: '同一调用的次数上限' },
    help: {
      en: 'Deny a call that has run this many times with no new change, even if its result varies. 0 is off.',
      zh: '没有新改动时，同一调用运行达到这个次数就拒绝，即使结果不同。0 表示关闭。',
    },
  }),
  maxCallsPerTurn: defineInteger(0, {
    label: { en: 'Calls per turn', zh: '每轮调用上限' },
    help: {
      en: 'Deny all calls beyond this many in one turn. 0 is no limit.',
      zh: '一轮中超过这个数量的调用全部拒绝。0 表示不限。',
    },
  }),
  maxTokensPerTask: defineInteger(0, {
    label: { en: 'Tokens per task', zh: '每个任务的 token 上限' },
    help: {
      en: 'Stop the work that one message starts, subagents included, after this many input and output tokens. 0 is no limit.',
      zh: '一条消息引发的全部工作（含子智能体）用掉这么多输入和输出 token 后即停止。0 表示不限。',
    },
  }),
  maxMinutesPerTask: defineNumber(0, {
    label: { en: 'Minutes per task', zh: '每个任务的分钟上限' },
    help: {
      en: 'Stop the work that one message starts after this many minutes, not counting waits for you. 0 is no limit.',
      zh: '一条消息引发的全部工作达到这么多分钟后即停止，等待你的时间不计。0 表示不限。',
    },
  }),
  cutRepeatingText: defineBoolean(true, {
    label: { en: 'Cut repeating text', zh: '截断重复输出' },
    help: {
      en: 'Cut text, reasoning or tool arguments that repeat without end, and let the model try once more.',
      zh: '正文、思考内容或工具参数无休止地重复时将其截断，并让模型重试一次。',
    },
  }),
  providers: defineStringList({
    isProviderList: true,
    label: { en: 'Providers to watch', zh: '监视的提供方' },
    help: {
      en: 'Provider ids; empty watches all. "local" also means any server on this machine or a private network.',
      zh: '提供方 ID，留空表示全部。“local”还包括本机或内网上的任何服务。',
    },
  }),
  ignoreTools: defineStringList({
    check: (entry) =>
      isValidToolEntry(entry) ? undefined : { en: 'no tool name can match it', zh: '它匹配不到任何工具名' },
    allowed: {
      en: 'tool names or globs, such as bash or mcp__browser__*',
      zh: '工具名或通配符，如 bash、mcp__browser__*',
    },
    label: { en: 'Tools to ignore', zh: '忽略的工具' },
    help: {
      en: 'Tool names that no rule counts or denies. Globs such as mcp__browser__* work.',
      zh: '任何规则都不计数、不拒绝的工具名。可用通配符，如 mcp__browser__*。',
    },
  }),
})

export type LoopGuardSettings = InferSettings<typeof schema>
