import { findLineEnd, getDispatchTable, Lexer } from './lexer.ts'
import type { Syntax } from './syntax.ts'

/** The fixed cost of lexing one line separately, in characters. */
const LINE_OVERHEAD = 60

/**
 * Lexes single lines on demand. A line's kinds depend on earlier text only through tokens that span lines, so this
 * finds their openers with `indexOf`, lexes the lines that have one, and skips the others.
 */
export class SparseLexer {
  readonly #text: string
  readonly #syntax: Syntax
  readonly #kinds: Uint8Array
  readonly #lexer: Lexer
  /** Each multi-line opener, with its next occurrence. */
  readonly #openers: { text: string; offset: number }[]
  /** The lexed ranges, in ascending order. Each consists of whole lines. */
  readonly #ranges: { start: number; end: number }[] = []
  /** Every multi-line token that starts before this offset is lexed. */
  #cursor = 0
  /** The characters that may still be lexed line by line before one pass over the text is cheaper. */
  #budget: number

  constructor(text: string, syntax: Syntax) {
    this.#text = text
    this.#syntax = syntax
    this.#kinds = new Uint8Array(text.length)
    this.#lexer = new Lexer(text, syntax, this.#kinds)
    this.#openers = getDispatchTable(syntax).multilineOpeners.map((opener) => ({ text: opener, offset: -1 }))
    this.#budget = text.length
  }

  /** Returns kinds that are valid for the line at `offset`, or `undefined` once the budget is spent. */
  lexLineAt(offset: number): Uint8Array | undefined {
    if (this.#budget < 0) return undefined
    if (offset < this.#cursor && this.#isLexed(offset)) return this.#kinds
    const lineEnd = findLineEnd(this.#text, offset)
    this.#advanceCursor(lineEnd)
    if (this.#isLexed(offset)) return this.#kinds
    const lineStart = this.#findLineStart(offset)
    this.#budget -= lineEnd - lineStart + LINE_OVERHEAD
    // `#lexer` only moves forward: it remembers failed searches for a closer.
    new Lexer(this.#text, this.#syntax, this.#kinds).lexLines(lineStart)
    return this.#kinds
  }

  #advanceCursor(limit: number): void {
    for (let offset = this.#findNextOpener(); offset < limit; offset = this.#findNextOpener()) {
      const start = this.#findLineStart(offset)
      this.#cursor = this.#lexer.lexLines(start)
      const lastRange = this.#ranges.at(-1)
      if (lastRange?.end === start - 1) lastRange.end = this.#cursor
      else this.#ranges.push({ start, end: this.#cursor })
    }
  }

  #findNextOpener(): number {
    let nextOffset = this.#text.length
    for (const opener of this.#openers) {
      if (opener.offset < this.#cursor) {
        const offset = this.#text.indexOf(opener.text, this.#cursor)
        opener.offset = offset < 0 ? Infinity : offset
      }
      nextOffset = Math.min(nextOffset, opener.offset)
    }
    return nextOffset
  }

  #findLineStart(offset: number): number {
    return offset === 0 ? 0 : this.#text.lastIndexOf('\n', offset - 1) + 1
  }

  #isLexed(offset: number): boolean {
    for (let low = 0, high = this.#ranges.length; low < high;) {
      const index = (low + high) >> 1
      const { start = 0, end = 0 } = this.#ranges[index] ?? {}
      if (offset < start) high = index
      else if (offset > end) low = index + 1
      else return true
    }
    return false
  }
}
