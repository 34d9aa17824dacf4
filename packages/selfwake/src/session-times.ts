import { lstat, opendir } from 'node:fs/promises'
import { join } from 'node:path'

/** DSH's layout is `<workspace>/<conversation>/<log>`. The limit bounds the traversal if `sessionsRoot` is wrong. */
const MAX_DEPTH = 3

/**
 * The newest modification time of a file under `directory`; no file is opened. Entries are visited sequentially, so the
 * traversal does not saturate the event loop or the libuv thread pool.
 */
export async function findNewestFileTime(directory: string, depth = MAX_DEPTH): Promise<number | null> {
  let newest: number | null = null
  // Missing and inaccessible entries are skipped.
  const entries = await opendir(directory).catch(() => [])
  for await (const entry of entries) {
    const path = join(directory, entry.name)
    let time: number | null = null
    if (entry.isFile()) time = (await lstat(path).catch(() => null))?.mtimeMs ?? null
    else if (entry.isDirectory() && depth > 1) time = await findNewestFileTime(path, depth - 1)
    if (time !== null) newest = Math.max(newest ?? time, time)
  }
  return newest
}
