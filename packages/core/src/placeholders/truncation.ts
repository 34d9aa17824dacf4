import type { Opener } from './lexer.ts'
import { createLineCounter, findNextLine, findPreviousLine, type Line } from './lines.ts'
import type { Comparison, Source } from './source.ts'
import type { Truncation } from './verdict.ts'

/** Two texts with this many equal last lines have the same ending; fewer may be closing brackets alone. */
const SAME_ENDING_LINES = 4
const TRAILING_OPERATOR = /(?:[,=+&|\\]|[\w)]:|[a-z)]\.|=>|->)$/
const TERMINATOR = /[.!?。！？)\]}>"';]$/

export interface TruncationFeatures {
  truncation: Truncation
  /** A second signal agrees with the lexer, which can misread a construct: the last line, or the loss of the old ending. */
  isCorroborated: boolean
}

/** Finds where the new text ends inside a construct, a statement or a line, unless the old text did so too. */
export function findTruncation({ before, after, hunks }: Comparison): TruncationFeatures | undefined {
  const last = findPreviousLine(after.text, after.text.length)
  const oldLast = findPreviousLine(before.text, before.text.length)
  if (!last || (oldLast && hasSameEnding(before.text, oldLast, after.text, last))) return undefined
  const isUnterminated = last.end === after.text.length && !TERMINATOR.test(last.text.slice(-1))
  const isIndented = /[ \t]/.test(after.text.charAt(last.start - 1))
  const endsInStatement = (isUnterminated && isIndented) || hasTrailingOperator(last, after)
  // A new file that ends between statements may be the first part of several.
  if (!oldLast && !(endsInStatement && after.syntax.family === 'code')) return undefined
  const { lost = [], added = [] } = hunks.at(-1) ?? {}
  const losesEnding = oldLast !== undefined && lost.at(-1)?.start === oldLast.start
  // A change that shortens no region and ends cleanly truncates nothing, so the text is not lexed.
  const endsCleanly = !isIndented && !endsInStatement && !(losesEnding && isUnterminated && lost.length > 2)
  if (endsCleanly && hunks.every((hunk) => hunk.lost.length <= hunk.added.length)) return undefined
  const getLineNumber = createLineCounter(after.text)

  const opener = findUnclosedOpener(after)
  if (opener) {
    if (findUnclosedOpener(before)) return undefined
    const truncation = { cause: 'unclosed', opener: opener.text, line: getLineNumber(opener.offset) } as const
    return {
      truncation,
      isCorroborated:
        after.lexResult.isReliable &&
        (isIndented || endsInStatement || (losesEnding && added.length <= 1 && lost.length > added.length)),
    }
  }
  const truncation = { cause: 'unfinished', line: getLineNumber(last.start) } as const
  if (
    hasTrailingOperator(last, after) &&
    (oldLast ? losesEnding && lost.length > added.length && !hasTrailingOperator(oldLast, before) : isUnterminated)
  )
    return { truncation, isCorroborated: true }
  const isPrefixOfLostLine =
    losesEnding &&
    isUnterminated &&
    added.at(-1)?.start === last.start &&
    lost.slice(0, -2).some(({ text }) => text.length > last.text.length && text.startsWith(last.text))
  // Outside code, a prefix of an old line may be a complete entry.
  return isPrefixOfLostLine ? { truncation, isCorroborated: after.syntax.family === 'code' } : undefined
}

function hasSameEnding(before: string, oldLast: Line, after: string, last: Line): boolean {
  let oldLine: Line | undefined = oldLast
  let newLine: Line | undefined = last
  for (let count = 0; count < SAME_ENDING_LINES; count++) {
    if (!oldLine || !newLine || oldLine.text !== newLine.text) return false
    oldLine = findPreviousLine(before, oldLine.start)
    newLine = findPreviousLine(after, newLine.start)
  }
  return true
}

function hasTrailingOperator(line: Line, source: Source): boolean {
  return source.syntax.family === 'code' && TRAILING_OPERATOR.test(line.text.slice(-2)) && source.isCode(line.end - 1)
}

function findUnclosedOpener(source: Source): Opener | undefined {
  const { text, syntax, lexResult } = source
  if (lexResult.unclosed || !syntax.blockPattern) return lexResult.unclosed
  const openOffsets: number[] = []
  let loopHeaderEnd = -1
  for (const { 1: keyword, index } of text.matchAll(syntax.blockPattern)) {
    if (!source.isCode(index)) continue
    if (keyword === undefined) openOffsets.pop()
    else if (keyword !== 'do' || index > loopHeaderEnd) openOffsets.push(index)
    // Ruby's `while x do` opens one block, not two.
    if (keyword === 'while' || keyword === 'until' || keyword === 'for')
      loopHeaderEnd = findNextLine(text.slice(0, index + 200), index)?.end ?? -1
  }
  const offset = openOffsets.at(-1)
  return offset === undefined
    ? undefined
    : { text: /<?[\w:.-]+/.exec(text.slice(offset, offset + 40))?.[0] ?? '', offset }
}

const isBalanced = ({ lexResult }: Source) => lexResult.isReliable && !lexResult.unclosed

/** Whether the changed lines alter the brace balance of a text that was balanced. */
export function breaksBraceBalance({ before, after, hunks }: Comparison): boolean {
  if (after.syntax.family !== 'code') return false
  // The changed lines alone settle most changes, without lexing.
  let difference = 0
  for (const { lost, added } of hunks) {
    for (const { text } of lost) difference -= text.split('{').length - text.split('}').length
    for (const { text } of added) difference += text.split('{').length - text.split('}').length
  }
  return difference !== 0 && !isBalanced(after) && isBalanced(before)
}
