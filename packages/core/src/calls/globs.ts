// The entries of `ignore` and `ignoreTools`. An entry with several plausible readings matches under each of them.
import type { MinimatchOptions } from 'minimatch'

type NameMatcher = (name: string, absolutePath?: string) => boolean

/** A list separator outside `{a,b}` and `[,]`. */
const SEPARATOR_PATTERN = /[,;，；、](?![^{]*\}|[^[]*\])/
const ABSOLUTE_GLOB_PATTERN = /^(?:[a-z]:)?\//i
/** The anchors of a regular expression, with or without its slashes. */
const REGEXP_ANCHOR_PATTERN = /^\/?\^|\$(?:\/[a-z]*)?$/
const TOOL_GLOB_PATTERN = /^!?(?:[\w*?[\]{},!@+()|:-]|\.(?![*+]))+$/

const normalizeSeparators = (path: string) => path.replaceAll('\\', '/')

function splitEntry(entry: string): string[] {
  return entry
    .split(SEPARATOR_PATTERN)
    .map((glob) => glob.trim())
    .filter(Boolean)
}

/** False for a regular expression, for globs that only spaces separate, and for a `~` that would not be expanded. */
export function isValidPathEntry(entry: string): boolean {
  const hasLaterHomePath = splitEntry(entry).some((glob, index) => index > 0 && glob.startsWith('~/'))
  return !hasLaterHomePath && !splitEntry(entry).some((glob) => REGEXP_ANCHOR_PATTERN.test(glob) || /\*\*\s/.test(glob))
}

/** False if `entry` has syntax that no tool name can match, such as a space, a slash or a regular expression's `.*`. */
export function isValidToolEntry(entry: string): boolean {
  return splitEntry(entry).every((glob) => TOOL_GLOB_PATTERN.test(glob))
}

function expandPathGlob(glob: string): string[] {
  const pattern = normalizeSeparators(glob).replace(/^\.\//, '').replace(/\/$/, '/**')
  if (pattern === '') return []
  const variants = /[*?][^/]*$/.test(pattern) ? [pattern] : [pattern, `${pattern}/**`]
  return variants
    .flatMap((variant) => [variant, variant.replaceAll('[', '[[]')])
    .flatMap((variant) => [variant, variant.replace(/^\/(?!\/)/, '')])
}

/** As in .gitignore, the last matching glob wins, so a later `!glob` negates earlier ones. */
async function createMatcher(
  entries: readonly string[],
  expandGlob: (glob: string) => string[],
  options?: MinimatchOptions,
): Promise<NameMatcher> {
  if (entries.length === 0) return () => false
  const { Minimatch } = await import('minimatch')
  // The whole entry stays a glob too, since a file name may contain a separator.
  const globs = entries.flatMap((entry) => [...new Set([entry, ...splitEntry(entry)])])
  const rules = globs.flatMap((glob) =>
    [...new Set(expandGlob(glob.replace(/^!/, '')))].map((pattern) => ({
      matcher: new Minimatch(pattern, { dot: true, nocomment: true, nonegate: true, ...options }),
      isAbsolute: ABSOLUTE_GLOB_PATTERN.test(pattern),
      isNegated: glob.startsWith('!'),
    })),
  )
  return (name, absolutePath = name) =>
    rules.findLast(({ matcher, isAbsolute }) => matcher.match(normalizeSeparators(isAbsolute ? absolutePath : name)))
      ?.isNegated === false
}

/**
 * Returns a predicate on a relative path; an absolute glob is matched against `absolutePath`. Dotfiles match, and `\` is
 * a separator. `docs` and `docs/` match recursively, `/docs` is also relative, and `[id]` is also literal.
 */
export function createGlobMatcher(entries: readonly string[]): Promise<NameMatcher> {
  return createMatcher(entries, expandPathGlob)
}

/** Returns a case-insensitive predicate on a tool name. `mcp__browser` matches all tools of that server. */
export function createToolMatcher(entries: readonly string[]): Promise<NameMatcher> {
  return createMatcher(entries, (glob) => [glob, `${glob}__*`], { nocase: true })
}
