import { joinPatterns } from '../../utils/index.ts'

// Every repetition in this file is bounded, so a pass is linear.

/** Values that their format identifies as volatile. Each pattern starts with a digit, which keeps a full scan fast. */
const UNLABELLED_PATTERNS = [
  // Times of day with their date, and Unix times.
  /\d{4}[-/]\d\d[-/]\d\d[T _]\d\d[:_-]\d\d(?:[:_-]\d\d(?:[.,_]\d{1,9})?)?/,
  /\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?/,
  /1[6-9]\d{8}(?:\d{3}){0,3}(?:\.\d{1,9})?\b/,
  // Durations and speeds.
  /(?:\d{1,4}[hm]){0,2}\d{1,9}(?:\.\d{1,9})? ?(?:(?:[mnµμu]?s|secs?|seconds?|milliseconds?|mins?|minutes?|[kKMG]i?B\/s)\b|毫?秒)/,
  // A row of `ps aux`, from its pid to its command.
  /\d{1,7} {1,9}(?:\d{1,3}\.\d {1,9}){2}(?:\S{1,12} {1,9}){5}\d{1,5}:\d\d(?:\.\d\d)?/,
  // Memory addresses.
  /0x[\da-fA-F]{6,16}/,
]

/** Numbers and ids that their label identifies as volatile. */
const LABELLED_PATTERNS = [
  /\b(?:p?pid|process|thread|tid|goroutine|seed|attempt|retry|roundsStarted)(?:[ _]?id)?\W{1,4}\d{1,20}/,
  /(?:duration|\bdur|elapsed|took|latency|idle(?:[ _]?for)?|heartbeat|time(?:stamp|_?taken)?)(?:_?(?:ms|s|secs?|seconds))?\W{1,4}\d[\d.:]{0,20}/,
  /(?:request|req|trace|span|correlation|ray)[ _-]?id\W{1,4}[\w-]{4,64}/,
  /\(node:\d{1,9}|[a-z]\[\d{2,9}\]:|==\d{2,9}==|\] \d{1,9}#\d{1,9}:|@[\da-f]{6,8}\b/,
  /\d{3,9} (?:Segmentation|Killed|Aborted|Terminated)|\[\d{4,7}\] /,
  /(?:127\.0\.0\.1|localhost|\[::1\]):[3-6]\d{4}/,
  /\b(?:bash|pwsh)-[\da-f]{1,32}\b|background job [\w-]{1,64}|进程号?[ :：]?\d{1,9}/,
  /Showing lines \d{1,9}-\d{1,9}|Use offset=\d{1,9}/,
  // A temporary directory's name, and the generated names under it.
  /[\\/](?:te?mp|T)[\\/]{1,2}[\w.~-]{1,80}(?:[\\/]{1,2}[a-z_.-]{0,40}\d[\w.-]{0,80}){0,3}/,
  // UUIDs and other long ids.
  /\b[\da-f]{8}(?:(?:-[\da-f]{4}){3}-[\da-f]{12}|(?!\d{0,56}\b)[\da-f]{4,56})\b/,
]

/** Matches a value's first digit and captures the value. V8 scans for a leading `\d` three times faster than for `\b`. */
const UNLABELLED_VALUE = new RegExp(String.raw`\d(?<=\b(?=(${joinPatterns('', UNLABELLED_PATTERNS).source}))\d)`, 'g')
const LABELLED_VALUE = joinPatterns('gi', LABELLED_PATTERNS)

/** `LABELLED_VALUE` is slower, so it scans only this many characters at each end of a long result. */
const LABEL_SCAN_LENGTH = 2000

function stripUnlabelledValues(text: string): string {
  let stripped = ''
  let offset = 0
  UNLABELLED_VALUE.lastIndex = 0
  for (let match = UNLABELLED_VALUE.exec(text); match; match = UNLABELLED_VALUE.exec(text)) {
    stripped += text.slice(offset, match.index)
    offset = UNLABELLED_VALUE.lastIndex = match.index + (match[1] as string).length
  }
  return stripped + text.slice(offset)
}

/** Removes values that vary between identical runs. Keeps counts, sizes and percentages, which may show progress. */
export function stripVolatileText(text: string): string {
  const stripped = stripUnlabelledValues(text)
  if (stripped.length <= 2 * LABEL_SCAN_LENGTH) return stripped.replace(LABELLED_VALUE, '')
  const headEnd = stripped.lastIndexOf('\n', LABEL_SCAN_LENGTH) + 1
  const tailStart = stripped.indexOf('\n', stripped.length - LABEL_SCAN_LENGTH) + 1 || stripped.length
  return (
    stripped.slice(0, headEnd).replace(LABELLED_VALUE, '') +
    stripped.slice(headEnd, tailStart) +
    stripped.slice(tailStart).replace(LABELLED_VALUE, '')
  )
}
