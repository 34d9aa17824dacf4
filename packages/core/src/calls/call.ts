import { hashText, isRecord, SECOND } from '../utils/index.ts'
import { type ArgumentValue, fingerprintCall } from './fingerprint/call.ts'
import { type NormalizedCall, normalizeCall } from './fingerprint/normalize.ts'
import { createStaticEnvironment, parseFileOperations } from './parse-call.ts'
import { getShellEffects, type ShellEffects } from './shell/effects.ts'
import { classifyTool, getArgument, type ToolClass } from './tools.ts'

export interface WrittenFile {
  readonly path: string
  /** Hash of the base name without its digits, so equal for `debug_1.js` and `debug_2.js`. */
  readonly nameDigest: number
  readonly isOverwrite: boolean
  /** For a replacement, the hashes of its old and new text. */
  readonly replacement?: { readonly oldDigest: number; readonly newDigest: number }
}

/** The features of a tool call that are known before it runs. */
export interface ParsedCall {
  readonly tool: string
  readonly toolClass: ToolClass
  /** Equal for the same tool and arguments. It omits `jobId`, which is random. */
  readonly digest: number
  readonly normalized: NormalizedCall
  /** Identifies what the call runs, without the writes around it: `npm test` in `sed -i … && npm test`. */
  readonly checkDigest: number
  /** Identifies its writes, without what it runs after them. */
  readonly writeDigest: number
  /** The `nameDigest` of each file that it reads by name or passes to a program. */
  readonly namedFiles: readonly number[]
  readonly writtenFiles: readonly WrittenFile[]
  readonly jobId: string | undefined
  /** The sleep that it asks for; 0 if the duration is unknown, and `undefined` if it does not sleep. */
  readonly sleepMs: number | undefined
  readonly exceedsMaxDepth: boolean
  readonly writes: boolean
  readonly isReadOnly: boolean
  /** Its result is file content, and so never the status of a job. */
  readonly readsFiles: boolean
  /** It runs a tool or a program whose effects are unknown. */
  readonly mayChange: boolean
  /** It only prints literal text. */
  readonly isNoOp: boolean
  /** It waits until a job ends or a timeout expires. */
  readonly isBlocking: boolean
  /** It starts a subagent or a background job. */
  readonly startsWorker: boolean
  readonly runsTests: boolean
  /** It asks for the next item of a sequence: a debugger's step, the next page. */
  readonly isStep: boolean
}

const SLEEP_TOOL = /(?:^|[_.-])(?:sleep|wait|delay|pause)(?:$|[_.A-Z-])/
const SLEEP_IN_CODE = /\bsleep\(([\d.]*)|\bsetTimeout\((?:[^,\n]{0,80}, ?([\d_]+))?/
const STEP_WORD = /(?:^|[\W_])(?:next|step|continue|scroll|more)(?:$|[\W_])/i
const TEST_WORD = /\b(?:\w{0,4}tests?|jest|mocha|r?spec|phpunit)\b/
const NO_OP_CODE = /^\s*(?:return|(?:console\.log|print)\()\s*(?:"[^"\n]*"|'[^'\n]*'|`[^`$]*`|\d+|true|null)?[\s);]*$/
const INLINE_SCRIPT = /^(?:python3? -c|node -e) (["'])(.{1,500})\1$/
const FILE_NAME = /^[^\s=]{1,200}\.[a-z]\w{0,4}$/i
const LOG_PATH = /\.(?:log|out|err)$|^\/tmp\//

/** Two writes that differ are never equivalent, so longer text is not tokenized. */
const MAX_WRITTEN_TEXT_LENGTH = 500
/** The length of `namedFiles` and of `writtenFiles`, which the rules compare pairwise. */
const MAX_FILE_COUNT = 50

const hashFileName = (path: string) => hashText(path.replace(/^.*[\\/]/s, '').replace(/\d+/g, ''))

function abbreviateValue(value: ArgumentValue): ArgumentValue {
  const { text, digest } = value
  if (text.length <= MAX_WRITTEN_TEXT_LENGTH) return value
  return { ...value, text: `${text.slice(0, MAX_WRITTEN_TEXT_LENGTH / 2)} ${digest}` }
}

/** `make > build1.log` and `make > build2.log` have the same target. */
function removeLogPaths(value: ArgumentValue, script: ShellEffects | undefined): ArgumentValue {
  const logPath = script?.capturePaths.find((path) => LOG_PATH.test(path))
  return logPath ? { ...value, text: value.text.replaceAll(logPath, '') } : value
}

function parseSleepMs(tool: string, args: unknown, code: unknown): number | undefined {
  if (SLEEP_TOOL.test(tool)) {
    const amount = Object.values(isRecord(args) ? args : {}).find((value) => typeof value === 'number') ?? 0
    // The unit is not declared, so a large amount is taken as milliseconds.
    return amount >= 500 ? amount : amount * SECOND
  }
  const match = typeof code === 'string' ? SLEEP_IN_CODE.exec(code) : null
  if (!match) return undefined
  return (match[1] ? Number(match[1]) * SECOND : Number(match[2]?.replaceAll('_', ''))) || 0
}

async function parseWrittenFiles(tool: string, args: unknown): Promise<Omit<WrittenFile, 'nameDigest'>[]> {
  const parsed = await parseFileOperations(tool, args, createStaticEnvironment(''))
  return (parsed.operations ?? []).map((operation) => ({
    path: operation.path,
    isOverwrite: operation.kind === 'write' || operation.kind === 'create',
    ...(operation.kind === 'replace' && {
      replacement: { oldDigest: hashText(operation.oldText), newDigest: hashText(operation.newText) },
    }),
  }))
}

function hashChecks({ checks, directories }: ShellEffects, workdir: unknown): number {
  const words = [String(workdir), ...directories, ...checks.flat()]
  return words.reduce((digest, word) => hashText(word, digest), 0)
}

/** Asynchronous only because the shell parser loads on first use. */
export async function parseCall(tool: string, args: unknown): Promise<ParsedCall> {
  const toolClass = classifyTool(tool, args)
  const { effect, role } = toolClass
  const getString = (key: string) => {
    const value = getArgument(args, key)
    return typeof value === 'string' ? value : undefined
  }
  const [command, jobId] = [getString('command'), getString('job_id')]
  const ignoredArguments = jobId === undefined ? toolClass.ignoredArguments : [...toolClass.ignoredArguments, 'job_id']
  const { digest, values, exceedsMaxDepth } = fingerprintCall(tool, args, ignoredArguments)
  const script =
    toolClass.effect === 'shell' && command !== undefined
      ? await getShellEffects(command, toolClass.dialect)
      : undefined
  const code = effect === 'code' ? getString('code') : command
  const isBackground = getArgument(args, 'run_in_background') === true
  const writes = effect === 'changes' || script?.writes === true
  const inlineCode = effect === 'code' ? code : INLINE_SCRIPT.exec(command ?? '')?.[2]
  const isNoOp = script?.isNoOp || (inlineCode !== undefined && inlineCode.length < 500 && NO_OP_CODE.test(inlineCode))
  const comparedValues = values?.map((value) => (writes ? abbreviateValue(value) : removeLogPaths(value, script)))
  const sleepMs = script?.sleepMs ?? (effect === 'waits' || writes ? undefined : parseSleepMs(tool, args, code))
  const checkWords = script?.checks.flat() ?? []
  const writtenFiles = effect === 'changes' ? await parseWrittenFiles(tool, args) : (script?.writtenFiles ?? [])
  const readPaths = script?.readsFiles ? (command?.split(/\s+/, 20) ?? []) : [getString('file_path') ?? '']
  return {
    tool,
    toolClass,
    digest,
    normalized: comparedValues
      ? normalizeCall(tool, comparedValues, script)
      : { digest, shapeDigest: digest, prose: '', wordHashes: new Set() },
    checkDigest: script && checkWords.length > 0 ? hashChecks(script, getString('workdir')) : digest,
    writeDigest: script?.writeDigest ?? digest,
    namedFiles: [...checkWords, ...(writes ? [] : readPaths)]
      .filter((word) => FILE_NAME.test(word))
      .slice(0, MAX_FILE_COUNT)
      .map(hashFileName),
    writtenFiles: writtenFiles
      .slice(0, MAX_FILE_COUNT)
      .map((file) => ({ ...file, nameDigest: hashFileName(file.path) })),
    jobId,
    sleepMs: isBackground ? undefined : sleepMs,
    exceedsMaxDepth,
    writes,
    isReadOnly: effect === 'reads' || script?.isReadOnly === true,
    readsFiles: role === 'file-reader' || script?.readsFiles === true,
    // Stopping a job changes nothing that a later call could depend on.
    mayChange: script ? !script.isReadOnly : (effect === 'may-change' || effect === 'code') && jobId === undefined,
    isNoOp,
    isBlocking: effect === 'waits' && (SLEEP_TOOL.test(tool) || getArgument(args, 'wait') === true),
    startsWorker: role === 'delegation' || isBackground,
    runsTests: checkWords.some((word) => word.length < 200 && TEST_WORD.test(word)),
    isStep:
      effect === 'may-change' &&
      [tool, ...(values ?? []).map(({ text }) => text)].some((text) => text.length < 80 && STEP_WORD.test(text)),
  }
}
