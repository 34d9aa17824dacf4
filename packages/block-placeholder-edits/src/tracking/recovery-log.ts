// A write-ahead log of the snapshots in memory. If DSH is killed during a call, the next start backs up what it changed.
// It also completes the backups that were deferred.
import { randomUUID } from 'node:crypto'
import { appendFileSync, closeSync, mkdirSync, openSync, renameSync, rmSync } from 'node:fs'
import { readdir, readFile, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { hasProcessExited } from '@dsh-bridle/core/storage'
import { ignoreMissingFile } from '@dsh-bridle/core/utils'
import * as z from 'zod/mini'
import type { BackupStore } from '../backups/store.ts'
import type { NewBackup } from '../backups/types.ts'
import { type FileSnapshot, readLocalSnapshot, tryFileOperation } from './file-reader.ts'

/** The log is rewritten once its released records exceed both this size and its live ones. */
const MIN_COMPACTION_BYTES = 4_000_000

const holdRecordSchema = z.object({
  hold: z.number(),
  byteCount: z.number(),
  source: z.string(),
  mode: z.optional(z.number()),
  workspace: z.optional(z.string()),
  conversation: z.optional(z.string()),
})
/** The held snapshot `defer` is due for a routine backup. */
const deferRecordSchema = z.object({ defer: z.number(), lostLineCount: z.optional(z.number()) })
/** Each record is a line of JSON. The bytes of a `hold` record follow it. */
const recordSchema = z.union([
  holdRecordSchema,
  deferRecordSchema,
  z.object({ release: z.number() }),
  // A released snapshot is held again.
  z.object({ resume: z.number() }),
  z.object({ callCount: z.number() }),
])

type LogRecord = z.infer<typeof recordSchema>
type HoldRecord = z.infer<typeof holdRecordSchema>

const getLogDirectory = (store: BackupStore) => join(dirname(store.directory), 'recovery')

/** One per process. A write error disables it until the next call, since the backup store reports the same cause. */
class RecoveryLog {
  readonly fileName = `${process.pid}-${randomUUID()}.log`
  readonly #records = new Map<FileSnapshot, HoldRecord>()
  readonly #deferRecords = new Set<z.infer<typeof deferRecordSchema>>()
  /** The snapshots whose bytes are in `#file`, released or not. */
  #writtenRecords = new WeakMap<FileSnapshot, HoldRecord>()
  /** The lines that matter only once a call runs. They precede the next write. */
  #bufferedLines = ''
  #file: { readonly path: string; readonly descriptor: number } | undefined
  #nextId = 0
  #callCount = 0
  #liveBytes = 0
  #loggedBytes = 0
  #hasExitListener = false

  holdSnapshot(snapshot: FileSnapshot, scope: Pick<HoldRecord, 'workspace' | 'conversation'>): void {
    if (this.#records.has(snapshot)) return
    const { path: source, mode, bytes } = snapshot
    const writtenRecord = this.#writtenRecords.get(snapshot)
    const record = writtenRecord ?? { hold: this.#nextId++, byteCount: bytes.length, source, mode, ...scope }
    this.#records.set(snapshot, record)
    this.#liveBytes += bytes.length + source.length
    if (writtenRecord) this.#bufferRecord({ resume: record.hold })
    else this.#appendSnapshot(snapshot, record)
  }

  releaseSnapshot(snapshot: FileSnapshot): void {
    const record = this.#records.get(snapshot)
    if (!record) return
    this.#records.delete(snapshot)
    this.#liveBytes -= record.byteCount + record.source.length
    this.#bufferRecord({ release: record.hold })
  }

  /**
   * Keeps the held `snapshot` in the log, as a routine backup to complete after a kill, until the returned function is
   * called. Returns `undefined` if the log does not have it.
   */
  deferBackup(snapshot: FileSnapshot, lostLineCount: number | undefined): (() => void) | undefined {
    const record = this.#records.get(snapshot)
    if (!record) return undefined
    const deferRecord = { defer: record.hold, lostLineCount }
    this.#appendRecord(deferRecord)
    if (!this.#file) return undefined
    // Under a key of its own, the record outlasts the tracker's release of `snapshot`.
    const key = { ...snapshot }
    this.#records.delete(snapshot)
    this.#records.set(key, record)
    this.#deferRecords.add(deferRecord)
    return () => {
      this.#deferRecords.delete(deferRecord)
      this.releaseSnapshot(key)
      this.#writeBuffer()
    }
  }

  startCall(store: BackupStore): void {
    this.#callCount++
    const path = join(getLogDirectory(store), this.fileName)
    const hasGarbage = this.#loggedBytes - this.#liveBytes > Math.max(this.#liveBytes, MIN_COMPACTION_BYTES)
    if (this.#records.size > 0 && (this.#file?.path !== path || hasGarbage)) this.#rewriteLog(path)
    else this.#appendRecord({ callCount: this.#callCount })
  }

  endCall(): void {
    if (--this.#callCount === 0 && this.#records.size === 0) this.#deleteLog()
    else this.#appendRecord({ callCount: this.#callCount })
  }

  #rewriteLog(path: string): void {
    this.#closeLog()
    const temporaryPath = `${path}.tmp`
    this.#file = tryFileOperation(() => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
      return { path: temporaryPath, descriptor: openSync(temporaryPath, 'w', 0o600) }
    })
    this.#loggedBytes = 0
    this.#bufferedLines = ''
    this.#writtenRecords = new WeakMap()
    for (const [snapshot, record] of this.#records) this.#appendSnapshot(snapshot, record)
    for (const record of this.#deferRecords) this.#appendRecord(record)
    this.#appendRecord({ callCount: this.#callCount })
    this.#file &&= tryFileOperation(() => {
      this.#closeLog()
      renameSync(temporaryPath, path)
      return { path, descriptor: openSync(path, 'a') }
    })
    if (!this.#hasExitListener)
      process.on('exit', () => this.#callCount === 0 && this.#deferRecords.size === 0 && this.#deleteLog())
    this.#hasExitListener = true
  }

  #appendSnapshot(snapshot: FileSnapshot, record: HoldRecord): void {
    this.#writtenRecords.set(snapshot, record)
    this.#appendRecord(record, snapshot.bytes)
  }

  #bufferRecord(record: LogRecord): void {
    if (this.#callCount > 0) this.#appendRecord(record)
    else if (this.#file) this.#bufferedLines += `${JSON.stringify(record)}\n`
  }

  #appendRecord(record: LogRecord, bytes?: Uint8Array): void {
    this.#bufferedLines += `${JSON.stringify(record)}\n`
    this.#writeBuffer(bytes)
  }

  #writeBuffer(bytes?: Uint8Array): void {
    const lines = this.#bufferedLines
    this.#bufferedLines = ''
    if (!this.#file || lines === '') return
    try {
      appendFileSync(this.#file.descriptor, bytes ? Buffer.concat([Buffer.from(lines), bytes]) : lines)
      this.#loggedBytes += lines.length + (bytes?.length ?? 0)
    } catch {
      this.#deleteLog()
    }
  }

  #closeLog(): void {
    const file = this.#file
    this.#file = undefined
    if (file) tryFileOperation(() => closeSync(file.descriptor))
  }

  #deleteLog(): void {
    const path = this.#file?.path
    this.#closeLog()
    if (path) tryFileOperation(() => rmSync(path))
  }
}

export const recoveryLog = new RecoveryLog()

function parseRecord(line: string) {
  try {
    return recordSchema.parse(JSON.parse(line))
  } catch {
    return undefined
  }
}

/** Returns the deferred backups at the end of `data`, and the other held snapshots too if a call was running. */
function parseLog(data: Buffer): NewBackup[] {
  const backups = new Map<number, NewBackup>()
  const releasedIds = new Set<number>()
  let callCount = 0
  for (let offset = 0, lineEnd; (lineEnd = data.indexOf('\n', offset)) >= 0;) {
    const record = parseRecord(data.toString('utf8', offset, lineEnd))
    offset = lineEnd + 1
    if (!record) break
    if ('callCount' in record) callCount = record.callCount
    else if ('release' in record) releasedIds.add(record.release)
    else if ('resume' in record) releasedIds.delete(record.resume)
    else if ('defer' in record) {
      const backup = backups.get(record.defer)
      if (backup) backups.set(record.defer, { ...backup, reason: 'routine', lostLineCount: record.lostLineCount })
    } else {
      const { hold, byteCount, ...metadata } = record
      const bytes = data.subarray(offset, (offset += byteCount))
      if (bytes.length === byteCount) backups.set(hold, { ...metadata, bytes, reason: 'loss' })
    }
  }
  for (const id of releasedIds) backups.delete(id)
  return [...backups.values()].filter(({ reason }) => callCount > 0 || reason === 'routine')
}

function isOwnerAlive(fileName: string): boolean {
  const pid = Number.parseInt(fileName)
  if (pid === process.pid) return fileName.startsWith(recoveryLog.fileName)
  return !hasProcessExited(pid)
}

/** Saves the backups that a killed process left in its log, of the files that have changed, and deletes that log. */
export async function recoverInterruptedCalls(store: BackupStore): Promise<void> {
  const directory = getLogDirectory(store)
  for (const name of (await readdir(directory).catch(ignoreMissingFile)) ?? []) {
    if (isOwnerAlive(name)) continue
    const path = join(directory, name)
    const data = name.endsWith('.log') ? await readFile(path).catch(ignoreMissingFile) : undefined
    const backups = (data ? parseLog(data) : []).filter(({ source, bytes }) => {
      const snapshot = readLocalSnapshot(source)
      return !snapshot || Buffer.compare(snapshot.bytes, bytes) !== 0
    })
    await store.saveBackups(backups)
    await rm(path, { force: true })
  }
}
