import { appendFile, mkdir, rename, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { ignoreMissingFile } from '@dsh-bridle/core/utils'
import type { LogTag } from './environment.ts'

/** Size at which the log is rotated to `selfwake.log.1`, replacing that file. */
export const MAX_LOG_BYTES = 256 * 1024

export async function appendLog(directory: string, tag: LogTag, text: string): Promise<void> {
  const file = join(directory, 'selfwake.log')
  const line = `${new Date().toISOString()} ${tag} ${maskSecrets(text).replace(/\p{Cc}+/gu, ' ')}\n`
  await mkdir(directory, { recursive: true, mode: 0o700 })
  const size = (await stat(file).catch(ignoreMissingFile))?.size ?? 0
  // ENOENT means that another process has just rotated the file.
  if (size + Buffer.byteLength(line) > MAX_LOG_BYTES) await rename(file, `${file}.1`).catch(ignoreMissingFile)
  await appendFile(file, line, { mode: 0o600 })
}
