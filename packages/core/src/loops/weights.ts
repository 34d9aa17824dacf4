// Every weight and threshold of the loop rules. A weight is a number of calls: the limits in `LoopLimits` count calls
// of weight 1.
import { SECOND } from '../utils/index.ts'

/** What a call weighs toward `warnAt`, `stopAt` and `hardLimit`, by its `RepeatReason`. */
export const REPEAT_WEIGHTS = {
  none: 1,
  'hidden-result': 0.5,
  'passing-test': 0.4,
  'status-check': 0.2,
  'fan-out': 0.2,
  'other-progress': 0,
} as const

/** The sleep that the advice asks for. A poll that waits this long is never denied. */
export const FREE_WAIT_MS = 30 * SECOND

/** What a poll weighs, by the time waited since its previous run. An hour of polls passes from 10 seconds up. */
export const WAIT_WEIGHTS = [
  { minWaitMs: FREE_WAIT_MS, weight: 0 },
  { minWaitMs: 10 * SECOND, weight: 0.01 },
  { minWaitMs: 5 * SECOND, weight: 0.05 },
  { minWaitMs: 0, weight: 0.2 },
] as const

/** What a poll with a shorter wait weighs if its failure does not look transient. */
export const PERSISTENT_FAILURE_WEIGHT = 0.6

/** `repeat-limit`: a run whose result advances, or that steps through a sequence. A run that does both is free. */
export const ADVANCING_RUN_WEIGHT = 0.2

/** `no-progress` and `response-cluster`: what a call without progress adds to the score. */
export const SCORE_WEIGHTS = {
  /** A new call that shows only known lines, or the second run of a read. */
  reread: 0.6,
  /** The second run of any other call. */
  rerun: 0.8,
  /** A new call that rewords an earlier one, or does nothing. */
  variation: 1,
  /** A new call that gets a known error. */
  knownError: 1.1,
  /** A return to a call that was rejected, or whose previous run already added to the score. */
  retry: 2,
  /** The latter with no progress at all in between, or a message that is sent again. */
  cycle: 3,
} as const

/** `repeated-failure`: what one more identical failure weighs. */
export const FAILURE_WEIGHTS = {
  sameFiles: 1,
  /** Since the previous failure, the agent has written or read a file for the first time. */
  newFile: 0.2,
} as const

/** `repeated-rewrite`: what one more version of a file weighs, by the calls since the previous version. */
export const REWRITE_WEIGHTS = {
  noCall: 1.5,
  /** The file was run or read back. */
  sameFile: 1.2,
  otherCalls: 0.25,
} as const

/** Thresholds, as multiples of the limit that they name. */
export const THRESHOLDS = {
  /** Of `noProgressLimit`. */
  scoreReminder: 0.6,
  /** Of `noProgressLimit`: second reads raise the score no higher, so a second pass of any length is allowed. */
  secondPass: 0.55,
  /** Of `noProgressLimit`: from here on, a response cluster matches every call of its tool. */
  wholeToolCluster: 2,
  /** Of `hardLimit`. */
  rewriteReminder: 2 / 3,
  /** Of `hardLimit`. */
  failureDenial: 1.25,
  /** Of `warnAt`: the number of waits between two `stalled-job` reminders. */
  stalledJob: 5,
} as const

/** `response-cluster`: the model messages that must have got the response, and the share of their common words. */
export const CLUSTER = { minMessageCount: 3, minCommonWordRatio: 0.75 } as const

/** Absorbs the rounding error in a sum of weights. */
const EPSILON = 1e-6

/** Whether `weight` is at least `limit`. A `limit` of 0 is off. */
export function reachesLimit(weight: number, limit: number): boolean {
  return limit > 0 && weight + EPSILON >= limit
}

/** Whether `weight` is more than `limit`. A `limit` of 0 is off. */
export function exceedsLimit(weight: number, limit: number): boolean {
  return limit > 0 && weight - EPSILON > limit
}

/** Whether adding `addedWeight` took the sum to `totalWeight` across a multiple of `limit`. */
export function crossesLimit(totalWeight: number, addedWeight: number, limit: number): boolean {
  const countMultiples = (weight: number) => Math.floor((weight + EPSILON) / limit)
  return limit > 0 && countMultiples(totalWeight) > countMultiples(totalWeight - addedWeight)
}

export function sumWeights(items: readonly { readonly weight: number }[]): number {
  return items.reduce((sum, { weight }) => sum + weight, 0)
}
