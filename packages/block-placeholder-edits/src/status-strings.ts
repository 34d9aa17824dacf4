// The strings of `/placeholders`, the command line and the settings card.
import type { Localized } from '@dsh-bridle/core/settings'
import type { BackupReason } from './backups/types.ts'
import type { DenialOutcome } from './status.ts'

const formatCount = (count: number, noun: string) => `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`

const en = {
  command: 'List changed files and denied edits; diff, restore or purge a backup',
  descriptions: {
    list: 'List changed files and denials; with PATH, only its backups',
    diff: 'Show what changed since a backup',
    restore: "Restore a backup, a file before its latest loss, or a directory's lost files",
    purge: "Delete a file's or a directory's backups",
  },
  usage: (commands: string[]) => `Usage: ${commands.join(', ')}`,
  comma: ', ',

  summary: (fileCount: number, denialCount: number) =>
    `${formatCount(fileCount, 'changed file')}; ${formatCount(denialCount, 'recent denial')}.`,
  filesTitle: 'Changed files',
  rejectedTitle: 'Reverted versions',
  denialsTitle: 'Recent denials',
  approvalsTitle: 'Approved by you',
  formatTitle: (title: string) => `${title}:`,
  noFiles: 'None. Each file is backed up before the agent first changes it in a task.',
  noDenials: 'None in the last 30 days.',
  takeBack: 'Use this version',
  listHint: (diff: string, restore: string) => `${diff} shows what changed, and ${restore} restores that version.`,
  omittedRows: (count: number) => `and ${count.toLocaleString('en-US')} more`,
  narrowHint: (list: string) => `; ${list} narrows the list`,
  versionsTitle: (path: string) => `Backups of ${path}:`,
  lostLines: (count: number) => `${formatCount(count, 'line')} lost`,
  deletedLines: (count: number) => `deleted, ${formatCount(count, 'line')} lost`,
  replacedLines: (count: number) => `${formatCount(count, 'line')} changed or removed`,
  state: { identical: 'same as the current file', changed: 'changed', deleted: 'deleted', unknown: 'not compared' },
  restoredState: 'restored',
  reason: {
    routine: "before a task's first change",
    loss: 'before a loss',
    rejected: "the agent's reverted version",
    replaced: 'before a restore',
  } satisfies Record<BackupReason, string>,
  rule: {
    placeholder: 'placeholder',
    truncation: 'cut off',
    shrink: 'shrink',
    'silent-loss': 'lost content',
    'size-limit': 'too large',
  },
  outcome: {
    denied: '',
    rejected: 'rejected by you',
    confirmed: 'then confirmed by the model',
    approved: '',
  } satisfies Record<DenialOutcome, string>,
  rewritten: 'then written in full',
  repeatCount: (count: number) => `${count} times`,

  notFound: (target: string) => `There is no backup for ${target}.`,
  notFoundHint: (list: string) => ` ${list} lists the backups.`,
  needsOneBackup: (target: string) => `${target} is not one backup. Give one file or one number.`,
  needsNumber: (path: string, list: string) => `${path} has no backup from before a change. ${list} lists its others.`,
  diffTitle: (path: string, id: number) => `${path}: backup ${id} (-) and the current file (+).`,
  diffOfDeleted: (path: string, id: number) => `${path} is deleted. Backup ${id} has these lines (-).`,
  identical: (path: string, id: number) => `${path} is already identical to backup ${id}.`,
  binaryDiff: (path: string, oldBytes: number, newBytes: number) =>
    `${path} is binary or too large to diff: ${formatCount(oldBytes, 'byte')} in the backup, ${newBytes.toLocaleString('en-US')} now.`,
  invisibleDiff: (path: string) =>
    `${path} differs from the backup only in masked secrets, line endings, a BOM or text that is not Unicode.`,
  omittedLines: (count: number) => `… and ${formatCount(count, 'more line')}`,
  backupLocation: (path: string) => `Backup: ${path}`,
  restoredFile: (path: string, id: number) => `Restored ${path} from backup ${id}.`,
  restoredFiles: (count: number) => `Restored ${formatCount(count, 'file')}.`,
  undoHint: (command: string) => `To undo: ${command}`,
  failed: (path: string, cause: string) => `${path}: ${cause}`,
  restoreFailed: (path: string, cause: string) => `${path} was not restored: ${cause}`,
  noLostFiles: (target: string) => `There are no lost files in ${target}.`,
  superseded: (path: string, command: string) => `${path} has changed since its loss, and was skipped: ${command}`,
  purged: (count: number, target: string) => `Deleted ${formatCount(count, 'backup')} of ${target}.`,
  restoreNotice: (paths: string[], omittedCount: number) =>
    `The user restored ${paths.join(', ')}${omittedCount > 0 ? ` and ${formatCount(omittedCount, 'more file')}` : ''} from a backup. Read a restored file again before you change it, and do not redo the undone change unless asked.`,
}

export type StatusStrings = typeof en

const zh: StatusStrings = {
  command: '列出改动过的文件和被拒绝的修改；查看差异、恢复或删除备份',
  descriptions: {
    list: '列出改动过的文件和被拒绝的修改；给出 PATH 时只列出它的备份',
    diff: '显示备份之后发生的变化',
    restore: '恢复一份备份、文件最近一次丢失之前的版本，或目录中丢失的文件',
    purge: '删除文件或目录的备份',
  },
  usage: (commands) => `用法：${commands.join('、')}`,
  comma: '、',

  summary: (fileCount, denialCount) => `${fileCount} 个文件有改动；最近拒绝了 ${denialCount} 项修改。`,
  filesTitle: '改动过的文件',
  rejectedTitle: '已回退的版本',
  denialsTitle: '最近拒绝的修改',
  approvalsTitle: '已由你批准',
  formatTitle: (title) => `${title}：`,
  noFiles: '还没有。智能体在一个任务中首次修改某个文件之前，会先备份该文件。',
  noDenials: '最近 30 天内没有。',
  takeBack: '采用这个版本',
  listHint: (diff, restore) => `用 ${diff} 查看变化，用 ${restore} 恢复该版本。`,
  omittedRows: (count) => `另有 ${count} 项`,
  narrowHint: (list) => `；可用 ${list} 缩小范围`,
  versionsTitle: (path) => `${path} 的备份：`,
  lostLines: (count) => `丢失 ${count} 行`,
  deletedLines: (count) => `已删除，丢失 ${count} 行`,
  replacedLines: (count) => `改动或删除了 ${count} 行`,
  state: { identical: '与当前文件相同', changed: '已改动', deleted: '已删除', unknown: '未能比较' },
  restoredState: '已恢复',
  reason: { routine: '任务首次修改之前', loss: '丢失之前', rejected: '智能体被回退的版本', replaced: '恢复之前' },
  rule: {
    placeholder: '占位符',
    truncation: '内容不完整',
    shrink: '大幅缩水',
    'silent-loss': '内容丢失',
    'size-limit': '过大',
  },
  outcome: { denied: '', rejected: '已由你拒绝', confirmed: '随后由模型确认', approved: '' },
  rewritten: '随后已完整写入',
  repeatCount: (count) => `${count} 次`,

  notFound: (target) => `没有 ${target} 的备份。`,
  notFoundHint: (list) => `可用 ${list} 列出备份。`,
  needsOneBackup: (target) => `${target} 不是单个备份。请给出一个文件或一个编号。`,
  needsNumber: (path, list) => `${path} 没有修改之前的备份。可用 ${list} 列出它的其他备份。`,
  diffTitle: (path, id) => `${path}：备份 ${id}（-）与当前文件（+）。`,
  diffOfDeleted: (path, id) => `${path} 已被删除。备份 ${id} 中有以下内容（-）。`,
  identical: (path, id) => `${path} 已经与备份 ${id} 相同。`,
  binaryDiff: (path, oldBytes, newBytes) =>
    `${path} 是二进制文件或过大，无法显示差异：备份为 ${oldBytes} 字节，现为 ${newBytes} 字节。`,
  invisibleDiff: (path) => `${path} 与备份仅在已遮盖的密钥、换行符、BOM 或非 Unicode 文本上不同。`,
  omittedLines: (count) => `……另有 ${count} 行`,
  backupLocation: (path) => `备份：${path}`,
  restoredFile: (path, id) => `已从备份 ${id} 恢复 ${path}。`,
  restoredFiles: (count) => `已恢复 ${count} 个文件。`,
  undoHint: (command) => `如需撤销：${command}`,
  failed: (path, cause) => `${path}：${cause}`,
  restoreFailed: (path, cause) => `未能恢复 ${path}：${cause}`,
  noLostFiles: (target) => `${target} 中没有丢失的文件。`,
  superseded: (path, command) => `${path} 在丢失之后又有改动，已跳过：${command}`,
  purged: (count, target) => `已删除 ${target} 的 ${count} 份备份。`,
  restoreNotice: (paths, omittedCount) =>
    `用户已从备份恢复 ${paths.join('、')}${omittedCount > 0 ? ` 及另外 ${omittedCount} 个文件` : ''}。修改已恢复的文件之前请重新读取；除非用户要求，不要重做被撤销的修改。`,
}

export const STATUS_STRINGS: Localized<StatusStrings> = { en, zh }
