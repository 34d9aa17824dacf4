import { join } from 'node:path'
import { BoundedMap, DAY } from '../../utils/index.ts'
import {
  createEntryFilter,
  createLinePattern,
  type JournalEntry,
  type JournalQuery,
  type NewJournalEntry,
  parseEntry,
  serializeEntry,
} from './entry.ts'
import { SegmentCache } from './segment-cache.ts'
import { appendToSegment, getDayEndTime, type JournalLimits } from './segments.ts'

const DEFAULT_LIMITS: JournalLimits = { maxAgeMs: 30 * DAY, maxBytes: 50_000_000, maxSegmentBytes: 2_000_000 }

/** While writes fail, this many of the newest entries stay in memory. */
const MAX_PENDING_COUNT = 1000
/** Each conversation that a page shows has a cache of its own. */
const MIN_CACHE_COUNT = 32

export interface JournalOptions {
  /** Receives the errors of `append` and `flush`, which never throw. */
  onError?: (error: unknown) => void
  getTime?: () => number
  limits?: Partial<JournalLimits>
}

/** The append-only record that all plugins and processes of one DSH home share. docs/journal.md has the format. */
export class Journal {
  readonly directory: string
  readonly #options: JournalOptions
  readonly #limits: JournalLimits
  readonly #pendingEntries: { line: string; timestamp: number }[] = []
  readonly #cachesByPattern = new BoundedMap<SegmentCache, string | undefined>(MIN_CACHE_COUNT)

  /** Creates nothing under `homeDirectory` until the first `append`. */
  constructor(homeDirectory: string, options: JournalOptions = {}) {
    this.directory = join(homeDirectory, 'dsh-bridle', 'journal')
    this.#options = options
    this.#limits = { ...DEFAULT_LIMITS, ...options.limits }
  }

  /** Masks and truncates the strings of `entry`, and writes it synchronously, so that it survives an immediate kill. */
  append(entry: NewJournalEntry): void {
    this.#catchErrors(() => {
      const timestamp = this.#options.getTime?.() ?? Date.now()
      this.#pendingEntries.push({ line: serializeEntry(entry, timestamp), timestamp })
      if (this.#pendingEntries.length > MAX_PENDING_COUNT) this.#pendingEntries.shift()
      this.#writePendingEntries()
    })
  }

  /** Retries the entries whose write failed. The writes finish before this returns. */
  async flush(): Promise<void> {
    this.#catchErrors(() => this.#writePendingEntries())
  }

  /** Returns the entries that match `query`, newest first. They are shared with the cache: do not mutate them. */
  readEntries(query: JournalQuery = {}): Promise<JournalEntry[]> {
    const { since = -Infinity, limit = Infinity } = query
    // Timestamps are ordered between days, but not within one: the clock may have been set back.
    return this.#runQuery(
      query,
      (date, isNewDay, matchCount) => getDayEndTime(date) <= since || (isNewDay && matchCount >= limit),
    )
  }

  /** Like `readEntries({ kinds, limit })`, but it stops at the segment that reaches `limit`, even within a day. */
  readTail(kinds: readonly string[], limit: number): Promise<JournalEntry[]> {
    return this.#runQuery({ kinds, limit }, (_date, _isNewDay, matchCount) => matchCount >= limit)
  }

  #getCache(query: JournalQuery): SegmentCache {
    const pattern = createLinePattern(query)
    const cache = this.#cachesByPattern.get(pattern?.source) ?? new SegmentCache(this.directory, pattern)
    this.#cachesByPattern.set(pattern?.source, cache)
    return cache
  }

  /** Reads segments from the newest until `isComplete` holds for the next one. */
  #runQuery(
    query: JournalQuery,
    isComplete: (date: string, isNewDay: boolean, matchCount: number) => boolean,
  ): Promise<JournalEntry[]> {
    const cache = this.#getCache(query)
    return cache.runExclusively(async () => {
      const isMatch = createEntryFilter(query)
      const pendingEntries = this.#pendingEntries.flatMap(({ line }) => parseEntry(line) ?? [])
      let storedMatches: JournalEntry[] = []
      let previousDate: string | undefined
      for (const { name, date } of await cache.listSegments()) {
        if (isComplete(date, date !== previousDate, storedMatches.length)) break
        previousDate = date
        storedMatches = storedMatches.concat((await cache.readSegment(name)).filter(isMatch).reverse())
      }

      // A pending entry may have been written while the segments were read.
      const pendingIds = new Set(pendingEntries.map(({ id }) => id))
      return pendingEntries
        .filter(isMatch)
        .reverse()
        .concat(storedMatches.filter(({ id }) => pendingIds.size === 0 || !pendingIds.has(id)))
        .sort((first, second) => second.timestamp - first.timestamp)
        .slice(0, query.limit)
    })
  }

  #writePendingEntries(): void {
    for (let entry = this.#pendingEntries[0]; entry; entry = this.#pendingEntries[0]) {
      appendToSegment(this.directory, entry.line, entry.timestamp, this.#limits)
      this.#pendingEntries.shift()
    }
  }

  #catchErrors(operation: () => void): void {
    try {
      operation()
    } catch (error) {
      try {
        this.#options.onError?.(error)
      } catch {
        // No handler remains for an error in `onError`.
      }
    }
  }
}
