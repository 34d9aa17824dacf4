import { estimateTokenCount, type Spending, TaskClock } from '@dsh-bridle/core/loops'

/** Bounds the text and the requests that wait for their estimate. */
const MAX_DEFERRED_CHARGE_COUNT = 32

/** The token usage of one model request. */
interface RequestUsage {
  addOutput(text: string): void
  /** Replaces the request's estimate. */
  setReported(tokenCount: number): void
}

/** The tokens and time that one task has spent, in all of its agents. */
export class SpendingMeter {
  readonly clock = new TaskClock()
  #tokenCount = 0
  #estimatedRequestCount = 0
  /** Each charges a request's estimate. Deferred, since reported usage mostly makes the estimate needless. */
  readonly #deferredCharges = new Set<() => void>()

  getSpending(): Spending & { isEstimated: boolean } {
    this.#applyDeferredCharges()
    const elapsedMs = this.clock.getElapsedMs(performance.now())
    return { tokenCount: Math.round(this.#tokenCount), elapsedMs, isEstimated: this.#estimatedRequestCount > 0 }
  }

  #applyDeferredCharges(): void {
    for (const chargeEstimate of this.#deferredCharges) chargeEstimate()
    this.#deferredCharges.clear()
  }

  /** The input is charged with the first output, so a request that fails before any output costs nothing. */
  startRequest(estimateInputTokens: () => number): RequestUsage {
    if (this.#deferredCharges.size >= MAX_DEFERRED_CHARGE_COUNT) this.#applyDeferredCharges()
    let chargedCount = 0
    let unchargedOutput: string | undefined
    let source: 'none' | 'estimate' | 'report' = 'none'
    const setCharge = (tokenCount: number, nextSource: typeof source) => {
      this.#tokenCount += tokenCount - chargedCount
      this.#estimatedRequestCount += Number(nextSource === 'estimate') - Number(source === 'estimate')
      chargedCount = tokenCount
      source = nextSource
    }
    const chargeEstimate = () => {
      const baseCount = source === 'none' ? estimateInputTokens() : chargedCount
      setCharge(baseCount + estimateTokenCount(unchargedOutput ?? ''), 'estimate')
      unchargedOutput = undefined
    }
    return {
      addOutput: (text) => {
        if (source === 'report') return
        if (unchargedOutput === undefined) this.#deferredCharges.add(chargeEstimate)
        unchargedOutput = (unchargedOutput ?? '') + text
      },
      setReported: (tokenCount) => {
        this.#deferredCharges.delete(chargeEstimate)
        setCharge(tokenCount, 'report')
      },
    }
  }
}
