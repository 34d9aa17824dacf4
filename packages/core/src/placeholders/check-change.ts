import { alignLines, type Hunk, MAX_CHANGED_LINE_COUNT } from './align.ts'
import { getMaxPatternInputLength } from './extra-patterns.ts'
import { type ChangeFeatures, createFeatures } from './features.ts'
import { MAX_NESTING_DEPTH, mayNestTooDeeply } from './lexer.ts'
import { findNextLine, type Line, normalizeLineEndings, toMapKey } from './lines.ts'
import { excludeMovedLines } from './moved-code.ts'
import { RULES } from './rules.ts'
import { Source } from './source.ts'
import { getSyntax } from './syntax.ts'
import type { ChangeVerdict, CheckOptions, Evidence, TextChange } from './verdict.ts'

/** The maximum number of characters that a change may add. Unchanged text may be of any size. */
const MAX_ADDED_CHARACTERS = 12_000_000

/** Returns the verdict of the first rule in `RULES` that `change` violates. */
export function checkChange(change: TextChange, options: CheckOptions): ChangeVerdict {
  const { path, getOtherFileTexts } = change
  const [before, after] = [normalizeLineEndings(change.before ?? ''), normalizeLineEndings(change.after)]
  const hunks = alignLines(before, after) ?? [createSingleHunk(before, after)]
  if (hunks.length === 0) return { rule: 'pass', response: 'none', lostLineCount: 0 }
  const syntax = getSyntax(path)
  const sources = [new Source(before, syntax), new Source(after, syntax)] as const
  const features = createFeatures(change, options, sources, hunks)
  const exceededLimit = findExceededLimit(features)
  if (exceededLimit)
    return {
      ...exceededLimit,
      ruleId: 'size-limit',
      response: 'overridable-denial',
      lostLineCount: features.lost.lineCount,
      isProbablyAccident: false,
    }

  const verdict = applyRules(features)
  // The search for moved code reads other files, so it runs only where it can change the outcome.
  const mayHaveMovedCode = verdict.rule === 'pass' ? features.netLostCount > 0 : verdict.lostLineCount > 0
  if (!getOtherFileTexts || !mayHaveMovedCode) return verdict
  const remainingFeatures = createFeatures(
    change,
    options,
    sources,
    hunks,
    excludeMovedLines(hunks, getOtherFileTexts()),
  )
  return remainingFeatures.moved.lineCount > 0 ? applyRules(remainingFeatures) : verdict
}

function applyRules(features: ChangeFeatures): ChangeVerdict {
  const lostLineCount = features.lost.lineCount
  for (const { id, response, isProbablyAccident, findEvidence } of RULES) {
    const evidence = findEvidence(features)
    if (!evidence) continue
    const isEmptied = findNextLine(features.after.text, 0) === undefined
    return { ...evidence, ruleId: id, response, lostLineCount, isProbablyAccident: isProbablyAccident || isEmptied }
  }
  return { rule: 'pass', response: 'none', lostLineCount }
}

function findExceededLimit({ added, after, options }: ChangeFeatures): Evidence | undefined {
  if (added.lineCount > MAX_CHANGED_LINE_COUNT)
    return { rule: 'too-large', limit: 'lines', max: MAX_CHANGED_LINE_COUNT }
  const max = options.extraPatterns.length > 0 ? getMaxPatternInputLength(options.extraPatterns) : MAX_ADDED_CHARACTERS
  if (added.characterCount > max) return { rule: 'too-large', limit: 'characters', max }
  if (added.characterCount > MAX_NESTING_DEPTH && mayNestTooDeeply(after.text) && after.lexResult.isTooDeep)
    return { rule: 'too-large', limit: 'nesting', max: MAX_NESTING_DEPTH }
  return undefined
}

/** For a change too large to align: the multiset differences of the two texts' lines, as one hunk. */
function createSingleHunk(before: string, after: string): Hunk {
  return { lost: subtractLines(before, after), added: subtractLines(after, before), groupIndex: 0 }
}

function subtractLines(text: string, otherText: string): Line[] {
  const counts = new Map<string, number>()
  for (let line = findNextLine(otherText, 0); line; line = findNextLine(otherText, line.end)) {
    const key = toMapKey(line.text)
    counts.set(key, (counts.get(key) ?? 0) + 1)
  }
  const lines: Line[] = []
  for (let line = findNextLine(text, 0); line; line = findNextLine(text, line.end)) {
    const key = toMapKey(line.text)
    const count = counts.get(key)
    if (count) counts.set(key, count - 1)
    else lines.push(line)
  }
  return lines
}
