// The subcommands of `/placeholders`, which the command line runs too.
import type { CliResult } from '@dsh-bridle/core/host/cli'
import type { Journal } from '@dsh-bridle/core/storage'
import { createRows, listChangedFiles } from './backups/list.ts'
import { createDiffResponse, formatRestoreResult } from './backups/replies.ts'
import {
  createPathFormatter,
  filterByWorkspace,
  groupByFile,
  type Selection,
  selectBackups,
} from './backups/selection.ts'
import type { BackupService, RestoreResult } from './backups/service.ts'
import type { Backup } from './backups/types.ts'
import { readDenials } from './journal.ts'
import type { EditGuardStatus } from './status.ts'
import { type CommandName, formatStatus, formatVersions, type ReplyContext } from './status-format.ts'

const MAX_REPLY_ROW_COUNT = 50

export interface CommandContext extends ReplyContext {
  service: BackupService
  journal: Journal
  /** Limits the backups and denials; `undefined` stands for all workspaces. */
  workspace: string | undefined
  /** The base of a relative path. */
  baseDirectory: string
}

export const ARGUMENT_HINTS: Record<CommandName, string> = {
  list: '[PATH]',
  diff: 'N|PATH',
  restore: 'N|PATH',
  purge: 'N|PATH',
}

const createError = (text: string): CliResult => ({ kind: 'error', text })

export async function readStatus({
  service,
  journal,
  workspace,
}: Pick<CommandContext, 'service' | 'journal' | 'workspace'>): Promise<EditGuardStatus> {
  const backups = await filterByWorkspace(await service.store.listBackups(), workspace)
  return { ...(await listChangedFiles(service, backups, workspace)), denials: await readDenials(journal, workspace) }
}

/** Returns the one backup that `selection` stands for, or the error reply. */
async function selectVersion(
  { kind, backups }: Selection,
  target: string,
  context: CommandContext,
): Promise<Backup | CliResult> {
  const { service, workspace, strings, formatCommand } = context
  if (kind !== 'file')
    return kind === 'ids' && backups[0] && !backups[1] ? backups[0] : createError(strings.needsOneBackup(target))
  const version = await service.findDefaultVersion(backups, workspace)
  return version ?? createError(strings.needsNumber(target, formatCommand('list', target)))
}

/** Returns the arguments that restore `ids`: one per run of consecutive numbers. */
function formatIdRanges(ids: number[]): string[] {
  const runs = Map.groupBy(
    ids.toSorted((first, second) => first - second),
    (id, index) => id - index,
  )
  return [...runs.values()].map((run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : String(run[0])))
}

async function formatRestoreReply(
  results: RestoreResult[],
  superseded: Backup[],
  context: CommandContext,
): Promise<CliResult> {
  const { strings, formatCommand } = context
  const formatPath = await createPathFormatter(context.workspace)
  const { restored = [], failed = [], unchanged = [] } = Object.groupBy(results, ({ outcome }) => outcome)
  const formatResult = (result: RestoreResult) => formatRestoreResult(result, formatPath(result.backup.source), strings)
  const rows = [
    ...failed.map(formatResult),
    ...superseded.map(({ source, id }) => strings.superseded(formatPath(source), formatCommand('restore', id))),
    ...[...restored, ...unchanged].map(formatResult),
  ]
  const undoRanges = formatIdRanges(restored.flatMap(({ undoBackupId }) => undoBackupId ?? []))
  const lines = [
    ...(rows.length > 1 ? [strings.restoredFiles(restored.length)] : []),
    ...rows.slice(0, MAX_REPLY_ROW_COUNT),
    ...(rows.length > MAX_REPLY_ROW_COUNT ? [strings.omittedRows(rows.length - MAX_REPLY_ROW_COUNT)] : []),
    ...undoRanges.map((range) => strings.undoHint(formatCommand('restore', range))),
  ]
  const data = results.map(({ backup, ...result }) => ({ backupId: backup.id, path: backup.source, ...result }))
  return { kind: failed.length > 0 ? 'error' : 'success', text: lines.join('\n'), data }
}

type Subcommand = (selection: Selection, target: string, context: CommandContext) => Promise<CliResult>

const SUBCOMMANDS: Record<CommandName, Subcommand> = {
  async list({ kind, backups }, target, context) {
    const { service, workspace } = context
    if (kind === 'file') {
      const rows = await createRows(service, backups.slice(0, MAX_REPLY_ROW_COUNT), workspace)
      return { kind: 'success', text: formatVersions(target, rows, context), data: { versions: rows } }
    }
    const status = { ...(await listChangedFiles(service, backups, workspace)), denials: [] }
    return { kind: 'success', text: formatStatus(status, context), data: status }
  },

  async diff(selection, target, context) {
    const { service, workspace, strings } = context
    const backup = await selectVersion(selection, target, context)
    if ('kind' in backup) return backup
    const { isError, message, diffLines = [] } = await createDiffResponse(service, backup, workspace, strings)
    return {
      kind: isError ? 'error' : 'success',
      text: [message, ...diffLines, strings.backupLocation(backup.path)].join('\n'),
      data: { backupId: backup.id, path: backup.source, backupPath: backup.path, diffLines },
    }
  },

  async restore(selection, target, context) {
    const { service, workspace, strings } = context
    const restoreAll = async (backups: Backup[], superseded: Backup[] = []) =>
      formatRestoreReply(await service.restoreBackups(backups, workspace), superseded, context)
    // Of several versions of one file in a range, the newest is restored.
    if (selection.kind === 'ids') return restoreAll(groupByFile(selection.backups).flatMap((group) => group[0] ?? []))
    if (selection.kind === 'file') {
      const backup = await selectVersion(selection, target, context)
      return 'kind' in backup ? backup : restoreAll([backup])
    }
    const { lost, superseded } = await service.findLostVersions(selection.backups, workspace)
    if (lost.length + superseded.length === 0) return { kind: 'success', text: strings.noLostFiles(target), data: [] }
    return restoreAll(lost, superseded)
  },

  async purge({ backups }, target, { service, strings }) {
    await service.store.deleteBackups(backups)
    return { kind: 'success', text: strings.purged(backups.length, target), data: { deletedCount: backups.length } }
  },
}

function createUsageError(names: CommandName[], { strings, formatCommand }: CommandContext): CliResult {
  return createError(strings.usage(names.map((name) => formatCommand(name, ARGUMENT_HINTS[name]))))
}

/** Runs the subcommand `name` on `target`. Without a target, all but `list` fail, and show the list to choose from. */
export async function runSubcommand(name: CommandName, target: string, context: CommandContext): Promise<CliResult> {
  const { service, workspace, strings, formatCommand } = context
  if (target === '') {
    const status = await readStatus(context)
    const text = formatStatus(status, context)
    if (name === 'list') return { kind: 'success', text, data: status }
    return { ...createError(`${createUsageError([name], context).text}\n${text}`), data: status }
  }
  const backups = await filterByWorkspace(await service.store.listBackups(), workspace)
  const selection = await selectBackups(backups, target, context.baseDirectory)
  if (selection.backups.length > 0) return SUBCOMMANDS[name](selection, target, context)
  return createError(strings.notFound(target) + strings.notFoundHint(formatCommand('list')))
}

/** Runs `/placeholders INPUT`. The argument is the rest of the line, so a path needs no quotes, but may have them. */
export async function runSlashCommand(input: string, context: CommandContext): Promise<CliResult> {
  const [, word = '', argument = ''] = /^(\S*)\s*(.*)$/s.exec(input) ?? []
  const names = Object.keys(SUBCOMMANDS) as CommandName[]
  const name = names.find((candidate) => candidate === (word.toLowerCase() || 'list'))
  if (!name) return createUsageError(names, context)
  return runSubcommand(name, argument.replace(/^(["'`])(.+)\1$/s, '$2'), context)
}
