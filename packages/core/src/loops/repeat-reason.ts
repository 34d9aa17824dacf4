import type { ParsedCall, ResultFeatures } from '../calls/index.ts'
import type { HistoryEntry, RepeatReason, Totals } from './entry.ts'
import { FREE_WAIT_MS, PERSISTENT_FAILURE_WEIGHT, REPEAT_WEIGHTS, WAIT_WEIGHTS } from './weights.ts'

export interface RepeatContext {
  readonly call: ParsedCall
  /** The call's result; before it runs, the result of the latest similar call. */
  readonly result: ResultFeatures | undefined
  /** How long the call itself waits. */
  readonly sleepMs: number | undefined
  readonly previousRun: HistoryEntry | undefined
  readonly lastEntry: HistoryEntry | undefined
  readonly totals: Readonly<Totals>
  /** The same model message has an earlier copy of the call. */
  readonly isCopy: boolean
}

/** The time waited since the call's previous run, or `undefined` if the call is not a poll. */
function getWaitMs({ call, result, sleepMs, previousRun, lastEntry, totals }: RepeatContext): number | undefined {
  if (result?.failure === 'permanent' || result?.hasTimedOut) return undefined
  if (call.isBlocking && (result?.isRunning ?? true)) return FREE_WAIT_MS
  let precedingMs = sleepMs === undefined ? lastEntry?.sleepMs : undefined
  if (previousRun && totals.waitCount > previousRun.totals.waitCount)
    precedingMs = totals.waitMs - previousRun.totals.waitMs
  else if (previousRun) precedingMs = undefined
  const isPoll = sleepMs !== undefined || precedingMs !== undefined || result?.isRunning
  return isPoll ? (sleepMs ?? 0) + (precedingMs ?? 0) : undefined
}

function getWaitWeight(waitMs: number, result: ResultFeatures | undefined): number {
  if (waitMs < FREE_WAIT_MS && result?.failure && result.failure !== 'transient') return PERSISTENT_FAILURE_WEIGHT
  return WAIT_WEIGHTS.find(({ minWaitMs }) => waitMs >= minWaitMs)?.weight ?? REPEAT_WEIGHTS.none
}

/** Returns the first reason that applies to the call, and the call's weight. */
export function classifyRepeat(context: RepeatContext): { repeatReason: RepeatReason; weight: number } {
  const { call, result, previousRun, totals, isCopy } = context
  const withWeight = (repeatReason: keyof typeof REPEAT_WEIGHTS) => ({
    repeatReason,
    weight: REPEAT_WEIGHTS[repeatReason],
  })
  const hasIncreased = (key: keyof Totals) => previousRun !== undefined && totals[key] > previousRun.totals[key]
  const hasSucceeded = result !== undefined && !result.failure
  const hasProgress = hasIncreased('progressCount')
  const waitMs = getWaitMs(context)

  const isPureSleep = call.isReadOnly && call.sleepMs !== undefined
  const isExcused = hasIncreased('advanceCount') || (hasProgress && (isPureSleep || previousRun?.isHidden))
  if (hasSucceeded && isExcused) return withWeight('other-progress')
  if (waitMs !== undefined) return { repeatReason: 'wait', weight: getWaitWeight(waitMs, result) }
  if (call.startsWorker) return withWeight(isCopy ? 'fan-out' : 'none')
  if (!hasSucceeded || !previousRun) return withWeight('none')
  if (previousRun.isHidden) return withWeight('hidden-result')
  const isStatusCall = !call.readsFiles && !call.writes && !call.isNoOp && call.normalized.prose === ''
  if (isStatusCall && hasProgress && previousRun.result.digest === result.digest) return withWeight('status-check')
  return withWeight(call.runsTests ? 'passing-test' : 'none')
}
