// The table of programs that change or delete files in bulk.
import type { ShellWord } from './script.ts'

/** A set of files that a command may discard. */
export interface DiscardScope<Path = string> {
  /** A file, directory or glob. `undefined` stands for the whole workspace. */
  readonly path: Path | undefined
  /** The git selections apply to the whole repository that contains `path`. */
  readonly selection: 'all' | 'git-tracked' | 'git-untracked'
  /** The command is known to destroy these files. Otherwise it may change some of them. */
  readonly isCertain: boolean
  /** A directory at `path` is left alone. */
  readonly isShallow?: boolean
  /** Only the files whose base name matches one of these globs. */
  readonly namePatterns?: readonly string[]
}

type WordScope = DiscardScope<ShellWord>
type ScopeFinder = (args: readonly ShellWord[]) => WordScope[]

export const WORKSPACE_SCOPE: DiscardScope<never> = { path: undefined, selection: 'all', isCertain: false }

const createWord = (text: string): ShellWord => ({ text, isLiteral: true })
const getOperands = (args: readonly ShellWord[]) => args.filter(({ text }) => text !== '' && !text.startsWith('-'))
const hasArgument = (args: readonly ShellWord[], pattern: RegExp) => args.some(({ text }) => pattern.test(text))
const createScope = (path: ShellWord, isCertain: boolean): WordScope => ({ path, selection: 'all', isCertain })

export const findOperandScopes: ScopeFinder = (args) => getOperands(args).map((path) => createScope(path, false))

const findDeletionScopes: ScopeFinder = (args) => {
  const operands = getOperands(args)
  // Without an operand, a PowerShell cmdlet takes its paths from the pipeline.
  if (operands.length === 0 || hasArgument(args, /^-(?:include|exclude|filter)$/i)) return [WORKSPACE_SCOPE]
  const isShallow = !hasArgument(args, /^(?:-[a-z]{0,4}r|--recursive)/i)
  // PowerShell separates paths with commas.
  const paths = operands.flatMap((word) =>
    word.isLiteral && word.text.includes(',') ? [word, ...word.text.split(',').filter(Boolean).map(createWord)] : word,
  )
  return paths.map((path) => ({ ...createScope(path, true), isShallow }))
}

/** A source lands in the destination under its own name, unless its content is copied (`src/.`, `-T`). */
function findDestinationScopes(args: readonly ShellWord[]): WordScope[] {
  const sources = getOperands(args)
  const destination = sources.pop()
  if (!destination) return []
  if (hasArgument(args, /^-\w*[tT]|^--(?:no-)?target|\/\.$|[*?]/)) return findOperandScopes(args)
  const targets = sources.map((source) => ({
    text: `${destination.text}/${/([^/\\]*)[/\\]?$/.exec(source.text.slice(-255))?.[1]}`,
    isLiteral: destination.isLiteral && source.isLiteral,
  }))
  return [{ ...createScope(destination, false), isShallow: true }, ...targets.map((path) => createScope(path, false))]
}

const findMoveScopes: ScopeFinder = (args) => [
  ...findOperandScopes(getOperands(args).slice(0, -1)),
  ...findDestinationScopes(args),
]

const findRsyncScopes: ScopeFinder = (args) => {
  const destination = getOperands(args).at(-1)
  const isMirror = hasArgument(args, /^--del/) && !hasArgument(args, /^(?:-[a-z]*n[a-z]*|--dry-run)$/)
  // A trailing option's value, as in `--exclude x`, cannot be told from the destination.
  const hasTrailingOption = args.at(-2)?.text.startsWith('-') === true
  return [
    ...(destination ? [createScope(destination, isMirror && !hasTrailingOption)] : []),
    ...(hasTrailingOption || hasArgument(args, /^--remove-source/) ? findOperandScopes(args) : []),
  ]
}

const findFindScopes: ScopeFinder = (args) => {
  const expressionIndex = args.findIndex(({ text }) => /^(?:-\w\w|[(!])/.test(text))
  const expression = args.slice(expressionIndex).map(({ text }) => text)
  const roots = getOperands(args.slice(0, expressionIndex))
  const namePatterns = expression.filter((_, index) => expression[index - 1] === '-name')
  // With any other test or action, the affected files are known only at run time.
  const isCertain =
    expression.includes('-delete') &&
    namePatterns.length <= 1 &&
    expression.every(
      (text) => /^(?:-(?:name|type|mindepth|delete|print)|f|\d+)$/.test(text) || text === namePatterns[0],
    )
  return (roots.length > 0 ? roots : [createWord('.')]).map((path) => ({
    ...createScope(path, isCertain),
    ...(isCertain && namePatterns.length > 0 && { namePatterns }),
  }))
}

export function parseGitCommand(args: readonly ShellWord[]) {
  const index = args.findIndex(
    ({ text }, index) => !text.startsWith('-') && !/^-[Cc]$/.test(args[index - 1]?.text ?? ''),
  )
  const directory = args.find((_, argumentIndex) => argumentIndex < index && args[argumentIndex - 1]?.text === '-C')
  return { subcommand: args[index]?.text ?? '', args: args.slice(index + 1), directory: directory ?? createWord('.') }
}

const findGitScopes: ScopeFinder = (gitArgs) => {
  const { subcommand, args, directory } = parseGitCommand(gitArgs)
  const createGitScopes = (isCertain: boolean, selection: DiscardScope['selection'] = 'git-tracked') => [
    { path: directory, selection, isCertain },
  ]
  switch (subcommand) {
    case 'reset':
    case 'read-tree':
      return hasArgument(args, /^(?:--hard|--merge|--keep|-u)$/) ? createGitScopes(hasArgument(args, /^--hard$/)) : []
    case 'checkout':
    case 'checkout-index':
    case 'switch':
      return createGitScopes(hasArgument(args, /^(?:-f|--force|--discard-changes|--|\.)$/))
    case 'restore':
      return createGitScopes(!hasArgument(args, /^(?:-S|--staged)$/))
    case 'clean':
      return hasArgument(args, /^(?:-[a-z]*n|--dry-run)/i) ? [] : createGitScopes(true, 'git-untracked')
    case 'stash':
      // Restoring the reference and its log brings a dropped stash back, until git collects its objects.
      if (/^(?:drop|clear)$/.test(args[0]?.text ?? ''))
        return ['refs', 'logs/refs'].map((name) =>
          createScope({ ...directory, text: `${directory.text}/.git/${name}/stash` }, false),
        )
      return [
        ...createGitScopes(false),
        ...(hasArgument(args, /^(?:-[a-z]*[ua]|--include-untracked|--all)$/)
          ? createGitScopes(false, 'git-untracked')
          : []),
      ]
    case 'rm':
    case 'mv':
    case 'worktree':
    case 'submodule':
      return findOperandScopes(args)
    case 'apply':
      return [WORKSPACE_SCOPE]
    default:
      return hasArgument(args, /^--(?:abort|skip|autostash)$/) ? createGitScopes(false) : []
  }
}

/** PowerShell names are lowercase, as `parsePowerShell` returns them. */
const SCOPE_FINDERS: [programs: string, finder: ScopeFinder][] = [
  ['rm rmdir unlink shred remove-item ri rd del erase clear-content clc', findDeletionScopes],
  ['rimraf trash trash-put', (args) => findDeletionScopes([createWord('-r'), ...args])],
  ['cp install ln copy-item copy cpi', findDestinationScopes],
  ['mv move-item move mi', findMoveScopes],
  ['rsync', findRsyncScopes],
  ['find', findFindScopes],
  ['git', findGitScopes],
  // An archive, a patch or another version control system names the files itself.
  ['patch apply_patch unzip tar expand-archive robocopy hg svn jj', () => [WORKSPACE_SCOPE]],
  ['mkdir md touch chmod chown zip', () => []],
]

const FINDER_BY_PROGRAM = new Map(
  SCOPE_FINDERS.flatMap(([programs, finder]) => programs.split(' ').map((name) => [name, finder])),
)

/** Returns `undefined` if the table does not list the program `name`. */
export function findDiscardScopes(name: string, args: readonly ShellWord[]): WordScope[] | undefined {
  return FINDER_BY_PROGRAM.get(name)?.(args)
}
