import { type CheckOptions, checkChange } from '../../src/placeholders/index.ts'

export const DEFAULT_OPTIONS: CheckOptions = { shrinkRatio: 0.5, minLinesForShrink: 40, extraPatterns: [] }

export const joinLines = (...lines: (string | string[])[]) => `${lines.flat().join('\n')}\n`

/** Distinct lines that are a statement in most languages. */
export const createStatements = (count: number, name = 'v') =>
  Array.from({ length: count }, (_, i) => `  ${name}${i} = f(${i * 7})`)

export const checkWrite = (
  path: string,
  before: string | undefined,
  after: string,
  options: Partial<CheckOptions> = {},
) => checkChange({ path, before, after, isWholeFile: true }, { ...DEFAULT_OPTIONS, ...options })

export const checkEdit = (path: string, before: string, after: string, options: Partial<CheckOptions> = {}) =>
  checkChange({ path, before, after, isWholeFile: false }, { ...DEFAULT_OPTIONS, ...options })

/** A targeted edit that puts `newLines` in the place of `old`, between lines that stay. */
export function checkReplacement(path: string, old: string[], newLines: string[], options: Partial<CheckOptions> = {}) {
  const around = (lines: string[]) => joinLines(createStatements(5, 'top'), lines, createStatements(5, 'low'))
  return checkEdit(path, around(old), around(newLines), options)
}
