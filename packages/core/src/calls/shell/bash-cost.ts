import { createBudget, LIMITS, LimitExceededError } from '../operations.ts'

/**
 * Matches a newline, parenthesis, `case`, `esac` or heredoc operator, or an escape, short string or comment that may
 * contain `)`.
 */
const DELIMITER_PATTERN =
  /\n|[$<>]?\(|\)|<<|\\[^]|'[^'\n(]{0,80}'|"[^"\n(]{0,80}"| #[^\n(]{0,80}(?=\n)|\bcase \S{1,80} in\b|\besac\b/g

/** The cost of a rescan relative to the first scan, which also builds the syntax tree. */
const RESCAN_COST_RATIO = 1 / 4

/**
 * Throws `LimitExceededError` if parsing `source` would block for seconds. The parser is not interruptible, and rescans
 * an unclosed `$(` at each nesting level and a line's heredocs for each additional heredoc.
 */
export function checkParseCost(source: string): void {
  const consumeBudget = createBudget('script-length')
  /** Stack of open parentheses and `case` statements (whose patterns end in `)`), with their substitution depth. */
  const openDelimiters: { depth: number; isCase: boolean }[] = []
  let heredocCount = 0
  let previousIndex = 0
  for (const { 0: delimiter, index } of source.matchAll(DELIMITER_PATTERN)) {
    const depth = openDelimiters.at(-1)?.depth ?? 0
    consumeBudget(depth * (index - previousIndex) * RESCAN_COST_RATIO)
    previousIndex = index
    if (delimiter === '\n') heredocCount = 0
    else if (delimiter === '<<') consumeBudget(heredocCount++ * RESCAN_COST_RATIO)
    else if (delimiter === ')') openDelimiters.length -= openDelimiters.at(-1)?.isCase === false ? 1 : 0
    else if (delimiter === 'esac') openDelimiters.length -= openDelimiters.at(-1)?.isCase ? 1 : 0
    else if (delimiter === '(' || delimiter.startsWith('case'))
      openDelimiters.push({ depth, isCase: delimiter !== '(' })
    else if (delimiter[0] !== '\\' && delimiter[1] === '(') openDelimiters.push({ depth: depth + 1, isCase: false })
    if (depth > LIMITS['script-nesting']) throw new LimitExceededError('script-nesting')
  }
  consumeBudget((openDelimiters.at(-1)?.depth ?? 0) * (source.length - previousIndex) * RESCAN_COST_RATIO)
}
