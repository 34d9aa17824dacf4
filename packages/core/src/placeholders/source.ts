import type { Hunk } from './align.ts'
import { CODE, COMMENT, COMMENT_DELIMITER, STRING } from './character-kinds.ts'
import { type LexResult, lex } from './lexer.ts'
import type { Line } from './lines.ts'
import { SparseLexer } from './sparse-lexer.ts'
import type { Syntax } from './syntax.ts'

/** A longer line is generated or minified. Its parts are shortened to this length, which bounds the rules' cost. */
const MAX_PART_LENGTH = 1000

export interface LineParts {
  /** Everything outside comments, including strings. */
  code: string
  /** The text of the line's comments without their delimiters; `undefined` if it has none. */
  comment: string | undefined
  /** The line starts inside a string, a fenced block or a comment. */
  isContinuation: boolean
}

export interface Comparison {
  path: string
  before: Source
  after: Source
  hunks: readonly Hunk[]
}

/** One version of a file. Only `lexResult` lexes all of it; the other methods lex the lines that they need. */
export class Source {
  readonly text: string
  readonly syntax: Syntax
  #lexResult: LexResult | undefined
  #sparseLexer: SparseLexer | undefined

  constructor(text: string, syntax: Syntax) {
    this.text = text
    this.syntax = syntax.selectDialect?.(text) ?? syntax
  }

  get lexResult(): LexResult {
    this.#lexResult ??= lex(this.text, this.syntax)
    return this.#lexResult
  }

  isCode(offset: number): boolean {
    return this.#getKinds(offset)[offset] === CODE
  }

  /** Returns an array of character kinds that is valid for the line at `offset`. */
  #getKinds(offset: number): Uint8Array {
    if (this.#lexResult || this.syntax.markNestedComments) return this.lexResult.kinds
    this.#sparseLexer ??= new SparseLexer(this.text, this.syntax)
    return this.#sparseLexer.lexLineAt(offset) ?? this.lexResult.kinds
  }

  splitLine({ start, end }: Line): LineParts {
    const kinds = this.#getKinds(start)
    const previousKind = start > 0 ? kinds[start - 1] : CODE
    // A comment of an embedded language starts inside a string, but is no continuation.
    const isContinuation =
      kinds[start] !== CODE &&
      (previousKind === COMMENT || (previousKind === STRING && kinds[start] !== COMMENT_DELIMITER))
    let code = ''
    const comments: string[] = []
    for (let spanStart = start, spanEnd = start; spanStart < end; spanStart = spanEnd) {
      // `CODE` and `STRING` form one span.
      const kind = Math.max(kinds[spanStart] ?? CODE, STRING)
      while (spanEnd < end && Math.max(kinds[spanEnd] ?? CODE, STRING) === kind) spanEnd++
      if (kind === STRING) code += this.text.slice(spanStart, spanEnd)
      else comments.push(kind === COMMENT ? this.text.slice(spanStart, spanEnd) : ' ')
    }
    const comment = end - start > MAX_PART_LENGTH ? selectComment(comments) : comments.join('')
    return { code: shortenPart(code), comment: comments.length > 0 ? shortenPart(comment) : undefined, isContinuation }
  }
}

/** A minified line's comments are unrelated to each other. Returns the last with an ellipsis, or else the last. */
function selectComment(comments: readonly string[]): string {
  return comments.findLast((text) => /\.\.\.|…/.test(text)) ?? comments.findLast((text) => text !== ' ') ?? ''
}

/** Trims `text`, and keeps both of its ends if it exceeds `MAX_PART_LENGTH`. */
function shortenPart(text: string): string {
  const trimmed = text.trim()
  return trimmed.length > MAX_PART_LENGTH
    ? trimmed.slice(0, MAX_PART_LENGTH / 2) + trimmed.slice(-MAX_PART_LENGTH / 2)
    : trimmed
}
