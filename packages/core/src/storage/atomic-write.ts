import { randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { chmod, realpath, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import stubbornFs from 'stubborn-fs'
import { ignoreMissingFile } from '../utils/index.ts'

/** On Windows a rename fails while another process, such as a virus scanner, has the target open. */
const RENAME_TIMEOUT_MS = 2000

/** An unflushed write up to this size blocks for less time than the thread pool's round trips take. */
const MAX_SYNCHRONOUS_WRITE_LENGTH = 256_000

interface AtomicWriteOptions {
  /** Writes through a symbolic link at `path` and keeps the existing file's mode. Otherwise the mode is 0600. */
  isUserFile?: boolean
  /** The exact permission bits, regardless of the umask. */
  mode?: number
  /** Skips the `fsync`. The write is then atomic against a kill, but not against a power failure. */
  skipsFlush?: boolean
  /** A fixed temporary path, so that killed writers leave one file at most. The caller must hold a lock. */
  temporaryPath?: string
  /** Runs after the data is on disk. If it throws, `path` stays unchanged. */
  beforeRename?: () => void
}

/**
 * Replaces `path` with all of `data`, or rejects and leaves it unchanged. The parent directory must exist.
 * `write-file-atomic` and `atomically` are unsuitable: both add signal listeners to the host process, and the former
 * commits a short write.
 */
export async function writeFileAtomically(
  path: string,
  data: string | Uint8Array,
  options: AtomicWriteOptions = {},
): Promise<void> {
  const existingPath = options.isUserFile ? await realpath(path).catch(ignoreMissingFile) : undefined
  const targetPath = existingPath ?? path
  const temporaryPath = options.temporaryPath ?? join(dirname(targetPath), `.${randomUUID()}.tmp`)
  try {
    const writeData = options.skipsFlush && data.length <= MAX_SYNCHRONOUS_WRITE_LENGTH ? writeFileSync : writeFile
    await writeData(temporaryPath, data, { mode: 0o600, flush: !options.skipsFlush })
    const mode = existingPath ? (await stat(existingPath)).mode : options.mode
    if (mode !== undefined) await chmod(temporaryPath, mode)
    options.beforeRename?.()
    await stubbornFs.retry.rename({ timeout: RENAME_TIMEOUT_MS })(temporaryPath, targetPath)
  } catch (error) {
    // A fixed `temporaryPath` may belong to the lock's next owner by now. A cleanup error must not replace `error`.
    if (!options.temporaryPath) await rm(temporaryPath, { force: true }).catch(() => {})
    throw error
  }
}
