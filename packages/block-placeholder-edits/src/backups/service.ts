import type { EntryContent } from '@dsh-bridle/core/host'
import { BoundedMap, getErrorMessage } from '@dsh-bridle/core/utils'
import { mapConcurrently } from './concurrency.ts'
import { type CurrentFile, type FindRemoteWorkspace, openCurrentFile } from './current-file.ts'
import { decodeForDiff, listLostLines, MAX_DIFF_BYTES } from './diff.ts'
import { UNKNOWN_SOURCE } from './format-1.ts'
import { createRestoreEntries, touchRestoreMarker } from './restore-notices.ts'
import { groupByFile, isPriorVersion, selectDefaultVersion } from './selection.ts'
import { type BackupStore, computeDigest } from './store.ts'
import type { Backup, FileComparison, NewBackup } from './types.ts'

const COMPARISON_CACHE_SIZE = 5000
/** Bounds the memory for the files that one restore replaces. */
const MAX_BATCH_BYTES = 64_000_000

export interface RestoreResult {
  backup: Backup
  outcome: 'restored' | 'unchanged' | 'failed'
  /** The backup of the replaced file; absent if there was no file. */
  undoBackupId?: number | undefined
  errorMessage?: string
}

interface PreparedRestore {
  backup: Backup
  file: CurrentFile
  replacedVersion: NewBackup | undefined
}

export interface BackupServiceOptions {
  store: BackupStore
  recordEntry(entry: EntryContent & { workspace: string | undefined }): void
  /** Absent outside DSH. */
  findRemoteWorkspace?: FindRemoteWorkspace
}

const createFailure = (backup: Backup, error: unknown): RestoreResult => ({
  backup,
  outcome: 'failed',
  errorMessage: getErrorMessage(error),
})

/** Compares backups with their files, and restores them. Each `workspace` parameter is that of the request, if any. */
export class BackupService {
  readonly store: BackupStore
  readonly #options: BackupServiceOptions
  /** The settings card polls the status, so a file is read again only after it changes. */
  readonly #comparisons = new BoundedMap<FileComparison, string>(COMPARISON_CACHE_SIZE)

  constructor(options: BackupServiceOptions) {
    this.store = options.store
    this.#options = options
  }

  async openFile(backup: Backup, workspace: string | undefined): Promise<CurrentFile> {
    if (backup.source === UNKNOWN_SOURCE) throw new Error(`the original path of ${backup.path} is unknown`)
    return openCurrentFile(backup, workspace, this.#options.findRemoteWorkspace)
  }

  /** Never rejects: a file or backup that cannot be read has the state `unknown`. */
  async compareWithFile(backup: Backup, workspace: string | undefined): Promise<FileComparison> {
    try {
      const file = await this.openFile(backup, workspace)
      const cacheKey = `${backup.id}:${backup.timestamp}:${file.stats?.version}`
      const comparison = this.#comparisons.get(cacheKey) ?? (await this.#compareContent(backup, file))
      this.#comparisons.set(cacheKey, comparison)
      return comparison
    } catch {
      return { state: 'unknown', lostLineCount: backup.lostLineCount }
    }
  }

  /** Returns the version that a path stands for, among one file's `fileBackups`. */
  async findDefaultVersion(fileBackups: Backup[], workspace: string | undefined): Promise<Backup | undefined> {
    const [latest] = fileBackups
    const isDeleted = latest !== undefined && (await this.compareWithFile(latest, workspace)).state === 'deleted'
    return selectDefaultVersion(fileBackups, isDeleted)
  }

  /**
   * Returns the versions that a directory's restore writes: those of deleted files, and of files with a flagged loss.
   * A loss is `superseded` if its file was restored, or changed in a later task; restoring it would discard that work.
   */
  async findLostVersions(backups: Backup[], workspace: string | undefined) {
    const lost: Backup[] = []
    const superseded: Backup[] = []
    await mapConcurrently(groupByFile(backups), async (fileBackups) => {
      const version = await this.findDefaultVersion(fileBackups, workspace)
      if (!version) return
      const { state } = await this.compareWithFile(version, workspace)
      if (state === 'identical' || (state !== 'deleted' && version.reason !== 'loss')) return
      const latest = fileBackups.find((backup) => isPriorVersion(backup) || backup.reason === 'replaced')
      const isSuperseded = state !== 'deleted' && latest !== version && latest?.digest !== version.digest
      ;(isSuperseded ? superseded : lost).push(version)
    })
    const compareSources = (first: Backup, second: Backup) => first.source.localeCompare(second.source)
    return { lost: lost.sort(compareSources), superseded: superseded.sort(compareSources) }
  }

  /** Restores `backups`, which must be of distinct files. A file is replaced only after it has been backed up. */
  async restoreBackups(backups: readonly Backup[], workspace: string | undefined): Promise<RestoreResult[]> {
    const results: RestoreResult[] = []
    let batch: PreparedRestore[] = []
    let batchBytes = 0
    for (const backup of backups) {
      const prepared = await this.#prepareRestore(backup, workspace).catch((error) => createFailure(backup, error))
      if ('outcome' in prepared) {
        results.push(prepared)
        continue
      }
      batch.push(prepared)
      batchBytes += prepared.replacedVersion?.bytes.length ?? 0
      if (batchBytes < MAX_BATCH_BYTES) continue
      results.push(...(await this.#writeBatch(batch, workspace)))
      ;[batch, batchBytes] = [[], 0]
    }
    const allResults = results.concat(await this.#writeBatch(batch, workspace))
    const restored = allResults.filter(({ outcome }) => outcome === 'restored').map(({ backup }) => backup)
    for (const entry of await createRestoreEntries(restored, workspace)) this.#options.recordEntry(entry)
    if (restored.length > 0) await touchRestoreMarker(this.store)
    return allResults
  }

  async #compareContent(backup: Backup, file: CurrentFile): Promise<FileComparison> {
    const size = file.stats?.size
    const isTooLarge = Math.max(size ?? 0, backup.byteCount) > MAX_DIFF_BYTES
    const state = size === undefined ? 'deleted' : 'changed'
    if (isTooLarge && size !== backup.byteCount) return { state, lostLineCount: backup.lostLineCount }
    const currentBytes = size === undefined ? new Uint8Array() : await file.readBytes()
    const digest = backup.digest ?? computeDigest(await this.store.readBackup(backup))
    if (size !== undefined && computeDigest(currentBytes) === digest) return { state: 'identical', lostLineCount: 0 }
    const oldText = isTooLarge ? undefined : decodeForDiff(await this.store.readBackup(backup))
    if (oldText === undefined) return { state, lostLineCount: backup.lostLineCount }
    return { state, lostLineCount: listLostLines(oldText, decodeForDiff(currentBytes) ?? '').length }
  }

  async #prepareRestore(backup: Backup, workspace: string | undefined): Promise<PreparedRestore | RestoreResult> {
    const file = await this.openFile(backup, workspace)
    if (!file.stats) return { backup, file, replacedVersion: undefined }
    const [bytes, backupBytes] = await Promise.all([file.readBytes(), this.store.readBackup(backup)])
    const { mode } = file.stats
    const hasSameMode = backup.mode === undefined || mode === undefined || (backup.mode & 0o777) === mode
    if (hasSameMode && Buffer.compare(bytes, backupBytes) === 0) return { backup, outcome: 'unchanged' }
    const scope = { workspace: backup.workspace ?? workspace, isRemote: backup.isRemote }
    return { backup, file, replacedVersion: { ...scope, source: file.source, reason: 'replaced', bytes, mode } }
  }

  async #writeBatch(batch: PreparedRestore[], workspace: string | undefined): Promise<RestoreResult[]> {
    const replacedVersions = batch.flatMap(({ replacedVersion }) => replacedVersion ?? [])
    const undoIds = this.store
      .saveBackups(replacedVersions)
      .then((saved) => new Map(replacedVersions.map((version, index) => [version, saved[index]?.id])))
    // A rejection fails only the restores that replace a file; each awaits `undoIds` again.
    await undoIds.catch(() => {})
    return mapConcurrently(batch, async ({ backup, file, replacedVersion }) => {
      try {
        const undoBackupId = replacedVersion && (await undoIds).get(replacedVersion)
        const bytes = await this.store.readBackup(backup)
        if ((await this.openFile(backup, workspace)).stats?.version !== file.stats?.version)
          throw new Error(`${backup.source} changed during the restore, and was not replaced`)
        await file.writeBytes(bytes, backup.mode)
        return { backup, outcome: 'restored', undoBackupId }
      } catch (error) {
        return createFailure(backup, error)
      }
    })
  }
}
