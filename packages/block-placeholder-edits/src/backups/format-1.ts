// Format 1 has one directory per backup, with the bytes in `old.<ext>` and the file's path in `source.json`. Its
// backups are exempt from retention, and stay at the paths that earlier conversations quote.
import { readdir, readFile, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { HOUR, ignoreMissingFile } from '@dsh-bridle/core/utils'
import * as z from 'zod/mini'
import type { Backup } from './types.ts'

/** The `source` of a backup whose `source.json` is corrupt. */
export const UNKNOWN_SOURCE = '?'

/** Ids derive from directory names, so that listing needs no write. The offset keeps them apart from format 2's. */
const ID_OFFSET = 1_000_000_000
const metadataSchema = z.object({ source: z.string() })
const isDataFile = (name: string) => /^old(?:\.\w+)?$/.test(name)

async function listDirectoryNames(root: string): Promise<string[]> {
  return ((await readdir(root).catch(ignoreMissingFile)) ?? []).filter((name) => /^[0-9a-f]{16}$/.test(name))
}

async function readBackup(root: string, name: string): Promise<Backup | undefined> {
  const fileName = (await readdir(join(root, name))).find(isDataFile)
  if (!fileName) return undefined
  const path = join(root, name, fileName)
  const { mtimeMs, size } = await stat(path)
  const source = await readFile(join(root, name, 'source.json'), 'utf8')
    .then((json) => metadataSchema.parse(JSON.parse(json)).source)
    .catch(() => UNKNOWN_SOURCE)
  const id = ID_OFFSET + Number.parseInt(name.slice(0, 8), 16)
  return { id, timestamp: mtimeMs, source, reason: 'loss', path, byteCount: size }
}

export async function listFormat1Backups(root: string): Promise<Backup[]> {
  const names = await listDirectoryNames(root)
  const backups = await Promise.all(names.map((name) => readBackup(root, name).catch(ignoreMissingFile)))
  return backups.filter((backup) => backup !== undefined).sort((first, second) => second.timestamp - first.timestamp)
}

/** Deletes the directories without a data file, unless a process of an earlier release may still be writing one. */
export async function deleteIncompleteFormat1Backups(root: string, now: number): Promise<void> {
  for (const name of await listDirectoryNames(root)) {
    const directory = join(root, name)
    const [names, stats] = (await Promise.all([readdir(directory), stat(directory)]).catch(ignoreMissingFile)) ?? []
    if (names && stats && !names.some(isDataFile) && now - stats.mtimeMs > HOUR)
      await rm(directory, { recursive: true, force: true })
  }
}
