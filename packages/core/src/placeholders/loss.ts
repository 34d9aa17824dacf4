import type { Hunk } from './align.ts'
import { extractSymbolName } from './definitions.ts'
import {
  countLines,
  countNonWhitespace,
  createLineCounter,
  findNextLine,
  type Line,
  normalizeLineEndings,
} from './lines.ts'
import type { ContentLoss, LineRange, TextSize } from './verdict.ts'

const MAX_DEFINITION_COUNT = 5
const MAX_SEARCHED_LINES = 2000

export function measureText(text: string): TextSize {
  return { lineCount: countLines(normalizeLineEndings(text)), characterCount: countNonWhitespace(text) }
}

/** Returns the total size of one `side` of `hunks`. */
export function measureHunks(hunks: readonly Hunk[], side: 'lost' | 'added'): TextSize {
  const size = { lineCount: 0, characterCount: 0 }
  for (const hunk of hunks) {
    size.lineCount += hunk[side].length
    for (const { text } of hunk[side]) size.characterCount += text.length
  }
  return size
}

export function describeLoss(before: string, hunks: readonly Hunk[]): ContentLoss {
  const lost = hunks.flatMap((hunk) => hunk.lost)
  const getLineNumber = createLineCounter(before)
  const ranges: LineRange[] = []
  let previous: Line | undefined
  for (const line of lost) {
    const lineNumber = getLineNumber(line.start)
    const range = ranges.at(-1)
    if (range && previous && findNextLine(before, previous.end)?.start === line.start) range.to = lineNumber
    else ranges.push({ from: lineNumber, to: lineNumber })
    previous = line
  }
  const names = new Set<string>()
  for (const { text } of lost.slice(0, MAX_SEARCHED_LINES)) {
    const name = extractSymbolName(text)
    if (name && names.add(name).size === MAX_DEFINITION_COUNT) break
  }
  return { lines: lost.length, ranges, definitions: [...names] }
}

/** Returns the share of the distinct words of `before` that `after` has. Two CJK characters count as a word. */
export function computeRetainedWordShare(before: string, after: string): number {
  const extractWords = (text: string) =>
    new Set(text.toLowerCase().match(/[\u3040-\ud7af]{2}|[a-z\u00c0-\u1fff]{4,40}/g))
  const oldWords = extractWords(before)
  return oldWords.size === 0 ? 1 : oldWords.intersection(extractWords(after)).size / oldWords.size
}
