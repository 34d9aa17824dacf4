// The rules `token-budget` and `time-budget`: what one task may spend.
import { MINUTE } from '../utils/index.ts'

/** The share of a budget at which the reminder is due. */
const REMINDER_RATIO = 0.8
const ASCII_CHARACTERS_PER_TOKEN = 4
/** DeepSeek's published ratio for Chinese text. */
const TOKENS_PER_NON_ASCII_CHARACTER = 0.6

/** For each, 0 turns the budget off. */
export interface BudgetLimits {
  maxTokensPerTask: number
  maxMinutesPerTask: number
}

export interface Spending {
  tokenCount: number
  elapsedMs: number
}

export interface BudgetVerdict {
  action: 'remind' | 'terminate'
  rule: 'token-budget' | 'time-budget'
  /** In tokens or minutes. */
  limit: number
}

/** Returns a verdict for each budget that is at least 80% spent, the most spent first. */
export function checkBudgets({ tokenCount, elapsedMs }: Spending, limits: BudgetLimits): BudgetVerdict[] {
  const budgets = [
    { rule: 'token-budget', spent: tokenCount, limit: limits.maxTokensPerTask },
    { rule: 'time-budget', spent: elapsedMs / MINUTE, limit: limits.maxMinutesPerTask },
  ] as const
  return budgets
    .filter(({ spent, limit }) => limit > 0 && spent / limit >= REMINDER_RATIO)
    .toSorted((a, b) => b.spent / b.limit - a.spent / a.limit)
    .map(({ rule, spent, limit }) => ({ action: spent >= limit ? 'terminate' : 'remind', rule, limit }))
}

/** Not rounded, so that the estimates of a stream's chunks add up to that of the whole text. */
export function estimateTokenCount(text: string): number {
  const asciiCount = text.replace(/[^\0-\x7f]+/g, '').length
  return asciiCount / ASCII_CHARACTERS_PER_TOKEN + (text.length - asciiCount) * TOKENS_PER_NON_ASCII_CHARACTER
}

/** A task's elapsed time. Each `now` is in milliseconds, from one monotonic clock. */
export class TaskClock {
  #elapsedMs = 0
  #changedAt = 0
  #isRunning = false

  getElapsedMs(now: number): number {
    return this.#elapsedMs + (this.#isRunning ? now - this.#changedAt : 0)
  }

  setRunning(isRunning: boolean, now: number): void {
    if (isRunning === this.#isRunning) return
    this.#elapsedMs = this.getElapsedMs(now)
    this.#changedAt = now
    this.#isRunning = isRunning
  }

  /** Restarts the clock and counts the pause, for a task that was waiting for its own job rather than for the user. */
  includePause(): void {
    if (this.#elapsedMs > 0) this.#isRunning = true
  }
}
