import type { ParsedCall, ParsedResult } from '../calls/index.ts'
import { BoundedMap, combineHashes } from '../utils/index.ts'
import type { HistoryEntry, ProgressKind } from './entry.ts'
import { TextHistory } from './text-history.ts'
import { TrendDetector } from './trend.ts'

const MAX_CALL_COUNT = 4000
const MAX_LINE_COUNT = 30_000
const MAX_TEXT_HISTORY_COUNT = 16
const MAX_TREND_COUNT = 200
/** A result with fewer lines is a response such as "ok", which many targets can share. */
const MIN_PAGE_LINE_COUNT = 3

export type Progress = Pick<HistoryEntry, 'progress' | 'isInformative' | 'isAdvancing'>

/** Classifies what a call adds to the task, from the hashes of everything that the agent has asked and seen. */
export class ProgressClassifier {
  /** By call digest: whether the call has ever succeeded. */
  readonly #calls = new BoundedMap<boolean>(MAX_CALL_COUNT)
  /** The normalized digests of the successful calls, with and without their digits. */
  readonly #targets = new BoundedMap<true>(MAX_CALL_COUNT)
  readonly #shapes = new BoundedMap<true>(MAX_CALL_COUNT)
  readonly #writes = new BoundedMap<true>(MAX_CALL_COUNT)
  /** Each message digest, and each pair of a call and its result. */
  readonly #responses = new BoundedMap<true>(4 * MAX_CALL_COUNT)
  readonly #texts = new BoundedMap<TextHistory>(MAX_TEXT_HISTORY_COUNT)
  readonly #trends = new BoundedMap<TrendDetector>(MAX_TREND_COUNT)
  #lines = new BoundedMap<true>(MAX_LINE_COUNT)
  #lastRead: { wordHashes: ReadonlySet<number>; resultDigest: number; isExtension: boolean } | undefined

  /** Whether `call` asks for something that no successful call has asked for. */
  hasNewTarget(call: ParsedCall): boolean {
    const { digest, normalized } = call
    if (call.isNoOp || this.#calls.get(digest)) return false
    if (call.writes) return true
    if (this.isExtension(call)) return false
    // A program's effects are known from its inner calls, so a number in its text is no target.
    const isKnown =
      call.toolClass.effect === 'code' ? this.#shapes.get(normalized.shapeDigest) : this.#targets.get(normalized.digest)
    return !isKnown || (normalized.prose !== '' && this.#getTexts(call).isNew(normalized.prose, call.mayChange))
  }

  /** Whether `call` continues a series of growing reads that all got one result. */
  isExtension(call: ParsedCall): boolean {
    return this.#lastRead?.isExtension === true && this.#extendsLastRead(call)
  }

  /** After a compaction, the lines that were seen are information again. */
  forgetLines(): void {
    this.#lines = new BoundedMap(MAX_LINE_COUNT)
  }

  addResult(call: ParsedCall, result: ParsedResult): Progress {
    const { digest, normalized } = call
    const { failure, isError, digest: resultDigest } = result.features
    const hadSucceeded = this.#calls.get(digest)
    const wasMade = hadSucceeded !== undefined
    const { isInformative, hasNewLine } = this.#addResponse(call, result, wasMade)
    const isExtension = this.#lastRead?.resultDigest === resultDigest && this.#extendsLastRead(call)
    const isNewTarget =
      !failure && !isExtension && this.hasNewTarget(call) && (hasNewLine || !this.#isReread(call, result))
    this.#calls.set(digest, hadSucceeded || !failure)
    this.#lastRead = call.isReadOnly ? { wordHashes: normalized.wordHashes, resultDigest, isExtension } : undefined
    if (!failure && !hadSucceeded) {
      this.#targets.set(normalized.digest, true)
      this.#shapes.set(normalized.shapeDigest, true)
      if (normalized.prose !== '' && !call.writes) this.#getTexts(call).add(normalized.prose)
    }

    let progress: ProgressKind = isNewTarget ? 'new-target' : 'none'
    if (isInformative) progress = wasMade ? 'new-result' : 'information'
    // When `sed -i … && npm test` fails, it is the check that failed, after the write.
    const hasRunWrites = call.writes && !isError && (!failure || call.checkDigest !== digest)
    const isNewWrite = hasRunWrites && !this.#writes.set(call.writeDigest, true)
    if (hasRunWrites && (failure ? isNewWrite : !hadSucceeded)) progress = 'change'
    else if (call.mayChange && call.sleepMs === undefined && !failure && !hadSucceeded && progress !== 'none')
      progress = 'possible-change'
    return { progress, isInformative, isAdvancing: progress === 'new-result' && this.#isAdvancing(call, result) }
  }

  #addResponse(call: ParsedCall, { features, fingerprint }: ParsedResult, wasMade: boolean) {
    if (call.isNoOp || this.#responses.set(combineHashes(call.digest, features.digest), true))
      return { isInformative: false, hasNewLine: false }
    const isNewMessage = !this.#responses.set(features.messageDigest, true)
    let hasNewLine = !fingerprint.hasAllLines && isNewMessage
    for (const lineHash of fingerprint.lineHashes) if (!this.#lines.set(lineHash, true)) hasNewLine = true
    // For one call, a removed line is information too: one error fewer, a shorter queue.
    return { isInformative: wasMade || (isNewMessage && hasNewLine), hasNewLine }
  }

  #isAdvancing({ digest, normalized, toolClass }: ParsedCall, { features, fingerprint }: ParsedResult): boolean {
    // A question that is asked again gets a reworded answer.
    if (normalized.prose !== '' && toolClass.effect !== 'shell' && !features.isRunning) return false
    const trend = this.#trends.get(digest) ?? new TrendDetector()
    this.#trends.set(digest, trend)
    return trend.addResult(fingerprint, features.failure !== undefined)
  }

  /** Whether `call` is the previous read with more words, as in a growing pipeline of filters. */
  #extendsLastRead({ isReadOnly, normalized: { wordHashes } }: ParsedCall): boolean {
    const lastWords = this.#lastRead?.wordHashes
    return isReadOnly && lastWords !== undefined && lastWords.size < wordHashes.size && lastWords.isSubsetOf(wordHashes)
  }

  /** A read that differs from an earlier one only in numbers has no new target if it shows a page of known lines. */
  #isReread({ isReadOnly, normalized }: ParsedCall, { fingerprint, isMostlyVolatile }: ParsedResult): boolean {
    const isPage = fingerprint.lineHashes.length >= MIN_PAGE_LINE_COUNT && !isMostlyVolatile
    return isReadOnly && isPage && this.#shapes.get(normalized.shapeDigest) === true
  }

  /** The same text sent to another target is no rewording, so each normalized call has its own texts. */
  #getTexts({ normalized }: ParsedCall): TextHistory {
    const texts = this.#texts.get(normalized.digest) ?? new TextHistory()
    this.#texts.set(normalized.digest, texts)
    return texts
  }
}
