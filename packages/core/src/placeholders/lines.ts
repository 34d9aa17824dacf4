import { hashText } from '../utils/index.ts'
import { findLineEnd } from './lexer.ts'

/** A line that is not blank, without its indentation and line ending, so that neither affects a verdict. */
export interface Line {
  text: string
  start: number
  end: number
}

const isWhitespace = (char: number) =>
  char <= 32 || (char > 127 && (char === 0xa0 || char === 0x3000 || char === 0xfeff))

/** Returns the first line that starts in `from..to`. */
export function findNextLine(text: string, from: number, to = text.length): Line | undefined {
  let start = from
  while (start < to && isWhitespace(text.charCodeAt(start))) start++
  if (start >= to) return undefined
  let end = findLineEnd(text, start)
  while (isWhitespace(text.charCodeAt(end - 1))) end--
  return { text: text.slice(start, end), start, end }
}

/** Returns the last line before `to`, which is the start of a line or the end of the text. */
export function findPreviousLine(text: string, to: number): Line | undefined {
  let end = to
  while (end > 0 && isWhitespace(text.charCodeAt(end - 1))) end--
  return end === 0 ? undefined : findNextLine(text, text.lastIndexOf('\n', end - 1) + 1)
}

/** Returns whether no blank line separates `first` from `second`. */
export function areLinesAdjacent(text: string, first: Line, second: Line): boolean {
  return findLineEnd(text, findLineEnd(text, first.end) + 1) > second.start
}

/** Returns a function from an offset to its line number. Offsets must be passed in ascending order. */
export function createLineCounter(text: string): (offset: number) => number {
  let lineNumber = 1
  let lineEnd = findLineEnd(text, 0)
  return (offset) => {
    for (; lineEnd < Math.min(offset, text.length); lineEnd = findLineEnd(text, lineEnd + 1)) lineNumber++
    return lineNumber
  }
}

export function countLines(text: string): number {
  let lineCount = 0
  for (let offset = 0; offset < text.length; offset = findLineEnd(text, offset) + 1) lineCount++
  return lineCount
}

/** Stops counting at `maxCount`, so a comparison with a small number does not read a large `text`. */
export function countNonWhitespace(text: string, maxCount = text.length): number {
  let characterCount = 0
  for (let offset = 0; offset < text.length && characterCount < maxCount; offset++) {
    if (!isWhitespace(text.charCodeAt(offset))) characterCount++
  }
  return characterCount
}

/** Returns a key for a Map. V8 hashes a very long string by its length alone, so many such keys would cost quadratic time. */
export function toMapKey(text: string): string {
  return text.length > 4096 ? `${text.length} ${hashText(text)} ${text.slice(-40)}` : text
}

/** Returns whether `text` has a letter or a digit, unlike `}` or `---`. */
export function hasAlphanumeric(text: string): boolean {
  return /[A-Za-z0-9\u00c0-\u1fff\u3040-\ud7ff]/.test(text)
}

/** Replaces each lone CR by LF, which preserves offsets. All other functions expect lines to end in LF or CRLF. */
export function normalizeLineEndings(text: string): string {
  return text.includes('\r') ? text.replace(/\r(?!\r?\n)/g, '\n') : text
}
