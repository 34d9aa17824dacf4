import { type CallFootprint, EMPTY_FOOTPRINT } from '../footprint-type.ts'
import { findPathTokens, hasBulkHint } from '../text-scan.ts'
import type { ShellDialect } from '../tools.ts'
import { DirectoryTracker, type ShellEnvironment } from './directories.ts'
import {
  type DiscardScope,
  findDiscardScopes,
  findOperandScopes,
  parseGitCommand,
  WORKSPACE_SCOPE,
} from './discards.ts'
import { classifyProgram, isKnownProgram } from './programs.ts'
import { isRegularFilePath, type ShellCommand, type ShellWord } from './script.ts'

/** Git subcommands that fill the working tree with content that the agent did not write in this call. */
const CHECKOUT_PATTERN =
  /^(?:checkout(?:-index)?|switch|restore|reset|stash|merge|pull|rebase|cherry-pick|revert|show|cat-file)$/
/** Programs whose arguments are never written to a file. */
const SEARCH_PATTERN = /^(?:[ef]?grep|rg|ag|select-string|sls|findstr)$/
/** Readers that can write after all, as in `uniq in out`, `sed 'w out'` or `awk 'system(…)'`. */
const RARE_WRITER_PATTERN = /^(?:g?sed|g?awk|uniq|xxd|yq|base64|tree|foreach-object)$/
/** Starts a process that outlives the command, without `&`. */
const DETACH_PATTERN = /\b(?:setsid|disown|tmux|screen|pm2|Popen|detached|start-(?:job|process))\b/i
const INTERPRETER_PATTERN = /^(?:(?:ba|da|z)?sh|source|\.|python[\d.]*|py|node|tsx|deno|bun|uv|ruby|perl|php|pwsh)$/
/** A task or script name such as `make clean` or `npm run format`, whose definition is not in the command. */
const BULK_TASK_PATTERN = /^[\w:.-]{0,30}(?:clean|wipe|purge|prune|reset|format|fmt|fix|codemod)[\w:.-]{0,30}$/
/** Known programs that can change the shell's directory, or move that directory. */
const DIRECTORY_CHANGE_PATTERN =
  /^(?:cd|pushd|popd|sl|\w+-location|mv|move|move-item|ren|rename(?:-item)?|rm|rmdir|set)$/

/** Resolves the expansions that need no shell state, and marks a brace list as literal, since it expands as a glob. */
function expandWord(word: ShellWord): ShellWord {
  if (word.isLiteral) return word
  const text = word.text.replace(/^(?:\$\{?PWD\}?|\$\(pwd\))(?=\/|$)/, '.').replace(/^\$\{?HOME\}?(?=\/|$)/, '~')
  return { text, isLiteral: !/[$`(]|\{\}/.test(text) }
}

const findPathWords = (source: string) => findPathTokens(source).map((text) => ({ text, isLiteral: true }))

function getSuppliedTexts({ name, args, input }: ShellCommand): string[] {
  const texts = SEARCH_PATTERN.test(name) || name === 'git' ? [] : args.map(({ text }) => text)
  return input && 'text' in input ? [...texts, input.text] : texts
}

function findScopes({ name, args }: ShellCommand, effect: string): DiscardScope<ShellWord>[] {
  if (effect !== 'writes' && effect !== 'unknown') return []
  const scopes = findDiscardScopes(name, args)
  if (scopes) return scopes
  if ([name, ...args.map(({ text }) => text)].some((text) => BULK_TASK_PATTERN.test(text))) return [WORKSPACE_SCOPE]
  // An unknown program is taken to write only the files that it names, not the directories.
  return findOperandScopes(args)
    .filter(({ path }) => effect === 'writes' || /[*?]|\{\}/.test(path?.text ?? ''))
    .filter(({ path }) => !/\n/.test(path?.text ?? ''))
}

/** `**` is recursive with `globstar` and in many programs, so it may match any file under the preceding directory. */
function findGlobstarScopes(path: string): DiscardScope[] {
  const index = path.indexOf('**')
  return index < 0 ? [] : [{ ...WORKSPACE_SCOPE, path: path.slice(0, path.lastIndexOf('/', index) + 1) || '.' }]
}

/** Returns the `package.json` script or the `make` targets that a command runs. An empty name is the default target. */
function findTasks(program: string, args: readonly string[]): { manifestName: string; name: string }[] {
  if (/^g?make$/.test(program)) {
    const targets = args.filter((text) => !/^-|^\d+$|=/.test(text))
    return (targets.length > 0 ? targets : ['']).map((name) => ({ manifestName: 'Makefile', name }))
  }
  const name = /^(?:p?npm|yarn|bun)$/.test(program) && args.find((text) => !/^(?:-|run(?:-script)?$)/.test(text))
  return name ? [{ manifestName: 'package.json', name }] : []
}

/** Returns the footprint of the script `source`, which parses to `commands`. */
export async function getShellFootprint(
  source: string,
  commands: readonly ShellCommand[],
  dialect: ShellDialect,
  environment: ShellEnvironment,
  workdir: string | undefined,
): Promise<CallFootprint> {
  const directoryTracker = new DirectoryTracker(environment, workdir, dialect)
  const [namedPaths, scriptPaths] = [new Set<string>(), new Set<string>()]
  const scopes: DiscardScope[] = []
  const packageScripts: CallFootprint['packageScripts'][number][] = []
  const [suppliedTexts, backgroundTexts]: [string[], string[]] = [[], []]
  let { mayWrite, isCheckout, startsBackgroundWork, mayChangeDirectory } = EMPTY_FOOTPRINT
  let hasScannedSource = false
  let hasWriter = false

  for (const command of commands) {
    const { name, args, outputs, scope, isBackground, program } = command
    const resolveWord = (word: ShellWord) => directoryTracker.resolvePaths(expandWord(word), scope)
    const addPaths = async (paths: Set<string>, words: readonly ShellWord[]) => {
      for (const word of words) for (const path of await resolveWord(word)) if (path) paths.add(path)
    }
    const argumentTexts = args.map(({ text }) => text)
    const effect = classifyProgram(name, argumentTexts)
    const isWriter = effect === 'writes' || effect === 'unknown'
    const outputPaths = outputs.map(({ path }) => path).filter(isRegularFilePath)

    // Without a path-like word, as in `cargo test`, the persistent shell is not asked for its directory.
    const operands = args.filter(
      ({ text }) => /^[^-\n][^\n]*$/.test(text) && (effect === 'writes' || /[./*A-Z]/.test(text)),
    )
    await addPaths(namedPaths, [...outputPaths, ...operands])
    if (isWriter && (!isKnownProgram(name) || INTERPRETER_PATTERN.test(name))) {
      if (program?.text.includes('/') || program?.text.includes('\\')) await addPaths(scriptPaths, [program])
      if (INTERPRETER_PATTERN.test(name)) await addPaths(scriptPaths, operands.slice(0, 2))
    }
    for (const { manifestName, name: taskName } of effect === 'unknown' ? findTasks(name, argumentTexts) : [])
      for (const manifestPath of await resolveWord({ text: manifestName, isLiteral: true }))
        if (manifestPath) packageScripts.push({ manifestPath, name: taskName })
    // A variable, or a script that this command creates, may hold a path; so may an inline program or `of=path`.
    const isOpaque =
      effect === 'unknown' ||
      (isWriter && (INTERPRETER_PATTERN.test(name) || (/^(?:patch|git)$/.test(name) && source.includes('<'))))
    if (!hasScannedSource && (isOpaque || [...outputPaths, ...args].some(({ isLiteral }) => !isLiteral))) {
      hasScannedSource = true
      await addPaths(namedPaths, findPathWords(source))
    } else if (isWriter) await addPaths(namedPaths, findPathWords(getSuppliedTexts(command).join('\n')))

    const unresolvedOutputs = outputs.filter(({ path, append }) => !append && !expandWord(path).isLiteral)
    if (unresolvedOutputs.some(({ path }) => isRegularFilePath(path))) scopes.push(WORKSPACE_SCOPE)
    for (const wordScope of findScopes(command, effect))
      for (const path of wordScope.path ? await resolveWord(wordScope.path) : [undefined])
        scopes.push(...(path === undefined ? [WORKSPACE_SCOPE] : [{ ...wordScope, path }, ...findGlobstarScopes(path)]))

    hasWriter ||= isWriter || outputPaths.length > 0
    mayWrite ||= hasWriter || RARE_WRITER_PATTERN.test(name)
    isCheckout ||= name === 'git' && CHECKOUT_PATTERN.test(parseGitCommand(args).subcommand)
    startsBackgroundWork ||= isBackground === true
    mayChangeDirectory ||= DIRECTORY_CHANGE_PATTERN.test(name) || !(isKnownProgram(name) || program?.text.includes('/'))
    for (const text of getSuppliedTexts(command)) (isBackground ? backgroundTexts : suppliedTexts).push(text)
    await directoryTracker.trackCommand(command)
  }

  // The source of an interpreter may be anywhere in the script: an argument, a heredoc, or a file that it writes.
  const programTexts = commands.some(({ name }) => INTERPRETER_PATTERN.test(name) || !isKnownProgram(name))
    ? [...suppliedTexts, ...backgroundTexts, ...commands.map(({ name }) => name).filter((name) => name.includes('::'))]
    : []
  if (programTexts.some(hasBulkHint)) scopes.push(WORKSPACE_SCOPE)
  // An assignment is no command, so only `source` has its text.
  const isPlain = !startsBackgroundWork && !commands.some(({ name }) => SEARCH_PATTERN.test(name) || name === 'git')
  const suppliedText = isPlain ? source : suppliedTexts.join('\n')
  return {
    mayWrite,
    isCheckout,
    startsBackgroundWork: startsBackgroundWork || (hasWriter && DETACH_PATTERN.test(source)),
    mayChangeDirectory,
    namedPaths: [...namedPaths],
    scriptPaths: [...scriptPaths],
    packageScripts,
    scopes: [...new Set(scopes)],
    suppliedText: hasWriter ? suppliedText : '',
    backgroundText: backgroundTexts.join('\n'),
  }
}
