import { mkdirSync, rmdirSync, statSync, utimesSync } from 'node:fs'
import { rm, stat } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { getErrorCode, ignoreMissingFile } from '../utils/index.ts'

/** A live owner refreshes the lock's mtime, so a lock older than this belongs to a killed process. */
const STALE_MS = 5000
const RETRY_INTERVAL_MS = 25
const MAX_RETRY_COUNT = (2 * STALE_MS) / RETRY_INTERVAL_MS

function toCallbackStyle(operation: (...args: never[]) => unknown) {
  return (...args: unknown[]): void => {
    const callback = args.pop() as (error: unknown, result?: unknown) => void
    let result: unknown
    try {
      result = operation(...(args as never[]))
    } catch (error) {
      return callback(error)
    }
    callback(null, result)
  }
}

/** Each of these system calls is shorter than a round trip through the thread pool. */
const SYNCHRONOUS_FS = {
  mkdir: toCallbackStyle(mkdirSync),
  rmdir: toCallbackStyle(rmdirSync),
  stat: toCallbackStyle(statSync),
  utimes: toCallbackStyle(utimesSync),
}

const importLockfile = () => import('proper-lockfile')
/** Cached, since each `import()` runs the module resolver again. */
let lockfileModule: Awaited<ReturnType<typeof importLockfile>> | undefined

async function acquireLock(path: string, onCompromised: (error: Error) => void): Promise<() => Promise<void>> {
  // patches/proper-lockfile.patch removes the library's signal listeners and its changes to `fs` and `process`.
  const { default: lockfile } = (lockfileModule ??= await importLockfile())
  const lockfilePath = `${path}.lock`
  for (let retryCount = 0; ; retryCount++) {
    try {
      return await lockfile.lock(path, {
        lockfilePath,
        realpath: false,
        stale: STALE_MS,
        fs: SYNCHRONOUS_FS,
        onCompromised,
      })
    } catch (error) {
      if (getErrorCode(error) !== 'ELOCKED' || retryCount === MAX_RETRY_COUNT) throw error
    }
    // After a clock rollback, a killed owner's lock has a future mtime and would not become stale.
    const lockStats = await stat(lockfilePath).catch(ignoreMissingFile)
    if (lockStats && lockStats.mtimeMs > Date.now() + STALE_MS) await rm(lockfilePath, { recursive: true, force: true })
    else await sleep(RETRY_INTERVAL_MS)
  }
}

/**
 * Runs `operation` under the cross-process lock `<path>.lock`, whose parent directory must exist. Rejects with the code
 * `ELOCKED` after about 10 s of contention. `assertLockHeld` throws if another process has taken over the lock, as it
 * may while this one is suspended; pass it as `beforeRename` to `writeFileAtomically`.
 */
export async function withFileLock<Result>(
  path: string,
  operation: (assertLockHeld: () => void) => Result | Promise<Result>,
): Promise<Result> {
  let compromiseError: Error | undefined
  const releaseLock = await acquireLock(path, (error) => (compromiseError = error))
  try {
    return await operation(() => {
      if (compromiseError) throw compromiseError
    })
  } finally {
    if (!compromiseError) await releaseLock()
  }
}
