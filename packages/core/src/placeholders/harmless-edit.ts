import { mayContainCandidate } from './candidates.ts'
import { findNextLine, type Line, normalizeLineEndings } from './lines.ts'
import { mayBeNonContent } from './non-content.ts'
import { getSyntax } from './syntax.ts'
import { analyzeText, CONFIDENCE } from './text-features.ts'
import { THRESHOLDS } from './thresholds.ts'

const MAX_TEXT_LENGTH = 20_000

const countLineBreaks = (text: string) => text.split(/\r\n?|\n/).length - 1

function splitLines(rawText: string): Line[] {
  const text = normalizeLineEndings(rawText)
  const lines: Line[] = []
  for (let line = findNextLine(text, 0); line; line = findNextLine(text, line.end)) lines.push(line)
  return lines
}

/**
 * Whether replacing `oldText` with `newText` violates no rule in any file of this type, so that the file need not be
 * read. `extraPatterns` is not considered.
 */
export function isHarmlessEdit(path: string, oldText: string, newText: string): boolean {
  const { largeDeletionLines, charactersPerLine, blockLines } = THRESHOLDS
  if (newText.length > MAX_TEXT_LENGTH || oldText.length - newText.length >= largeDeletionLines * charactersPerLine)
    return false
  const [oldLines, newLines] = [splitLines(oldText), splitLines(newText)]
  const syntax = getSyntax(path)
  if (
    newLines.length < oldLines.length ||
    countLineBreaks(newText) < countLineBreaks(oldText) ||
    newLines.some((line) => mayContainCandidate(line, syntax) || mayBeNonContent(line.text))
  )
    return false
  const newTexts = new Set(newLines.map(({ text }) => text))
  if (oldLines.filter(({ text }) => !newTexts.has(text)).length >= blockLines) return false
  // The edit may start or end inside a comment.
  return [newLines[0], newLines.at(-1)].every((line) => line && analyzeText(line.text).confidence === CONFIDENCE.none)
}
