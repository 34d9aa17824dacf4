import { findNextLine, hasAlphanumeric, type Line, toMapKey } from './lines.ts'

/** The most lines that a change may add, and the most that it may remove. */
export const MAX_CHANGED_LINE_COUNT = 100_000

/** A region in which the two texts differ. */
export interface Hunk {
  /** Old lines that were removed and not moved elsewhere. */
  lost: Line[]
  /** New lines that were not moved from elsewhere. */
  added: Line[]
  /** Shared by hunks with fewer than `GROUP_ANCHOR_LENGTH` equal lines between them, which may be equal by chance. */
  groupIndex: number
}

/** The unread range of one text. */
interface Cursor {
  text: string
  offset: number
  end: number
}

/** This many consecutive equal lines end a group of hunks. */
const GROUP_ANCHOR_LENGTH = 4
/** Up to this many anchors, searching an array is faster than building a Map. */
const MAX_LINEAR_SEARCH_LENGTH = 64
const MIN_COMPARISON_LENGTH = 64

/**
 * Returns the differences between `before` and `after`, or `undefined` if they exceed `MAX_CHANGED_LINE_COUNT`.
 * A shortest edit script costs quadratic time on a rewrite. This skips equal text by block comparison and
 * resynchronizes at the nearest match, so its cost is linear, and mostly that of the changed lines.
 */
export function alignLines(before: string, after: string): Hunk[] | undefined {
  const groups = findHunks(
    { text: before, offset: 0, end: before.length },
    { text: after, offset: 0, end: after.length },
    GROUP_ANCHOR_LENGTH,
  )
  if (!groups) return undefined
  const hunks: Hunk[] = []
  for (const group of groups) {
    const { lost, added, groupIndex } = group
    const isDivisible = lost.length > 0 && added.length > 0 && lost.length + added.length > 2
    const parts = isDivisible ? findHunks(createCursor(before, lost), createCursor(after, added), 1) : undefined
    for (const hunk of parts ?? [group]) {
      hunk.groupIndex = groupIndex
      hunks.push(hunk)
    }
  }
  removeMovedLines(hunks)
  return hunks
}

function createCursor(text: string, lines: readonly Line[]): Cursor {
  return { text, offset: lines[0]?.start ?? 0, end: lines.at(-1)?.end ?? 0 }
}

/** Returns the differences that are separated by at least `anchorLength` equal lines. */
function findHunks(before: Cursor, after: Cursor, anchorLength: number): Hunk[] | undefined {
  const hunks: Hunk[] = []
  let lostCount = 0
  let addedCount = 0
  while (skipEqualLines(before, after)) {
    const [lost, added] = readUntilAnchor(before, after, anchorLength)
    lostCount += lost.length
    addedCount += added.length
    if (Math.max(lostCount, addedCount) > MAX_CHANGED_LINE_COUNT) return undefined
    while (lost.length > 0 && lost.at(-1)?.text === added.at(-1)?.text) {
      lost.pop()
      added.pop()
    }
    hunks.push({ lost, added, groupIndex: hunks.length })
  }
  return hunks
}

/** Moves both cursors to their next unequal lines. Returns false if both are at their end. */
function skipEqualLines(before: Cursor, after: Cursor): boolean {
  for (let canSkipBlock = true; ;) {
    const oldLine = findNextLine(before.text, before.offset, before.end)
    const newLine = findNextLine(after.text, after.offset, after.end)
    if (!oldLine || !newLine || oldLine.text !== newLine.text) return Boolean(oldLine ?? newLine)
    before.offset = oldLine.end
    after.offset = newLine.end
    const equalLength: number = canSkipBlock ? measureCommonPrefix(before, after) : 0
    // A difference follows the block closely, so the next comparison would fail.
    canSkipBlock = equalLength === 0
    if (equalLength === 0) continue
    const wholeLinesLength = before.text.slice(before.offset, before.offset + equalLength).lastIndexOf('\n')
    before.offset += Math.max(0, wholeLinesLength)
    after.offset += Math.max(0, wholeLinesLength)
  }
}

/** A galloping search. The result is less than `MIN_COMPARISON_LENGTH` short of the common prefix's length. */
function measureCommonPrefix(first: Cursor, second: Cursor): number {
  const maxLength = Math.min(first.end - first.offset, second.end - second.offset)
  let length = 0
  let isGrowing = true
  for (let step = MIN_COMPARISON_LENGTH; step >= MIN_COMPARISON_LENGTH; step = isGrowing ? step * 4 : step / 2) {
    const end = length + step
    // Comparing the last characters first avoids most failing block comparisons, which allocate two slices.
    const isEqual =
      end <= maxLength &&
      first.text.charCodeAt(first.offset + end - 1) === second.text.charCodeAt(second.offset + end - 1) &&
      first.text.slice(first.offset + length, first.offset + end) ===
        second.text.slice(second.offset + length, second.offset + end)
    if (isEqual) length = end
    else isGrowing = false
  }
  return length
}

/** Hashes a line's length and at most 24 of its characters. A collision only delays resynchronization. */
function hashLine(text: string, { start, end }: Line): number {
  const stride = ((end - start) >> 4) + 1
  let hash = end - start
  let offset = start
  for (; offset < end - 8; offset += stride) hash = (Math.imul(hash, 131) + text.charCodeAt(offset)) | 0
  for (offset = Math.max(start, end - 8); offset < end; offset++)
    hash = (Math.imul(hash, 131) + text.charCodeAt(offset)) | 0
  return hash
}

/** Reads one text by line, and indexes its anchors: the runs of `anchorLength` lines that have a letter or digit. */
class AnchorReader {
  readonly lines: Line[] = []
  isDone = false
  readonly #cursor: Cursor
  readonly #anchorLength: number
  readonly #lineHashes: number[] = []
  /** The hashes of the first anchors, by the index of their first line. */
  readonly #anchorHashes: number[] = []
  /** The later anchors: from a hash to the index of its first line. */
  #anchorIndexes: Map<number, number> | undefined

  constructor(cursor: Cursor, anchorLength: number) {
    this.#cursor = cursor
    this.#anchorLength = anchorLength
  }

  /** Reads a line. If that completes an anchor that `other` has too, returns its index in `other.lines`; else -1. */
  readLine(other: AnchorReader): number {
    const { lines } = this
    const { text, offset, end } = this.#cursor
    const isOverLimit = lines.length > MAX_CHANGED_LINE_COUNT + this.#anchorLength
    const line = isOverLimit ? undefined : findNextLine(text, lines.at(-1)?.end ?? offset, end)
    this.isDone = !line
    if (!line) return -1
    const startIndex = lines.push(line) - this.#anchorLength
    if (other.isDone && other.#anchorHashes.length === 0) return -1
    this.#lineHashes.push(hashLine(text, line))
    if (startIndex < 0) return -1
    let hash = 0
    for (let index = startIndex; index < lines.length; index++)
      hash = (Math.imul(hash, 31) + (this.#lineHashes[index] ?? 0)) >> 1
    const otherIndex = other.#findAnchor(hash)
    if (otherIndex >= 0 && this.#isAnchorEqual(startIndex, other, otherIndex)) return otherIndex
    if (startIndex < MAX_LINEAR_SEARCH_LENGTH) this.#anchorHashes.push(hash)
    else if (!other.isDone && !this.#anchorIndexes?.has(hash)) (this.#anchorIndexes ??= new Map()).set(hash, startIndex)
    return -1
  }

  #findAnchor(hash: number): number {
    const index = this.#anchorHashes.indexOf(hash)
    return index >= 0 ? index : (this.#anchorIndexes?.get(hash) ?? -1)
  }

  #isAnchorEqual(startIndex: number, other: AnchorReader, otherIndex: number): boolean {
    let hasContent = false
    for (let index = 0; index < this.#anchorLength; index++) {
      const text = this.lines[startIndex + index]?.text ?? ''
      if (text !== other.lines[otherIndex + index]?.text) return false
      hasContent ||= hasAlphanumeric(text)
    }
    return hasContent
  }

  /** Returns the first `lineCount` lines, and moves the cursor past them. */
  takeLines(lineCount: number): Line[] {
    while (this.lines.length > lineCount) this.lines.pop()
    this.#cursor.offset = this.lines.at(-1)?.end ?? this.#cursor.offset
    return this.lines
  }
}

/** Returns the lines of each text up to their nearest common anchor. */
function readUntilAnchor(before: Cursor, after: Cursor, anchorLength: number): [lost: Line[], added: Line[]] {
  const oldReader = new AnchorReader(before, anchorLength)
  const newReader = new AnchorReader(after, anchorLength)
  while (!oldReader.isDone || !newReader.isDone) {
    const newIndex = oldReader.isDone ? -1 : oldReader.readLine(newReader)
    if (newIndex >= 0)
      return [oldReader.takeLines(oldReader.lines.length - anchorLength), newReader.takeLines(newIndex)]
    const oldIndex = newReader.isDone ? -1 : newReader.readLine(oldReader)
    if (oldIndex >= 0)
      return [oldReader.takeLines(oldIndex), newReader.takeLines(newReader.lines.length - anchorLength)]
  }
  return [oldReader.takeLines(oldReader.lines.length), newReader.takeLines(newReader.lines.length)]
}

/** A line that is removed in one hunk and added in another is neither lost nor added. */
function removeMovedLines(hunks: Hunk[]): void {
  // Hashing a line for the Map is the main cost, so lines whose length occurs on one side only are left out.
  const addedLengths = new Set<number>()
  for (const { added } of hunks) for (const { text } of added) addedLengths.add(text.length)
  const sharedLengths = new Set<number>()
  const counts = new Map<string, { lostCount: number; movedCount: number }>()
  const getCounts = ({ text }: Line) => (sharedLengths.has(text.length) ? counts.get(toMapKey(text)) : undefined)
  for (const { lost } of hunks) {
    for (const line of lost) {
      if (!addedLengths.has(line.text.length)) continue
      const entry = getCounts(line)
      if (entry) entry.lostCount++
      else counts.set(toMapKey(line.text), { lostCount: 1, movedCount: 0 })
      sharedLengths.add(line.text.length)
    }
  }
  if (counts.size === 0) return
  let hasMovedLines = false
  for (const hunk of hunks) {
    hunk.added = hunk.added.filter((line) => {
      const entry = getCounts(line)
      if (!entry || entry.movedCount === entry.lostCount) return true
      entry.movedCount++
      hasMovedLines = true
      return false
    })
  }
  if (!hasMovedLines) return
  for (const hunk of hunks) {
    hunk.lost = hunk.lost.filter((line) => {
      const entry = getCounts(line)
      return !entry || entry.movedCount-- <= 0
    })
  }
}
