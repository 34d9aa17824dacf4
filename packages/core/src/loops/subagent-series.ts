// The rule `identical-subagents`. Subagents that get one prompt, one after another, are counted like a goal's rounds.
import type { ParsedCall } from '../calls/index.ts'
import { GoalTracker } from './goal.ts'
import type { LoopLimits } from './verdict.ts'
import { LoopDetector } from './detector.ts'

const NO_LIMITS: LoopLimits = { warnAt: 0, stopAt: 0, hardLimit: 0, noProgressLimit: 0, maxCallsPerTurn: 0 }

export class SubagentSeries {
  /** Classifies the calls of all subagents in the series, and denies none. */
  readonly #detector = new LoopDetector()
  readonly #rounds = new GoalTracker()
  #runningCount = 0
  #stalledCount: number | undefined

  /** Returns the number of subagents in a row without progress if this one is denied; else call `endSubagent` later. */
  startSubagent({ stopAt }: LoopLimits): number | undefined {
    if (stopAt > 0 && this.#stalledCount !== undefined) return this.#stalledCount
    this.#runningCount++
    return undefined
  }

  recordCall(call: ParsedCall, result: { text: string; isError: boolean }): void {
    this.#detector.startMessage()
    const verdict = this.#detector.checkCall(call, NO_LIMITS)
    if (verdict.kind === 'allow') verdict.finish(result)
  }

  /** Subagents that overlap in time were started together on purpose, and count as one. */
  endSubagent(reply: string, limits: LoopLimits): void {
    if (--this.#runningCount > 0) return
    const round = { ...this.#detector.endRound(), isGoalRound: true, reply }
    const verdict = this.#rounds.checkRound(round, { ...limits, maxDenials: 1 })
    if (verdict?.action === 'terminate') this.#stalledCount = verdict.roundCount
  }
}
