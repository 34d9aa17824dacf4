import { ChunkedText } from './chunked-text.ts'
import { CompressionTracker } from './compression.ts'
import { CycleTracker } from './cycles.ts'
import { JsonEscapeDecoder } from './json-escapes.ts'
import * as limits from './limits.ts'
import { Scanner } from './scanner.ts'

export interface Repetition {
  rule: limits.RepeatedSpan['rule']
  blockKind: limits.BlockKind
  /** All that came before the repetition, and its first copy. */
  retainedText: string
  /** One copy, on one line and not truncated. Empty for a flood of white space. */
  phrase: string
  repeatCount: number
  /** Whether it may be real data, which would pass with `isConfirmed`. */
  isConfirmable: boolean
}

export interface DetectorOptions {
  /** `arguments` is a tool call's JSON text. */
  blockKind?: limits.BlockKind
  /** The user's latest message. Only it tells a line written 100 times on request from a runaway. */
  request?: string
  /** Whether the block belongs to the retry of a confirmable cut. */
  isConfirmed?: boolean
}

const MIN_SAMPLE_LENGTH = 600
const NON_ASCII = /[^\0-\x7f]/
/** In UTF-8 bytes. */
const MAX_CODE_UNIT_SIZE = 3

/** Applies both rules to the decoded text of one block. */
class SpanChecker {
  readonly #options: DetectorOptions
  readonly #text = new ChunkedText()
  readonly #scanner = new Scanner()
  readonly #cycles = new CycleTracker()
  readonly #compression = new CompressionTracker(this.#text)

  constructor(options: DetectorOptions) {
    this.#options = options
  }

  /** A lower bound on the bytes that must follow the scanned text before either rule can give a verdict. */
  getSizeUntilVerdict(): number {
    const { size, segmentSize, staleSize } = this.#scanner
    const minLimit = limits.getMinLimit(this.#options.blockKind)
    const untilCycle = minLimit - this.#cycles.spanSize - segmentSize
    const untilCompression = limits.COMPRESSION_WINDOWS.map((window) =>
      Math.max(window.size - size, window.minStaleSize - staleSize),
    )
    return Math.min(untilCycle, Math.max(minLimit - size, Math.min(...untilCompression)))
  }

  scanText(delta: string): Repetition | undefined {
    const scanner = this.#scanner
    this.#text.append(delta)
    const deltaOffset = scanner.offset
    while (scanner.offset < this.#text.length) {
      const { nextOffset } = this.#compression
      const end = Math.min(delta.length, nextOffset - deltaOffset)
      const segment = scanner.scanText(delta, scanner.offset - deltaOffset, end)
      let repetition = segment && this.#checkSpan(this.#cycles.addSegment(segment))
      if (scanner.offset === nextOffset) repetition ??= this.#checkSpan(this.#compression.checkWindow(scanner))
      if (repetition) return repetition
    }
    return undefined
  }

  #checkSpan(span: limits.RepeatedSpan | undefined): Repetition | undefined {
    if (!span || span.size < Math.max(span.minSize, limits.MIN_COPY_COUNT * span.unitSize)) return undefined
    const { blockKind = 'text', request = '', isConfirmed = false } = this.#options
    const { offset } = this.#scanner
    const sampleStart = Math.max(span.start, offset - Math.max(MIN_SAMPLE_LENGTH, 2 * span.unitSize))
    const sample = this.#text.slice(sampleStart, offset)
    const isData = limits.isPossibleData(sample, blockKind)
    span.minSize = limits.getDefaultLimit(span, sample, blockKind)
    if (span.size < span.minSize) return undefined
    span.minSize = Math.max(
      limits.getRequestedLimit(span, request),
      isData && isConfirmed ? limits.MAX_CONFIRMED_SIZE : 0,
    )
    if (span.size < span.minSize) return undefined

    const retainedText = this.#text.slice(0, span.start).replace(/[\ud800-\udbff]$/, '')
    const copy = Buffer.from(this.#text.slice(span.start, span.start + span.unitSize)).toString(
      'utf8',
      0,
      span.unitSize,
    )
    return {
      rule: span.rule,
      blockKind,
      retainedText: retainedText.toWellFormed(),
      phrase: copy.replace(/[\s\ufffd]+/g, ' ').trim(),
      repeatCount: Math.round(span.size / span.unitSize) + 1,
      isConfirmable: isData && span.size < limits.MAX_CONFIRMED_SIZE,
    }
  }
}

/**
 * Detects runaway repetition in one streamed block. The verdict depends on the text alone, never on its chunking.
 * Text is scanned only once a verdict could fall within it, so a short block is not scanned at all. Apart from the
 * text, which `retainedText` needs, the state is bounded.
 */
export class RepetitionDetector {
  readonly #options: DetectorOptions
  readonly #decoder: JsonEscapeDecoder | undefined
  #checker: SpanChecker | undefined
  #deferredText = ''
  /** How many more bytes may be deferred; Infinity after the verdict. */
  #remainingSize: number

  constructor(options: DetectorOptions = {}) {
    this.#options = options
    this.#decoder = options.blockKind === 'arguments' ? new JsonEscapeDecoder() : undefined
    this.#remainingSize = limits.getMinLimit(options.blockKind)
  }

  /** Returns the verdict once; later calls return undefined. */
  push(chunk: string): Repetition | undefined {
    if (this.#remainingSize === Infinity) return undefined
    const delta = this.#decoder?.decodeChunk(chunk) ?? chunk
    this.#deferredText += delta
    this.#remainingSize -= NON_ASCII.test(delta) ? MAX_CODE_UNIT_SIZE * delta.length : delta.length
    if (this.#remainingSize > 0) return undefined
    const checker = (this.#checker ??= new SpanChecker(this.#options))
    const repetition = checker.scanText(this.#deferredText)
    this.#deferredText = ''
    this.#remainingSize = repetition ? Infinity : checker.getSizeUntilVerdict()
    return repetition
  }
}
