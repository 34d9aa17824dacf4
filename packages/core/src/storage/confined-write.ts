import { realpathSync } from 'node:fs'
import { lstat, mkdir, realpath } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'
import { ignoreMissingFile } from '../utils/index.ts'
import { writeFileAtomically } from './atomic-write.ts'

export interface ConfinedPath {
  /** The workspace root. Without one, `path` may pass through no symbolic link at all. */
  root: string | undefined
  /** An absolute path. */
  path: string
  /** Replaces a symbolic link at `path` itself. By default the link is followed, if its target is inside `root`. */
  replacesLink?: boolean
}

/** The write would follow a symbolic link out of the workspace, or replace something other than a file. */
export class UnsafePathError extends Error {
  readonly code = 'EUNSAFEPATH'
}

/** Whether the absolute `path` is `directory` or lies below it. Resolves no symbolic link. */
export function isPathInside(directory: string, path: string): boolean {
  const relativePath = relative(directory, path)
  return relativePath.split(sep, 1)[0] !== '..' && !isAbsolute(relativePath)
}

/** Resolves the symbolic links in the part of `path` that exists. */
export async function resolveExistingPrefix(path: string): Promise<string> {
  const realPath = await realpath(path).catch(ignoreMissingFile)
  if (realPath !== undefined || dirname(path) === path) return realPath ?? path
  return join(await resolveExistingPrefix(dirname(path)), basename(path))
}

/** Returns the real path that `writeConfinedFile` would replace, or rejects with `UnsafePathError`. */
export async function resolveConfinedPath({ root, path, replacesLink }: ConfinedPath): Promise<string> {
  const realPath = replacesLink
    ? join(await resolveExistingPrefix(dirname(path)), basename(path))
    : await resolveExistingPrefix(path)
  const isConfined = root === undefined ? realPath === path : isPathInside(await resolveExistingPrefix(root), realPath)
  if (!isConfined) throw new UnsafePathError(`${path} resolves to ${realPath}, which is outside the workspace`)
  const stats = await lstat(realPath).catch(ignoreMissingFile)
  if (stats && !stats.isFile() && !(replacesLink && stats.isSymbolicLink()))
    throw new UnsafePathError(`${path} exists and is not a regular file`)
  return realPath
}

/**
 * Atomically replaces or creates a local file with exactly `bytes`, creating its parent directories. Without `mode`, an
 * existing file keeps its own. The rename also means that no hard link to a file outside `root` is written through.
 */
export async function writeConfinedFile(target: ConfinedPath, bytes: Uint8Array, mode?: number): Promise<void> {
  const realPath = await resolveConfinedPath(target)
  const directory = dirname(realPath)
  const assertDirectoryUnchanged = () => {
    if (realpathSync.native(directory) !== directory)
      throw new UnsafePathError(`${directory} became a symbolic link while ${target.path} was being written`)
  }
  await mkdir(directory, { recursive: true })
  assertDirectoryUnchanged()
  const stats = await lstat(realPath).catch(ignoreMissingFile)
  const fileMode = mode ?? (stats?.isFile() ? stats.mode : 0o644)
  // The setuid, setgid and sticky bits are never restored.
  await writeFileAtomically(realPath, bytes, { mode: fileMode & 0o777, beforeRename: assertDirectoryUnchanged })
}
