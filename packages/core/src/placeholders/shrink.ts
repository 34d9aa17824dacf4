import { type ChangeFeatures, losesShare } from './features.ts'
import { THRESHOLDS } from './thresholds.ts'
import type { Evidence, TextSize } from './verdict.ts'

/** Compares the new size with the old size, then with the size at the task's start. Moved lines count as retained. */
export function findShrink(features: ChangeFeatures): Evidence | undefined {
  const { change, options, lost, added, moved } = features
  if (lost.characterCount <= added.characterCount) return undefined
  const { shrinkRatio, minLinesForShrink } = options
  if (!losesShare(features, 1 - Math.max(shrinkRatio, THRESHOLDS.retainedShare))) return undefined
  const [oldSize, newSize] = [features.getOldSize(), features.getNewSize()]
  const retainedCharacters = newSize.characterCount + moved.characterCount

  // `moved` has no blank lines, so it is scaled by the old file's line length.
  const movedLines = Math.max(moved.lineCount, (oldSize.lineCount * moved.characterCount) / oldSize.characterCount)

  const compareWith = ({ lineCount, characterCount }: TextSize, isCumulative: boolean): Evidence | undefined => {
    const isShorter = newSize.lineCount + movedLines < lineCount * shrinkRatio
    const isSmaller = retainedCharacters < characterCount * shrinkRatio * THRESHOLDS.characterShrinkFactor
    if (lineCount < minLinesForShrink || !(isShorter || isSmaller)) return undefined
    return {
      rule: 'shrink',
      linesBefore: lineCount,
      linesAfter: newSize.lineCount,
      ...(!isShorter && { characters: { before: characterCount, after: newSize.characterCount } }),
      ...(isCumulative && { isCumulative }),
      loss: features.getLoss(),
    }
  }
  return compareWith(oldSize, false) ?? (change.taskStartSize && compareWith(change.taskStartSize, true))
}
