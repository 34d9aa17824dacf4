import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { getDshHome } from '@dsh-bridle/core/host'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** Resolves `path` against DSH's home directory, since the working directory varies. Returns '' for ''. */
export const resolveHomePath = (path: string) => path && resolve(getDshHome(), path)

/** Decodes as UTF-8, or as UTF-16 if the file has that byte order mark. Invalid bytes become U+FFFD. */
export async function readTextFile(path: string): Promise<string> {
  return legacyHookDecode(await readFile(path))
}
