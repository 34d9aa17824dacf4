import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'

export const REPOSITORY_ROOT = resolve(import.meta.dirname, '../..')

/** Replaces `path` by a rename, so that DSH's watcher never reads a partial file. */
export function writeFileAtomically(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true })
  const temporaryPath = `${path}.${process.pid}.new`
  writeFileSync(temporaryPath, content)
  renameSync(temporaryPath, path)
}
