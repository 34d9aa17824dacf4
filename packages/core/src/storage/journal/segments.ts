import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { DAY } from '../../utils/index.ts'
import { selectExpired } from '../retention.ts'

/** One file of the journal, `<date>.<index>.jsonl`. All of its entries have timestamps in the UTC day `date`. */
export interface Segment {
  name: string
  date: string
  index: number
}

export interface JournalLimits {
  maxAgeMs: number
  maxBytes: number
  /** A segment of this size takes no further entries. */
  maxSegmentBytes: number
}

const SEGMENT_NAME = /^(\d{4}-\d\d-\d\d)\.(\d{1,9})\.jsonl$/

export const formatUtcDate = (timestamp: number) => new Date(timestamp).toISOString().slice(0, 10)

export const getDayEndTime = (date: string) => Date.parse(date) + DAY

/** The segments among `fileNames`, newest first. */
export function parseSegmentNames(fileNames: readonly string[]): Segment[] {
  return fileNames
    .flatMap((name) => {
      const [, date, index] = SEGMENT_NAME.exec(name) ?? []
      return date && !Number.isNaN(Date.parse(date)) ? [{ name, date, index: Number(index) }] : []
    })
    .sort((first, second) => Date.parse(second.date) - Date.parse(first.date) || second.index - first.index)
}

const getFileSize = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0

/** Reserves `maxSegmentBytes` for the segment that is about to be created. */
function deleteExpiredSegments(directory: string, segments: Segment[], limits: JournalLimits, now: number): void {
  const files = segments.map(({ name, date }) => {
    const path = join(directory, name)
    return { path, timestamp: getDayEndTime(date), bytes: getFileSize(path) }
  })
  const policy = { maxAgeMs: limits.maxAgeMs, maxBytes: limits.maxBytes - limits.maxSegmentBytes }
  for (const { path } of selectExpired(files, policy, now)) {
    try {
      rmSync(path, { force: true })
    } catch {
      // An undeletable segment must not block appends. The next rotation retries it.
    }
  }
}

/**
 * Appends `line` with one `O_APPEND` write, so concurrent processes need no lock. The newline comes first: it terminates
 * a torn line that a killed process or a full disk left, which therefore never corrupts the next entry.
 */
export function appendToSegment(directory: string, line: string, timestamp: number, limits: JournalLimits): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 })
  const date = formatUtcDate(timestamp)
  const segments = parseSegmentNames(readdirSync(directory))
  const latest = segments.find((segment) => segment.date === date)
  const isWritable = latest && getFileSize(join(directory, latest.name)) < limits.maxSegmentBytes
  const name = isWritable ? latest.name : `${date}.${latest ? latest.index + 1 : 0}.jsonl`
  if (!isWritable) deleteExpiredSegments(directory, segments, limits, timestamp)
  appendFileSync(join(directory, name), `\n${line}`, { mode: 0o600 })
}
