import { markComment, markSpan, STRING } from './character-kinds.ts'
import { markEmbeddedComments } from './embedded-comments.ts'
import { type JsxState, scanJsx, startsJsxElement } from './jsx.ts'
import type { Syntax, TokenRule } from './syntax.ts'

export { CODE, COMMENT, STRING } from './character-kinds.ts'

export const MAX_NESTING_DEPTH = 10_000

export interface Opener {
  text: string
  offset: number
}

export interface LexResult {
  /** The kind of each character; see character-kinds.ts. */
  kinds: Uint8Array
  /** The string or comment that has no closer, or else the innermost bracket that has none. */
  unclosed: Opener | undefined
  /** Brackets nest deeper than `MAX_NESTING_DEPTH`; the text after that point was not lexed. */
  isTooDeep: boolean
  /**
   * False if the lexer lost track of the text: a closing bracket does not match, or the code goes on after a string or
   * comment without a closer. `kinds` and `unclosed` are then doubtful. Truncation leaves it true.
   */
  isReliable: boolean
}

const [NEWLINE, DOLLAR, ASTERISK, SLASH, LESS_THAN] = [10, 36, 42, 47, 60]
const [LEFT_BRACKET, BACKSLASH, RIGHT_BRACKET, LEFT_BRACE] = [91, 92, 93, 123]
/** The roles of an ASCII character. */
const [PLAIN, OPENS_BRACKET, CLOSES_BRACKET, STARTS_TOKEN] = [0, 1, 2, 3]

interface DispatchTable {
  /** `roles` and `rules` are indexed by character code. */
  roles: Uint8Array
  rules: TokenRule[][]
  /** Every token that can span lines starts with one of these. */
  multilineOpeners: string[]
}
const dispatchTables = new WeakMap<Syntax, DispatchTable>()

export function getDispatchTable(syntax: Syntax): DispatchTable {
  let table = dispatchTables.get(syntax)
  if (table) return table
  table = {
    roles: new Uint8Array(128),
    rules: Array.from({ length: 128 }, () => []),
    multilineOpeners: listMultilineOpeners(syntax),
  }
  for (const rule of syntax.tokenRules) {
    table.roles[rule.first.charCodeAt(0)] = STARTS_TOKEN
    table.rules[rule.first.charCodeAt(0)]?.push(rule)
  }
  if (syntax.hasJsx) table.roles[LESS_THAN] = STARTS_TOKEN
  if (syntax.family === 'code') {
    for (const char of '([{') table.roles[char.charCodeAt(0)] = OPENS_BRACKET
    for (const char of ')]}') table.roles[char.charCodeAt(0)] = CLOSES_BRACKET
  }
  dispatchTables.set(syntax, table)
  return table
}

function listMultilineOpeners({ tokenRules, embeddedRegions = [], hasJsx }: Syntax): string[] {
  const rules = tokenRules.filter(({ terminator }) => terminator !== 'line-end' && terminator !== 'closer-on-line')
  const openers = new Set([...rules, ...embeddedRegions].map(({ first }) => first))
  if (hasJsx) openers.add('<')
  return [...openers]
}

/** Classifies each character of `text` as code, string or comment, in linear time. Any text is accepted. */
export function lex(text: string, syntax: Syntax): LexResult {
  const result = new Lexer(text, syntax, new Uint8Array(text.length)).run()
  syntax.markNestedComments?.(text, result.kinds)
  return result
}

/** Whether `text` has more than `MAX_NESTING_DEPTH` opening brackets. Counting them is much faster than lexing. */
export function mayNestTooDeeply(text: string): boolean {
  let openerCount = 0
  for (const opener of '([{') {
    for (let offset = text.indexOf(opener); offset >= 0; offset = text.indexOf(opener, offset + 1)) openerCount++
  }
  return openerCount > MAX_NESTING_DEPTH
}

/** A template literal or JSX element that resumes when the brace at `depth` closes. */
type Interpolation = { depth: number } & ({ rule: TokenRule; openerOffset: number } | { jsx: JsxState })

export class Lexer {
  readonly #text: string
  readonly #syntax: Syntax
  readonly #kinds: Uint8Array
  readonly #dispatchTable: DispatchTable
  readonly #bracketOffsets: number[] = []
  readonly #interpolations: Interpolation[] = []
  /** A rule whose search for a closer failed is not retried before that search's end, which keeps the pass linear. */
  readonly #retryOffsets = new Map<TokenRule, number>()
  /** A string that starts at `lineEnd`, such as a heredoc. */
  #pendingBlock: { rule: TokenRule; opener: Opener; lineEnd: number } | undefined
  /** The first string or comment without a closer. The text after its opener is lexed as code, so it hides nothing. */
  #unclosedToken: Opener | undefined
  #isTooDeep = false
  #isReliable = true

  constructor(text: string, syntax: Syntax, kinds: Uint8Array) {
    this.#text = text
    this.#syntax = syntax
    this.#kinds = kinds
    this.#dispatchTable = getDispatchTable(syntax)
  }

  run(): LexResult {
    const text = this.#text
    this.#scan(0, text.length)
    const offset = this.#bracketOffsets.at(-1)
    const unclosed = this.#unclosedToken ?? (offset === undefined ? undefined : { text: text.charAt(offset), offset })
    return { kinds: this.#kinds, unclosed, isTooDeep: this.#isTooDeep, isReliable: this.#isReliable }
  }

  /** Lexes from `lineStart`, which is outside every token, and returns the first line end that is outside them too. */
  lexLines(lineStart: number): number {
    const text = this.#text
    let offset = this.#scan(lineStart, findLineEnd(text, lineStart))
    while (offset < text.length && (this.#interpolations.length > 0 || text.charCodeAt(offset) !== NEWLINE)) {
      offset = this.#scan(offset, findLineEnd(text, offset + 1))
    }
    this.#bracketOffsets.length = 0
    return offset
  }

  /** Lexes the tokens that start in `start..end`, and returns the offset at which code resumes. */
  #scan(start: number, end: number): number {
    const text = this.#text
    const { roles, rules } = this.#dispatchTable
    let offset = start
    while ((offset < end || this.#pendingBlock) && !this.#isTooDeep) {
      const limit = this.#pendingBlock?.lineEnd ?? end
      let char = 0
      for (; offset < limit; offset++) {
        char = text.charCodeAt(offset)
        if (char < 128 && roles[char] !== PLAIN) break
      }
      if (offset >= limit) {
        offset = this.#readPendingBlock(offset)
        continue
      }
      const role = roles[char]
      const tokenEnd =
        role === CLOSES_BRACKET ? this.#closeBracket(char, offset) : this.#readToken(char, rules[char] ?? [], offset)
      if (tokenEnd === offset && role === OPENS_BRACKET) this.#openBracket(offset)
      offset = Math.max(tokenEnd, offset + 1)
    }
    return this.#isTooDeep ? text.length : offset
  }

  /** Returns the new nesting depth. */
  #openBracket(offset: number): number {
    const depth = this.#bracketOffsets.push(offset)
    if (depth > MAX_NESTING_DEPTH) this.#isTooDeep = true
    return depth
  }

  /** A closer that does not match the innermost opener closes nothing. Returns the offset at which code resumes. */
  #closeBracket(char: number, offset: number): number {
    const depth = this.#bracketOffsets.length
    const openerOffset = depth === 0 ? -1 : (this.#bracketOffsets[depth - 1] ?? -1)
    // In ASCII, each closing bracket is 1 or 2 above its opener.
    const distance = depth === 0 ? 0 : char - this.#text.charCodeAt(openerOffset)
    if (distance !== 1 && distance !== 2) {
      if (!this.#unclosedToken && !this.#syntax.hasUnpairedClosers) this.#isReliable = false
      return offset
    }
    if (this.#unclosedToken && openerOffset < this.#unclosedToken.offset) this.#isReliable = false
    this.#bracketOffsets.pop()
    const interpolation = this.#interpolations.at(-1)
    if (interpolation?.depth !== depth) return offset
    this.#interpolations.pop()
    if ('jsx' in interpolation) return this.#readJsx(interpolation.jsx, offset + 1)
    return this.#readDelimited(interpolation.rule, '`', interpolation.openerOffset, offset, offset + 1)
  }

  /** Returns the end of the comment, string or embedded region that starts at `offset`, or `offset` if none does. */
  #readToken(char: number, rules: readonly TokenRule[], offset: number): number {
    const text = this.#text
    for (const rule of rules) {
      const bodyStart = matchOpener(text, rule, offset)
      if (bodyStart < 0) continue
      if (rule.terminator === 'line-end') {
        const end = findLineEnd(text, bodyStart)
        markComment(this.#kinds, offset, bodyStart, end, end)
        return end
      }
      if (this.#retryOffsets.size > 0 && offset < (this.#retryOffsets.get(rule) ?? 0)) continue
      if (rule.terminator === 'closer-line' || rule.terminator === 'dedent') {
        this.#pendingBlock ??= {
          rule,
          opener: { text: text.slice(offset, bodyStart), offset },
          lineEnd: findLineEnd(text, bodyStart),
        }
        return bodyStart
      }
      const closer = typeof rule.closer === 'string' ? rule.closer : rule.closer(text.slice(offset, bodyStart))
      const end = this.#readDelimited(rule, closer, offset, offset, bodyStart)
      if (end > offset) return end
    }
    if (char !== LESS_THAN) return offset
    if (!this.#syntax.hasJsx) return this.#readEmbeddedRegion(offset)
    return startsJsxElement(text, offset) ? this.#readJsx({ elementDepth: 0, tag: undefined }, offset) : offset
  }

  #readJsx(jsx: JsxState, start: number): number {
    const end = scanJsx(this.#text, this.#kinds, jsx, start)
    if (jsx.elementDepth === 0 || this.#text.charCodeAt(end) !== LEFT_BRACE) return end
    this.#interpolations.push({ depth: this.#openBracket(end), jsx })
    return end + 1
  }

  #readEmbeddedRegion(offset: number): number {
    const text = this.#text
    for (const { openerPattern, closer, syntax } of this.#syntax.embeddedRegions ?? []) {
      openerPattern.lastIndex = offset
      if (!openerPattern.test(text)) continue
      const start = openerPattern.lastIndex
      const closerOffset = text.indexOf(closer, start)
      const end = closerOffset < 0 ? text.length : closerOffset
      if (end === start) return end
      const result = new Lexer(text.slice(start, end), syntax, this.#kinds.subarray(start, end)).run()
      this.#isTooDeep = result.isTooDeep
      this.#isReliable &&= result.isReliable
      return end
    }
    return offset
  }

  /**
   * Marks a token from `start`, which is `openerOffset` except where a template literal resumes. Returns the offset at
   * which code resumes, or `start` if the opener is ordinary text.
   */
  #readDelimited(rule: TokenRule, closer: string, openerOffset: number, start: number, bodyStart: number): number {
    const text = this.#text
    const bodyEnd = closer === '' ? bodyStart : findCloser(text, rule, closer, bodyStart)
    const isClosed = text.startsWith(closer, bodyEnd)
    const isSingleLine = rule.terminator === 'closer-on-line'
    if (!isClosed && (isSingleLine || bodyEnd === text.length)) {
      this.#retryOffsets.set(rule, bodyEnd)
      if (isSingleLine) return start
      this.#unclosedToken ??= {
        text: start === openerOffset ? text.slice(start, bodyStart) : closer,
        offset: openerOffset,
      }
      return bodyStart
    }
    const end = isClosed ? bodyEnd + closer.length : bodyEnd
    if (rule.kind === 'comment') markComment(this.#kinds, start, bodyStart, bodyEnd, end)
    else if (isSingleLine) markSpan(this.#kinds, STRING, start, end)
    else this.#markMultilineString(openerOffset, start, end)
    if (isClosed) return end
    this.#interpolations.push({ depth: this.#openBracket(end + 1), rule, openerOffset })
    return end + '${'.length
  }

  #markMultilineString(openerOffset: number, start: number, end: number): void {
    markSpan(this.#kinds, STRING, start, end)
    if (this.#syntax.family === 'code') markEmbeddedComments(this.#text, this.#kinds, openerOffset, start, end)
  }

  /** Reads the lines of `#pendingBlock`, from the line end at `start`. Returns the offset at which code resumes. */
  #readPendingBlock(start: number): number {
    if (!this.#pendingBlock) return start
    const { rule, opener } = this.#pendingBlock
    this.#pendingBlock = undefined
    const end = findBlockEnd(this.#text, rule, opener, start)
    if (end === undefined) {
      this.#unclosedToken ??= opener
      this.#retryOffsets.set(rule, this.#text.length)
    } else this.#markMultilineString(opener.offset, start, end)
    return end ?? start
  }
}

/** Returns the end of `rule`'s opener at `offset`, or -1. */
function matchOpener(text: string, { first, openerPattern }: TokenRule, offset: number): number {
  if (first.length > 1 && (text.charCodeAt(offset + 1) !== first.charCodeAt(1) || !text.startsWith(first, offset)))
    return -1
  if (!openerPattern) return offset + first.length
  openerPattern.lastIndex = offset
  return openerPattern.test(text) ? openerPattern.lastIndex : -1
}

/** Returns the offset of `closer`; without one, that of the end of the line or text, or of a template's `${`. */
function findCloser(
  text: string,
  { terminator, hasEscapes, nesting }: TokenRule,
  closer: string,
  start: number,
): number {
  const isSingleLine = terminator === 'closer-on-line'
  if (!isSingleLine && !hasEscapes && !nesting) {
    const offset = text.indexOf(closer, start)
    return offset < 0 ? text.length : offset
  }
  const closerChar = closer.charCodeAt(0)
  const openerChar = text.charCodeAt(start - 1)
  let depth = 0
  for (let offset = start; offset < text.length; offset++) {
    const char = text.charCodeAt(offset)
    if (char === closerChar && (closer.length === 1 || text.startsWith(closer, offset))) {
      if (depth === 0) return offset
      if (nesting !== 'character-class') {
        depth--
        offset += closer.length - 1
      }
    } else if (char === BACKSLASH && hasEscapes) offset += text.startsWith('\r\n', offset + 1) ? 2 : 1
    else if (char === NEWLINE && isSingleLine) return offset
    else if (nesting === undefined) continue
    else if (nesting === 'interpolation' && char === DOLLAR && text.charCodeAt(offset + 1) === LEFT_BRACE) return offset
    else if (nesting === 'character-class' && (char === LEFT_BRACKET || char === RIGHT_BRACKET))
      depth = char === LEFT_BRACKET ? 1 : 0
    else if (nesting === 'brackets' && char === openerChar) depth++
    else if (nesting === 'comments' && char === SLASH && text.charCodeAt(offset + 1) === ASTERISK) {
      depth++
      offset++
    }
  }
  return text.length
}

/** Returns the end of a heredoc, fenced block or YAML block scalar, or `undefined` if its closer is missing. */
function findBlockEnd(text: string, rule: TokenRule, opener: Opener, start: number): number | undefined {
  const closer = typeof rule.closer === 'string' ? rule.closer : rule.closer(opener.text)
  const openerLineStart = text.lastIndexOf('\n', opener.offset) + 1
  const openerIndentation = skipIndentation(text, openerLineStart) - openerLineStart
  // In a Markdown block quote, every line of a fenced block starts with `>`.
  const isQuoted = rule.terminator === 'closer-line' && text[openerLineStart + openerIndentation] === '>'
  for (let lineStart = findLineEnd(text, start) + 1; lineStart < text.length;) {
    let offset = skipIndentation(text, lineStart)
    if (isQuoted) while (text[offset] === '>') offset = skipIndentation(text, offset + 1)
    const isBlank = text.charCodeAt(offset) <= 13
    const isEnd =
      rule.terminator === 'dedent'
        ? offset - lineStart <= openerIndentation
        : text.startsWith(closer, offset) && !/\w/.test(text.charAt(offset + closer.length))
    if (isEnd && !isBlank) return offset + closer.length
    lineStart = findLineEnd(text, offset) + 1
  }
  return rule.terminator === 'dedent' ? text.length : undefined
}

function skipIndentation(text: string, start: number): number {
  let offset = start
  for (let char = text.charCodeAt(offset); char === 32 || char === 9 || char === 0xfeff;)
    char = text.charCodeAt(++offset)
  return offset
}

/** Returns the offset of the first LF at or after `start`, or `text.length`. */
export function findLineEnd(text: string, start: number): number {
  const offset = text.indexOf('\n', start)
  return offset < 0 ? text.length : offset
}
