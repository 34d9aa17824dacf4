// Access to the file that a backup was made of.
import { lstat, readFile } from 'node:fs/promises'
import { type Agent, type Workspace, writeBytesBack } from '@dsh-bridle/core/host'
import { type ConfinedPath, isPathInside, resolveConfinedPath, resolveExistingPrefix } from '@dsh-bridle/core/storage'
import { ignoreMissingFile } from '@dsh-bridle/core/utils'
import type { Backup } from './types.ts'

const MAX_REMOTE_FILE_BYTES = 256_000_000

/** Returns a live agent of the remote workspace `root`, with its file system. */
export type FindRemoteWorkspace = (root: string | undefined) => { agent: Agent; workspace: Workspace } | undefined

export interface CurrentFile {
  /** The path to record in a backup of this file. */
  source: string
  /** `undefined` unless a regular file exists. `version` changes whenever the content does. */
  stats: { size: number; version: string; mode?: number } | undefined
  readBytes(): Promise<Uint8Array>
  writeBytes(bytes: Uint8Array, mode: number | undefined): Promise<void>
}

async function openRemoteFile(
  { source, workspace: root }: Backup,
  findRemote?: FindRemoteWorkspace,
): Promise<CurrentFile> {
  const remote = findRemote?.(root)
  if (!remote) throw new Error(`${source} is in a remote workspace, which needs an open conversation in DSH`)
  const file = await remote.workspace.findFile(source)
  if (!file) throw new Error(`${source} cannot be resolved in the remote workspace`)
  return {
    source,
    stats: file.stats,
    readBytes: () => file.readBytes(MAX_REMOTE_FILE_BYTES),
    writeBytes: (bytes) => writeBytesBack({ root, path: source, bytes, remoteAgent: remote.agent }),
  }
}

/** A source outside `workspace` has no root, so its path may pass through no symbolic link. */
async function getConfinedPath({ source, digest }: Backup, workspace: string | undefined): Promise<ConfinedPath> {
  const isInside =
    workspace !== undefined &&
    (isPathInside(workspace, source) || isPathInside(await resolveExistingPrefix(workspace), source))
  // Format 1 recorded paths as the agent gave them, so a link at `source` may be the user's own.
  return { root: isInside ? workspace : undefined, path: source, replacesLink: digest !== undefined }
}

/** `defaultWorkspace` applies to a backup of format 1, which records none. */
export async function openCurrentFile(
  backup: Backup,
  defaultWorkspace: string | undefined,
  findRemote?: FindRemoteWorkspace,
): Promise<CurrentFile> {
  if (backup.isRemote) return openRemoteFile(backup, findRemote)
  const target = await getConfinedPath(backup, backup.workspace ?? defaultWorkspace)
  const realPath = await resolveConfinedPath(target)
  const stats = await lstat(realPath).catch(ignoreMissingFile)
  return {
    source: realPath,
    stats: stats?.isFile()
      ? { size: stats.size, version: `${stats.ino}:${stats.size}:${stats.ctimeMs}`, mode: stats.mode & 0o777 }
      : undefined,
    readBytes: () => readFile(realPath),
    writeBytes: (bytes, mode) => writeBytesBack({ ...target, bytes, mode }),
  }
}
