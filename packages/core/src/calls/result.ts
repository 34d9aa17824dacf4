import { combineHashes, hashText, joinPatterns } from '../utils/index.ts'
import type { ParsedCall } from './call.ts'
import { computeMessageDigest, fingerprintResult, type ResultFingerprint } from './fingerprint/result.ts'
import { tokenizeWords } from './fingerprint/tokenize.ts'

export type FailureKind =
  /** An edit's old text is not in the file. */
  | 'edit-mismatch'
  /** Waiting cannot fix it: a missing program, a denied permission. */
  | 'permanent'
  /** It looks like something that is not ready yet. */
  | 'transient'
  | 'other'

/** The features of a call's result. They hold none of its text. */
export interface ResultFeatures {
  /** Equal for results that differ only in volatile text or line order. */
  readonly digest: number
  /** Like `digest`, but also ignores the words that quote the call. */
  readonly messageDigest: number
  /** The tool itself failed, so nothing ran. */
  readonly isError: boolean
  /** Set if `isError`, or if the result reports a failure. */
  readonly failure: FailureKind | undefined
  /** It reports on work that is still running. */
  readonly isRunning: boolean
  /** The command outlasted its timeout, and was killed or moved to the background. */
  readonly hasTimedOut: boolean
}

export interface ParsedResult {
  readonly features: ResultFeatures
  readonly fingerprint: ResultFingerprint
  /** Much of it was stripped as volatile. In a page of ids or timestamps, that was the content. */
  readonly isMostlyVolatile: boolean
  /** The job that the call started, or that its command was moved to. */
  readonly startedJobId: string | undefined
  /** The working directory that the call switched to. */
  readonly directory: string | undefined
}

const EDGE_LENGTH = 1000
/** A longer result is content, not a receipt or a rejection. */
const MAX_REPLY_LENGTH = 300
const MIN_STABLE_RATIO = 0.85

const FAILED_EXIT = /\[(?:exit code: -?[1-9]\d*|killed by signal: \w+|timed out after \d+ms)\]\s{0,9}$/
/** How `grep`, `test`, `kubectl auth can-i` and `systemctl is-active` answer no, which is not a failure. */
const NEGATIVE_ANSWER =
  /^(?:(?:\(no output\)|0|no|false|disabled)?\s{0,9}\[exit code: 1|inactive\s{0,9}\[exit code: 3)\]\s{0,9}$/
/** A pipe into `tail` hides the exit code. */
const FAILURE_REPORT =
  /\b[1-9]\d{0,5} (?:failed|failing)\b|^(?:FAIL|Traceback \(most|npm (?:ERR!|error))|: command not found$/m
/** Many tools and servers return an error as ordinary text. */
const ERROR_TEXT = joinPatterns('i', [
  /^\W{0,9}(?:error|fatal|failed|错误|失败)["']?[:：](?! ?(?:null|false|0|""))/,
  /^\{\s{0,9}"(?:(?:ok|success)": ?false|status": ?"(?:error|failed|forbidden)")/,
])
/** A short reply with a negation is a rejection, unless it reports an empty search, a clean check or a success. */
const NEGATION =
  /(?<![\w"'-])(?:no|not|cannot|unable|denied|refused|rejected|invalid|unknown|unauthorized|forbidden|expired|must|failed to) [a-z]|n't |\b(?:denied|refused|expired|is (?:closed|locked|disabled|required))\b|无法|不存在|不允许|拒绝|未(?:连接|登录|授权)/i
const SUCCESSFUL_NEGATION =
  /\bno (?:\w+ ){0,2}(?:found|results?|match\w*|errors?|issues?|problems?|warnings?|changes?|output|content|items|rows|records|entries|files|references|usages|diagnostics)\b|"(?:ok|success)": ?true/i
const PERMANENT_FAILURE =
  /\[exit code: 12[67]\]|command not found|is not recognized|permission denied|unauthori[sz]ed|forbidden|authentication (?:failed|required)|invalid (?:api.key|token|credentials|option|argument)|(?:unknown|unrecognized) (?:command|option|flag|argument)|no module named|cannot find module|syntax ?error|^usage:|权限不够|未找到命令/im
const TRANSIENT_FAILURE =
  /^(?:\(no output\)|\d{3})?\s{0,9}\[exit code|refused|reset|timed? ?out|unreachable|unavailable|resolve|connect|no (?:such file|response)|\b(?:50[234]|429|pending|queued|running|starting|waiting|progress|ready|yet|busy|lock(?:ed)?|later|again|retry)\b|超时|稍后|连接/i
/** The id in a receipt, labelled or too long to be a count. */
const RECEIPT_ID =
  /(?:\b|_|(?<=[a-z])(?=I))(?:[iI][dD]|ts|seq|msg|message)\W{1,4}[\w.-]{0,40}\d[\w.-]{0,40}|#\d{1,9}|\d{10,40}/g
const EDIT_MISMATCH = /old_str(?:ing)?\b.{0,2000}(?:not found|did not appear)|failed to find expected lines/is

const RUNNING_STATUS =
  /\b(?:status|state|phase|session)\W{1,4}(?:running|pending|queued|waiting|in.progress|processing|building|starting)\b|\bstill running\b|^\W{0,3}(?:running|pending|queued|in.progress)\W{0,4}$|(?:运行|进行|处理|排队)中/i
const RUNNING_WORD = /\b(?:running|stopping|pending|in_progress)\b/
const JOB_STATUS = /\[status: (\w+)[^\]\n]{0,200}\]\s{0,9}$/
const TIMEOUT_MARKER = /\[(?:timed out|still running) after \d+ms/
const STARTED_JOB = /(?:started|moved to) background job ([\w-]{1,64})/

function isRejection(text: string): boolean {
  return text.length <= MAX_REPLY_LENGTH && NEGATION.test(text) && !SUCCESSFUL_NEGATION.test(text)
}

function reportsFailure({ toolClass, isReadOnly }: ParsedCall, head: string, tail: string): boolean {
  if (toolClass.effect === 'may-change') return ERROR_TEXT.test(head) || (!toolClass.role && isRejection(head))
  if (toolClass.effect !== 'shell') return false
  if (FAILED_EXIT.test(tail)) return !NEGATIVE_ANSWER.test(head)
  if (isReadOnly) return false
  return (
    ERROR_TEXT.test(head) ||
    FAILURE_REPORT.test(tail) ||
    (head.length <= MAX_REPLY_LENGTH && PERMANENT_FAILURE.test(head))
  )
}

function classifyFailure({ writes }: ParsedCall, head: string, tail: string): FailureKind {
  if (writes && EDIT_MISMATCH.test(head + tail)) return 'edit-mismatch'
  if (PERMANENT_FAILURE.test(tail)) return 'permanent'
  return TRANSIENT_FAILURE.test(head) || TRANSIENT_FAILURE.test(tail) ? 'transient' : 'other'
}

function reportsRunning({ toolClass, isBlocking, writes, readsFiles }: ParsedCall, head: string, tail: string) {
  const { effect, role } = toolClass
  if (effect !== 'waits')
    return effect !== 'notes' && !writes && !readsFiles && head.length < EDGE_LENGTH && RUNNING_STATUS.test(head)
  const status = JOB_STATUS.exec(tail)?.[1]
  if (status) return RUNNING_WORD.test(status)
  // A terminal reports no status, and `wait_agent` reports only that there is no agent to wait for.
  return isBlocking ? !head.includes('noProgress') : role === 'terminal-reader' || RUNNING_WORD.test(head + tail)
}

/** A call that sends or creates something gets a new id each time. */
function stripReceiptIds({ mayChange, isStep }: ParsedCall, text: string): string {
  return mayChange && !isStep && text.length <= EDGE_LENGTH ? text.replace(RECEIPT_ID, '') : text
}

export function parseResult(call: ParsedCall, text: string, isError: boolean): ParsedResult {
  const [head, tail] = [text.slice(0, EDGE_LENGTH), text.slice(-EDGE_LENGTH)]
  const startedJobId = call.readsFiles ? undefined : STARTED_JOB.exec(tail)?.[1]
  const isFailure = isError || reportsFailure(call, head, tail)
  const isRunning = !isError && startedJobId === undefined && reportsRunning(call, head, tail)
  const fingerprint = fingerprintResult(isFailure || isRunning ? text : stripReceiptIds(call, text))
  const toolWords = tokenizeWords(call.tool.slice(0, EDGE_LENGTH))
  // A tool's own error differs in numbers only where it points into the call, as in "at position 57".
  const isQuoted = (word: string) =>
    call.normalized.wordHashes.has(hashText(word)) || toolWords.includes(word) || (isError && /^\d/.test(word))
  return {
    features: {
      digest: combineHashes(fingerprint.digest, Number(isError)),
      messageDigest: computeMessageDigest(fingerprint, isQuoted),
      isError,
      failure: isFailure ? classifyFailure(call, head, tail) : undefined,
      isRunning,
      hasTimedOut: call.toolClass.effect === 'shell' && TIMEOUT_MARKER.test(tail),
    },
    fingerprint,
    isMostlyVolatile: fingerprint.text.length < text.length * MIN_STABLE_RATIO,
    startedJobId,
    directory: call.toolClass.role === 'directory-change' && !isError ? text : undefined,
  }
}
