import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { ignoreMissingFile } from '../../utils/index.ts'
import type { JournalEntry } from './entry.ts'
import { SegmentReader } from './segment-reader.ts'
import { parseSegmentNames, type Segment } from './segments.ts'

/** The parsed segments of a journal directory; with `linePattern`, only the lines that match it. */
export class SegmentCache {
  readonly #directory: string
  readonly #linePattern: RegExp | undefined
  #readers = new Map<string, SegmentReader>()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(directory: string, linePattern?: RegExp) {
    this.#directory = directory
    this.#linePattern = linePattern
  }

  /** Serializes the calls of `operation`, which alone may call the other methods. */
  runExclusively<Result>(operation: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(operation)
    this.#queue = result.catch(() => {})
    return result
  }

  /** Returns the segments, newest first, and evicts the deleted ones. */
  async listSegments(): Promise<Segment[]> {
    const segments = parseSegmentNames((await readdir(this.#directory).catch(ignoreMissingFile)) ?? [])
    const getReader = (name: string) =>
      this.#readers.get(name) ?? new SegmentReader(join(this.#directory, name), this.#linePattern)
    this.#readers = new Map(segments.map(({ name }) => [name, getReader(name)]))
    return segments
  }

  /** Returns the entries in file order. */
  async readSegment(name: string): Promise<readonly JournalEntry[]> {
    return (await this.#readers.get(name)?.readEntries().catch(ignoreMissingFile)) ?? []
  }
}
