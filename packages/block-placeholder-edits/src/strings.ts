import type { Evidence, Truncation } from '@dsh-bridle/core/placeholders'
import type { Localized } from '@dsh-bridle/core/settings'
import type { CheckLimitName } from './violations.ts'
import type { EditRuleId } from './status.ts'

const formatNumber = (value: number) => value.toLocaleString('en-US')
const formatCount = (count: number, singular: string, plural = `${singular}s`) =>
  `${formatNumber(count)} ${count === 1 ? singular : plural}`

type Shrink = Extract<Evidence, { rule: 'shrink' }>

const EN_LIMITS: Record<CheckLimitName, (max: string) => string> = {
  characters: (max) => `the change adds more than ${max} characters`,
  lines: (max) => `the change has more than ${max} lines`,
  nesting: (max) => `the text nests more than ${max} levels deep`,
  'script-length': (max) => `the command comes to more than ${max} characters`,
  'script-nesting': (max) => `the command nests more than ${max} levels deep`,
  'patch-lines': (max) => `the patch has more than ${max} lines`,
  writes: (max) => `the call makes more than ${max} writes`,
  directories: (max) => `the command uses more than ${max} directories`,
  work: (max) => `applying the change takes more than ${max} steps`,
  'file-bytes': (max) => `the old file is over the limit of ${max} bytes, or may not be read`,
  'risk-files': (max) => `more than ${max} files`,
  'risk-bytes': (max) => `more than ${max} bytes`,
  'risk-file-bytes': (max) => `a file of more than ${max} bytes`,
  'risk-entries': (max) => `more than ${max} directory entries`,
}

const en = {
  deniedChange: (paths: string) => `block-placeholder-edits denied this change to ${paths}.`,
  deniedCall: 'block-placeholder-edits denied this call.',
  rejected: (paths: string) => `The user rejected this change to ${paths}.`,
  nothingWritten: 'Nothing was written.',
  nothingRun: 'No part of the command was run.',
  placeholders: (path: string) => `In ${path}, a placeholder stands where the real content should be:`,
  line: (line: number, text: string) => `line ${line}: ${text}`,
  omittedCount: (count: number) => `and ${formatNumber(count)} more`,
  cutOff: (path: string, truncation: Truncation) => {
    if (truncation.cause === 'unclosed')
      return `The new ${path} is cut off: the ${truncation.opener} on line ${truncation.line} is never closed.`
    if (truncation.cause === 'unfinished') return `The new ${path} is cut off in the middle of line ${truncation.line}.`
    return `The new ${path} still uses ${truncation.name} on line ${truncation.line}, but no longer defines or imports it.`
  },
  shrink: (path: string, { linesBefore, linesAfter, characters, isCumulative }: Shrink) => {
    const before = characters ? formatCount(characters.before, 'character') : formatCount(linesBefore, 'line')
    return `${path} would shrink from ${before}${isCumulative ? ' at the start of this task' : ''} to ${formatNumber(characters?.after ?? linesAfter)}.`
  },
  tooRisky: (_tool: string, limit: CheckLimitName, max: number) =>
    `The command could destroy ${EN_LIMITS[limit](formatNumber(max))}, which is over the limit of what is backed up for one command.`,
  narrowCommand: 'Name only the files that must go, or add generated directories to .gitignore.',
  deletedEarlier: (path: string, backupPath: string) =>
    `An earlier call deleted ${path}, so it does not exist now. To get it back, copy this backup to it: ${backupPath}`,
  tooLarge: (path: string, limit: CheckLimitName, max: number) =>
    `${path}: too large to check, as ${EN_LIMITS[limit](formatNumber(max))}.`,
  loss: (lines: number, ranges: string, definitions: string) =>
    `The current file would lose ${formatCount(lines, 'non-blank line')} (${ranges})${definitions && `, including ${definitions}`}.`,
  fix: {
    placeholder:
      'Write out the real content in place of each placeholder, or make a targeted edit that replaces only the lines you are changing.',
    'cut-off': 'Write the complete file, or make a targeted edit that replaces only the lines you are changing.',
    shrink: 'Write the complete file, or make a targeted edit that replaces only the lines you are changing.',
    'silent-loss': 'Keep the lines that you did not mean to delete.',
    'too-large': 'Split the change into smaller ones.',
  } satisfies Record<EditRuleId, string>,
  nonOverridablePlaceholder:
    'Repeating this call will not get it through. If you mean to delete that code, delete it without leaving a placeholder.',
  unresolvedPath:
    'Repeating this call will not get it through, because the file that it overwrites is unknown. If you mean that text, name the file by a literal path.',
  retryToOverride: 'If you mean exactly this change, send the identical call again in your next step to confirm it.',
  nonOverridable: 'Repeating this call will not get it through.',
  doNotRepeat: 'Do not repeat this call.',
  backupPlanned: 'A backup of the old file will be saved.',
  backupUnavailable: 'A backup of the old content cannot be guaranteed.',
  backupPartial: 'Only part of what it destroys will be backed up.',
  backupSaved: (path: string, backupPath: string) =>
    `Saved a backup of ${path} as it was before this call: ${backupPath}`,
  backupFailed: (path: string, cause: string) =>
    `block-placeholder-edits denied this call, because it would destroy content and the backup of ${path} failed: ${cause}. Nothing was run or written. Tell the user.`,
  storeFailed: (cause: string) => `Backups cannot be saved, so calls known to destroy content are denied: ${cause}`,
  summary: {
    placeholder: (line: number, text: string) => `placeholder on line ${line}, “${text}”`,
    cutOff: (truncation: Truncation) =>
      truncation.cause === 'dropped-definition'
        ? `line ${truncation.line} uses ${truncation.name}, which is no longer defined`
        : `seems cut off at line ${truncation.line}`,
    loss: (lines: number, ranges: string, definitions: string) =>
      `${formatCount(lines, 'line')} lost (${ranges})${definitions && `, including ${definitions}`}`,
    limit: (limit: CheckLimitName, max: number) => EN_LIMITS[limit](formatNumber(max)),
  },
  fileSummary: (path: string, summary: string) => `${path}: ${summary}.`,
  flaggedFiles: (count: number) => `This call may lose content in ${formatCount(count, 'file')}:`,
  outcome: {
    applied: (path: string, summary: string) =>
      `block-placeholder-edits: your change to ${path} was applied, but check it: ${summary}.`,
    observed: (path: string, summary: string) =>
      `block-placeholder-edits: ${path} changed on disk and stays as it is, but check it: ${summary}.`,
    reverted: (path: string, summary: string) => `block-placeholder-edits reverted your change to ${path}: ${summary}.`,
  },
  editorOutcome: (path: string, summary: string, isReverted: boolean) =>
    `block-placeholder-edits ${isReverted ? 'reverted' : 'flagged'} a change to ${path}: ${summary}.`,
  restoreHint: (backupId: number) =>
    `To restore it, run node index.js --restore ${backupId} in the plugin's directory.`,
  previousVersion: (backupPath: string) => `Backup of the previous version: ${backupPath}`,
  rejectedVersion: (backupPath: string) => `The rejected version: ${backupPath}`,
  afterRevert:
    'The old content is back. The rest of the command did run. Read the file again, then write out the real content in place of each placeholder, or make a targeted edit.',
  revertPrompt:
    'This call replaced code with a placeholder, and the change was reverted. Allow to take the rejected version back; reject to keep the old content.',
  runSummary: (revertedCount: number, flaggedCount: number, paths: string) =>
    `${formatCount(revertedCount, 'file')} reverted, ${formatNumber(flaggedCount)} flagged for a possible loss: ${paths}. To list or restore backups, use /placeholders, or node index.js --restore in the plugin's directory.`,
  semicolon: '; ',
  comma: ', ',
  space: ' ',
}

const ZH_LIMITS: typeof EN_LIMITS = {
  characters: (max) => `新增内容超过 ${max} 个字符`,
  lines: (max) => `改动超过 ${max} 行`,
  nesting: (max) => `文本嵌套超过 ${max} 层`,
  'script-length': (max) => `命令总长超过 ${max} 个字符`,
  'script-nesting': (max) => `命令嵌套超过 ${max} 层`,
  'patch-lines': (max) => `补丁超过 ${max} 行`,
  writes: (max) => `一次调用的写入超过 ${max} 次`,
  directories: (max) => `命令用到的目录超过 ${max} 个`,
  work: (max) => `套用这次修改需要超过 ${max} 步`,
  'file-bytes': (max) => `原文件超过 ${max} 字节的上限，或无权读取`,
  'risk-files': (max) => `超过 ${max} 个文件`,
  'risk-bytes': (max) => `超过 ${max} 字节`,
  'risk-file-bytes': (max) => `一个超过 ${max} 字节的文件`,
  'risk-entries': (max) => `超过 ${max} 个目录项`,
}

const zh: typeof en = {
  deniedChange: (paths) => `block-placeholder-edits 拒绝了对 ${paths} 的这次修改。`,
  deniedCall: 'block-placeholder-edits 拒绝了这次调用。',
  rejected: (paths) => `用户拒绝了对 ${paths} 的这次修改。`,
  nothingWritten: '没有写入任何内容。',
  nothingRun: '整条命令都没有执行。',
  placeholders: (path) => `${path} 中本该是真实内容的位置写成了占位符：`,
  line: (line, text) => `第 ${line} 行：${text}`,
  omittedCount: (count) => `另有 ${formatNumber(count)} 处`,
  cutOff: (path, truncation) => {
    if (truncation.cause === 'unclosed')
      return `新的 ${path} 不完整：第 ${truncation.line} 行的 ${truncation.opener} 没有闭合。`
    if (truncation.cause === 'unfinished') return `新的 ${path} 在第 ${truncation.line} 行中途被截断。`
    return `新的 ${path} 在第 ${truncation.line} 行仍然用到 ${truncation.name}，却不再定义或导入它。`
  },
  shrink: (path, { linesBefore, linesAfter, characters, isCumulative }) => {
    const unit = characters ? '个字符' : '行'
    return `${path} 将从${isCumulative ? '本任务开始时的' : ''} ${formatNumber(characters?.before ?? linesBefore)} ${unit}缩减到 ${formatNumber(characters?.after ?? linesAfter)} ${unit}。`
  },
  tooRisky: (_tool, limit, max) => `这条命令可能毁掉${ZH_LIMITS[limit](formatNumber(max))}，超出了单条命令的备份上限。`,
  narrowCommand: '请只列出确实需要删除的文件，或者把生成的目录加入 .gitignore。',
  deletedEarlier: (path, backupPath) =>
    `之前的调用删除了 ${path}，它现在不存在。要找回它，请把这份备份复制过去：${backupPath}`,
  tooLarge: (path, limit, max) => `${path}：${ZH_LIMITS[limit](formatNumber(max))}，无法检查。`,
  loss: (lines, ranges, definitions) =>
    `现有文件将丢失 ${formatNumber(lines)} 个非空行（行号 ${ranges}）${definitions && `，其中包括 ${definitions}`}。`,
  fix: {
    placeholder: '请把每个占位符换成完整的真实内容，或者改用局部编辑，只替换需要修改的那几行。',
    'cut-off': '请写出完整的文件，或者改用局部编辑，只替换需要修改的那几行。',
    shrink: '请写出完整的文件，或者改用局部编辑，只替换需要修改的那几行。',
    'silent-loss': '请保留那些你无意删除的行。',
    'too-large': '请把这次修改拆成几次较小的修改。',
  },
  nonOverridablePlaceholder: '重复这次调用也不会通过。如果确实要删除那些代码，请直接删除，不要留下占位符。',
  unresolvedPath:
    '重复这次调用也不会通过，因为无法确定它会覆盖哪个文件。如果确实要写入这些文字，请直接写出文件路径，不要用变量。',
  retryToOverride: '如果这正是你想要的修改，请在下一步原样再发一次这个调用来确认。',
  nonOverridable: '重复这次调用也不会通过。',
  doNotRepeat: '不要重复这次调用。',
  backupPlanned: '届时会先备份原文件。',
  backupUnavailable: '无法保证为原有内容保存备份。',
  backupPartial: '它毁掉的内容只有一部分会被备份。',
  backupSaved: (path, backupPath) => `已备份 ${path} 在这次调用之前的内容：${backupPath}`,
  backupFailed: (path, cause) =>
    `block-placeholder-edits 拒绝了这次调用，因为它会毁掉内容，而 ${path} 备份失败：${cause}。没有执行或写入任何内容。请告知用户。`,
  storeFailed: (cause) => `无法保存备份，已知会毁掉内容的调用将被拒绝：${cause}`,
  summary: {
    placeholder: (line, text) => `第 ${line} 行是占位符“${text}”`,
    cutOff: (truncation) =>
      truncation.cause === 'dropped-definition'
        ? `第 ${truncation.line} 行用到的 ${truncation.name} 已不再定义`
        : `似乎在第 ${truncation.line} 行被截断`,
    loss: (lines, ranges, definitions) =>
      `丢失 ${formatNumber(lines)} 行（行号 ${ranges}）${definitions && `，其中包括 ${definitions}`}`,
    limit: (limit, max) => ZH_LIMITS[limit](formatNumber(max)),
  },
  fileSummary: (path, summary) => `${path}：${summary}。`,
  flaggedFiles: (count) => `这次调用可能让 ${formatNumber(count)} 个文件丢失内容：`,
  outcome: {
    applied: (path, summary) => `block-placeholder-edits：对 ${path} 的修改已生效，但请检查：${summary}。`,
    observed: (path, summary) =>
      `block-placeholder-edits：磁盘上的 ${path} 发生了变化并保持现状，但请检查：${summary}。`,
    reverted: (path, summary) => `block-placeholder-edits 回退了你对 ${path} 的修改：${summary}。`,
  },
  editorOutcome: (path, summary, isReverted) =>
    `block-placeholder-edits ${isReverted ? '回退' : '标记'}了对 ${path} 的修改：${summary}。`,
  restoreHint: (backupId) => `要恢复它，请在插件目录运行 node index.js --restore ${backupId}。`,
  previousVersion: (backupPath) => `上一版本的备份：${backupPath}`,
  rejectedVersion: (backupPath) => `被回退的版本：${backupPath}`,
  afterRevert:
    '原有内容已经恢复。命令的其余部分已经执行。请重新读取文件，再把每个占位符换成完整的真实内容，或者改用局部编辑。',
  revertPrompt: '这次调用用占位符替换了代码，修改已被回退。允许则取回被回退的版本，拒绝则保留原有内容。',
  runSummary: (revertedCount, flaggedCount, paths) =>
    `已回退 ${formatNumber(revertedCount)} 个文件的修改，另有 ${formatNumber(flaggedCount)} 个文件可能丢失内容：${paths}。可用 /placeholders，或在插件目录运行 node index.js --restore 查看和恢复备份。`,
  semicolon: '；',
  comma: '、',
  space: '',
}

export type EditGuardStrings = typeof en

export const STRINGS: Localized<EditGuardStrings> = { en, zh }
