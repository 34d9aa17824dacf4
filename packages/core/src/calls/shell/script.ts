// The intermediate representation that the bash and PowerShell parsers share.

/** A word after quote removal. Unless `isLiteral`, `text` contains unevaluated expansions. */
export interface ShellWord {
  readonly text: string
  readonly isLiteral: boolean
}

export interface OutputRedirection {
  readonly path: ShellWord
  readonly append: boolean
  /** False if only stderr or another stream is redirected. */
  readonly isStdout: boolean
}

/** A shell process, which has its own working directory. */
export interface ShellScope {
  readonly parent?: ShellScope
}

/** A range of consecutive commands. `end` is the exclusive index, which the parser sets at the end of the range. */
export interface CommandSpan {
  end: number
}

export interface ShellCommand {
  /** The program name, without its directory or a wrapper such as `sudo`. Empty for a bare redirection. */
  readonly name: string
  /** The word that names the program, if `name` is not empty. */
  readonly program?: ShellWord | undefined
  readonly args: readonly ShellWord[]
  /** It runs after `&`, so it may outlive the script. */
  readonly isBackground?: boolean | undefined
  readonly outputs: readonly OutputRedirection[]
  /** A heredoc, or the commands whose output is piped in. */
  readonly input?: ShellWord | ShellCommand[] | undefined
  readonly scope: ShellScope
  /** Whether a condition determines its execution count. */
  readonly conditional: boolean
  /** The innermost enclosing branch, loop or function body. */
  readonly branch?: CommandSpan | undefined
  /** The commands after its `&&`, which run only if it succeeds. */
  readonly dependents?: CommandSpan | undefined
}

const MULTILINE_EXPANSION_PATTERN = /^[ \t]*(?:\$\{?[\w:]+\}?|\$\(.*\)|`.*`)[ \t]*$|\$\((?:cat|get-content|<)/im

/**
 * Interprets a heredoc or here-string as file content. Models often leave these unquoted around code that contains `$`,
 * so `text` of more than 3 lines counts as literal unless an expansion may insert additional lines.
 */
export function toFileContent({ text, isLiteral }: ShellWord): ShellWord {
  return { text, isLiteral: isLiteral || (text.split('\n', 4).length > 3 && !MULTILINE_EXPANSION_PATTERN.test(text)) }
}

/** Whether `path` is a regular file rather than a device. */
export function isRegularFilePath(path: ShellWord): boolean {
  return !/^(?:\/dev\/(?!shm\/)|\/proc\/|(?:\$null|nul:?)$)/i.test(path.text)
}
