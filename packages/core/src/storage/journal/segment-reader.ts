import { open, stat } from 'node:fs/promises'
import { type JournalEntry, parseEntry } from './entry.ts'

const NEWLINE = 0x0a

async function readRange(path: string, start: number, end: number): Promise<Buffer> {
  await using file = await open(path)
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), { position: start })
  return buffer.subarray(0, bytesRead)
}

/** The lines of `bytes` that match the global `pattern` when read as Latin-1. Only those are decoded as UTF-8. */
function findLines(bytes: Buffer, pattern: RegExp): string[] {
  const text = bytes.toString('latin1')
  const lines: string[] = []
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const newlineIndex = text.indexOf('\n', match.index)
    pattern.lastIndex = newlineIndex < 0 ? text.length : newlineIndex
    lines.push(bytes.toString('utf8', text.lastIndexOf('\n', match.index) + 1, pattern.lastIndex))
  }
  return lines
}

/** Caches one segment's entries, and parses only the bytes appended since the previous read. */
export class SegmentReader {
  readonly #path: string
  readonly #linePattern: RegExp | undefined
  #entries: JournalEntry[] = []
  #parsedBytes = 0
  #fileId = ''

  /** Lines that do not match `linePattern` are skipped; see `createLinePattern`. */
  constructor(path: string, linePattern?: RegExp) {
    this.#path = path
    this.#linePattern = linePattern
  }

  /** Returns the entries in file order. Calls must not overlap. */
  async readEntries(): Promise<readonly JournalEntry[]> {
    const stats = await stat(this.#path)
    if (!stats.isFile()) return []
    const fileId = `${stats.ino}:${stats.birthtimeMs}`
    if (fileId !== this.#fileId || stats.size < this.#parsedBytes) {
      this.#fileId = fileId
      this.#entries = []
      this.#parsedBytes = 0
    }
    if (stats.size === this.#parsedBytes) return this.#entries

    const bytes = await readRange(this.#path, this.#parsedBytes, stats.size)
    const lastLineOffset = bytes.lastIndexOf(NEWLINE) + 1
    // An invalid last line may be a write in progress, so the next read starts there.
    const validBytes = parseEntry(bytes.toString('utf8', lastLineOffset)) ? bytes : bytes.subarray(0, lastLineOffset)
    for (const line of this.#linePattern
      ? findLines(validBytes, this.#linePattern)
      : validBytes.toString().split('\n')) {
      const entry = parseEntry(line)
      if (entry) this.#entries.push(entry)
    }
    this.#parsedBytes += validBytes.length
    return this.#entries
  }
}
