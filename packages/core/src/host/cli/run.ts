import { parseArgs } from 'node:util'
import type { CommonSettings, Language, Localized } from '../../settings/index.ts'
import { Journal } from '../../storage/index.ts'
import { getErrorMessage } from '../../utils/index.ts'
import { findSelftestHome } from '../selftest/home.ts'
import { inspectHome } from '../selftest/inspect.ts'
import { runSelftest, type Selftest } from '../selftest/run.ts'
import { STRINGS } from './strings.ts'

export interface CliContext<S> {
  /** The command's argument, or the empty string. */
  argument: string
  home: string
  journal: Journal
  /** Those of the profile `web` if it has the plugin, else of the first profile that does. */
  settings: S
  hasInvalidSettings: boolean
  language: Language
}

/** A slash command's reply, with the `data` that `--json` adds. */
export interface CliResult {
  kind: 'success' | 'error'
  text: string
  data?: unknown
}

export interface CliCommand<S> {
  description: Localized
  /** The argument syntax for `--help`, such as `N|PATH`. Without it, the command accepts no argument. */
  hint?: string
  /** Validates `context.argument`. It must work whether or not DSH is running. */
  run(context: CliContext<S>): Promise<CliResult>
}

const EXIT_CODES = { success: 0, error: 1, usage: 2 } as const

/** File names and tool output must not drive the terminal. */
const escapeControlCharacters = (text: string) =>
  text.replace(/(?![\n\t])\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`)

function formatHelp<S>(selftest: Selftest<S>, commands: Record<string, CliCommand<S>>, language: Language): string {
  const strings = STRINGS[language]
  const selftestOptions = Object.keys(selftest.options ?? {}).map((option) => `[${option}]`)
  const rows: (readonly [syntax: string, description: string])[] = [
    ...Object.entries(commands).map(
      ([name, { hint = '', description }]) => [`--${name} ${hint}`, description[language]] as const,
    ),
    [['--selftest', ...selftestOptions].join(' '), strings.selftest],
    ['--json', strings.json],
    ['--help', strings.help],
  ]
  const width = Math.max(...rows.map(([syntax]) => syntax.length))
  return [strings.usage, ...rows.map(([syntax, description]) => `  ${syntax.padEnd(width)}  ${description}`)].join('\n')
}

/** Throws if `args` has an unknown option, two commands, or an argument that its command does not accept. */
function parseCommandLine<S>(
  args: string[],
  selftest: Selftest<S>,
  commands: Record<string, CliCommand<S>>,
  language: Language,
) {
  const selftestNames = ['--selftest', ...Object.keys(selftest.options ?? {})].map((option) => option.slice(2))
  // Commands are flags followed by a positional, because `parseArgs` has no optional option values.
  const flags = [...Object.keys(commands), ...selftestNames, 'json'].map((name) => [name, { type: 'boolean' }] as const)
  const { values, positionals } = parseArgs({
    args: args.flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg),
    allowPositionals: true,
    options: { ...Object.fromEntries(flags), help: { type: 'boolean', short: 'h' } },
  })
  const names = Object.keys(values).filter((name) => name !== 'json' && name !== 'help')
  const options = names.map((name) => `--${name}`)
  const command = names.map((name) => commands[name]).find(Boolean)
  if (command && names.length > 1) throw new Error(STRINGS[language].conflict(options.join(' ')))
  const unexpectedArgument = positionals[command?.hint ? 1 : 0]
  if (unexpectedArgument !== undefined) throw new Error(STRINGS[language].unexpectedArgument(unexpectedArgument))
  return { command, options, argument: positionals[0] ?? '', isHelp: values.help === true }
}

/** Runs `node index.js ARGS` and returns its exit code. `commands` is keyed by option name, without the dashes. */
export async function runCommandLine<S extends CommonSettings>(
  selftest: Selftest<S>,
  commands: Record<string, CliCommand<S>>,
  args: string[],
): Promise<number> {
  const location = findSelftestHome()
  const { home } = location
  // Commands and options such as `--notify` resolve paths against the home.
  process.env.DSH_HOME = home
  const inspection = inspectHome(selftest, home)
  const { language, settings, hasInvalidSettings } = inspection
  const strings = STRINGS[language]
  function printResult({ kind, text, data }: CliResult, usesStderr = kind === 'error'): number {
    if (args.includes('--json')) console.log(JSON.stringify({ ok: kind === 'success', text, data }, undefined, 2))
    else console[usesStderr ? 'error' : 'log'](escapeControlCharacters(text))
    return EXIT_CODES[kind]
  }

  let commandLine: ReturnType<typeof parseCommandLine<S>>
  try {
    commandLine = parseCommandLine(args, selftest, commands, language)
  } catch (error) {
    printResult({ kind: 'error', text: `${getErrorMessage(error)}\n${strings.helpHint}` })
    return EXIT_CODES.usage
  }
  const { command, options, argument, isHelp } = commandLine
  if (isHelp || options.length === 0) {
    const text = `${formatHelp(selftest, commands, language)}\n${strings.home(home)}`
    printResult({ kind: isHelp ? 'success' : 'error', text })
    return isHelp ? EXIT_CODES.success : EXIT_CODES.usage
  }
  try {
    if (!command) return printResult(await runSelftest(selftest, location, inspection, options), false)
    const journal = new Journal(home, { onError: (error) => console.error(getErrorMessage(error)) })
    return printResult(await command.run({ argument, home, journal, settings, hasInvalidSettings, language }))
  } catch (error) {
    return printResult({ kind: 'error', text: getErrorMessage(error) })
  }
}
