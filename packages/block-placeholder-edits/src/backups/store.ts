import { hash } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { readdir, readFile, rm, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { withFileLock, writeFileAtomically } from '@dsh-bridle/core/storage'
import { DAY, HOUR, ignoreMissingFile, SECOND } from '@dsh-bridle/core/utils'
import { type EditGuardSettings, id as pluginId } from '../settings.ts'
import { mapConcurrently } from './concurrency.ts'
import { RECORD_BYTES, selectRetained } from './eviction.ts'
import { deleteIncompleteFormat1Backups, listFormat1Backups } from './format-1.ts'
import { type IndexedBackup, IndexFile } from './index-file.ts'
import type { Backup, BackupLimits, NewBackup } from './types.ts'

export const PRUNE_INTERVAL_MS = HOUR
const MEGABYTE = 1_000_000
const MAX_DEFERRAL_MS = SECOND

type RetentionSettings = Pick<EditGuardSettings, 'backupRetentionDays' | 'maxBackupMegabytes'>

interface DeferredBatch {
  readonly newBackups: NewBackup[]
  readonly timer: NodeJS.Timeout
  readonly result: PromiseWithResolvers<unknown>
}

/** The new backups do not fit, and all others are protected from eviction. */
export class BackupStoreFullError extends Error {
  readonly code = 'EBACKUPSTOREFULL'
}

export const computeDigest = (bytes: Uint8Array) => hash('sha256', bytes).slice(0, 32)

/** The backups of one DSH home, which several processes may share. docs/architecture.md has the format. */
export class BackupStore {
  readonly directory: string
  readonly #format1Directory: string
  readonly #index: IndexFile
  readonly #getSettings: () => RetentionSettings
  readonly #getTime: () => number
  #queue: Promise<unknown> = Promise.resolve()
  #lastPruneTime = -Infinity
  #deferredBatch: DeferredBatch | undefined

  /** Creates nothing under `homeDirectory` until the first save. */
  constructor(homeDirectory: string, getSettings: () => RetentionSettings, getTime = Date.now) {
    this.directory = join(homeDirectory, pluginId, 'backups')
    this.#format1Directory = join(homeDirectory, pluginId, 'copies')
    this.#index = new IndexFile(this.directory)
    this.#getSettings = getSettings
    this.#getTime = getTime
  }

  async saveBackup(newBackup: NewBackup): Promise<Backup> {
    return (await this.saveBackups([newBackup]))[0] as Backup
  }

  /**
   * Saves `newBackup` with the others that are deferred: within `MAX_DEFERRAL_MS`, and before any later operation of
   * this store. Settles as `saveBackups` does.
   */
  async deferBackup(newBackup: NewBackup): Promise<void> {
    const batch = (this.#deferredBatch ??= {
      newBackups: [],
      timer: setTimeout(() => this.#startDeferredBatch(), MAX_DEFERRAL_MS).unref(),
      result: Promise.withResolvers(),
    })
    batch.newBackups.push(newBackup)
    await batch.result.promise
  }

  /** Resolves when the deferred backups and all running operations have settled. */
  flush(): Promise<void> {
    return this.#enqueue(async () => {})
  }

  #startDeferredBatch(): void {
    const batch = this.#deferredBatch
    if (!batch) return
    this.#deferredBatch = undefined
    clearTimeout(batch.timer)
    batch.result.resolve(this.saveBackups(batch.newBackups))
  }

  /**
   * Saves `newBackups` under one lock, and returns them in order, with consecutive ids. Bytes that the store already
   * holds are not written again. Rejects with `BackupStoreFullError` or the file system's error.
   */
  async saveBackups(newBackups: readonly NewBackup[]): Promise<Backup[]> {
    if (newBackups.length === 0) return []
    return this.#withLock(async (assertLockHeld) => {
      const index = this.#index
      const timestamp = this.#getTime()
      const objects = new Map<string, NewBackup>()
      const backups = newBackups.map((newBackup, offset): IndexedBackup => {
        const { bytes, source, reason, mode, workspace, conversation, lostLineCount, isRemote } = newBackup
        const digest = computeDigest(bytes)
        objects.set(digest, newBackup)
        const location = { digest, byteCount: bytes.length, path: join(index.objectDirectory, digest) }
        const scope = { workspace, conversation, isRemote }
        return { id: index.nextId + offset, timestamp, source, reason, mode, lostLineCount, ...scope, ...location }
      })

      let totalBytes = index.objectBytes + (index.backups.length + backups.length) * RECORD_BYTES
      for (const [digest, { bytes }] of objects) if (!index.digests.has(digest)) totalBytes += bytes.length
      // A full store must not prevent a restore, nor the record of a loss whose bytes it already holds.
      const isExempt = backups.every(
        ({ reason, digest }) => reason === 'replaced' || (reason === 'loss' && index.digests.has(digest)),
      )
      const isOverLimit = totalBytes > this.#getLimits().maxBytes
      if (!isExempt && (isOverLimit || timestamp - this.#lastPruneTime > PRUNE_INTERVAL_MS))
        await this.#evictBackups(backups, assertLockHeld)

      await mapConcurrently([...objects], async ([digest, { bytes, reason }]) => {
        const path = join(index.objectDirectory, digest)
        if (index.digests.has(digest) && (await stat(path).catch(ignoreMissingFile))?.size === bytes.length) return
        await writeFileAtomically(path, bytes, { skipsFlush: reason === 'routine' })
      })
      // The index is written last, so a kill leaves only unreferenced objects, which the next prune deletes.
      assertLockHeld()
      await index.appendBackups(backups)
      return backups
    })
  }

  /** Returns the backups of both formats, newest first. Needs no write access. */
  async listBackups(): Promise<Backup[]> {
    const backups = await this.#enqueue(async () => {
      this.#index.refresh()
      return this.#index.backups.toReversed()
    })
    return [...backups, ...(await listFormat1Backups(this.#format1Directory))]
  }

  /** Rejects if the stored bytes are not those that were saved. */
  async readBackup({ path, digest }: Backup): Promise<Uint8Array> {
    const bytes = await readFile(path)
    if (digest !== undefined && computeDigest(bytes) !== digest)
      throw new Error(`the backup ${path} is corrupt: its content does not match its digest`)
    return bytes
  }

  /** Deletes `backups`, and their bytes unless another backup has the same. */
  async deleteBackups(backups: readonly Backup[]): Promise<void> {
    const ids = new Set(backups.map(({ id }) => id))
    await this.#withLock((assertLockHeld) => {
      const retained = this.#index.backups.filter(({ id }) => !ids.has(id))
      return this.#retainBackups(retained, [], assertLockHeld)
    })
    for (const { digest, path } of backups) {
      if (digest === undefined) await rm(dirname(path), { recursive: true, force: true })
    }
  }

  /** Deletes the expired and half-written backups. A save does this too, once per `PRUNE_INTERVAL_MS`. */
  async pruneBackups(): Promise<void> {
    if (existsSync(this.directory)) await this.#withLock((assertLockHeld) => this.#evictBackups([], assertLockHeld))
  }

  #getLimits(): BackupLimits {
    const { backupRetentionDays, maxBackupMegabytes } = this.#getSettings()
    return { maxAgeMs: backupRetentionDays * DAY, maxBytes: maxBackupMegabytes * MEGABYTE }
  }

  async #evictBackups(newBackups: readonly IndexedBackup[], assertLockHeld: () => void): Promise<void> {
    const now = this.#getTime()
    const retained = selectRetained(this.#index.backups, newBackups, this.#getLimits(), now)
    if (!retained) {
      const limit = `maxBackupMegabytes (${this.#getSettings().maxBackupMegabytes})`
      throw new BackupStoreFullError(`the backup store would exceed ${limit}, and its backups are too recent to evict`)
    }
    await this.#retainBackups(retained, newBackups, assertLockHeld)
    await deleteIncompleteFormat1Backups(this.#format1Directory, now)
    this.#lastPruneTime = now
  }

  /** Reduces the index to `retained`, then deletes each object that neither it nor `newBackups` references. */
  async #retainBackups(
    retained: readonly IndexedBackup[],
    newBackups: readonly IndexedBackup[],
    assertLockHeld: () => void,
  ): Promise<void> {
    const index = this.#index
    if (retained.length < index.backups.length) await index.replaceBackups(retained, assertLockHeld)
    const unreferencedNames = new Set(await readdir(index.objectDirectory)).difference(index.digests)
    for (const { digest } of newBackups) unreferencedNames.delete(digest)
    await mapConcurrently([...unreferencedNames], async (name) => {
      assertLockHeld()
      await rm(join(index.objectDirectory, name), { recursive: true, force: true })
    })
  }

  /** Serializes this process's operations, so that they never poll for the file lock. */
  #enqueue<Result>(operation: () => Promise<Result>): Promise<Result> {
    this.#startDeferredBatch()
    const result = this.#queue.then(operation)
    this.#queue = result.catch(() => {})
    return result
  }

  #withLock<Result>(operation: (assertLockHeld: () => void) => Promise<Result>): Promise<Result> {
    return this.#enqueue(async () => {
      mkdirSync(this.#index.objectDirectory, { recursive: true, mode: 0o700 })
      return withFileLock(join(this.directory, 'index'), async (assertLockHeld) => {
        this.#index.refresh()
        return operation(assertLockHeld)
      })
    })
  }
}
