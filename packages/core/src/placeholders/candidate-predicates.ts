import type { ChangeFeatures } from './features.ts'
import { findNextLine, findPreviousLine } from './lines.ts'
import type { CandidateFeatures } from './placeholder-features.ts'
import { CONFIDENCE } from './text-features.ts'
import { THRESHOLDS } from './thresholds.ts'

export type CandidatePredicate = (candidate: CandidateFeatures, features: ChangeFeatures) => boolean

const { low, medium, high, certain } = CONFIDENCE
const { blockLines, largeBlockLines, smallChangeLines } = THRESHOLDS

const isStandalone = (candidate: CandidateFeatures) => candidate.isDelimited && candidate.adjacentCode === 'none'

export const isToolMarkerOverCode: CandidatePredicate = (candidate) => candidate.isToolMarker && candidate.lostCount > 0

/** A wrong match cannot be overridden, so it requires a lexicon match, a net loss and a reliable lexer. */
export const isPlaceholderOverCode: CandidatePredicate = (candidate, { after }) => {
  if (
    candidate.confidence < high ||
    candidate.netLostCount <= 0 ||
    candidate.describesRetainedCode ||
    !after.lexResult.isReliable
  )
    return false
  if (candidate.confidence === certain)
    return candidate.hasEllipsis || candidate.adjacentCode !== 'new' || candidate.netLostCount >= largeBlockLines
  return (
    candidate.confidence === high &&
    isStandalone(candidate) &&
    !candidate.isExplanation &&
    candidate.netLostCount >= blockLines &&
    (candidate.refersToOldText || candidate.hasEllipsis)
  )
}

/**
 * A comment that takes the position of several lines and explains no removal. In a larger rewrite a comment can coincide
 * with lost lines by chance, so there it must be a whole block, or all that its hunk adds.
 */
const isUnexplainedSubstitute: CandidatePredicate = (candidate, { added }) => {
  if (
    !candidate.isDelimited ||
    candidate.isExplanation ||
    candidate.describesRetainedCode ||
    candidate.lostCount < blockLines
  )
    return false
  if (candidate.isWholeBlock && candidate.confidence >= low) return true
  if (candidate.netLostCount < blockLines) return false
  if (added.lineCount <= smallChangeLines) return candidate.adjacentCode !== 'new' || candidate.confidence >= medium
  return candidate.adjacentCode === 'none' && candidate.addedCount === 0
}

/** The weaker the text, the clearer the loss must be. */
export const isLikelyPlaceholder: CandidatePredicate = (candidate, features) => {
  if (candidate.describesRetainedCode) return false
  if (candidate.confidence === certain) return candidate.lostCount > 0 || features.netLostCount >= blockLines
  // Beside other code, only a text that names source text is more than an ordinary comment.
  const isIsolated = candidate.adjacentCode === 'none' && candidate.addedCount === 0
  const isSpecific = isIsolated || (candidate.adjacentCode !== 'new' && candidate.isAboutSource)
  if (
    candidate.confidence >= low &&
    isSpecific &&
    !candidate.isDescription &&
    isUnexplainedSubstitute(candidate, features)
  )
    return true
  if (candidate.confidence < medium) return false
  // Undelimited text may be content, and a phrase such as "other methods" above code may be a heading.
  const isAmbiguous =
    !candidate.isDelimited ||
    (candidate.adjacentCode !== 'none' && !candidate.refersToOldText && !candidate.hasEllipsis)
  if (isAmbiguous)
    return candidate.confidence === high && candidate.addedCount === 0 && candidate.lostCount >= blockLines
  if (candidate.adjacentCode === 'new') return candidate.confidence === high && candidate.netLostCount > 1
  // New code elsewhere in the hunk does not make up for a block that the candidate declares unchanged.
  if (candidate.adjacentCode === 'none' && candidate.refersToOldText && candidate.lostCount >= blockLines) return true
  return candidate.netLostCount >= (candidate.confidence === high ? 1 : blockLines)
}

/** The text alone identifies a placeholder. */
const isPlaceholderWithoutLoss: CandidatePredicate = (candidate) =>
  (candidate.hasEllipsis || !candidate.isExplanation) &&
  (candidate.confidence === certain ||
    (candidate.confidence === high && isStandalone(candidate) && candidate.refersToOldText && candidate.isAboutSource))

/**
 * A new file loses nothing, so a text that only marks a list as partial is the author's own note.
 * One that fills a block, or starts or ends the file, stands for code that was never written.
 */
export const isPlaceholderInNewText: CandidatePredicate = (candidate, features) => {
  if (!isPlaceholderWithoutLoss(candidate, features)) return false
  const { line, impliesFullerVersion, isWholeBlock } = candidate
  const { text } = features.after
  return impliesFullerVersion || isWholeBlock || !findPreviousLine(text, line.start) || !findNextLine(text, line.end)
}

/** Either the text or the position suggests a placeholder. */
export const isPossiblePlaceholder: CandidatePredicate = (candidate, features) => {
  if (isPlaceholderWithoutLoss(candidate, features))
    return !candidate.describesRetainedCode || candidate.netLostCount >= blockLines
  if (isUnexplainedSubstitute(candidate, features)) {
    // An ordinary comment or a to-do often accompanies a small, intended deletion.
    const isVague = candidate.confidence < low || (candidate.confidence === low && candidate.isDescription)
    if (!isVague) return true
    const isLargeLoss = candidate.isWholeDefinition || candidate.lostCount >= largeBlockLines
    return isLargeLoss && (candidate.confidence === low || !candidate.isDescription)
  }
  const marksOmission = candidate.refersToOldText || candidate.hasEllipsis
  // Without such a mark, a comment above new code is that code's heading.
  if (candidate.confidence < medium || (candidate.adjacentCode === 'new' && !marksOmission)) return false
  // In a rewrite, alignment may attribute a standalone candidate's loss to other hunks.
  const lostCount = isStandalone(candidate) && marksOmission ? features.lost.lineCount : candidate.netLostCount
  return candidate.isDelimited && lostCount >= largeBlockLines
}
