import { stat } from 'node:fs/promises'
import { type ParsedPool, parsePool } from '@dsh-bridle/core/gates'
import { getErrorCode, getErrorMessage } from '@dsh-bridle/core/utils'
import { readTextFile } from './files.ts'
import type { SelfwakeStrings } from './strings/index.ts'
import type { MessagePool } from './environment.ts'
import type { PoolReadResult } from './types.ts'

export const MAX_POOL_BYTES = 1024 * 1024

/** Loads `poolFile`, cached until the file's metadata changes. */
export class PoolFile {
  #cache: { cacheKey: string; parsed: ParsedPool } | undefined

  /** Returns the built-in pool if `path` is empty or the file is invalid. */
  async loadPool(path: string, strings: SelfwakeStrings): Promise<MessagePool> {
    const builtInPool = { lines: strings.pool, isBuiltIn: true }
    if (path === '') return builtInPool
    const result = await this.#readPool(path).catch(
      (error): PoolReadResult =>
        getErrorCode(error) === 'ENOENT' ? { kind: 'missing' } : { kind: 'unreadable', cause: getErrorMessage(error) },
    )
    if (result.kind === 'lines') return { lines: result.lines, isBuiltIn: false }
    return { ...builtInPool, errorMessage: strings.formatPoolError(path, result) }
  }

  async #readPool(path: string): Promise<PoolReadResult> {
    const stats = await stat(path)
    if (!stats.isFile()) return { kind: 'notAFile' }
    if (stats.size > MAX_POOL_BYTES) return { kind: 'tooLarge' }
    const cacheKey = [path, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join()
    if (this.#cache?.cacheKey !== cacheKey) this.#cache = { cacheKey, parsed: parsePool(await readTextFile(path)) }
    return this.#cache.parsed
  }
}
