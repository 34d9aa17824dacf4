import type { Hunk } from './align.ts'
import { type ChangeFeatures, losesShare } from './features.ts'
import { countNonWhitespace, type Line } from './lines.ts'
import { THRESHOLDS } from './thresholds.ts'

const countCharacters = (lines: readonly Line[]) => lines.reduce((sum, { text }) => sum + countNonWhitespace(text), 0)

/** A deletion of a large share of the file that is either concentrated in one hunk or huge, or one huge block. */
export function isLargeDeletion(features: ChangeFeatures): boolean {
  const { largeDeletionLines, largeDeletionShare, largeBlockShare, hugeDeletionLines, charactersPerLine } = THRESHOLDS
  const { hunks, lost, added, netLostCount } = features
  const netLostCharacters = lost.characterCount - added.characterCount
  if (netLostCount < largeDeletionLines && netLostCharacters < largeDeletionLines * charactersPerLine) return false
  const isHuge = netLostCount >= hugeDeletionLines
  // Joining lines, as a formatter does, leaves most of a hunk's characters.
  const isHugeBlock = (hunk: Hunk) =>
    hunk.lost.length - hunk.added.length >= hugeDeletionLines &&
    countCharacters(hunk.lost) > 2 * countCharacters(hunk.added)
  const isLargeBlock = (hunk: Hunk) =>
    countCharacters(hunk.lost) - countCharacters(hunk.added) >= features.getOldSize().characterCount * largeBlockShare
  return losesShare(features, largeDeletionShare)
    ? isHuge || hunks.some(isLargeBlock)
    : isHuge && hunks.some(isHugeBlock)
}
