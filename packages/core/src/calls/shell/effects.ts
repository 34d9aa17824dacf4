import { combineHashes, HOUR, hashText, MINUTE, SECOND } from '../../utils/index.ts'
import type { ShellDialect } from '../tools.ts'
import { parseScript } from './parse.ts'
import { classifyProgram } from './programs.ts'
import { type ShellCommand, isRegularFilePath } from './script.ts'

/** What a script does, as far as its text shows. */
export interface ShellEffects {
  /** It edits, installs or commits. Creating a directory or capturing a program's output is incidental, not a write. */
  readonly writes: boolean
  /** Every command is classified as `reads` or `sleeps`. */
  readonly isReadOnly: boolean
  /** It only prints the content of files. */
  readonly readsFiles: boolean
  /** It only prints literal text, or does nothing. */
  readonly isNoOp: boolean
  /** The total of its sleeps; 0 if their duration is not literal, and `undefined` if it has none. */
  readonly sleepMs: number | undefined
  readonly writtenFiles: readonly { readonly path: string; readonly isOverwrite: boolean }[]
  /** Hash of the commands that write. */
  readonly writeDigest: number
  /** The files that capture a program's output. */
  readonly capturePaths: readonly string[]
  /** The words of each command with unknown effects, such as `npm test` or `./deploy.sh`. */
  readonly checks: readonly (readonly string[])[]
  /** The arguments of its `cd` commands. */
  readonly directories: readonly string[]
}

const UNKNOWN_EFFECTS: ShellEffects = {
  writes: false,
  isReadOnly: false,
  readsFiles: false,
  isNoOp: false,
  sleepMs: undefined,
  writtenFiles: [],
  writeDigest: 0,
  capturePaths: [],
  checks: [],
  directories: [],
}

const NO_OP_PROGRAM = /^(?::|true|echo|printf|write-(?:host|output))$/
const FILE_READER = /^(?:cat|cd|[ef]?grep|rg|sed|awk|head|tail|nl|get-content|select-string)$/
const INCIDENTAL_WRITER = /^(?:mkdir|md)$/
const PIPE_WRITER = /^(?:tee|tee-object|out-file)$/
const LAST_ARGUMENT_WRITER = /^(?:g?sed|perl|tee|cp|mv|rm)$/
/** A group's commands share one pipe; only its last sources are read, which keeps the cost linear. */
const MAX_PIPE_SOURCE_COUNT = 4
const SLEEP_UNITS: Record<string, number> = { '': SECOND, s: SECOND, m: MINUTE, h: HOUR }

function getWords({ args, input, name }: ShellCommand): string[] {
  const words = args.map((arg) => arg.text)
  if (input && 'text' in input && /^(?:python3?|py|node)$/.test(name)) words.push(input.text)
  return words
}

const getPipeSources = ({ input }: ShellCommand) => (Array.isArray(input) ? input.slice(-MAX_PIPE_SOURCE_COUNT) : [])

/** @param digests The hashes of the earlier commands. */
function hashCommand(command: ShellCommand, digests: ReadonlyMap<ShellCommand, number>): number {
  const { name, args, outputs, input } = command
  const seed = getPipeSources(command).reduce((digest, source) => combineHashes(digest, digests.get(source) ?? 0), 0)
  const words = [...args, ...outputs.map(({ path }) => path), ...(input && 'text' in input ? [input] : [])]
  return words.reduce((digest, { text }) => hashText(text, digest), hashText(name, seed))
}

function parseSleepMs(words: readonly string[]): number {
  const [, amount, unit = ''] = words.map((word) => /^(\d*\.?\d+)([smh]?)$/.exec(word)).find(Boolean) ?? []
  return Number(amount ?? 0) * (/^-m/i.test(words[0] ?? '') ? 1 : (SLEEP_UNITS[unit] ?? SECOND))
}

/** A script that exceeds a parser limit has unknown effects. */
export async function getShellEffects(source: string, dialect: ShellDialect): Promise<ShellEffects> {
  const commands = await parseScript(source, dialect)
  if ('exceededLimit' in commands) return UNKNOWN_EFFECTS
  const programs = new Set<ShellCommand>()
  /** The commands whose output comes from one of `programs`, directly or through a pipe. */
  const outputCommands = new Set<ShellCommand>()
  const digests = new Map<ShellCommand, number>()
  const writtenFiles: ShellEffects['writtenFiles'][number][] = []
  const capturePaths: string[] = []
  let sleepMs: number | undefined
  let writes = false
  let writeDigest = 0
  let isReadOnly = true
  for (const command of commands) {
    const { name, outputs } = command
    const words = getWords(command)
    const effect = classifyProgram(name, words)
    const digest = hashCommand(command, digests)
    digests.set(command, digest)
    if (effect === 'unknown') programs.add(command)
    if (effect === 'unknown' || getPipeSources(command).some((source) => outputCommands.has(source)))
      outputCommands.add(command)
    if (effect === 'sleeps') sleepMs = (sleepMs ?? 0) + parseSleepMs(words)
    const files = outputs
      .filter(({ path }) => isRegularFilePath(path))
      .map(({ path, append }) => ({ path: path.text, isOverwrite: !append }))
    if (effect !== 'unknown' && effect !== 'writes' && files.length === 0) continue
    isReadOnly = false
    const isCapture = (effect !== 'writes' || PIPE_WRITER.test(name)) && outputCommands.has(command)
    if (effect === 'writes' && LAST_ARGUMENT_WRITER.test(name))
      files.push({ path: words.at(-1) ?? '', isOverwrite: name === 'tee' && !words.includes('-a') })
    if (isCapture) capturePaths.push(...files.map(({ path }) => path))
    else if (!INCIDENTAL_WRITER.test(name)) {
      writes = true
      writeDigest = combineHashes(writeDigest, digest)
      writtenFiles.push(...files)
    }
  }
  return {
    writes,
    isReadOnly,
    readsFiles: isReadOnly && commands.every(({ name }) => FILE_READER.test(name)),
    isNoOp:
      isReadOnly && commands.every(({ name, args }) => NO_OP_PROGRAM.test(name) && args.every((arg) => arg.isLiteral)),
    sleepMs,
    writtenFiles,
    writeDigest,
    capturePaths,
    checks: [...programs].map((command) => [command.name, ...getWords(command)]),
    directories: commands.flatMap((command) => (command.name === 'cd' ? getWords(command) : [])),
  }
}
