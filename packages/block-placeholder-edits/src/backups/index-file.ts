import { randomUUID } from 'node:crypto'
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { writeFileAtomically } from '@dsh-bridle/core/storage'
import { ignoreMissingFile } from '@dsh-bridle/core/utils'
import * as z from 'zod/mini'
import { BACKUP_REASONS, type Backup } from './types.ts'

const FORMAT_VERSION = 2
const MAX_HEADER_BYTES = 128

/** `generation` changes at each rewrite, which invalidates other processes' read offsets. */
const headerSchema = z.object({ version: z.number(), generation: z.string(), nextId: z.int() })

/** Loose, so that a rewrite preserves the properties that a later release added. */
const recordSchema = z.looseObject({
  id: z.int(),
  timestamp: z.number(),
  source: z.string(),
  reason: z.enum(BACKUP_REASONS),
  digest: z.string().check(z.regex(/^[0-9a-f]{32}$/)),
  byteCount: z.number(),
  mode: z.optional(z.number()),
  workspace: z.optional(z.string()),
  conversation: z.optional(z.string()),
  lostLineCount: z.optional(z.number()),
  isRemote: z.optional(z.boolean()),
})

export type IndexedBackup = Backup & { digest: string }

/** Returns `undefined` if `line` is blank, torn or invalid. */
function parseLine<T>(line: string, schema: z.ZodMiniType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(line.trim()))
  } catch {
    return undefined
  }
}

/** Each record starts with a newline, which terminates a line that a killed writer left incomplete. */
const serializeRecords = (backups: readonly IndexedBackup[]) =>
  backups.map((backup) => `\n${JSON.stringify({ ...backup, path: undefined })}`).join('')

/** `index.jsonl`: a header line, then one line per backup. Calls must not overlap, and writers must hold the lock. */
export class IndexFile {
  /** Oldest first. */
  backups: IndexedBackup[] = []
  /** The distinct digests of `backups`. */
  digests = new Set<string>()
  /** The total size of the objects with `digests`. */
  objectBytes = 0
  nextId = 1
  readonly objectDirectory: string
  readonly #path: string
  #header: string | undefined
  #offset = 0

  constructor(directory: string) {
    this.#path = join(directory, 'index.jsonl')
    this.objectDirectory = join(directory, 'objects')
  }

  /** Reads the lines that any process has appended since the previous call. Synchronous, since each save waits for it. */
  refresh(): void {
    let descriptor: number
    try {
      descriptor = openSync(this.#path, 'r')
    } catch (error) {
      ignoreMissingFile(error)
      return this.#resetCache(undefined)
    }
    try {
      this.#readNewRecords(descriptor)
    } finally {
      closeSync(descriptor)
    }
  }

  #readNewRecords(descriptor: number): void {
    const readRange = (position: number, length: number) => {
      const buffer = Buffer.allocUnsafe(length)
      return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position))
    }
    const { size } = fstatSync(descriptor)
    const [header = ''] = readRange(0, MAX_HEADER_BYTES).toString().split('\n', 1)
    if (header !== this.#header || size < this.#offset) this.#resetCache(header)
    if (size === this.#offset) return
    const bytes = readRange(this.#offset, size - this.#offset)
    const records = bytes
      .toString()
      .split('\n')
      .map((line) => parseLine(line, recordSchema))
    // An invalid last line may be an append in progress, so it is read again.
    this.#offset += records.at(-1) ? bytes.length : Math.max(0, bytes.lastIndexOf('\n'))
    for (const record of records) {
      if (record) this.#addBackup({ ...record, path: join(this.objectDirectory, record.digest) })
    }
  }

  async appendBackups(backups: readonly IndexedBackup[]): Promise<void> {
    if (this.#header === undefined) await this.replaceBackups([], () => {})
    appendFileSync(this.#path, serializeRecords(backups))
  }

  async replaceBackups(backups: readonly IndexedBackup[], assertLockHeld: () => void): Promise<void> {
    const header = JSON.stringify({ version: FORMAT_VERSION, generation: randomUUID(), nextId: this.nextId })
    await writeFileAtomically(this.#path, header + serializeRecords(backups), {
      temporaryPath: `${this.#path}.tmp`,
      beforeRename: assertLockHeld,
    })
    this.refresh()
  }

  #resetCache(headerLine: string | undefined): void {
    const header = parseLine(headerLine ?? '', headerSchema)
    if (header && header.version !== FORMAT_VERSION)
      throw new Error(`${this.#path} has format ${header.version}, and this release reads format ${FORMAT_VERSION}`)
    this.#header = headerLine
    this.#offset = 0
    this.backups = []
    this.digests = new Set()
    this.objectBytes = 0
    this.nextId = header?.nextId ?? 1
  }

  #addBackup(backup: IndexedBackup): void {
    this.backups.push(backup)
    this.nextId = Math.max(this.nextId, backup.id + 1)
    if (!this.digests.has(backup.digest)) this.objectBytes += backup.byteCount
    this.digests.add(backup.digest)
  }
}
