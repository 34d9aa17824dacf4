import { hasKnownContent } from './changes.ts'
import { parsePatch } from './patch.ts'
import type { ShellEnvironment } from './shell/directories.ts'
import { parseScript } from './shell/parse.ts'
import { getShellOperations } from './shell/writes.ts'
import { LIMITS, toLimitExceeded, type LimitExceeded, type FileOperation, runWithinLimits } from './operations.ts'
import { getArgument, type ShellDialect, classifyTool } from './tools.ts'

export interface CallOperations {
  readonly operations: readonly FileOperation[]
}

const NO_OPERATIONS: CallOperations = { operations: [] }

/** A script that does not match writes no known content, so it is not parsed and no size limit applies to it. */
const WRITE_HINT_PATTERN = />|\btee\b|-content\b|\bout-file\b/i

export function getStringArgument(args: unknown, key: string): string | undefined {
  const value = getArgument(args, key)
  return typeof value === 'string' ? value : undefined
}

function parseEditorCall(args: unknown): FileOperation | undefined {
  const [path, command] = [getStringArgument(args, 'path'), getStringArgument(args, 'command')]
  const [fileText, oldText, newText] = [
    getStringArgument(args, 'file_text'),
    getStringArgument(args, 'old_str'),
    getStringArgument(args, 'new_str'),
  ]
  const afterLine = getArgument(args, 'insert_line')
  if (!path) return undefined
  if (command === 'create' && fileText !== undefined) return { kind: 'create', path, text: fileText }
  if (command === 'str_replace' && oldText)
    return { kind: 'replace', path, oldText, newText: newText ?? '', replacesAll: false, isVerbatim: true }
  if (command === 'insert' && newText !== undefined && typeof afterLine === 'number')
    return { kind: 'insert', path, text: newText, afterLine }
  return undefined
}

function parseWriteCall(args: unknown): FileOperation | undefined {
  const [path, content] = [getStringArgument(args, 'file_path'), getStringArgument(args, 'content')]
  return path && content !== undefined ? { kind: 'write', path, text: content, isExact: true } : undefined
}

function parseEditCall(args: unknown): FileOperation | undefined {
  const [path, oldText, newText] = [
    getStringArgument(args, 'file_path'),
    getStringArgument(args, 'old_string'),
    getStringArgument(args, 'new_string'),
  ]
  if (!path || !oldText || newText === undefined) return undefined
  return {
    kind: 'replace',
    path,
    oldText,
    newText,
    replacesAll: getArgument(args, 'replace_all') === true,
    isVerbatim: false,
  }
}

/** Invalid `args` yield no operation, so that DSH reports its own validation error to the model. */
const FILE_TOOL_PARSERS = new Map<string, (args: unknown) => FileOperation[] | FileOperation | undefined>([
  ['write', parseWriteCall],
  ['edit', parseEditCall],
  ['str_replace_editor', parseEditorCall],
  ['apply_patch', (args) => parsePatch(getStringArgument(args, 'input') ?? '')],
])

async function parseShellCall(args: unknown, dialect: ShellDialect, shell: ShellEnvironment) {
  const source = getStringArgument(args, 'command') ?? ''
  if (!WRITE_HINT_PATTERN.test(source)) return NO_OPERATIONS
  const commands = await parseScript(source, dialect)
  if ('exceededLimit' in commands) return commands
  const getOperations = (environment: ShellEnvironment) =>
    getShellOperations(commands, dialect, environment, getStringArgument(args, 'workdir'))
  try {
    // Most redirections (`make > log`) have no known content, and need no file system or shell query.
    const operations = await getOperations(createStaticEnvironment(shell.home))
    const hasText = operations.some(
      (operation) => hasKnownContent(operation) || operation.kind === 'write-unresolved-path',
    )
    return hasText ? { operations: await getOperations(shell) } : NO_OPERATIONS
  } catch (error) {
    return toLimitExceeded(error)
  }
}

/** Returns a non-persistent shell environment in which every directory exists and none is a symbolic link. */
export function createStaticEnvironment(home: string): ShellEnvironment {
  return { home, getStart: async (workdir) => ({ directory: workdir || '.' }), findDirectory: async (path) => path }
}

/** Derives the file operations of a `tool` call from `args`, without executing the call or reading a file.
 * Past the `writes` limit, the result has both `exceededLimit` and `operations`. */
export async function parseFileOperations(
  tool: string,
  args: unknown,
  shell: ShellEnvironment,
): Promise<CallOperations | (LimitExceeded & Partial<CallOperations>)> {
  const toolClass = classifyTool(tool, args)
  const parsedCall =
    toolClass.effect === 'shell'
      ? await parseShellCall(args, toolClass.dialect, shell)
      : runWithinLimits(() => ({ operations: [FILE_TOOL_PARSERS.get(tool)?.(args) ?? []].flat() }))
  const hasTooManyWrites = 'operations' in parsedCall && parsedCall.operations.length > LIMITS.writes
  return hasTooManyWrites ? { ...parsedCall, exceededLimit: 'writes' } : parsedCall
}
