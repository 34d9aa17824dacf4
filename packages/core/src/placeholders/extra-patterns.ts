import type { LinePattern } from './verdict.ts'

/**
 * - `unsupported`: lookaround or a backreference, which no linear-time engine runs.
 * - `too-costly`: the pattern's cost exceeds `MAX_PATTERN_COST`.
 */
export type PatternErrorCode = 'invalid' | 'unsupported' | 'too-costly' | 'matches-empty'

/**
 * The engine's time is the input's length times the number of active states. A pattern's cost estimates that number:
 * 1 for each character class and each `|`, `LITERAL_COST` for each literal, multiplied by any repeat count.
 */
const MAX_PATTERN_COST = 200
/** A state inside a literal phrase is seldom active. */
const LITERAL_COST = 0.25
/** The limit on cost times characters, summed over all patterns, for one change. */
const MAX_STEP_COUNT = 20_000_000
const MAX_INPUT_LENGTH = 1_000_000

const ESCAPE = String.raw`\\(?:[pPu]\{[^}]*\}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|[^])`
const TOKEN = new RegExp(
  String.raw`\(\?<?[=!]|\((?:\?:|\?<\w+>)?|\[(?:\\[^]|[^\]\\])*\]|${ESCAPE}|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]`,
  'g',
)
/** The escapes that have the same meaning in JavaScript and in RE2. */
const PORTABLE_ESCAPE = /^\\(?:[dDsSwWbBfnrtv]$|[^A-Za-z\d\x80-\uffff]$|x..$|u....$|[pP]\{)/
const UNSUPPORTED_TOKEN = /^\(\?<?[=!]|^\[\^?\]$|^\[.*\\[bB]/
const CHARACTER_CLASS = /^(?:[.[]|\\[dDsSwWpP])/

/** `/body/flags`. A pattern for a block comment also starts and ends with a slash, but an asterisk follows the first. */
const REGEXP_LITERAL = /^\/(?!\\\*|\[\*\]|\*)((?:\\[^]|[^\\/])+)\/[gimsu]*$/

/** The flags are dropped: patterns are case-insensitive and see one line at a time. */
const stripDelimiters = (entry: string) => REGEXP_LITERAL.exec(entry)?.[1] ?? entry

/** The parser's state inside one group. "Nullable" means that it can match the empty string. */
interface GroupState {
  hasNullableAlternative: boolean
  /** The current alternative, without its last item, is nullable. */
  isPrefixNullable: boolean
  isLastItemNullable: boolean
  cost: number
  lastItemCost: number
}

function createGroupState(): GroupState {
  return { hasNullableAlternative: false, isPrefixNullable: true, isLastItemNullable: true, cost: 0, lastItemCost: 0 }
}

function isNullable(group: GroupState): boolean {
  return group.hasNullableAlternative || (group.isPrefixNullable && group.isLastItemNullable)
}

/**
 * Validates one entry of `extraPatterns`. Settings are validated synchronously and RE2 is slow to load, so `entry` is
 * parsed here. It is never run: even the empty string can make JavaScript's engine hang.
 */
export function validateExtraPattern(entry: string): PatternErrorCode | undefined {
  const source = stripDelimiters(entry)
  if (!isValidRegExp(source, '')) return 'invalid'
  const escapes = source.match(new RegExp(ESCAPE, 'g')) ?? []
  if (escapes.some((text) => /^\\[1-9k]/.test(text))) return 'unsupported'
  if (!escapes.every(isPortableEscape)) return 'invalid'
  if (source.match(TOKEN)?.some((token) => UNSUPPORTED_TOKEN.test(token))) return 'unsupported'
  const pattern = analyzePattern(source)
  if (pattern.cost > MAX_PATTERN_COST) return 'too-costly'
  return isNullable(pattern) ? 'matches-empty' : undefined
}

function analyzePattern(source: string): GroupState {
  const enclosingGroups: GroupState[] = []
  let group = createGroupState()
  const appendItem = (isItemNullable: boolean, cost: number) => {
    group.isPrefixNullable &&= group.isLastItemNullable
    group.isLastItemNullable = isItemNullable
    group.lastItemCost = cost
    group.cost += cost
  }
  for (const token of source.match(TOKEN) ?? []) {
    const [, minCount, maxCount] = /^\{(\d+)(?:,(\d*))?\}/.exec(token) ?? []
    if (token.startsWith('(')) {
      enclosingGroups.push(group)
      group = createGroupState()
    } else if (token === ')') {
      const innerGroup = group
      group = enclosingGroups.pop() ?? group
      appendItem(isNullable(innerGroup), innerGroup.cost)
    } else if (token === '|') {
      group = { ...createGroupState(), hasNullableAlternative: isNullable(group), cost: group.cost + 1 }
    } else if (minCount !== undefined) {
      group.isLastItemNullable ||= Number(minCount) === 0
      group.cost += Math.max(1, group.lastItemCost) * Math.max(1, Number(maxCount || minCount)) - group.lastItemCost
    } else if (/^[*+?]/.test(token)) {
      group.isLastItemNullable ||= !token.startsWith('+')
      group.cost += 1
    } else appendItem(/^(?:[$^]|\\[bB])$/.test(token), CHARACTER_CLASS.test(token) ? 1 : LITERAL_COST)
  }
  return group
}

function isPortableEscape(text: string): boolean {
  const isBraced = text.includes('{') && text.length > 2
  return PORTABLE_ESCAPE.test(text) && (!isBraced || isValidRegExp(text, 'u'))
}

function isValidRegExp(source: string, flags: string): boolean {
  try {
    return new RegExp(source, flags) instanceof RegExp
  } catch {
    return false
  }
}

/** Compiles valid entries, case-insensitively. RE2 is loaded only if `sources` is not empty. */
export async function compileExtraPatterns(sources: readonly string[]): Promise<LinePattern[]> {
  if (sources.length === 0) return []
  const { RE2JS } = await import('re2js')
  return sources.map(stripDelimiters).map((source) => {
    const pattern = RE2JS.compile(RE2JS.translateRegExp(source), RE2JS.CASE_INSENSITIVE)
    return { test: (line) => pattern.test(line), cost: analyzePattern(source).cost }
  })
}

/** Returns the most added characters of one change that `patterns`, which is not empty, may search. */
export function getMaxPatternInputLength(patterns: readonly LinePattern[]): number {
  const totalCost = patterns.reduce((sum, { cost }) => sum + cost, 0)
  return Math.min(MAX_INPUT_LENGTH, Math.floor(MAX_STEP_COUNT / totalCost))
}
