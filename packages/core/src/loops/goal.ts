// The rule `goal-no-progress`. A goal's rounds are counted like one call's results.
import { TextHistory } from './text-history.ts'
import { areRemindersEnabled, type LoopLimits } from './verdict.ts'
import type { RoundSummary } from './detector.ts'

/** A reply of this length can be progress even in a round with tool calls. */
const MIN_SUBSTANTIVE_REPLY_LENGTH = 400

export interface GoalVerdict {
  action: 'remind' | 'terminate'
  /** The consecutive rounds without progress. */
  roundCount: number
}

/** Tracks the consecutive goal rounds without progress in one task. */
export class GoalTracker {
  readonly #replies = new TextHistory()
  #roundCount = 0
  #weight = 0

  /** Call at the end of each turn. Round `warnAt` starts with a reminder, and round `stopAt` never starts. */
  checkRound(
    round: RoundSummary & { isGoalRound: boolean; reply: string },
    limits: LoopLimits & { maxDenials: number },
  ): GoalVerdict | undefined {
    const { reply } = round
    // Where the work is writing, the reply is the progress.
    const hasNewText =
      (round.callCount === 0 || reply.length >= MIN_SUBSTANTIVE_REPLY_LENGTH) && this.#replies.isNew(reply)
    this.#replies.add(reply)
    if (round.hasProgress || hasNewText) {
      this.#roundCount = this.#weight = 0
      return undefined
    }
    if (!round.isGoalRound) return undefined
    const previousWeight = this.#weight
    const weight = (this.#weight += round.weight)
    const roundCount = ++this.#roundCount
    const { warnAt, stopAt, maxDenials } = limits
    if (stopAt > 0 && maxDenials > 0 && weight >= stopAt - 1) return { action: 'terminate', roundCount }
    const isReminderDue = areRemindersEnabled(limits) && previousWeight < warnAt - 1 && weight >= warnAt - 1
    return isReminderDue ? { action: 'remind', roundCount } : undefined
  }
}
