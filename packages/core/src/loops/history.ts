import { type ParsedCall, parseResult, type ResultFeatures } from '../calls/index.ts'
import { BoundedMap } from '../utils/index.ts'
import type { ClassifiedCall, HistoryEntry, PendingCall, Totals } from './entry.ts'
import { ProgressClassifier } from './progress.ts'
import { classifyRepeat } from './repeat-reason.ts'
import { CallScope } from './scope.ts'
import { getScoreWeight, INITIAL_SCORE, raiseScore, updateScore } from './score.ts'
import { exceedsLimit, FREE_WAIT_MS, SCORE_WEIGHTS } from './weights.ts'

/** The history holds at least this many entries, and at most a quarter more. */
const MIN_ENTRY_COUNT = 2000
const NO_WORDS = new Set<number>()

export interface CallResult {
  text: string
  isError: boolean
  /** How long the call ran. It counts as waiting only if the call sleeps. */
  durationMs?: number | undefined
  /** The id under which `hideResults` finds the result. */
  callId?: string | undefined
}

/** A call between its start and its result. */
export interface RunningCall {
  readonly call: ParsedCall
  readonly messageIndex: number
  /** The number of identical calls before it in its message. */
  readonly copyIndex: number
  /** No rule counts it, but its progress is recorded. */
  readonly isIgnored: boolean
}

/** The finished calls of one task, each classified once. */
export class CallHistory {
  readonly #classifier = new ProgressClassifier()
  readonly #scope = new CallScope()
  readonly #runningCalls = new Set<RunningCall>()
  /** By digest: the number of calls that the current message has started. */
  readonly #messageCalls = new Map<number, number>()
  /** Indexes of the entries, by `digest`, `normalized.digest` and `checkDigest`. */
  readonly #latestByCall = new BoundedMap<HistoryEntry>(MIN_ENTRY_COUNT)
  readonly #latestByTarget = new BoundedMap<HistoryEntry>(MIN_ENTRY_COUNT)
  readonly #latestByCheck = new BoundedMap<HistoryEntry>(MIN_ENTRY_COUNT)
  readonly #isProgram: boolean
  #entries: HistoryEntry[] = []
  #totals: Totals = { changeCount: 0, progressCount: 0, advanceCount: 0, waitCount: 0, waitMs: 0 }
  #score = INITIAL_SCORE
  #previousScore = INITIAL_SCORE
  #messageIndex = 0
  /** The index of the first entry that `getRuns` considers. */
  #countStartIndex = 0

  /** @param isProgram It holds a program's inner calls, where any new call restarts the counts. */
  constructor(isProgram: boolean) {
    this.#isProgram = isProgram
  }

  get entries(): readonly HistoryEntry[] {
    return this.#entries
  }

  get totals(): Readonly<Totals> {
    return this.#totals
  }

  get score() {
    return this.#score
  }

  /** The score before the latest entry. */
  get previousScore() {
    return this.#previousScore
  }

  get #nextIndex(): number {
    return (this.#entries.at(-1)?.index ?? -1) + 1
  }

  /** Returns the entries from `index` on. */
  getEntriesFrom(index: number): HistoryEntry[] {
    return this.#entries.slice(Math.max(0, index - (this.#entries[0]?.index ?? 0)))
  }

  /** Returns the runs of a call since the latest change or possible change, oldest first. */
  getRuns({ call, isFirstRun }: ClassifiedCall): HistoryEntry[] {
    const startIndex = isFirstRun ? this.#nextIndex - 1 : this.#countStartIndex
    return this.getEntriesFrom(startIndex).filter((entry) => entry.call.digest === call.digest)
  }

  /** Returns the latest entry that ran the same check as `call`. */
  getLatestCheck({ checkDigest }: ParsedCall): HistoryEntry | undefined {
    return this.#latestByCheck.get(checkDigest)
  }

  startMessage(): void {
    this.#messageIndex++
    this.#messageCalls.clear()
  }

  restartCounts(): void {
    this.#countStartIndex = this.#nextIndex
  }

  addWait(waitMs: number): void {
    this.#totals = { ...this.#totals, waitCount: this.#totals.waitCount + 1, waitMs: this.#totals.waitMs + waitMs }
  }

  /** Marks the result of `callId`, or else every result, as removed from the model's context. */
  hideResults(callId: string | undefined): void {
    for (const entry of this.#entries) entry.isHidden ||= callId === undefined || entry.callId === callId
    this.#classifier.forgetLines()
  }

  /** A denied call makes no progress either, so it can take the score over `scoreLimit`, where all repeats are denied. */
  addDenial(pending: PendingCall, scoreLimit: number): void {
    if (!exceedsLimit(this.#score.value, scoreLimit)) this.#score = raiseScore(this.#score, pending, scoreLimit)
    const entry = this.getLatestCheck(pending.call)
    if (entry) entry.hasDeniedRerun = true
  }

  /** Classifies a call before it runs, on the assumption that it gets the result of the latest similar call. */
  classifyPendingCall(parsedCall: ParsedCall, turnCallCount: number): PendingCall {
    const call = this.#scope.resolveCall(parsedCall)
    const { previousRun, similarEntry } = this.#findEarlierCalls(call)
    const reference = previousRun ?? similarEntry
    // A restarted job is running again, whatever its predecessor reported.
    const result = reference?.call.jobId === call.jobId ? reference?.result : undefined
    const sleepMs = previousRun?.sleepMs === undefined ? call.sleepMs : Math.max(previousRun.sleepMs, call.sleepMs ?? 0)
    const running = { call, messageIndex: this.#messageIndex, copyIndex: this.#messageCalls.get(call.digest) ?? 0 }
    const isAskedSinceChange =
      call.isNoOp ||
      this.#classifier.isExtension(call) ||
      (similarEntry?.totals.changeCount ?? -1) === this.#totals.changeCount
    const classified = this.#classifyCall(running, result, call.isBlocking ? undefined : sleepMs, {
      previousRun,
      similarEntry,
    })
    return {
      ...classified,
      runs: this.getRuns(classified),
      isRepeat: isAskedSinceChange && (previousRun !== undefined || !this.#classifier.hasNewTarget(call)),
      runningCount: [...this.#runningCalls].filter((other) => other.call.digest === call.digest).length,
      turnCallCount,
    }
  }

  startCall({ call, messageIndex }: PendingCall, isIgnored: boolean): RunningCall {
    const copyIndex = this.#messageCalls.get(call.digest) ?? 0
    // A program is one message of unbounded length, and only the copies of workers are distinguished.
    if (call.startsWorker) this.#messageCalls.set(call.digest, copyIndex + 1)
    const running = { call, messageIndex, copyIndex, isIgnored }
    this.#runningCalls.add(running)
    return running
  }

  /** Ends a call that has no result. */
  cancelCall(running: RunningCall): void {
    this.#runningCalls.delete(running)
  }

  /** @param innerWaitMs For a program, the time that its inner calls waited. */
  finishCall(running: RunningCall, output: CallResult, scoreLimit: number, innerWaitMs?: number): HistoryEntry {
    this.#runningCalls.delete(running)
    const { call } = running
    const result = parseResult(call, output.text, output.isError)
    const { features } = result
    let sleepMs = call.sleepMs === undefined ? innerWaitMs : Math.max(call.sleepMs, output.durationMs ?? 0)
    if (call.isBlocking && features.isRunning) sleepMs = output.durationMs ?? FREE_WAIT_MS
    if (features.hasTimedOut) sleepMs = undefined
    const earlierCalls = this.#findEarlierCalls(call)
    const classified = this.#classifyCall(running, features, sleepMs, earlierCalls)
    const { progress, isInformative, isAdvancing } = this.#classifier.addResult(call, result)

    const isChange = progress === 'change' || progress === 'possible-change'
    if (isChange || (this.#isProgram && !earlierCalls.previousRun)) this.restartCounts()
    if (sleepMs !== undefined) this.addWait(sleepMs)
    const totals = (this.#totals = { ...this.#totals })
    totals.changeCount += Number(progress === 'change')
    totals.progressCount += Number(progress !== 'none')
    totals.advanceCount += Number(isAdvancing)
    const entry: HistoryEntry = {
      ...classified,
      // Only `response-cluster` needs the words of a finished call, and no rule needs its prose.
      call: {
        ...call,
        normalized: {
          ...call.normalized,
          prose: '',
          wordHashes: progress === 'none' ? call.normalized.wordHashes : NO_WORDS,
        },
      },
      scoreWeight: running.isIgnored ? 0 : classified.scoreWeight,
      index: this.#nextIndex,
      callId: output.callId,
      result: features,
      progress,
      isInformative,
      isAdvancing,
      hasNewFile: this.#scope.addResult(call, result, running.copyIndex),
      sleepMs,
      totals,
      isHidden: false,
      hasDeniedRerun: false,
    }
    if (this.#entries.push(entry) > 1.25 * MIN_ENTRY_COUNT) this.#entries = this.#entries.slice(-MIN_ENTRY_COUNT)
    this.#latestByCall.set(call.digest, entry)
    this.#latestByTarget.set(call.normalized.digest, entry)
    this.#latestByCheck.set(call.checkDigest, entry)
    this.#previousScore = this.#score
    this.#score = updateScore(this.#score, entry, scoreLimit)
    return entry
  }

  #findEarlierCalls({ digest, normalized }: ParsedCall): EarlierCalls {
    return { previousRun: this.#latestByCall.get(digest), similarEntry: this.#latestByTarget.get(normalized.digest) }
  }

  #classifyCall(
    { call, messageIndex, copyIndex }: Omit<RunningCall, 'isIgnored'>,
    result: ResultFeatures | undefined,
    sleepMs: number | undefined,
    { previousRun, similarEntry }: EarlierCalls,
  ): ClassifiedCall {
    const totals = this.#totals
    const lastEntry = this.#entries.at(-1)
    const repeat = classifyRepeat({ call, result, sleepMs, previousRun, lastEntry, totals, isCopy: copyIndex > 0 })
    const scoreWeight = getScoreWeight({
      ...repeat,
      call,
      result,
      previousRun,
      hasSimilarCall: similarEntry !== undefined || this.#classifier.isExtension(call),
      followsChange: similarEntry?.totals.changeCount !== totals.changeCount,
      followsProgress: previousRun?.totals.progressCount !== totals.progressCount,
      isConsecutive: previousRun === lastEntry,
      isUnchanged: (previousRun?.index ?? -1) >= this.#countStartIndex,
    })
    const isFirstRun = previousRun === undefined
    const isSecondRead = !isFirstRun && scoreWeight === SCORE_WEIGHTS.reread
    return { ...repeat, call, messageIndex, scoreWeight, isFirstRun, isSecondRead }
  }
}

interface EarlierCalls {
  /** The latest entry of the same call. */
  previousRun: HistoryEntry | undefined
  /** The latest entry with the same normalized digest. */
  similarEntry: HistoryEntry | undefined
}
