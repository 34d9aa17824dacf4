// The records of the call history. `history.ts` creates them, and the rules only read them.
import type { ParsedCall, ResultFeatures } from '../calls/index.ts'

/** What a finished call added to the task. */
export type ProgressKind =
  /** It wrote something that had not been written before. */
  | 'change'
  /** It is a new call to a tool or a program with unknown effects. */
  | 'possible-change'
  /** It was made before, and got a new result. */
  | 'new-result'
  /** It is a new call, and its result has new lines. */
  | 'information'
  /** It got a known response about a new target. */
  | 'new-target'
  | 'none'

/** The legitimate reason that a call may have to be repeated. */
export type RepeatReason =
  | 'none'
  /** It sleeps, follows a sleep, or polls a running job. */
  | 'wait'
  /** Another call's results have advanced since its previous run, or its result was hidden during progress. */
  | 'other-progress'
  /** It starts one of several identical workers in one message. */
  | 'fan-out'
  /** Compaction has removed its previous result from the model's context. */
  | 'hidden-result'
  /** It reruns a test that passed, as against a flaky failure. */
  | 'passing-test'
  /** It asks for a status, and other calls have made progress since its previous run. */
  | 'status-check'

/** Running totals over a task. The difference between two snapshots is what happened in between. */
export interface Totals {
  changeCount: number
  progressCount: number
  advanceCount: number
  waitCount: number
  waitMs: number
}

/** A call, classified against the history before it. */
export interface ClassifiedCall {
  readonly call: ParsedCall
  /** The index of its model message. */
  readonly messageIndex: number
  readonly repeatReason: RepeatReason
  /** Its weight toward `warnAt`, `stopAt` and `hardLimit`. */
  readonly weight: number
  /** What it adds to the no-progress score if it makes no progress. */
  readonly scoreWeight: number
  readonly isFirstRun: boolean
  /** It is the second run of a read. */
  readonly isSecondRead: boolean
}

/** A call that is about to run. */
export interface PendingCall extends ClassifiedCall {
  /** Its finished runs since the latest change, oldest first. */
  readonly runs: readonly HistoryEntry[]
  /** It repeats or rewords a call that was made since the latest change. */
  readonly isRepeat: boolean
  /** The number of its copies that are still running. */
  readonly runningCount: number
  readonly turnCallCount: number
}

/** A finished call. */
export interface HistoryEntry extends ClassifiedCall {
  /** Its index among all calls of the task. */
  readonly index: number
  readonly callId: string | undefined
  readonly result: ResultFeatures
  readonly progress: ProgressKind
  /** Its result had not been seen before. */
  readonly isInformative: boolean
  /** Its result moves toward an end, and does not just vary. */
  readonly isAdvancing: boolean
  /** It is the first to write or read one of its files. */
  readonly hasNewFile: boolean
  /** How long it slept or blocked; `undefined` if it did neither. */
  readonly sleepMs: number | undefined
  /** The totals, this call included. */
  readonly totals: Readonly<Totals>
  /** Compaction has removed its result from the model's context. */
  isHidden: boolean
  /** A later run of its check was denied. */
  hasDeniedRerun: boolean
}
