import { LIMITS, type LimitExceeded, runWithinLimits } from '../operations.ts'
import type { ShellDialect } from '../tools.ts'
import type { ShellCommand } from './script.ts'

/** Returns the commands of `source` in execution order. */
type ScriptParser = (source: string) => ShellCommand[] | LimitExceeded

const PARSER_LOADERS: Record<ShellDialect, () => Promise<(source: string) => ShellCommand[]>> = {
  bash: async () => (await import('./bash.ts')).parseBash,
  pwsh: async () => (await import('./powershell.ts')).parsePowerShell,
}

/**
 * Each plugin bundles its own parsers. Those of one process share the first that is loaded, so that a command is
 * parsed once. The build replaces `BRIDLE_PARSER_DIGEST` with a hash of the parsers' source, which separates releases.
 */
const REGISTRY_KEY = Symbol.for(`dsh-bridle.shell-parsers.${process.env.BRIDLE_PARSER_DIGEST}`)
const registries = globalThis as { [REGISTRY_KEY]?: Partial<Record<ShellDialect, ScriptParser>> }

/** The parser keeps its latest result, which callers must not mutate. */
async function loadParser(dialect: ShellDialect): Promise<ScriptParser> {
  const parse = await PARSER_LOADERS[dialect]()
  let latest: { source: string; result: ReturnType<ScriptParser> } | undefined
  return (source) => {
    if (latest?.source !== source) latest = { source, result: runWithinLimits(() => parse(source)) }
    return latest.result
  }
}

/** Parses `source` without executing it. The parser for `dialect` is loaded on first use. */
export async function parseScript(source: string, dialect: ShellDialect): Promise<ShellCommand[] | LimitExceeded> {
  if (source.length > LIMITS['script-length']) return { exceededLimit: 'script-length' }
  const parsers = (registries[REGISTRY_KEY] ??= {})
  return (parsers[dialect] ??= await loadParser(dialect))(source)
}
