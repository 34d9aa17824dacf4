import { deflateRawSync } from 'node:zlib'
import type { ChunkedText } from './chunked-text.ts'
import { COMPRESSION_WINDOWS, createSpan, type RepeatedSpan } from './limits.ts'

const PROBE_LENGTH = 24
/** The first copy is searched for this many characters back. */
const SEARCH_LENGTH = 6000
const MAX_GAP_LENGTH = 300
/** Checks are an eighth of `staleSize` apart, within these bounds, so that long uniform data stays cheap. */
const CHECK_INTERVAL = { min: 128, max: 2048 }

function isCompressible(bytes: Buffer, minRatio: number): boolean {
  // Indentation and padding compress well in any code.
  const collapsed = Buffer.from(bytes.toString('latin1').replace(/[ \t]+/g, ' '), 'latin1')
  if (collapsed.length === 1) return true
  return collapsed.length > minRatio * deflateRawSync(collapsed, { windowBits: 12, memLevel: 5 }).length
}

/** Finds the period of the end of `tail`, and where its first copy ends. */
function findFirstCopy(tail: string): { end: number; unit: string } | undefined {
  const probe = tail.slice(-PROBE_LENGTH)
  const previousIndex = tail.lastIndexOf(probe, tail.length - PROBE_LENGTH - 1)
  if (previousIndex < 0) return undefined
  const period = tail.length - PROBE_LENGTH - previousIndex
  // An occurrence before a long gap belongs to useful text.
  let start = tail.indexOf(probe)
  for (let index = start, next = start; next >= 0; index = next, next = tail.indexOf(probe, index + 1)) {
    if (next - index > period + MAX_GAP_LENGTH) start = next
  }
  while (start > 0 && tail[start - 1] === tail[start - 1 + period]) start--
  return { end: start + period, unit: tail.slice(start, start + period) }
}

/** The `compression` rule: tracks the span that has almost no new word and that deflate reduces to almost nothing. */
export class CompressionTracker {
  /** The offset at which `checkWindow` is due. */
  nextOffset = CHECK_INTERVAL.min
  readonly #text: ChunkedText
  #span: RepeatedSpan | undefined
  #previousSize = 0

  constructor(text: ChunkedText) {
    this.#text = text
  }

  /** Returns the span that reaches `offset`. It is the same object for as long as the span lasts. */
  checkWindow({ offset, size, staleSize }: { offset: number; size: number; staleSize: number }) {
    const isMatch = COMPRESSION_WINDOWS.some((window) => {
      if (size < window.size || staleSize < window.minStaleSize) return false
      const text = this.#text.slice(offset - window.size, offset)
      return isCompressible(Buffer.from(text).subarray(-window.size), window.minRatio)
    })
    if (!isMatch) this.#span = undefined
    else if (this.#span) this.#span.size += size - this.#previousSize
    else this.#span = this.#findSpan(offset)
    this.#previousSize = size
    this.nextOffset = offset + Math.min(Math.max(staleSize >> 3, CHECK_INTERVAL.min), CHECK_INTERVAL.max)
    return this.#span
  }

  #findSpan(offset: number): RepeatedSpan | undefined {
    const tail = this.#text.slice(offset - SEARCH_LENGTH, offset)
    const firstCopy = findFirstCopy(tail)
    if (!firstCopy) return undefined
    const size = Buffer.byteLength(tail.slice(firstCopy.end))
    return createSpan('compression', offset - tail.length + firstCopy.end, size, Buffer.byteLength(firstCopy.unit))
  }
}
