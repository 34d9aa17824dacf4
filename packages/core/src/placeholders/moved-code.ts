import type { Hunk } from './align.ts'
import { findNextLine, hasAlphanumeric, type Line, normalizeLineEndings, toMapKey } from './lines.ts'
import { THRESHOLDS } from './thresholds.ts'

/** A definition that moves to another file usually gains a visibility modifier. */
const toLineKey = ({ text }: Line) => toMapKey(text.replace(/^(?:(?:export|default|pub|public|private|static) )+/, ''))

/** Returns `hunks` without the lost lines that one of `otherTexts` has. Short runs of such lines are coincidences. */
export function excludeMovedLines(hunks: readonly Hunk[], otherTexts: Iterable<string>): Hunk[] {
  const absentKeys = new Set(hunks.flatMap(({ lost }) => lost.map(toLineKey)))
  for (const otherText of otherTexts) {
    const text = normalizeLineEndings(otherText)
    for (let line = findNextLine(text, 0); line && absentKeys.size > 0; line = findNextLine(text, line.end))
      absentKeys.delete(toLineKey(line))
  }
  return hunks.map((hunk) => {
    const lost: Line[] = []
    let run: Line[] = []
    const flushRun = () => {
      const isMoved =
        run.length >= Math.min(THRESHOLDS.movedRunLines, hunk.lost.length) &&
        run.some(({ text }) => hasAlphanumeric(text))
      if (!isMoved) for (const line of run) lost.push(line)
      run = []
    }
    for (const line of hunk.lost) {
      if (absentKeys.has(toLineKey(line))) {
        flushRun()
        lost.push(line)
      } else run.push(line)
    }
    flushRun()
    return { ...hunk, lost }
  })
}
