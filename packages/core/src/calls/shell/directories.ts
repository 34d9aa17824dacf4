import { posix } from 'node:path'
import { createBudget } from '../operations.ts'
import type { ShellDialect } from '../tools.ts'
import type { ShellCommand, ShellScope, ShellWord } from './script.ts'

/** Linux's PATH_MAX. The bound keeps the cost of a long `cd` sequence linear. */
const MAX_PATH_LENGTH = 4096

/** With more possible working directories than this, the working directory counts as unresolved. */
const MAX_DIRECTORY_COUNT = 8

const CD_COMMANDS = new Set(['cd', 'chdir', 'set-location', 'sl'])
const PUSHD_COMMANDS = new Set(['pushd', 'push-location'])
const POPD_COMMANDS = new Set(['popd', 'pop-location'])

/** Programs that may create a directory named after one of their operands. */
const CREATES_DIRECTORY = /^(?:mkdir|md|new-item|ni|mv|move-item|cp|copy-item|ln|git)$/

/**
 * A script's initial state. A path is absolute, relative to the conversation's directory, or `undefined` if unknown.
 */
export interface ShellStart {
  readonly directory: string | undefined
  /** The target of `cd -`. */
  readonly previousDirectory?: string | undefined
}

/** The properties of the executing shell that path resolution depends on. */
export interface ShellEnvironment {
  readonly home: string
  /** Called at most once, and only for a relative path. `workdir` is the call's argument of that name. */
  getStart(workdir: string | undefined, dialect: ShellDialect): Promise<ShellStart>
  /** Returns `path` with symbolic links resolved, or `undefined` unless it is a directory. */
  findDirectory(path: string): Promise<string | undefined>
}

/** `path` is absolute, relative to the script's initial directory, or `undefined` if known only at run time. */
interface DirectoryState {
  readonly path: string | undefined
  readonly previous?: string | undefined
  readonly pushedFrom?: DirectoryState | undefined
}

interface ScopeState {
  /** Each possible working directory; there are several after a `cd` that may not run. */
  readonly directories: readonly DirectoryState[]
  /** At command index `end`, the earlier `state` applies again: alone if the `cd` failed, else as an alternative. */
  readonly rollback?: { readonly end: number; readonly hasFailed: boolean; readonly state: ScopeState } | undefined
}

const INITIAL_DIRECTORY: DirectoryState = { path: '.' }
const UNRESOLVED_DIRECTORY: DirectoryState = { path: undefined }

const isAbsolute = (path: string) => /^(?:[a-z]:)?[/\\]/i.test(path)

/** Removes `.` and `..` segments lexically, as `cd` does, and keeps the two slashes of a UNC path. */
const normalizePath = (path: string) =>
  (path.startsWith('//') ? '/' : '') + posix.normalize(path).replace(/(?<=[^:])\/$/, '')

function joinPath(directory: string | undefined, path: string): string | undefined {
  if (isAbsolute(path)) return path
  if (directory === undefined || directory.length > MAX_PATH_LENGTH) return undefined
  return directory === '.' ? path : `${directory}/${path}`
}

function mergeDirectories(directories: readonly DirectoryState[]): readonly DirectoryState[] {
  const distinct = [...Map.groupBy(directories, ({ path }) => path).values()].flatMap((group) => group.slice(0, 1))
  return distinct.length > MAX_DIRECTORY_COUNT ? [UNRESOLVED_DIRECTORY] : distinct
}

/** Tracks a script's working directory. Pass each command to `trackCommand` in order, after resolving its paths. */
export class DirectoryTracker {
  readonly #states = new Map<ShellScope, ScopeState>()
  /** Base names of the directories that earlier commands may have created. */
  readonly #createdNames = new Set<string>()
  readonly #lookups = new Map<string, Promise<string | undefined>>()
  readonly #consumeLookupBudget = createBudget('directories')
  readonly #environment: ShellEnvironment
  readonly #workdir: string | undefined
  readonly #dialect: ShellDialect
  #start: Promise<ShellStart> | undefined
  #commandIndex = 0

  constructor(environment: ShellEnvironment, workdir: string | undefined, dialect: ShellDialect) {
    this.#environment = environment
    this.#workdir = workdir
    this.#dialect = dialect
  }

  /** Returns the file that `word` names from each possible working directory. */
  async resolvePaths(word: ShellWord, scope: ShellScope): Promise<(string | undefined)[]> {
    const paths = new Set<string | undefined>()
    for (const directoryState of this.#getState(scope).directories) {
      const isRelative = this.#joinWord(UNRESOLVED_DIRECTORY, word) === undefined
      const directory = isRelative && word.isLiteral ? await this.#resolveDirectory(directoryState.path) : undefined
      const path = this.#joinWord({ path: directory }, word)
      paths.add(path && this.#dialect === 'bash' ? await this.#resolveParentSegments(path) : path)
    }
    return [...paths]
  }

  async trackCommand(command: ShellCommand): Promise<void> {
    const { name, args } = command
    if (CD_COMMANDS.has(name) || PUSHD_COMMANDS.has(name) || POPD_COMMANDS.has(name))
      await this.#changeDirectory(command)
    else if (CREATES_DIRECTORY.test(name))
      for (const { text } of args) for (const part of text.split(/[/\\{},]|\.git$/)) this.#createdNames.add(part)
    this.#commandIndex++
  }

  async #changeDirectory(command: ShellCommand): Promise<void> {
    const { scope, branch, dependents } = command
    const state = this.#getState(scope)
    const destinations: DirectoryState[] = []
    const unchangedDirectories: DirectoryState[] = []
    for (const origin of state.directories) {
      const destination = await this.#getDestination(origin, command)
      const exists = await this.#mayExist(destination.path)
      if (exists) destinations.push(destination)
      else unchangedDirectories.push(origin)
    }
    const hasFailed = destinations.length === 0
    if (!hasFailed) {
      const isNewBranch = branch !== undefined && branch.end !== state.rollback?.end
      const rollback = isNewBranch ? { end: branch.end, hasFailed, state } : state.rollback
      this.#states.set(scope, { directories: mergeDirectories([...destinations, ...unchangedDirectories]), rollback })
    } else if (dependents) {
      // These commands run only if the directory exists after all, as when a script or an archive creates it.
      const directories = await Promise.all(state.directories.map((origin) => this.#getDestination(origin, command)))
      this.#states.set(scope, { directories, rollback: { end: dependents.end, hasFailed, state } })
    }
  }

  async #getDestination(origin: DirectoryState, { name, args }: ShellCommand): Promise<DirectoryState> {
    if (POPD_COMMANDS.has(name)) return origin.pushedFrom ?? UNRESOLVED_DIRECTORY
    const target = args.find((arg) => !/^-./.test(arg.text)) ?? { text: '~', isLiteral: true }
    let path = this.#joinWord(origin, target)
    if (target.text === '-')
      path = origin === INITIAL_DIRECTORY ? (await this.#getStart()).previousDirectory : origin.previous
    else if (args[0]?.text === '-P') path = (await this.#findDirectory(await this.#joinStart(path))) ?? path
    return {
      path: path && normalizePath(path),
      previous: origin.path,
      pushedFrom: PUSHD_COMMANDS.has(name) ? origin : origin.pushedFrom,
    }
  }

  async #mayExist(path: string | undefined): Promise<boolean> {
    const directory = await this.#resolveDirectory(path)
    if (directory === undefined || this.#createdNames.has(posix.basename(directory))) return true
    return (await this.#findDirectory(directory)) !== undefined
  }

  #getState(scope: ShellScope): ScopeState {
    let state = this.#states.get(scope) ?? (scope.parent ? this.#getState(scope.parent) : undefined)
    state ??= { directories: [INITIAL_DIRECTORY] }
    while (state.rollback && state.rollback.end <= this.#commandIndex) {
      const { hasFailed, state: previousState }: NonNullable<ScopeState['rollback']> = state.rollback
      state = hasFailed
        ? previousState
        : { ...previousState, directories: mergeDirectories([...state.directories, ...previousState.directories]) }
    }
    this.#states.set(scope, state)
    return state
  }

  #getStart(): Promise<ShellStart> {
    return (this.#start ??= this.#environment.getStart(this.#workdir, this.#dialect))
  }

  #joinWord(directoryState: DirectoryState, { text, isLiteral: literal }: ShellWord): string | undefined {
    if (!literal || text.length > MAX_PATH_LENGTH) return undefined
    const path = this.#dialect === 'pwsh' ? text.replaceAll('\\', '/') : text
    return /^~(?:\/|$)/.test(path) ? this.#environment.home + path.slice(1) : joinPath(directoryState.path, path)
  }

  async #joinStart(path: string | undefined): Promise<string | undefined> {
    if (path === undefined || isAbsolute(path)) return path
    return joinPath((await this.#getStart()).directory, path)
  }

  async #resolveDirectory(path: string | undefined): Promise<string | undefined> {
    const joined = await this.#joinStart(path)
    return joined && normalizePath(joined)
  }

  #findDirectory(path: string | undefined): Promise<string | undefined> | undefined {
    if (path === undefined) return undefined
    if (!this.#lookups.has(path)) {
      this.#consumeLookupBudget(1)
      this.#lookups.set(path, this.#environment.findDirectory(path))
    }
    return this.#lookups.get(path)
  }

  /** The kernel resolves `link/..` to the parent of the link's target; DSH 0.1's `fs` service would drop both. */
  async #resolveParentSegments(path: string): Promise<string> {
    const [head = '', ...tails] = path.split(/(?<=[^/])\/\.\.(?=\/)/)
    let resolved = head
    for (const tail of tails) resolved = normalizePath(`${(await this.#findDirectory(resolved)) ?? resolved}/..${tail}`)
    return resolved
  }
}
