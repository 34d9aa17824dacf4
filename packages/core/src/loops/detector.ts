// The public surface of the loop rules. Keep one `LoopDetector` per agent and task, and call:
//   startMessage()       before each model message
//   checkCall()          before each tool call (`trackIgnoredCall()` for an ignored tool), then the verdict's `finish()`
//   recordCompaction()   when results leave the model's context
//   endRound()           at the end of each turn
//   getChangedPaths()    for the files that were changed while the agent was stuck
import type { ParsedCall } from '../calls/index.ts'
import { findCause } from './cause.ts'
import type { ClassifiedCall, HistoryEntry, PendingCall } from './entry.ts'
import { CallHistory, type CallResult } from './history.ts'
import { MODEL_RULES, PROGRAM_RULES } from './rules/index.ts'
import type { LoopRule, RuleMatch } from './rules/rule.ts'
import { areRemindersEnabled, type LoopLimits, type LoopViolation } from './verdict.ts'

export interface AllowedCall {
  kind: 'allow'
  /** Call once, without `result` if the call was aborted. Returns the reminder that is due. */
  finish(result?: CallResult): LoopViolation | undefined
  /** For a program or a workflow: the detector for its inner calls. */
  getInnerDetector(): LoopDetector
}

export type CallVerdict = AllowedCall | { kind: 'deny'; violation: LoopViolation }

/** The outcome of one turn. */
export interface RoundSummary {
  callCount: number
  hasProgress: boolean
  /** Its weight if it made no progress: 1, or the weight of its longest wait. */
  weight: number
}

const createRound = (): RoundSummary => ({ callCount: 0, hasProgress: false, weight: 1 })

export class LoopDetector {
  readonly #history: CallHistory
  readonly #rules: readonly LoopRule[]
  readonly #parent: LoopDetector | undefined
  #round = createRound()
  /** The index of the first entry behind the latest denial. */
  #stuckIndex: number | undefined

  /** @param parent Set by `getInnerDetector`. */
  constructor(parent?: LoopDetector) {
    this.#parent = parent
    this.#history = new CallHistory(parent !== undefined)
    this.#rules = parent ? PROGRAM_RULES : MODEL_RULES
  }

  startMessage(): void {
    this.#history.startMessage()
  }

  /** Records a sleep that no call shows, such as one in a program's own code. */
  recordWait(waitMs: number): void {
    this.#history.addWait(waitMs)
  }

  /** The result of `callId`, or else every result, has left the model's context. */
  recordCompaction(callId?: string): void {
    this.#history.hideResults(callId)
  }

  /** Ends a turn. The counts restart for a goal's next round; `keepsCounts` is for a turn that a job or subagent starts. */
  endRound({ keepsCounts = false } = {}): RoundSummary {
    const round = this.#round
    this.#round = createRound()
    if (!keepsCounts) this.#history.restartCounts()
    return round
  }

  /** Returns the files written since the latest denied loop began; without a denial, since the latest new result. */
  getChangedPaths(): string[] {
    const lastProgress = this.#history.entries.findLast(({ call, isInformative }) => isInformative && !call.writes)
    const entries = this.#history.getEntriesFrom(this.#stuckIndex ?? lastProgress?.index ?? 0)
    const files = entries.flatMap(({ call, result }) => (result.isError ? [] : call.writtenFiles))
    return [...new Set(files.map(({ path }) => path))]
  }

  checkCall(call: ParsedCall, limits: LoopLimits): CallVerdict {
    const turnDetector = this.#parent ?? this
    const pending = this.#history.classifyPendingCall(call, turnDetector.#round.callCount)
    for (const rule of this.#rules) {
      const match = rule.findDenial?.(pending, limits, this.#history)
      if (!match) continue
      this.#history.addDenial(pending, limits.noProgressLimit)
      this.#stuckIndex = match.evidence[0]?.index
      return { kind: 'deny', violation: this.#createViolation(rule, match, pending) }
    }
    turnDetector.#round.callCount++
    return this.#startCall(call, pending, limits, false)
  }

  /** Tracks a call that no rule counts or denies. What it changes or finds is still progress. */
  trackIgnoredCall(call: ParsedCall, limits: LoopLimits): AllowedCall {
    ;(this.#parent ?? this).#round.hasProgress = true
    return this.#trackCall(call, limits)
  }

  #trackCall(call: ParsedCall, limits: LoopLimits): AllowedCall {
    return this.#startCall(call, this.#history.classifyPendingCall(call, 0), limits, true)
  }

  #startCall(call: ParsedCall, pending: PendingCall, limits: LoopLimits, isIgnored: boolean): AllowedCall {
    const running = this.#history.startCall(pending, isIgnored)
    // What a program changes is progress for the task. What it reads is not, since the model has not seen it.
    const parent = call.writes || call.mayChange ? this.#parent : undefined
    const parentCall = parent && parent.#trackCall(call, limits)
    let innerDetector: LoopDetector | undefined
    return {
      kind: 'allow',
      getInnerDetector: () => (innerDetector ??= new LoopDetector(this.#parent ?? this)),
      finish: (result) => {
        parentCall?.finish(result)
        if (!result) return void this.#history.cancelCall(running)
        const innerTotals = innerDetector && innerDetector.#history.totals
        const innerWaitMs = innerTotals?.waitCount ? innerTotals.waitMs : undefined
        const entry = this.#history.finishCall(running, result, limits.noProgressLimit, innerWaitMs)
        this.#round.hasProgress ||= entry.progress !== 'none'
        if (entry.repeatReason === 'wait') this.#round.weight = Math.min(this.#round.weight, entry.weight)
        return isIgnored || !areRemindersEnabled(limits) ? undefined : this.#findReminder(entry, limits)
      },
    }
  }

  #findReminder(entry: HistoryEntry, limits: LoopLimits): LoopViolation | undefined {
    for (const rule of this.#rules) {
      const match = rule.findReminder?.(entry, limits, this.#history)
      if (match) return this.#createViolation(rule, match, entry)
    }
    return undefined
  }

  #createViolation({ id }: LoopRule, { evidence, count, tools }: RuleMatch, classified: ClassifiedCall): LoopViolation {
    const [first] = evidence
    const cause = first && findCause(classified, evidence, this.#history.getEntriesFrom(first.index))
    return { rule: id, count: count ?? evidence.length, ...(cause && { cause }), ...(tools && { tools }) }
  }
}
