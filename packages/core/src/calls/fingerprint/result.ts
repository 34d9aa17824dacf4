import { combineHashes, getHeadAndTail, hashLines, hashText } from '../../utils/index.ts'
import { stripVolatileText } from './volatile-text.ts'
import { tokenizeWords } from './tokenize.ts'

export interface ResultFingerprint {
  /** Equal for results that differ only in volatile text or line order. */
  digest: number
  /** Hashes of the first `MAX_LINE_COUNT` lines. */
  lineHashes: number[]
  /** Whether `lineHashes` covers the whole result. */
  hasAllLines: boolean
  /** The result without its volatile text. */
  text: string
}

/** Storing line hashes dominates the cost of a large result, so a longer one is compared by `digest` alone. */
const MAX_LINE_COUNT = 400

/** A longer result is unlikely to consist mainly of its call's arguments. */
const MAX_ECHO_LENGTH = 2000

export function fingerprintResult(result: string): ResultFingerprint {
  const text = stripVolatileText(result)
  const lineHashes: number[] = []
  let digest = 0
  hashLines(text, (lineHash) => {
    digest = (digest + lineHash) | 0
    if (lineHashes.length < MAX_LINE_COUNT) lineHashes.push(lineHash)
  })
  return { digest, lineHashes, hasAllLines: lineHashes.length < MAX_LINE_COUNT, text }
}

/** Hashes the words of `result` that fail `isQuoted`, so that "no file a" and "no file b" are equal. */
export function computeMessageDigest(result: ResultFingerprint, isQuoted: (word: string) => boolean): number {
  if (result.text.length > MAX_ECHO_LENGTH) return result.digest
  let digest = 1
  for (const word of tokenizeWords(result.text)) if (!isQuoted(word)) digest = combineHashes(digest, hashText(word))
  return digest
}

const PROGRESS_LABEL =
  'progress|processed|completed?|done|remaining|left|pending|ready|epoch|page|进度|剩余|已[\u3400-\u9fff]{1,3}'
/** A number with the unit or label that marks it as progress. */
const PROGRESS_INDICATOR = new RegExp(
  String.raw`\d{1,9} ?(?:%|(?:/|of|out of) ?\d{1,9})|(?:${PROGRESS_LABEL})\W{0,4}\d{1,9}|\d{1,9} (?:\w{1,20} )?(?:${PROGRESS_LABEL})`,
  'gi',
)
const PLAIN_WORD = /(?<![\w+=-])[A-Za-z][a-z]{2,30}(?![\w+=])|[\u3400-\u9fff]/g

const STATUS_SCAN_LENGTH = 1000
const MAX_NUMBER_COUNT = 16

/** Returns the last `MAX_NUMBER_COUNT` numbers in the head and tail of `text`. */
export function extractNumbers({ text }: ResultFingerprint): number[] {
  return (getHeadAndTail(text, STATUS_SCAN_LENGTH).match(/\d+(?:\.\d+)?/g) ?? []).slice(-MAX_NUMBER_COUNT).map(Number)
}

/** Hashes the words and progress indicators in `text`, ignoring unlabelled counters and random tokens. */
export function computeStageDigest({ text }: ResultFingerprint): number {
  const status = getHeadAndTail(text, STATUS_SCAN_LENGTH)
  return hashText([status.match(PLAIN_WORD), status.match(PROGRESS_INDICATOR)].join())
}
