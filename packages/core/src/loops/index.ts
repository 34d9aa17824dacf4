export { type EscalationEvent, type EscalationStep, INITIAL_ESCALATION, reduceEscalation } from './escalation.ts'
export { GoalTracker } from './goal.ts'
export {
  type BudgetLimits,
  type BudgetVerdict,
  checkBudgets,
  estimateTokenCount,
  type Spending,
  TaskClock,
} from './budgets.ts'
export { SubagentSeries } from './subagent-series.ts'
export { TextHistory } from './text-history.ts'
export { type RecordedCall, replayTurn } from './replay.ts'
export { type LoopViolation, type LoopLimits, LOOP_CAUSES, type LoopCause, areRemindersEnabled } from './verdict.ts'
export { type AllowedCall, type CallVerdict, LoopDetector } from './detector.ts'
