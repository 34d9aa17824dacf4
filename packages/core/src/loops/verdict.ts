/** For each, 0 turns the rule off. */
export interface LoopLimits {
  warnAt: number
  stopAt: number
  hardLimit: number
  noProgressLimit: number
  maxCallsPerTurn: number
}

/** Each has a file in `rules/`. */
export type LoopRuleId =
  | 'turn-call-limit'
  | 'argument-depth-limit'
  | 'parallel-duplicate'
  | 'identical-result'
  | 'stalled-job'
  | 'repeat-limit'
  | 'repeated-failure'
  | 'repeated-rewrite'
  | 'no-progress'
  | 'response-cluster'

/** What the repeated calls have in common. It selects the advice. */
export const LOOP_CAUSES = [
  'edit-mismatch',
  'edit-revert',
  'same-error',
  'job-polling',
  'polling',
  'hidden-result',
  'no-op',
] as const

export type LoopCause = (typeof LOOP_CAUSES)[number]

/** The reason for a reminder or a denial. */
export interface LoopViolation {
  rule: LoopRuleId
  /** The number of calls that it is based on; for `argument-depth-limit`, the limit. */
  count: number
  cause?: LoopCause
  /** For `no-progress`, the tools that were called. */
  tools?: string[]
}

export function areRemindersEnabled({ warnAt, stopAt }: LoopLimits): boolean {
  return warnAt > 0 && (stopAt === 0 || warnAt < stopAt)
}
