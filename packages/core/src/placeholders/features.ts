import type { Hunk } from './align.ts'
import { countNonWhitespace } from './lines.ts'
import { describeLoss, measureHunks, measureText } from './loss.ts'
import { type CandidateFeatures, computeCandidateFeatures, findPatternMatches } from './placeholder-features.ts'
import type { Comparison, Source } from './source.ts'
import { findTruncation, type TruncationFeatures } from './truncation.ts'
import type { CheckOptions, ContentLoss, TextChange, TextSize } from './verdict.ts'

function memoize<T>(compute: () => T): () => T {
  let result: { value: T } | undefined
  return () => (result ??= { value: compute() }).value
}

/** The input of the rules. Each `get` function computes its feature once, on the first call. */
export interface ChangeFeatures extends Comparison {
  change: TextChange
  options: CheckOptions
  /** Sizes of the lost, added and moved lines, without indentation. */
  lost: TextSize
  added: TextSize
  moved: TextSize
  /** `lost.lineCount - added.lineCount`. */
  netLostCount: number
  getCandidates: () => CandidateFeatures[]
  getPatternMatches: () => ReturnType<typeof findPatternMatches>
  getTruncation: () => TruncationFeatures | undefined
  getOldSize: () => TextSize
  getNewSize: () => TextSize
  getLoss: () => ContentLoss
}

/** Whether the change loses at least `share` of the old text's characters, net of what it adds or moves. */
export function losesShare({ before, lost, moved, getOldSize, getNewSize }: ChangeFeatures, share: number): boolean {
  // A small loss in a large file is ruled out without reading all of it.
  const maxOldCount = lost.characterCount / share
  if (countNonWhitespace(before.text, Math.min(before.text.length, maxOldCount + 1)) > maxOldCount) return false
  return getNewSize().characterCount + moved.characterCount <= getOldSize().characterCount * (1 - share)
}

/** `hunks` excludes the lines moved to other files, and `allHunks` includes them. */
export function createFeatures(
  change: TextChange,
  options: CheckOptions,
  [before, after]: readonly [Source, Source],
  allHunks: readonly Hunk[],
  hunks = allHunks,
): ChangeFeatures {
  const comparison = { path: change.path, before, after, hunks }
  const [lost, added] = [measureHunks(hunks, 'lost'), measureHunks(hunks, 'added')]
  const removed = hunks === allHunks ? lost : measureHunks(allHunks, 'lost')
  return {
    path: change.path,
    before,
    after,
    hunks,
    change,
    options,
    lost,
    added,
    moved: {
      lineCount: removed.lineCount - lost.lineCount,
      characterCount: removed.characterCount - lost.characterCount,
    },
    netLostCount: lost.lineCount - added.lineCount,
    getCandidates: memoize(() => computeCandidateFeatures(comparison)),
    getPatternMatches: memoize(() => findPatternMatches(comparison, options.extraPatterns)),
    getTruncation: memoize(() => findTruncation(comparison)),
    getOldSize: memoize(() => measureText(before.text)),
    getNewSize: memoize(() => measureText(after.text)),
    getLoss: memoize(() => describeLoss(before.text, hunks)),
  }
}
