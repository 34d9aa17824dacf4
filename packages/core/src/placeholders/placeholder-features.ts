import type { Hunk } from './align.ts'
import { type Candidate, classifyAddedLines, isSignificantCode, mayBeDelimited } from './candidates.ts'
import { extractDefinedName } from './definitions.ts'
import { countLineDelta } from './line-delta.ts'
import { areLinesAdjacent, findNextLine, findPreviousLine, type Line, toMapKey } from './lines.ts'
import { findMarkerIndex } from './markers.ts'
import type { Comparison, Source } from './source.ts'
import type { Syntax } from './syntax.ts'
import { analyzeText, CONFIDENCE, mayMatchPhrase } from './text-features.ts'
import { THRESHOLDS } from './thresholds.ts'
import type { LinePattern } from './verdict.ts'

/** A candidate, with what its hunk lost. Counts are of significant code lines. */
export interface CandidateFeatures extends Candidate {
  lostCount: number
  addedCount: number
  /** `lostCount - addedCount`. */
  netLostCount: number
  /** It rewords an old comment, or introduces a rewrite of the code that was in its position. */
  describesRetainedCode: boolean
  /** It is all that a block contains. */
  isWholeBlock: boolean
  /** It is all that a function or type contains. */
  isWholeDefinition: boolean
}

const FIXTURE_PATH = /(?:^|[\\/])_{0,2}(?:(?:test[-_]?)?fixtures?|snapshots?|test[-_]?data)_{0,2}[\\/]|\.snap$/i

export function computeCandidateFeatures(comparison: Comparison): CandidateFeatures[] {
  const { after, hunks } = comparison
  const results: CandidateFeatures[] = []
  for (const hunk of hunks) {
    const lines = selectSuspectParagraphs(hunk, after)
    if (lines.length === 0) continue
    const classified = classifyAddedLines(lines, after)
    const relevant = classified.candidates.filter((candidate) => isRelevant(candidate, hunk))
    if (relevant.length === 0) continue
    // Where nothing is lost, no rule depends on the number of added code lines.
    const isCountValid = hunk.lost.length === 0 || lines.length === hunk.added.length
    const { codeLines } = isCountValid ? classified : classifyAddedLines(hunk.added, after)
    const { lostCount, addedCount, oldComments, endsWithComment, isRewrite } = countLineDelta(
      hunk,
      codeLines,
      comparison,
    )
    // Rewording a placeholder that the file already had changes nothing.
    if (
      lostCount === 0 &&
      oldComments.size === 1 &&
      oldComments.values().every((text) => analyzeText(text).confidence >= CONFIDENCE.medium)
    )
      continue
    for (const candidate of relevant) {
      if (
        oldComments.has(candidate.text) ||
        (candidate.requiresLoss && lostCount <= addedCount && !isLineTruncated(candidate, lostCount))
      )
        continue
      const { adjacentCode, hasEllipsis, confidence } = candidate
      const describesRetainedCode =
        !hasEllipsis &&
        (adjacentCode === 'new' ? isRewrite : adjacentCode === 'old' && endsWithComment && confidence < CONFIDENCE.high)
      const blockHeader = findEmptyBlockHeader(candidate, after.text)
      results.push({
        ...candidate,
        lostCount,
        addedCount,
        netLostCount: lostCount - addedCount,
        isWholeBlock: blockHeader !== undefined,
        isWholeDefinition: blockHeader !== undefined && extractDefinedName(blockHeader) !== undefined,
        describesRetainedCode,
      })
    }
  }
  return dropQuotedLines(results, comparison)
}

/** A prefilter that needs no lexing. Only a phrase, a tool marker or a delimited line at a lost block is relevant. */
function isSuspectLine({ text }: Line, lostLineCount: number, syntax: Syntax): boolean {
  if (mayBeDelimited(text, syntax)) {
    if (lostLineCount >= THRESHOLDS.blockLines || mayMatchPhrase(text)) return true
  } else if (syntax.family !== 'code' && lostLineCount > 0 && mayMatchPhrase(text)) return true
  return findMarkerIndex(text) >= 0
}

/** Returns the runs of adjacent added lines that have a suspect line. No candidate depends on another run. */
function selectSuspectParagraphs({ lost, added }: Hunk, { text, syntax }: Source): Line[] {
  const continuesParagraph = (index: number) => {
    const [previous, line] = [added[index - 1], added[index]]
    return previous !== undefined && line !== undefined && areLinesAdjacent(text, previous, line)
  }
  const lines: Line[] = []
  for (let index = 0; index < added.length; index++) {
    if (!isSuspectLine(added[index] as Line, lost.length, syntax)) continue
    let start = index
    while (continuesParagraph(start)) start--
    while (continuesParagraph(index + 1)) index++
    for (const line of added.slice(start, index + 1)) lines.push(line)
  }
  return lines
}

/** Skips the candidates that no rule accepts, before the old text is lexed. */
function isRelevant({ confidence, isDelimited, adjacentCode }: Candidate, { lost }: Hunk): boolean {
  if (confidence >= (isDelimited ? CONFIDENCE.medium : CONFIDENCE.high)) return true
  return isDelimited && adjacentCode !== 'new' && lost.length >= THRESHOLDS.blockLines
}

/** Returns the line that opens the block of which `candidate` is the only content. */
function findEmptyBlockHeader({ line, adjacentCode }: Candidate, text: string): string | undefined {
  const header = findPreviousLine(text, line.start)?.text ?? ''
  if (adjacentCode !== 'none' || !/[{:]/.test(header.slice(-1))) return undefined
  return isSignificantCode(findNextLine(text, line.end)?.text ?? '') ? undefined : header
}

function isLineTruncated({ isToolMarker }: Candidate, lostCount: number): boolean {
  return isToolMarker && lostCount > 0
}

/** Returns the added lines that match one of `patterns`, with their hunk's line delta. */
export function findPatternMatches(comparison: Comparison, patterns: readonly LinePattern[]) {
  if (patterns.length === 0) return []
  const matches = comparison.hunks.flatMap((hunk) => {
    const lines = hunk.added.filter(({ text }) => patterns.some((pattern) => pattern.test(text)))
    if (lines.length === 0) return []
    const { codeLines } = classifyAddedLines(hunk.added, comparison.after)
    const { lostCount, addedCount } = countLineDelta(hunk, codeLines, comparison)
    return lines.map((line) => ({ line, netLostCount: lostCount - addedCount }))
  })
  return dropQuotedLines(matches, comparison)
}

/** Drops the items that replace no code, if the file is a test fixture or its old text has the same line. */
export function dropQuotedLines<T extends { line: Line; netLostCount: number }>(
  items: T[],
  { path, before }: Comparison,
): T[] {
  const lossless = items.filter(({ netLostCount }) => netLostCount <= 0)
  if (lossless.length === 0) return items
  const newTexts = new Set(FIXTURE_PATH.test(path) ? [] : lossless.map(({ line }) => toMapKey(line.text)))
  const lengths = new Set(lossless.map(({ line }) => line.text.length))
  for (let line = findNextLine(before.text, 0); line && newTexts.size > 0; line = findNextLine(before.text, line.end)) {
    if (lengths.has(line.text.length)) newTexts.delete(toMapKey(line.text))
  }
  return items.filter(({ line, netLostCount }) => netLostCount > 0 || newTexts.has(toMapKey(line.text)))
}
