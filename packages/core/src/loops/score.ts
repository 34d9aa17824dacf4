// The no-progress score. A model message without progress adds the weight of its heaviest call, and a call with
// progress halves the score.
import type { ParsedCall, ResultFeatures } from '../calls/index.ts'
import type { ClassifiedCall, HistoryEntry, RepeatReason } from './entry.ts'
import { SCORE_WEIGHTS, THRESHOLDS } from './weights.ts'

export interface NoProgressScore {
  readonly value: number
  /** The part of `value` that second reads have added. */
  readonly secondReadValue: number
  /** The index of the first entry that has added to `value` since it was last negligible. */
  readonly startIndex: number
  /** The latest message that added to `value`, and the weight that it added. */
  readonly messageIndex: number
  readonly messageWeight: number
}

export const INITIAL_SCORE: NoProgressScore = {
  value: 0,
  secondReadValue: 0,
  startIndex: 0,
  messageIndex: -1,
  messageWeight: 0,
}

export interface ScoreContext {
  readonly call: ParsedCall
  readonly result: ResultFeatures | undefined
  readonly repeatReason: RepeatReason
  readonly weight: number
  readonly previousRun: HistoryEntry | undefined
  /** It is equivalent to an earlier call, or only extends the previous one. */
  readonly hasSimilarCall: boolean
  /** A write has come since `previousRun`. */
  readonly followsChange: boolean
  /** Not even a call with unknown effects has come since `previousRun`. */
  readonly isUnchanged: boolean
  /** Some progress has come since `previousRun`. */
  readonly followsProgress: boolean
  /** `previousRun` is the latest call. */
  readonly isConsecutive: boolean
}

/** Returns what the call adds to the score if it makes no progress. */
export function getScoreWeight(context: ScoreContext): number {
  const { call, result, repeatReason, weight, previousRun } = context
  if (previousRun && context.followsChange) return 0
  // A round of polls is weighed once, by its sleep.
  if (repeatReason === 'wait' && previousRun && call.sleepMs === undefined && !result?.isRunning) return 0
  if (repeatReason !== 'none' && repeatReason !== 'status-check') return weight
  if (!previousRun && result?.failure) return SCORE_WEIGHTS.knownError
  if (!previousRun) return context.hasSimilarCall || call.isNoOp ? SCORE_WEIGHTS.variation : SCORE_WEIGHTS.reread
  const secondRunWeight = call.isReadOnly ? SCORE_WEIGHTS.reread : SCORE_WEIGHTS.rerun
  if (!context.isUnchanged) return secondRunWeight
  if (call.normalized.prose !== '' && !call.isReadOnly) return SCORE_WEIGHTS.cycle
  // An immediate retry is counted by `stopAt`.
  if (context.isConsecutive) return secondRunWeight
  const isThirdRun = previousRun.progress === 'none' && previousRun.scoreWeight > 0
  if (isThirdRun && !context.followsProgress) return SCORE_WEIGHTS.cycle
  return isThirdRun || result?.isError ? SCORE_WEIGHTS.retry : secondRunWeight
}

/** Returns the score after `classified` has made no progress. */
export function raiseScore(score: NoProgressScore, classified: ClassifiedCall, limit: number): NoProgressScore {
  const { messageIndex, scoreWeight, isSecondRead } = classified
  const countedWeight = score.messageIndex === messageIndex ? score.messageWeight : 0
  const maxIncrease = isSecondRead ? limit * THRESHOLDS.secondPass - score.secondReadValue : Number.POSITIVE_INFINITY
  const increase = Math.max(0, Math.min(scoreWeight - countedWeight, maxIncrease))
  return {
    value: score.value + increase,
    secondReadValue: score.secondReadValue + (isSecondRead ? increase : 0),
    startIndex: score.startIndex,
    messageIndex,
    messageWeight: countedWeight + increase,
  }
}

export function updateScore(score: NoProgressScore, entry: HistoryEntry, limit: number): NoProgressScore {
  if (entry.progress === 'none') return raiseScore(score, entry, limit)
  // The cap lets one call with progress always lift the denials.
  const value = Math.min(score.value, limit) / 2
  const startIndex = value < 1 ? entry.index + 1 : score.startIndex
  return { ...score, value, secondReadValue: score.secondReadValue / 2, startIndex }
}
