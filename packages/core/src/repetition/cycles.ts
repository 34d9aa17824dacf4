import { createSpan, type RepeatedSpan } from './limits.ts'
import { type Segment, updateHash } from './scanner.ts'

interface Occurrence {
  start: number
  numberSum: number
  /** The change of `numberSum` since the occurrence before; 0 if there was none. */
  step: number
}

/** A segment last seen more than this many characters ago is new again. */
const HISTORY_LENGTH = 40_000
const GENERATION_ENTRY_COUNT = 2048
/** A counter over a cycle of segments advances by the cycle's length. */
const MAX_COUNTER_STEP = 12
/** A segment with more numbers is a calculation or a record. */
const MAX_COUNTER_COUNT = 2
/** A span survives a new segment if it has this many redundant bytes for each new one. */
const NEW_SEGMENT_PENALTY = 3

/**
 * The `cycle` rule: tracks the span of segments that were all seen before, in any order.
 * A segment is redundant if nothing new came since its last occurrence. Only redundant segments offset new ones,
 * so filler with an occasional new sentence is one span, while a template that is filled in anew each time is not.
 */
export class CycleTracker {
  #recent = new Map<number, Occurrence>()
  #older = new Map<number, Occurrence>()
  #span: RepeatedSpan | undefined
  #redundantSize = 0
  #lastNewStart = -1

  /** The size of the span that the next segment may extend. */
  get spanSize(): number {
    return this.#span && this.#span.minSize !== Infinity ? this.#span.size : 0
  }

  /** Returns the span that `segment` belongs to. It is the same object for as long as the span lasts. */
  addSegment(segment: Segment): RepeatedSpan | undefined {
    const { start, size } = segment
    const occurrence = this.#getOccurrence(segment.textHash + segment.numberHash)
    const counterStart = this.#trackCounter(segment)
    const isExact = start - occurrence.start <= HISTORY_LENGTH
    const previousStart = isExact ? occurrence.start : counterStart
    occurrence.start = start

    if (start - previousStart > HISTORY_LENGTH) {
      this.#lastNewStart = start
      this.#redundantSize -= NEW_SEGMENT_PENALTY * size
      if (this.#redundantSize < 0) this.#span = undefined
      if (this.#span) this.#span.hasNewText = true
      return undefined
    }
    // A span without a limit is data, which a runaway may still follow.
    if (!this.#span || this.#span.minSize === Infinity) {
      this.#span = createSpan('cycle', start, 0, 0)
      this.#redundantSize = 0
    }
    const span = this.#span
    span.size += size
    span.hasCounter ||= !isExact
    if (previousStart < span.start) span.unitSize += size
    if (previousStart > this.#lastNewStart) this.#redundantSize += size
    return span
  }

  /** Returns the start of the segment that differs from `segment` only by a steadily rising counter, or -Infinity. */
  #trackCounter({ start, textHash, numberCount, numberSum }: Segment): number {
    if (numberCount === 0 || numberCount > MAX_COUNTER_COUNT) return -Infinity
    const occurrence = this.#getOccurrence(updateHash(textHash, numberCount))
    const step = occurrence.start < 0 ? 0 : numberSum - occurrence.numberSum
    const isSteady = step > 0 && step <= MAX_COUNTER_STEP && (occurrence.step === 0 || occurrence.step === step)
    const previousStart = isSteady ? occurrence.start : -Infinity
    occurrence.start = start
    occurrence.numberSum = numberSum
    occurrence.step = step
    return previousStart
  }

  #getOccurrence(hash: number): Occurrence {
    // V8 keeps 31-bit keys unboxed on every platform.
    const key = (hash << 1) >> 1
    const recent = this.#recent.get(key)
    if (recent) return recent
    const occurrence = this.#older.get(key) ?? { start: -Infinity, numberSum: 0, step: 0 }
    if (this.#recent.size >= GENERATION_ENTRY_COUNT) {
      this.#older = this.#recent
      this.#recent = new Map()
    }
    this.#recent.set(key, occurrence)
    return occurrence
  }
}
