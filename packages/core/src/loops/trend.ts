import { computeStageDigest, extractNumbers, type ResultFingerprint } from '../calls/index.ts'

/** Random numbers keep one direction for this many steps about once in 2,500 trials. */
const MIN_MONOTONIC_STEP_COUNT = 6

/** How one number has changed from result to result. */
interface Trend {
  value: number
  increaseCount: number
  decreaseCount: number
  /** It has increased by other than 1, so it is not just a count of the calls. */
  hasIrregularStep: boolean
}

/** Detects whether the changing results of one call advance toward an end, as opposed to just varying. */
export class TrendDetector {
  #stageDigest: number | undefined
  #trends: Trend[] = []

  /** Takes the call's next new result, and returns whether it advances. */
  addResult(result: ResultFingerprint, isFailure: boolean): boolean {
    const stageDigest = computeStageDigest(result)
    const hasNewStage = this.#stageDigest !== undefined && this.#stageDigest !== stageDigest
    this.#stageDigest = stageDigest
    this.#trends = extractNumbers(result).map((value, index) => {
      const previous = this.#trends[index] ?? { value, increaseCount: 0, decreaseCount: 0, hasIrregularStep: false }
      return {
        value,
        increaseCount: previous.increaseCount + Number(value > previous.value),
        decreaseCount: previous.decreaseCount + Number(value < previous.value),
        hasIrregularStep: previous.hasIrregularStep || (value > previous.value && value !== previous.value + 1),
      }
    })
    const isDecreasing = this.#trends.some(
      (trend) => trend.increaseCount === 0 && trend.decreaseCount >= MIN_MONOTONIC_STEP_COUNT,
    )
    const isIncreasing = this.#trends.some(
      (trend) => trend.decreaseCount === 0 && trend.increaseCount >= MIN_MONOTONIC_STEP_COUNT && trend.hasIrregularStep,
    )
    // In a failure, new words alone are flakiness, and an increasing number alone is a pid or a port.
    return isDecreasing || (isFailure ? hasNewStage && isIncreasing : hasNewStage || isIncreasing)
  }
}
