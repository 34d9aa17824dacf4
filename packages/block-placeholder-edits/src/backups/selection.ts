// Which backups a workspace, a number or a path refers to. Every list is sorted newest first.
import { basename, dirname, join, relative, resolve, sep } from 'node:path'
import { expandHome } from '@dsh-bridle/core/host'
import { isPathInside, resolveExistingPrefix } from '@dsh-bridle/core/storage'
import { UNKNOWN_SOURCE } from './format-1.ts'
import type { Backup } from './types.ts'

/** `path` as given, with the links in its directory resolved, and with all links resolved. */
async function listPathAliases(path: string): Promise<string[]> {
  const resolveLinks = (prefix: string) => resolveExistingPrefix(prefix).catch(() => prefix)
  return [...new Set([path, join(await resolveLinks(dirname(path)), basename(path)), await resolveLinks(path)])]
}

const isInsideAny = (directories: string[], { source }: Backup) =>
  source !== UNKNOWN_SOURCE && directories.some((directory) => isPathInside(directory, source))

/** A backup belongs to the workspace whose agent caused it, and to each that contains its source. */
export async function filterByWorkspace(backups: Backup[], workspace: string | undefined): Promise<Backup[]> {
  if (workspace === undefined) return backups
  const aliases = await listPathAliases(workspace)
  return backups.filter(
    (backup) => backup.workspace === workspace || backup.source === UNKNOWN_SOURCE || isInsideAny(aliases, backup),
  )
}

/** Returns a function that makes a path inside `workspace` relative to it, with `/` as the separator. */
export async function createPathFormatter(workspace: string | undefined): Promise<(source: string) => string> {
  const aliases = workspace === undefined ? [] : await listPathAliases(workspace)
  return (source) => {
    const root = source === UNKNOWN_SOURCE ? undefined : aliases.find((alias) => isPathInside(alias, source))
    return root === undefined ? source : relative(root, source).replaceAll(sep, '/')
  }
}

export interface Selection {
  kind: 'ids' | 'file' | 'directory'
  backups: Backup[]
}

/** Resolves `target`: a number, a range such as `12-20`, or a path relative to `baseDirectory`. */
export async function selectBackups(backups: Backup[], target: string, baseDirectory: string): Promise<Selection> {
  // NFKC converts the full-width digits of Chinese input methods.
  const [, firstId, lastId = firstId] = /^#?(\d+)(?:-(\d+))?$/.exec(target.normalize('NFKC')) ?? []
  if (firstId)
    return { kind: 'ids', backups: backups.filter(({ id }) => id >= Number(firstId) && id <= Number(lastId)) }
  const aliases = await listPathAliases(resolve(baseDirectory, expandHome(target)))
  for (const alias of aliases) {
    const fileBackups = backups.filter(({ source }) => source === alias)
    if (fileBackups.length > 0) return { kind: 'file', backups: fileBackups }
  }
  return { kind: 'directory', backups: backups.filter((backup) => isInsideAny(aliases, backup)) }
}

/** Returns the backups of each file. */
export const groupByFile = (backups: readonly Backup[]) => [...Map.groupBy(backups, ({ source }) => source).values()]

/** Whether `backup` holds the file as it was before a change by the agent. */
export const isPriorVersion = ({ reason }: Backup) => reason === 'loss' || reason === 'routine'

/**
 * Returns the version that a path stands for: the one before the latest loss, else the latest routine backup. For a
 * deleted file it is the newer of the two, since a kill may have prevented the record of that loss.
 */
export function selectDefaultVersion(fileBackups: readonly Backup[], isDeleted: boolean): Backup | undefined {
  return (
    (isDeleted ? undefined : fileBackups.find(({ reason }) => reason === 'loss')) ?? fileBackups.find(isPriorVersion)
  )
}
