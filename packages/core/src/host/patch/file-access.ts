import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { hasProcessExited } from '../../storage/index.ts'
import { getErrorCode } from '../../utils/index.ts'

const LOCK_TIMEOUT_MS = 5000
const LOCK_RETRY_MS = 25

/** The file's text with its BOM, or `undefined` if there is no file. Throws unless it is UTF-8. */
export function readTextFile(path: string): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path))
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') return undefined
    throw error
  }
}

function isLockStale(lockPath: string): boolean {
  const record = readTextFile(lockPath) ?? ''
  if (!/^[1-9]\d*\n$/.test(record)) return false
  return hasProcessExited(Number(record)) && readTextFile(lockPath) === record
}

/**
 * Runs `operation` under DSH's writer lock for `path`: the file `<path>.lock`, holding a PID. DSH defines this protocol,
 * so `withFileLock` of core/storage, whose lock is a directory, cannot replace it.
 */
export async function withDshWriterLock<Result>(path: string, operation: () => Promise<Result>): Promise<Result> {
  const lockPath = `${path}.lock`
  const deadline = performance.now() + LOCK_TIMEOUT_MS
  for (;;) {
    try {
      writeFileSync(lockPath, `${process.pid}\n`, { flag: 'wx', mode: 0o600 })
      break
    } catch (error) {
      if (getErrorCode(error) !== 'EEXIST') throw error
    }
    if (performance.now() > deadline) throw new Error(`timed out after ${LOCK_TIMEOUT_MS} ms waiting for ${lockPath}`)
    if (isLockStale(lockPath)) rmSync(lockPath, { force: true })
    else await sleep(LOCK_RETRY_MS, undefined, { ref: false })
  }
  try {
    return await operation()
  } finally {
    rmSync(lockPath, { force: true })
  }
}
