import { closeSync, constants, fstatSync, globSync, lstatSync, openSync, readFileSync, realpathSync } from 'node:fs'
import type { Stats } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Workspace } from '@dsh-bridle/core/host'
import { MAX_READ_BYTES } from '../original-files.ts'

/** A regular file's content at one time. `path` is absolute, with symbolic links resolved. */
export interface FileSnapshot {
  readonly path: string
  readonly bytes: Uint8Array
  readonly mode?: number | undefined
  /** Detects a change without reading. `undefined` if a change might leave it equal. */
  readonly version: Pick<Stats, 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'> | string | undefined
}

export interface SnapshotSlot {
  readonly path: string
  readonly snapshot: FileSnapshot | undefined
}

export interface FileReader {
  /** Returns the real paths of the files that the path or glob `name` denotes, existing or not. */
  resolvePaths(name: string, directory: string): Promise<string[]>
  /** Returns `undefined` unless `path` is a readable regular file of at most `MAX_READ_BYTES`. */
  readSnapshot(path: string): Promise<FileSnapshot | undefined>
  /** Returns the slots whose file may differ from their snapshot. */
  findStale<Slot extends SnapshotSlot>(slots: Iterable<Slot>): Promise<Slot[]>
}

const MAX_GLOB_LENGTH = 1024
const LSTAT_OPTIONS = { throwIfNoEntry: false } as const
/** A second write within one tick of the file system's clock leaves the timestamps equal. FAT's tick is 2 s. */
const CLOCK_TICK_MS = { fine: 20, coarse: 2000 }

/** The agent's commands delete, replace and lock files at any time, so a file system error means "no file". */
export function tryFileOperation<Result>(operation: () => Result): Result | undefined {
  try {
    return operation()
  } catch (error) {
    if (error instanceof Error && 'code' in error) return undefined
    throw error
  }
}

export function getStats(path: string): Stats | undefined {
  try {
    return lstatSync(path, LSTAT_OPTIONS)
  } catch {
    return undefined
  }
}

export const getRealPath = (path: string) => tryFileOperation(() => realpathSync.native(path))

/** Returns the absolute paths that a shell may expand `name` to. An existing `[id].tsx` is no glob. */
export function expandGlob(name: string, directory: string): string[] {
  const path = resolve(directory, name)
  if (!/[*?[{]/.test(name) || getStats(path)) return [path]
  // The cost of matching is exponential in the number of brace lists and wildcards.
  if (
    name.length > MAX_GLOB_LENGTH ||
    name.split('*').length > 8 ||
    name.split('{').length > 4 ||
    /\d{4}\.\.|\.\.-?\d{4}/.test(name)
  )
    return []
  const matches = tryFileOperation(() => globSync(name.replace(/\*{2,}/g, '*'), { cwd: directory })) ?? []
  return matches.map((match) => resolve(directory, match))
}

export function readLocalSnapshot(path: string): FileSnapshot | undefined {
  if (!getStats(path)?.isFile()) return undefined
  return tryFileOperation(() => {
    // `O_NONBLOCK` prevents a hang if the file has become a FIFO.
    const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    try {
      const stats = fstatSync(descriptor)
      if (!stats.isFile() || stats.size > MAX_READ_BYTES) return undefined
      const { ino, size, mtimeMs, ctimeMs } = stats
      const isRecent = Math.abs(Date.now() - ctimeMs) < CLOCK_TICK_MS[ctimeMs % 1000 === 0 ? 'coarse' : 'fine']
      const version = isRecent ? undefined : { ino, size, mtimeMs, ctimeMs }
      return { path, bytes: readFileSync(descriptor), mode: stats.mode & 0o777, version }
    } finally {
      closeSync(descriptor)
    }
  })
}

export function isLocalFileStale({ path, snapshot }: SnapshotSlot): boolean {
  const stats = getStats(path)
  if (!snapshot) return stats?.isFile() === true
  const { version } = snapshot
  if (!stats || typeof version !== 'object') return true
  const { ino, size, mtimeMs, ctimeMs } = version
  return stats.ctimeMs !== ctimeMs || stats.mtimeMs !== mtimeMs || stats.size !== size || stats.ino !== ino
}

/** Synchronous calls are several times faster than the thread pool for these small operations. */
export const LOCAL_READER: FileReader = {
  resolvePaths: async (name, directory) =>
    expandGlob(name, directory)
      .map((path) => {
        const parent = dirname(path)
        if (getStats(path)) return getRealPath(path) ?? path
        return join((getStats(parent) && getRealPath(parent)) ?? parent, basename(path))
      })
      .filter((path) => !/^\/(?:proc|sys|dev(?!\/shm))\//.test(path)),
  readSnapshot: async (path) => readLocalSnapshot(path),
  async findStale(slots) {
    const staleSlots = []
    for (const slot of slots) if (isLocalFileStale(slot)) staleSlots.push(slot)
    return staleSlots
  },
}

/** Reads through DSH's `fs` service, for a workspace that is not proven local. It expands no glob. */
export function createServiceReader(workspace: Workspace): FileReader {
  return {
    async resolvePaths(name) {
      const file = await workspace.findFile(name)
      return file ? [file.realPath] : []
    },
    async readSnapshot(path) {
      const file = await workspace.findFile(path)
      const bytes = file?.stats && (await file.readBytes(MAX_READ_BYTES).catch(() => undefined))
      return bytes && { path, bytes, version: file?.stats?.version }
    },
    async findStale(slots) {
      const allSlots = [...slots]
      const files = await Promise.all(allSlots.map(({ path }) => workspace.findFile(path)))
      return allSlots.filter(({ snapshot }, index) => files[index]?.stats?.version !== snapshot?.version)
    },
  }
}
