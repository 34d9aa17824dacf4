import type { HistoryEntry, PendingCall } from '../entry.ts'
import type { CallHistory } from '../history.ts'
import type { LoopLimits, LoopRuleId } from '../verdict.ts'

export interface RuleMatch {
  /** The entries that the violation is based on, oldest first. */
  readonly evidence: readonly HistoryEntry[]
  /** The count to report, if it is not the length of `evidence`. */
  readonly count?: number
  readonly tools?: string[]
}

/** A rule is a pair of pure functions of the history. */
export interface LoopRule {
  readonly id: LoopRuleId
  /** Runs before a call. A match denies the call. */
  findDenial?(pending: PendingCall, limits: LoopLimits, history: CallHistory): RuleMatch | false
  /** Runs after a call, which is the history's last entry. A match is a reminder. */
  findReminder?(entry: HistoryEntry, limits: LoopLimits, history: CallHistory): RuleMatch | false
}
