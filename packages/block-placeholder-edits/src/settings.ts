import { isValidPathEntry } from '@dsh-bridle/core/calls'
import { validateExtraPattern, type PatternErrorCode } from '@dsh-bridle/core/placeholders'
import {
  defineNumber,
  defineEnum,
  defineInteger,
  type Localized,
  defineStringList,
  type InferSettings,
  defineSettingsSchema,
  defineBoolean,
} from '@dsh-bridle/core/settings'

export const id = 'block-placeholder-edits'

const PATTERN_ERRORS: Record<PatternErrorCode, Localized> = {
  invalid: { en: 'it is not a valid regular expression', zh: '不是有效的正则表达式' },
  unsupported: {
    en: 'it uses lookaround or a backreference',
    zh: '用到了环视或反向引用',
  },
  'too-costly': {
    en: 'it would be too slow on large files: its repeat counts and alternatives add up to more than 200; use * or + instead of a large count',
    zh: '在大文件上会太慢：重复次数与分支数合计超过 200；请用 * 或 + 代替较大的重复次数',
  },
  'matches-empty': {
    en: 'it matches the empty string, so it would deny every edit',
    zh: '能匹配空字符串，会导致所有修改都被拒绝',
  },
}

function checkPattern(pattern: string): Localized | undefined {
  const errorCode = validateExtraPattern(pattern)
  return errorCode && PATTERN_ERRORS[errorCode]
}

export const schema = defineSettingsSchema({
  mode: defineEnum('deny', {
    common: true,
    choices: { deny: { en: 'Deny it', zh: '直接拒绝' }, ask: { en: 'Ask me', zh: '询问我' } },
    label: { en: 'When a change would lose code', zh: '修改会丢失代码时' },
    help: {
      en: 'Deny it and tell the model how to fix it, or show you an approval prompt.',
      zh: '拒绝修改并告诉模型如何改正，或者弹出审批提示由你决定。',
    },
  }),
  shrinkRatio: defineNumber(0.5, {
    common: true,
    max: 1,
    label: { en: 'Smallest share to keep', zh: '最低保留比例' },
    help: {
      en: 'A whole-file write that leaves less than this share of the file is denied. 0 turns the check off.',
      zh: '整文件写入后剩余内容低于这个比例就拒绝。0 表示关闭这项检查。',
    },
  }),
  minLinesForShrink: defineInteger(40, {
    label: { en: 'Shortest file checked for shrinking', zh: '缩水检查的最少行数' },
    help: { en: 'Files with fewer lines than this may shrink freely.', zh: '行数少于此值的文件不做缩水检查。' },
  }),
  allowIdenticalRetry: defineBoolean(true, {
    common: true,
    label: { en: 'A repeated call confirms', zh: '重复调用视为确认' },
    help: {
      en: 'The model may confirm a denied change by repeating it, unless a placeholder replaces real code.',
      zh: '模型原样重复被拒绝的调用即可确认；用占位注释替换真实代码的情况除外。',
    },
  }),
  extraPatterns: defineStringList({
    check: checkPattern,
    allowed: { en: 'regular expressions that need some text to match', zh: '不会匹配空字符串的正则表达式' },
    label: { en: 'Extra placeholder patterns', zh: '额外的占位符规则' },
    help: {
      en: 'Regular expressions. A new line that matches one is a placeholder, whatever its letter case.',
      zh: '正则表达式，不区分大小写。新增的行只要匹配其中之一，就视为占位符。',
    },
  }),
  ignore: defineStringList({
    isPath: true,
    check: (entry) =>
      isValidPathEntry(entry)
        ? undefined
        : {
            en: 'it is a regular expression, or several globs in one entry',
            zh: '这是正则表达式，或在一项里写了多个 glob',
          },
    allowed: { en: 'a glob or a list of globs', zh: '一个 glob 或 glob 列表' },
    label: { en: 'Files to leave alone', zh: '不检查的文件' },
    help: {
      en: 'Globs such as docs/** or **/*.snap, relative to the workspace or absolute.',
      zh: '如 docs/** 或 **/*.snap 这样的 glob，可以是相对工作区的路径，也可以是绝对路径。',
    },
  }),
  backupsEnabled: defineBoolean(true, {
    label: { en: 'Routine backups', zh: '常规备份' },
    help: {
      en: 'Back up each file before the agent first changes it in a task. A flagged loss is backed up either way.',
      zh: '智能体在一个任务中首次修改某个文件之前先备份。被标记的丢失无论如何都会备份。',
    },
  }),
  backupRetentionDays: defineNumber(14, {
    isMinExclusive: true,
    label: { en: 'Days to keep backups', zh: '备份保留天数' },
    help: { en: 'Older backups are deleted.', zh: '超过这个天数的备份会被删除。' },
  }),
  maxBackupMegabytes: defineNumber(500, {
    isMinExclusive: true,
    label: { en: 'Backup size limit (MB)', zh: '备份容量上限（MB）' },
    help: {
      en: 'At this size, routine backups are deleted first. A loss from the last 24 hours is never deleted to make room.',
      zh: '达到这个容量时先删除常规备份。最近 24 小时内丢失内容的备份不会因腾空间而被删除。',
    },
  }),
})

export type EditGuardSettings = InferSettings<typeof schema>
