import { createBudget, type FileOperation } from '../operations.ts'
import type { ShellDialect } from '../tools.ts'
import { DirectoryTracker, type ShellEnvironment } from './directories.ts'
import { evaluateOutput } from './output.ts'
import { type ShellCommand, isRegularFilePath, type ShellWord } from './script.ts'

const TRANSFER_KINDS = new Map<string, 'move' | 'copy'>([
  ['mv', 'move'],
  ['move-item', 'move'],
  ['cp', 'copy'],
  ['copy-item', 'copy'],
])

/** `: > server.log` is the idiom for truncating a log file. */
const isLogTruncation = (path: ShellWord, text: ShellWord) => text.text === '' && path.text.endsWith('.log')

/** Returns the file operations of `commands` in execution order. */
export async function getShellOperations(
  commands: readonly ShellCommand[],
  dialect: ShellDialect,
  environment: ShellEnvironment,
  workdir: string | undefined,
): Promise<FileOperation[]> {
  const operations: FileOperation[] = []
  const directoryTracker = new DirectoryTracker(environment, workdir, dialect)
  const stdoutByCommand = new Map<ShellCommand, ShellWord>()
  const consumeTextBudget = createBudget('script-length')
  const consumePipeBudget = createBudget('work')

  async function addWrite(
    { scope, conditional }: ShellCommand,
    target: ShellWord,
    content: ShellWord | undefined,
    append: boolean,
  ) {
    if (!isRegularFilePath(target)) return
    const paths = await directoryTracker.resolvePaths(target, scope)
    if (!content || isLogTruncation(target, content)) {
      for (const path of paths) if (path) operations.push({ kind: 'write-unknown-content', path, append })
      return
    }
    const { text } = content
    consumeTextBudget(text.length)
    for (const path of paths) {
      if (path)
        operations.push({ kind: append ? 'append' : 'write', path, text, isExact: content.isLiteral && !conditional })
      else operations.push({ kind: 'write-unresolved-path', path: target.text, text, append })
    }
  }

  async function addTransfer({ name, args, scope }: ShellCommand): Promise<void> {
    const kind = TRANSFER_KINDS.get(name)
    const operands = kind ? args.filter((arg) => !arg.text.startsWith('-')) : []
    if (!kind || operands.length !== 2) return
    const [sources = [], destinations = []] = await Promise.all(
      operands.map((word) => directoryTracker.resolvePaths(word, scope)),
    )
    // An absolute operand has one path; a relative one has a path for each possible working directory.
    for (let index = 0; index < Math.max(sources.length, destinations.length); index++) {
      const [path, destination] = [sources[index % sources.length], destinations[index % destinations.length]]
      if (path && destination) operations.push({ kind, path, destination })
    }
  }

  function getPipedInput(sources: readonly ShellCommand[]): ShellWord | undefined {
    consumePipeBudget(sources.length)
    const texts = sources.flatMap((source) => stdoutByCommand.get(source) ?? [])
    if (texts.length === 0) return undefined
    const text = texts.reduce((joined, word) => joined + word.text, '')
    consumePipeBudget(text.length)
    return { text, isLiteral: texts.length === sources.length && texts.every((word) => word.isLiteral) }
  }

  for (const command of commands) {
    const { input, outputs } = command
    const { text, fileWrite } = evaluateOutput(command, Array.isArray(input) ? getPipedInput(input) : input, dialect)
    if (fileWrite) for (const path of fileWrite.paths) await addWrite(command, path, fileWrite.text, fileWrite.append)
    const stdout = outputs.findLast((output) => output.isStdout)
    for (const output of outputs)
      await addWrite(command, output.path, output === stdout ? text : undefined, output.append)
    if (text && !stdout) stdoutByCommand.set(command, { ...text, isLiteral: text.isLiteral && !command.conditional })
    await addTransfer(command)
    await directoryTracker.trackCommand(command)
  }
  return operations
}
