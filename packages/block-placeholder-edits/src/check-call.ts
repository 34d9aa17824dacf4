import { createHash } from 'node:crypto'
import {
  classifyTool,
  computeFileChanges,
  createGlobMatcher,
  type FileOperation,
  getWrittenPaths,
  LIMITS,
  type LimitName,
  parseFileOperations,
  type ShellEnvironment,
  stableStringify,
} from '@dsh-bridle/core/calls'
import type { Workspace, WorkspaceFile } from '@dsh-bridle/core/host'
import {
  type CheckOptions,
  checkChange,
  compileExtraPatterns,
  isHarmlessEdit,
  type TextSize,
} from '@dsh-bridle/core/placeholders'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { type LoadedFile, loadOriginalFiles } from './original-files.ts'
import type { EditGuardSettings } from './settings.ts'
import { createLimitVerdict, createViolation, type EditViolation, findViolation, isDenial } from './violations.ts'

export interface ViolationReport {
  readonly violations: readonly EditViolation[]
  /** SHA-256 of the call's arguments and the files' content; equal for an identical retry on unchanged files. */
  readonly digest: string
}

export interface CallCheckResult {
  /** The violations that deny the call. */
  readonly report?: ViolationReport | undefined
  /** The violations that let it through with a backup and a notice. */
  readonly notices?: readonly EditViolation[] | undefined
}

/** What a conversation's earlier changes mean for a change to the file at `realPath`. */
export interface EditHistory {
  getTaskStartSize(realPath: string): TextSize | undefined
  getOtherFileTexts(realPath: string): string[]
}

interface CheckedCall {
  readonly name: string
  readonly arguments: unknown
}

async function compileRules(settings: EditGuardSettings) {
  const options: CheckOptions = {
    ...settings,
    maskSecrets,
    extraPatterns: await compileExtraPatterns(settings.extraPatterns),
  }
  return { options, matchesIgnoreGlob: await createGlobMatcher(settings.ignore) }
}

const compiledRules = new WeakMap<EditGuardSettings, ReturnType<typeof compileRules>>()

export function getCompiledRules(settings: EditGuardSettings) {
  const rules = compiledRules.get(settings) ?? compileRules(settings)
  compiledRules.set(settings, rules)
  return rules
}

export function computeDigest({ name, arguments: args }: CheckedCall, files: readonly LoadedFile[] = []): string {
  // A model adds `sandbox_permissions` after a sandbox denial; the change is the same.
  const ignoredKeys = [...classifyTool(name, args).ignoredArguments, 'sandbox_permissions']
  // No write tool declares an object parameter, and DSH ignores undeclared ones, which may be nested arbitrarily deep.
  const comparedArguments = Object.entries(args as object).filter(
    ([key, value]) => typeof value !== 'object' && !ignoredKeys.includes(key),
  )
  const fileStates = files.map(({ source, text }) => [source.key, text ?? source.stats?.version])
  const digestInput = [name, Object.fromEntries(comparedArguments), fileStates]
  return createHash('sha256').update(stableStringify(digestInput)).digest('hex')
}

function reportExceededLimit(call: CheckedCall, limit: LimitName, files?: readonly LoadedFile[]): CallCheckResult {
  const verdict = createLimitVerdict(limit, LIMITS[limit])
  const violations = files?.map(({ source, exists }) => createViolation(source.path, verdict, source, exists)) ?? [
    createViolation(call.name, verdict, undefined, true),
  ]
  return violations.length > 0 ? { report: { violations, digest: computeDigest(call, files) } } : {}
}

/** Fast path: reading the file costs several times as much as checking `operation` alone. */
function canSkipFileRead(operation: FileOperation, { extraPatterns }: EditGuardSettings): boolean {
  if (operation.kind !== 'replace' || operation.replacesAll || extraPatterns.length > 0) return false
  return isHarmlessEdit(operation.path, operation.oldText, operation.newText)
}

/** Past the `writes` limit, selects the operations on each file that receives a placeholder, so that no retry passes it. */
function selectPlaceholderOperations(operations: readonly FileOperation[], options: CheckOptions): FileOperation[] {
  const hasPlaceholder = (operation: FileOperation) => {
    const addedLines = operation.kind === 'patch' ? operation.hunks.flatMap(({ newLines }) => newLines) : []
    const after = 'text' in operation ? operation.text : addedLines.join('\n')
    return (
      checkChange({ path: operation.path, before: undefined, after, isWholeFile: false }, options).rule ===
      'placeholder'
    )
  }
  const paths = new Set(
    operations
      .filter(hasPlaceholder)
      .slice(0, LIMITS.writes)
      .map(({ path }) => path),
  )
  return operations.filter(({ path }) => paths.has(path))
}

async function checkOperations(
  call: CheckedCall,
  operations: readonly FileOperation[],
  workspace: Workspace,
  settings: EditGuardSettings,
  history: EditHistory | undefined,
): Promise<CallCheckResult> {
  if (operations.every((operation) => canSkipFileRead(operation, settings))) return {}
  const { options, matchesIgnoreGlob } = await getCompiledRules(settings)
  const isIgnored = (file: WorkspaceFile) => matchesIgnoreGlob(file.path, file.absolutePath)
  const files = await loadOriginalFiles(getWrittenPaths(operations), workspace, isIgnored)
  const checkedFiles = [...new Set(files.values())].filter(({ source }) => !isIgnored(source))
  const changes = computeFileChanges(operations, files)
  if ('exceededLimit' in changes) return reportExceededLimit(call, changes.exceededLimit, checkedFiles)

  const allViolations = changes.flatMap((change) => {
    const source = change.file?.source
    const path = source?.path ?? change.path
    if (matchesIgnoreGlob(path, source?.absolutePath)) return []
    const getOtherFileTexts = () => [
      ...changes.filter(({ file }) => file !== change.file).map(({ after }) => after),
      ...((source && history?.getOtherFileTexts(source.realPath)) ?? []),
    ]
    const taskStartSize = source?.stats && history?.getTaskStartSize(source.realPath)
    return findViolation(change, path, options, { taskStartSize, getOtherFileTexts }) ?? []
  })
  const violations = allViolations.filter(isDenial)
  return {
    report: violations.length > 0 ? { violations, digest: computeDigest(call, checkedFiles) } : undefined,
    notices: allViolations.filter((violation) => !isDenial(violation)),
  }
}

/** Checks the file changes that `call` would make. Reads files from `workspace`, and writes none. */
export async function checkCall(
  call: CheckedCall,
  workspace: Workspace,
  settings: EditGuardSettings,
  shell: ShellEnvironment,
  history?: EditHistory,
): Promise<CallCheckResult> {
  const parsedCall = await parseFileOperations(call.name, call.arguments, shell)
  if (!('exceededLimit' in parsedCall))
    return checkOperations(call, parsedCall.operations, workspace, settings, history)
  const operations = selectPlaceholderOperations(
    parsedCall.operations ?? [],
    (await getCompiledRules(settings)).options,
  )
  const result = await checkOperations(call, operations, workspace, settings, history)
  return result.report ? result : reportExceededLimit(call, parsedCall.exceededLimit)
}
