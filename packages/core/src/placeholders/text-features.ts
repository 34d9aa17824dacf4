import { createTermMatcher, parseTerms, WORD_CLASS } from './lexicon/index.ts'
import { THRESHOLDS } from './thresholds.ts'

/** How strongly a text matches the lexicon. */
export const CONFIDENCE = {
  none: 0,
  /** Has a word that placeholders use: "the usual checks". */
  low: 1,
  /** Has a placeholder phrase among other words: "Download logic remains the same". */
  medium: 2,
  /** Has only placeholder words, but could be a heading or describe data: "other fields", "unchanged". */
  high: 3,
  /** Has no other reading: "... existing code ...". */
  certain: 4,
} as const

export interface TextFeatures {
  confidence: number
  hasEllipsis: boolean
  /** Says that something is unchanged or omitted, or names existing or remaining code. */
  refersToOldText: boolean
  /** Names source text, a part of it or an omission, unlike "leave it as is". */
  isAboutSource: boolean
  /** Presumes a fuller version of the file, unlike a note that a list is partial: "others omitted". */
  impliesFullerVersion: boolean
  /** Gives a reason for a removal, or names the code's new location. */
  isExplanation: boolean
  /** Reads as a sentence about a program's behaviour, or as a to-do. */
  isDescription: boolean
}

export function createTextFeatures(confidence: number): TextFeatures {
  return {
    confidence,
    hasEllipsis: true,
    refersToOldText: true,
    isAboutSource: true,
    impliesFullerVersion: true,
    isExplanation: false,
    isDescription: false,
  }
}

const { unchanged, keep, omitted, brevity, negation, change, show, rest, other, existing, here } = WORD_CLASS
const { codeNoun, unitNoun, dataNoun, removal, delegation, conversation, sentence, stopWord, hidden } = WORD_CLASS
const STATE = unchanged | omitted
const SCOPE = rest | other | existing
const SOURCE = codeNoun | unitNoun
const NOUN = SOURCE | dataNoun
const { fewUnknownWords, maxUnknownWords } = THRESHOLDS

/** Only this prefix of a text is analyzed, and a third of it in Chinese, Japanese or Korean. */
const MAX_TEXT_LENGTH = 120
const CJK = /[\u3040-\ud7af]{2}/
export const ELLIPSIS = /\.{3}|…|⋯|。{3}|·{3}|・{3}|\. \. \./
export const LEADING_ELLIPSIS = new RegExp(`^[^\\p{L}\\d]{0,8}(?:${ELLIPSIS.source})`, 'u')
const TRAILING_ELLIPSIS = new RegExp(`(?:${ELLIPSIS.source})[^\\p{L}\\d]{0,8}$`, 'u')
/** More dots than this pattern allows are a separator line. */
const ONLY_DOTS = /^(?!\([^)]*$)[-/#;*{<![(（ ]{0,8}(?:[.…⋯。·・] ?){1,9}[-/*}>\])） ]{0,8}$/
/** A quotation, path, call, or camelCase, snake_case or dotted name. It counts as no word. */
const IDENTIFIER =
  /`+[^`]*`+|(?<!\w)\/\w+\/[\w./]*|(?<![\w$])(?=[\w$]*(?:[a-z][A-Z]|[A-Za-z]_\w|\w\(\)|\w\.[a-z]{2}))[\w$]+(?:\.\w+)*/g
const COMMENTED_OUT_CODE = /[;{}]$|\w\([{['"]|\w ?= ?[\w"'[{]/
export const BRACKETED = /^[([<（【][^()[\]<>（）]*[)\]>）】]$/
/** A file name, ticket or version. */
const REFERENCE = /\w\.[a-z]{2,4}\b|\w\/\w+\/|#\d|\bv?\d+\.\d/
const TITLE_WITH_PARENTHESIS = /^([^(（.…]+)[(（][^)）]+[)）]$/
const TODO = /^\W*(?:todo|fixme)\b/i

/** The input of `PHRASE_PATTERNS`. */
interface Phrase {
  /** Whether the text has a term from each of `classSets`. */
  has(...classSets: number[]): boolean
  unknownCount: number
  /** A noun precedes the `STATE` term, as in "logic is the same" but not "same logic as in the parser". */
  hasSubject: boolean
  /** Has no term of a sentence or of an explanation. */
  isFragment: boolean
  /** Consists of lexicon terms alone, and `isFragment`. */
  isPure: boolean
  /** Prose often ends with an ellipsis, but seldom starts with one. */
  hasLeadingEllipsis: boolean
  hasTrailingEllipsis: boolean
  /** Has an ellipsis at either end, or brackets around it. */
  isMarked: boolean
}

/** The first matching row gives the confidence. Rows combine word classes, so no phrase is listed whole. */
export const PHRASE_PATTERNS: readonly { confidence: number; example: string; matches(phrase: Phrase): boolean }[] = [
  {
    confidence: CONFIDENCE.certain,
    example: 'helpers elided for brevity',
    matches: (p) =>
      p.has(brevity, STATE | SCOPE | SOURCE) && (p.isPure || p.isMarked || p.has(STATE, SCOPE | SOURCE | here)),
  },
  {
    confidence: CONFIDENCE.certain,
    example: '... existing parser code',
    matches: (p) =>
      p.hasLeadingEllipsis &&
      (p.has(STATE) || p.has(SCOPE, SOURCE) || (p.isPure && p.has(SCOPE))) &&
      p.unknownCount <= (p.has(rest | existing, codeNoun | STATE) ? maxUnknownWords : fewUnknownWords),
  },
  {
    confidence: CONFIDENCE.certain,
    example: 'the rest of the parser code is unchanged',
    matches: (p) =>
      p.hasSubject &&
      p.has(SCOPE, SOURCE) &&
      p.isFragment &&
      p.unknownCount <= (p.has(rest | codeNoun) ? fewUnknownWords : 0),
  },
  {
    confidence: CONFIDENCE.certain,
    example: '[existing logic]',
    matches: (p) => p.isPure && p.isMarked && (p.has(STATE) || p.has(rest | existing, SOURCE)),
  },
  {
    confidence: CONFIDENCE.certain,
    example: 'keep the rest as is',
    matches: (p) =>
      p.isPure &&
      (p.has(rest, unchanged | codeNoun) ||
        p.has(omitted, SCOPE | here | codeNoun) ||
        p.has(existing, codeNoun, keep | here)),
  },
  {
    confidence: CONFIDENCE.high,
    example: 'other methods',
    matches: (p) =>
      p.isPure &&
      (p.has(STATE | rest | other | brevity) ||
        p.has(SCOPE, NOUN | keep | here) ||
        p.has(NOUN, here) ||
        p.has(SOURCE | here, keep)),
  },
  {
    confidence: CONFIDENCE.high,
    example: '... tooltip logic ...',
    matches: (p) => p.hasLeadingEllipsis && p.hasTrailingEllipsis && p.isFragment && p.unknownCount <= fewUnknownWords,
  },
  {
    confidence: CONFIDENCE.high,
    example: '(existing billing logic remains)',
    matches: (p) => p.isMarked && p.isFragment && p.has(rest | existing, SOURCE) && p.unknownCount <= fewUnknownWords,
  },
  {
    confidence: CONFIDENCE.medium,
    example: 'Download logic remains the same',
    matches: (p) =>
      p.isFragment &&
      (p.has(STATE) || p.has(rest, SOURCE) || p.has(SCOPE, SOURCE, keep | here)) &&
      p.unknownCount <= fewUnknownWords,
  },
  {
    confidence: CONFIDENCE.medium,
    example: 'Previous content remains the same until the export',
    matches: (p) =>
      (p.has(brevity, STATE | removal) || (p.hasSubject && p.has(SCOPE, SOURCE))) && p.unknownCount <= maxUnknownWords,
  },
  {
    confidence: CONFIDENCE.medium,
    example: 'Generate PDF logic here...',
    matches: (p) =>
      (p.hasLeadingEllipsis || (p.hasTrailingEllipsis && p.has(SOURCE | STATE | rest))) &&
      !p.has(removal) &&
      p.unknownCount <= maxUnknownWords,
  },
  {
    confidence: CONFIDENCE.low,
    example: 'the usual checks and balances',
    matches: (p) => p.hasLeadingEllipsis || p.hasTrailingEllipsis || p.has(STATE | SCOPE | keep | here | conversation),
  },
]

/** Resolves the classes that depend on `allClasses`: "not changed", "not shown", "showing only the changes". */
function resolveClasses(classes: number, allClasses: number, isMarked: boolean): number {
  if (classes & hidden) return isMarked || allClasses & (brevity | rest | unchanged) ? omitted : keep | sentence
  if (classes & negation) return allClasses & (change | show) ? stopWord : removal
  if (classes & change && allClasses & negation) return unchanged
  if (classes & show && allClasses & (negation | change)) return omitted
  return classes & change && allClasses & show ? stopWord : classes & ~(change | show)
}

function parsePhrase(text: string): Phrase {
  const hasEllipsis = ELLIPSIS.test(text)
  const hasLeadingEllipsis = hasEllipsis && LEADING_ELLIPSIS.test(text)
  const hasTrailingEllipsis = hasEllipsis && TRAILING_ELLIPSIS.test(text)
  const isMarked = hasLeadingEllipsis || hasTrailingEllipsis || BRACKETED.test(text)
  const terms = parseTerms(text)
  const allClasses = terms.reduce((union, term) => union | term.classes, 0)
  let classes = 0
  let unknownCount = 0
  let hasSubject = false
  for (const term of terms) {
    const termClasses = resolveClasses(term.classes, allClasses, isMarked)
    if (termClasses & STATE && classes & (SCOPE | NOUN)) hasSubject = true
    if ((termClasses & ~delegation) === 0) unknownCount += term.wordCount
    classes |= termClasses
  }
  const isFragment = (classes & (sentence | removal)) === 0
  return {
    has: (...classSets) => classSets.every((classSet) => classes & classSet),
    unknownCount,
    // A negation puts the subject last: "no changes to the other routes".
    hasSubject: hasSubject || ((allClasses & negation) !== 0 && (classes & STATE) !== 0 && unknownCount === 0),
    isFragment,
    isPure: isFragment && unknownCount === 0,
    hasLeadingEllipsis,
    hasTrailingEllipsis,
    isMarked,
  }
}

/** "Load settings (same as before)" and "The steps are the same:" introduce the code that follows. */
function isHeading(text: string): boolean {
  const title = TITLE_WITH_PARENTHESIS.exec(text)?.[1]
  return title ? !parsePhrase(title).has(STATE | SCOPE | keep) : /[:：]$/.test(text)
}

/** Computes the features of a candidate's text, given without comment delimiters. */
export function analyzeText(fullText: string): TextFeatures {
  const prefix = fullText.slice(0, MAX_TEXT_LENGTH)
  const text = CJK.test(prefix) ? prefix.slice(0, MAX_TEXT_LENGTH / 3) : prefix
  if (ONLY_DOTS.test(text) && ELLIPSIS.test(text))
    return { ...createTextFeatures(CONFIDENCE.certain), impliesFullerVersion: false }
  const phrase = parsePhrase(text.replace(IDENTIFIER, '_'))
  const { has, hasLeadingEllipsis, hasTrailingEllipsis, unknownCount } = phrase
  const isCode = !hasLeadingEllipsis && COMMENTED_OUT_CODE.test(text)
  const pattern = isCode ? undefined : PHRASE_PATTERNS.find(({ matches }) => matches(phrase))
  const maxConfidence = !has(omitted) && isHeading(text) ? CONFIDENCE.medium : CONFIDENCE.certain
  return {
    confidence: Math.min(maxConfidence, pattern?.confidence ?? CONFIDENCE.none),
    hasEllipsis: hasLeadingEllipsis || hasTrailingEllipsis,
    refersToOldText:
      has(STATE) || has(existing, codeNoun | keep) || (has(rest, SOURCE) && !has(dataNoun) && unknownCount === 0),
    isAboutSource: has(SOURCE | omitted) || (has(SCOPE) && unknownCount <= 1),
    impliesFullerVersion: has(unchanged | existing | rest | brevity) || has(other | omitted, codeNoun | here),
    isExplanation: has(removal) || (has(delegation) && !has(conversation)) || REFERENCE.test(text),
    isDescription: isCode || has(sentence) || unknownCount > fewUnknownWords || TODO.test(text),
  }
}

/** Without an ellipsis, a confidence of `medium` or more requires a term of one of these classes. */
const hasKeyTerm = createTermMatcher(STATE | hidden | SCOPE | brevity | change | show | keep | here)

/** A prefilter for text that still has its delimiters: false if no part of it can reach `CONFIDENCE.medium`. */
export function mayMatchPhrase(text: string): boolean {
  return ELLIPSIS.test(text) || hasKeyTerm(text)
}
