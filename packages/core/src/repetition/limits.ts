import { parseRequestedRepeats } from './request.ts'

export type BlockKind = 'text' | 'reasoning' | 'arguments'

/** The copies that follow the first one. Sizes count UTF-8 bytes. */
export interface RepeatedSpan {
  rule: 'cycle' | 'compression'
  /** The offset at which the first copy ends. */
  start: number
  size: number
  /** The size of one copy. */
  unitSize: number
  /** Whether copies differ by a counter. */
  hasCounter: boolean
  /** Whether new segments stand between the copies. They are not part of `size`. */
  hasNewText: boolean
  /** The `size` at which the limit is next evaluated; Infinity if there is no limit. */
  minSize: number
}

export function createSpan(rule: RepeatedSpan['rule'], start: number, size: number, unitSize: number): RepeatedSpan {
  return { rule, start, size, unitSize, hasCounter: false, hasNewText: false, minSize: LIMITS.prose.minSize }
}

/** A span is cut at `copyCount` copies, but not before `minSize` and not after `maxSize` bytes. */
const LIMITS = {
  prose: { copyCount: 0, minSize: 1000, maxSize: 1000 },
  numbered: { copyCount: 12, minSize: 2000, maxSize: 3500 },
  code: { copyCount: 12, minSize: 1500, maxSize: 3500 },
  numbers: { copyCount: 0, minSize: 32_000, maxSize: 32_000 },
}
/** No span is cut with fewer copies after the first. */
export const MIN_COPY_COUNT = 3.5
/** The last `size` bytes match if `minStaleSize` of them have almost no new word, and they deflate by `minRatio`. */
export const COMPRESSION_WINDOWS = [
  { size: 1500, minStaleSize: 750, minRatio: 30 },
  { size: 3000, minStaleSize: 1500, minRatio: 15 },
]
/** A false cut of a call discards a whole file, and files hold more repeated data than replies do. */
const ARGUMENTS_FACTOR = 2.5
/** The limit for data that a retry confirms. */
export const MAX_CONFIRMED_SIZE = 64_000
const MAX_REQUESTED_SIZE = 100_000
/** Models count badly, and a requested line may itself hold a sentence twice. */
const REQUEST_FACTOR = 2.5

const INLINE_CODE = /`[^`\n]{1,200}`/g
/** Punctuation of code and tables, indentation, and the times and totals of logs. */
const CODE_MARK = /[=;{}[\]<>|\\_"/]|\w\(|\S[,.]\w|\S\t|^ {4}|\d:\d|\d of \d|\d%/gm
const MAX_PROSE_MARKS_PER_BYTE = 1 / 35
const SENTENCE_END_OR_LIST_ITEM = /[\p{L}\d)'"`*][.!?](?:\s|$)|[。！？]|^\s*\d+[.)、]/mu
const NUMBERED_ITEM = /^[ \t]*(?:(?:\*\*)?\d+[.、] ?[\p{L}*`]|#{2,6} \D{0,20}\d)/mu
const NUMBER = /\b(?:0x[\da-f]+|\d+)[a-z]{0,3}\b/gi

/** `numbers` are rows of numbers. `code` includes tables, logs, markup, and floods of a word or symbol. */
function classifyContent(sample: string): 'prose' | 'code' | 'numbers' {
  // The first and last word may be incomplete.
  const words = sample.replace(/^\w{1,20}|\w{1,20}$/g, '')
  if (/\d\W/.test(words) && words.includes('\n') && !/[\p{L}\d]/u.test(words.replace(NUMBER, ''))) return 'numbers'
  const markCount = sample.replace(INLINE_CODE, '').match(CODE_MARK)?.length ?? 0
  const isProse = markCount <= Buffer.byteLength(sample) * MAX_PROSE_MARKS_PER_BYTE
  return isProse && SENTENCE_END_OR_LIST_ITEM.test(sample) ? 'prose' : 'code'
}

/** Whether real data could look like `sample`: anything but reasoning, white space, and a reply's running prose. */
export function isPossibleData(sample: string, blockKind: BlockKind): boolean {
  if (blockKind === 'reasoning' || !sample.trim()) return false
  const hasRows = sample.includes('\n') && !/\n\s*\n/.test(sample)
  return blockKind === 'arguments' || hasRows || classifyContent(sample) !== 'prose'
}

/** No span in a block of `blockKind` is cut below this `size`. */
export function getMinLimit(blockKind: BlockKind | undefined): number {
  return LIMITS.prose.minSize * (blockKind === 'arguments' ? ARGUMENTS_FACTOR : 1)
}

/** The `size` at which `span` is cut, unless it was requested or confirmed. */
export function getDefaultLimit(span: RepeatedSpan, sample: string, blockKind: BlockKind): number {
  const contentClass = classifyContent(sample)
  // In code and data, whatever changes is information, except the number of a list item or heading.
  const hasChangingData = span.hasNewText || (span.hasCounter && !NUMBERED_ITEM.test(sample))
  const isData = contentClass !== 'prose' || (blockKind === 'arguments' && span.hasCounter)
  if (isData && hasChangingData) return Infinity
  if (contentClass === 'numbers') return LIMITS.numbers.minSize
  const { copyCount, minSize, maxSize } = LIMITS[span.hasCounter ? 'numbered' : contentClass]
  const limit = Math.max(minSize, Math.min(copyCount * span.unitSize, maxSize), MIN_COPY_COUNT * span.unitSize)
  return blockKind === 'arguments' ? limit * ARGUMENTS_FACTOR : limit
}

export function getRequestedLimit(span: RepeatedSpan, request: string): number {
  const { copyCount, rangeEnd } = parseRequestedRepeats(request)
  const count = Math.max(copyCount, span.hasCounter ? rangeEnd : 0)
  return Math.min(count * span.unitSize * REQUEST_FACTOR, MAX_REQUESTED_SIZE)
}
