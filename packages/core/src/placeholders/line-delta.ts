import type { Hunk } from './align.ts'
import { isSignificantCode } from './candidates.ts'
import { hasAlphanumeric, type Line } from './lines.ts'
import type { Comparison } from './source.ts'
import { THRESHOLDS } from './thresholds.ts'

/** The significant code lines that one hunk loses and adds. */
export interface LineDelta {
  lostCount: number
  addedCount: number
  /** The hunk's old comments, without delimiters. */
  oldComments: Set<string>
  /** The hunk's old text ends with a comment, so a new comment in its position is a rewording. */
  endsWithComment: boolean
  /** The added statements start like the lost ones, so the code at this position is rewritten, not gone. */
  isRewrite: boolean
}

/** The normalized comparison is slow, so it covers only this many lines of a hunk. */
const MAX_COMPARED_LINES = 2000
const stripPunctuation = (text: string) => text.replace(/[\s!-/:-@[-^`{-~]+/g, '')
const getStatementHead = (code: string) => /^[^=({:,]*/.exec(code)?.[0].trim()

/** `codeLines` are the hunk's added code. A line that is commented out or only repunctuated is not lost. */
export function countLineDelta(hunk: Hunk, codeLines: readonly Line[], { before, after }: Comparison): LineDelta {
  const delta: LineDelta = {
    lostCount: 0,
    addedCount: codeLines.length,
    oldComments: new Set(),
    endsWithComment: false,
    isRewrite: false,
  }
  if (hunk.lost.length === 0) return delta
  const codeLineSet = new Set(codeLines)
  const isCodeByText = new Map<string, boolean>()
  for (const line of hunk.added.slice(0, MAX_COMPARED_LINES)) {
    const { code, comment = '' } = after.splitLine(line)
    isCodeByText.set(stripPunctuation(code || comment), codeLineSet.has(line))
  }
  const lostCode: string[] = []
  for (const [index, line] of hunk.lost.entries()) {
    const { code, comment } = before.splitLine(line)
    if (comment) delta.oldComments.add(comment)
    if (hasAlphanumeric(line.text)) delta.endsWithComment = !hasAlphanumeric(code)
    if (!isSignificantCode(code)) continue
    if (index < MAX_COMPARED_LINES) lostCode.push(code)
    const isStillCode = index < MAX_COMPARED_LINES ? isCodeByText.get(stripPunctuation(code)) : undefined
    if (isStillCode === undefined) delta.lostCount++
    else if (isStillCode && delta.addedCount > 0) delta.addedCount--
  }
  delta.isRewrite = isRewrite(lostCode, codeLines)
  return delta
}

/** Whether the first statements start alike, or most of a block of added statements start like lost ones. */
function isRewrite(lostCode: readonly string[], codeLines: readonly Line[]): boolean {
  if (!lostCode[0] || !codeLines[0]) return false
  if (getStatementHead(lostCode[0]) === getStatementHead(codeLines[0].text)) return true
  if (codeLines.length < THRESHOLDS.blockLines) return false
  const lostHeads = new Set(lostCode.map(getStatementHead))
  const matchCount = codeLines.filter(({ text }) => lostHeads.has(getStatementHead(text))).length
  return matchCount >= THRESHOLDS.blockLines && matchCount > codeLines.length / 2
}
