import {
  analyzeBareLine,
  BARE_LINE_PREFILTER,
  CODE_SYNTAX,
  DELIMITED_TEXT_PREFILTER,
  type LineFeatures,
} from './bare-lines.ts'
import { areLinesAdjacent, findNextLine, findPreviousLine, hasAlphanumeric, type Line } from './lines.ts'
import { findMarkerIndex } from './markers.ts'
import type { LineParts, Source } from './source.ts'
import type { Syntax } from './syntax.ts'
import {
  analyzeText,
  BRACKETED,
  CONFIDENCE,
  createTextFeatures,
  ELLIPSIS,
  LEADING_ELLIPSIS,
  mayMatchPhrase,
} from './text-features.ts'

/** An added comment, bare line or tool marker that may replace code. */
export interface Candidate extends LineFeatures {
  line: Line
  /** Without comment delimiters. */
  text: string
  isToolMarker: boolean
  /** The code on the same line or directly below, which the candidate may describe. */
  adjacentCode: 'none' | 'old' | 'new'
}

interface CommentLine {
  line: Line
  text: string
}

/** Statements that only keep an empty body valid. */
const STUB_STATEMENT =
  /^(?:pass|:|true|nil|\.\.\.|return(?: +(?:null|nil|None|undefined|true|false|0|""|''|\[\]|\{\}))?|(?:raise|throw)\b.{0,30}(?:NotImplemented|Unsupported|not implemented).{0,60}|(?:todo|unimplemented)!?\(\)|panic\(.{0,30}(?:todo|implemented).{0,30}\)|end|fi|done|<\/[\w.]+>);?$/i
const EMPTY_BODY =
  /(?:(?<!> ?)\{\s*\}|\[\s*\]|=\s*\(\s*\)|>\s*(?:\{\s*\})?<\/[\w.]+>|\) +end|: *(?:pass|\.\.\.))[\s);,]*$/
const CODE_SAMPLE = /@example|```|~~~|>>>|<code>|<pre>|[:：{]$|^\*? *(?:\/\/|#) |\b(?:e\.g\.|example|usage)|示例|例如/i
const DIRECTIVE =
  /^[!/]|^\W{0,3}(?:@|eslint|prettier|biome|noqa|type:|pylint|nolint|go:|\+build|pragma|(?:end)?region)/i
/** A longer comment is documentation, of which only the outer lines and those with an ellipsis are analyzed. */
const MAX_SHORT_COMMENT_LINES = 4

/** False for punctuation and stub statements. */
export function isSignificantCode(code: string): boolean {
  return hasAlphanumeric(code) && !STUB_STATEMENT.test(code)
}

/** A prefilter that needs no lexing. */
export function mayContainCandidate({ text }: Line, syntax: Syntax): boolean {
  return syntax.family !== 'code' || mayBeDelimited(text, syntax) || findMarkerIndex(text) >= 0
}

const delimiterPatterns = new WeakMap<Syntax, RegExp>()

/** Whether the trimmed `text` of a line has a comment opener, an ellipsis or a leading bracket. */
export function mayBeDelimited(text: string, syntax: Syntax): boolean {
  let pattern = delimiterPatterns.get(syntax)
  if (!pattern) {
    const openers = [syntax, ...(syntax.embeddedRegions ?? []).map((region) => region.syntax)]
      .flatMap(({ tokenRules }) => tokenRules.filter(({ kind }) => kind === 'comment'))
      .map(({ first }) => RegExp.escape(first))
    const bareLinePattern = syntax.family === 'code' ? BARE_LINE_PREFILTER : DELIMITED_TEXT_PREFILTER
    pattern = new RegExp([bareLinePattern.source, ...new Set(openers)].join('|'))
    delimiterPatterns.set(syntax, pattern)
  }
  return pattern.test(text)
}

/** Splits a hunk's added lines into candidates and significant code. A line with a trailing comment may be both. */
export function classifyAddedLines(
  added: readonly Line[],
  source: Source,
): { candidates: Candidate[]; codeLines: Line[] } {
  const candidates: Candidate[] = []
  const codeLines: Line[] = []
  let commentLines: CommentLine[] = []
  let precedingCandidates: Candidate[] = []
  let previous: Line | undefined
  const flushComment = (isAboveCode = false) => {
    if (commentLines.length === 0) return
    // A comment above new code describes that code, unless it matches a phrase.
    const isDescription = isAboveCode && !mayMatchPhrase(commentLines.map(({ text }) => text).join(' '))
    precedingCandidates = isDescription ? [] : parseComment(commentLines, source)
    candidates.push(...precedingCandidates)
    commentLines = []
  }
  for (const line of added) {
    if (previous && !areLinesAdjacent(source.text, previous, line)) {
      flushComment()
      precedingCandidates = []
    }
    previous = line
    const parts = source.splitLine(line)
    if (parts.comment !== undefined && /^(?:\{\s*\})?,?$/.test(parts.code) && findMarkerIndex(parts.comment) !== 0) {
      commentLines.push({ line, text: parts.comment })
      continue
    }
    const candidate =
      parseMarker(line, parts, source) ?? (parts.isContinuation ? undefined : parseLine(line, parts, source))
    const isWholeLine =
      candidate?.adjacentCode === 'none' && (candidate.isDelimited || candidate.confidence > CONFIDENCE.low)
    const isCode = !isWholeLine && isSignificantCode(parts.code)
    flushComment(isCode)
    if (isCode) {
      codeLines.push(line)
      for (const preceding of precedingCandidates) preceding.adjacentCode = 'new'
    }
    precedingCandidates = candidate ? [candidate] : []
    if (candidate) candidates.push(candidate)
  }
  flushComment()
  return { candidates, codeLines }
}

function createCandidate(
  line: Line,
  text: string,
  features: LineFeatures,
  adjacentCode: Candidate['adjacentCode'] = 'none',
): Candidate {
  const {
    confidence,
    hasEllipsis,
    refersToOldText,
    isAboutSource,
    impliesFullerVersion,
    isExplanation,
    isDescription,
    isDelimited,
    requiresLoss,
  } = features
  // Listing the properties gives all candidates one hidden class; a spread is several times slower.
  return {
    line,
    text,
    isToolMarker: false,
    adjacentCode,
    confidence,
    hasEllipsis,
    refersToOldText,
    isAboutSource,
    impliesFullerVersion,
    isExplanation,
    isDescription,
    isDelimited,
    requiresLoss,
  }
}

function analyzeComment(text: string, isDelimited: boolean, requiresLoss: boolean): LineFeatures {
  return Object.assign(analyzeText(text), {
    isDelimited: isDelimited && !DIRECTIVE.test(text) && !CODE_SYNTAX.test(text),
    requiresLoss,
  })
}

function parseMarker(line: Line, { comment }: LineParts, source: Source): Candidate | undefined {
  const index = findMarkerIndex(line.text)
  const isComment = comment !== undefined && findMarkerIndex(comment) === 0
  if (index < 0 && !isComment) return undefined
  // A string or a code sample may quote a marker.
  const requiresLoss = !isComment && !source.isCode(line.start + index)
  const features = { ...createTextFeatures(CONFIDENCE.certain), isDelimited: true, requiresLoss }
  return { ...createCandidate(line, line.text, features), isToolMarker: true }
}

/** Analyzes consecutive comment lines as a whole and then singly, since a placeholder may precede an ordinary comment. */
function parseComment(commentLines: readonly CommentLine[], source: Source): Candidate[] {
  const [firstLine, lastLine] = [commentLines[0]?.line, commentLines.at(-1)?.line]
  const textLines = commentLines.filter(({ text }) => hasAlphanumeric(text) || ELLIPSIS.test(text))
  const first = textLines[0]
  if (!firstLine || !lastLine || !first) return []
  const [previous, next] = [findPreviousLine(source.text, firstLine.start), findNextLine(source.text, lastLine.end)]
  const codeAbove =
    previous && areLinesAdjacent(source.text, previous, firstLine) ? source.splitLine(previous).code : undefined
  const codeBelow = next && areLinesAdjacent(source.text, lastLine, next) ? source.splitLine(next).code : undefined
  const extendsOldComment = codeAbove === '' || codeBelow === '' || source.splitLine(firstLine).isContinuation
  const isSample =
    /^\/\/[/!]/.test(firstLine.text) || (textLines.length > 1 && textLines.some(({ text }) => CODE_SAMPLE.test(text)))
  const requiresLoss = extendsOldComment || isSample
  const adjacentCode = codeBelow && (isSignificantCode(codeBelow) || /^[{[(<]$/.test(codeBelow)) ? 'old' : 'none'
  const isShort = textLines.length <= MAX_SHORT_COMMENT_LINES

  const candidates: Candidate[] = []
  if (isShort) {
    const text = textLines.map((part) => part.text).join(' ')
    candidates.push(
      createCandidate(
        first.line,
        text,
        analyzeComment(text, !isSample && textLines.length <= 2, requiresLoss),
        adjacentCode,
      ),
    )
  }
  if (textLines.length === 1) return candidates
  const singleLines = textLines.filter(({ text }, index) =>
    isSample ? index === 0 : index < 2 || index === textLines.length - 1 || ELLIPSIS.test(text),
  )
  for (const { line, text } of singleLines) {
    const isMarked = isShort && hasAlphanumeric(text) && (ELLIPSIS.test(text) || BRACKETED.test(text))
    const features = analyzeComment(text, isMarked, requiresLoss || !(isMarked && LEADING_ELLIPSIS.test(text)))
    if (features.confidence >= (isMarked ? CONFIDENCE.medium : CONFIDENCE.high))
      candidates.push(createCandidate(line, text, features, adjacentCode))
  }
  return candidates
}

/** Parses a line that has no comment, or has both code and a comment. */
function parseLine(line: Line, { code, comment }: LineParts, source: Source): Candidate | undefined {
  if (comment !== undefined) {
    const isEmptyBody = !isSignificantCode(code) || EMPTY_BODY.test(code.slice(-80))
    // A trailing comment describes the code on its line, unless an ellipsis marks an omission.
    if (!isEmptyBody && !LEADING_ELLIPSIS.test(comment)) return undefined
    const features = analyzeComment(comment, true, !isEmptyBody && !hasAlphanumeric(comment))
    if (code !== '...' || features.isExplanation || features.confidence >= CONFIDENCE.high)
      return createCandidate(line, comment, features, isEmptyBody ? 'none' : 'new')
  }
  const features = analyzeBareLine(line, code, source)
  return features && createCandidate(line, code, features)
}
