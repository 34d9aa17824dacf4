import { joinPatterns } from '../utils/index.ts'
import { areLinesAdjacent, findNextLine, findPreviousLine, type Line } from './lines.ts'
import type { Source } from './source.ts'
import {
  analyzeText,
  CONFIDENCE,
  createTextFeatures,
  ELLIPSIS,
  mayMatchPhrase,
  type TextFeatures,
} from './text-features.ts'

/** The features of a line or comment that do not depend on the code around it. */
export interface LineFeatures extends TextFeatures {
  /** Comment delimiters, brackets or an ellipsis separate it from the file's content. */
  isDelimited: boolean
  /** It is legitimate content in this position, so it counts only where code is lost. */
  requiresLoss: boolean
}

const MAX_LINE_LENGTH = 300
const ELLIPSIS_LINE = /^(?:- )?(?:\.{3,6}|…{1,2}|⋯{1,2})[,;]?$/
const ELLIPSIS_BODY = /(?:\{ *(?:\.\.\.|…) *\}[);,]*|= *\[ *(?:\.\.\.|…) *\];?|\)(?: *->[^:]+)?: *\.\.\.)$/
/** JSON has no comments, so models invent a key. */
const COMMENT_KEY = /^"(?:(?:\.\.\.|…|\/\/)[^"]*"(?: *:.*)?|_+(?:comment|note|rest|other|more)\w*" *: *".*"),?$/
/** The comment delimiters of any language, since models often use those of the wrong one. */
const FOREIGN_COMMENT = /^(?:\/\/|\{?\/\*|<!--|(?:#|--|;+) )/
const BRACKETED_LINE = /^(?:[-*>] )?[*_]{0,2}(?:[([（【<].*[)\]）】>][*_.…,]{0,4}|(?:\.\.\.|…).*)$/
const BRACKETED_TEXT_START = /^(?:[-*>] )?[*_]{0,2}[([（【]/
export const CODE_SYNTAX = /[={}]|;(?! [a-z]+ [a-z])|\w\((?!\))|\]\(|<\/|\/>|:\/\/|\w\.\w+\.\w/
const SPREAD_ELEMENT = /^\.{3}[\w$]+(?:\.[\w$]+)*,?$/
/** Excludes `...rest` and `[...old, other]`. */
const NATURAL_LANGUAGE = /^(?!.*(?:['"`]| as | in | for \w+ in ))(?:\.\.\. |.*(?:[A-Za-z] [A-Za-z]|[^ -~]|\w ?\.\.\.$))/
/** Excludes Lisp forms and lists of names. */
const INVALID_AS_CODE = /^(?:[（【]|\[[^ -~]|<[a-z]+(?: [a-z]+){2,}>$|\[[A-Z][a-z]+(?: [a-z]+){2})/
/** A line of at least this length that ends in mid-sentence is word-wrapped. */
const MIN_WRAPPED_LENGTH = 50
/** How many lines above an ellipsis are searched for the declaration that permits it. */
const MAX_DECLARATION_DISTANCE = 200

/** Matches every line that `analyzeBareLine` accepts in the `code` family. */
export const BARE_LINE_PREFILTER = /\.\.\.|[…⋯]|^(?:[([（【<#;]|\/[/*]|--|"[_/])/
/** In the other families, matches every line that is delimited or counts without a loss. */
export const DELIMITED_TEXT_PREFILTER = joinPatterns('', [ELLIPSIS, FOREIGN_COMMENT, BRACKETED_TEXT_START])

/** Analyzes a line that has no comment in its file's syntax. Returns `undefined` if it is code or content. */
export function analyzeBareLine(line: Line, text: string, source: Source): LineFeatures | undefined {
  const { family, ellipsisRole } = source.syntax
  const isCode = family === 'code'
  if (text.length > MAX_LINE_LENGTH || (isCode && !BARE_LINE_PREFILTER.test(text))) return undefined
  const analyze = (isDelimited: boolean, requiresLoss: boolean) => ({ ...analyzeText(text), isDelimited, requiresLoss })
  if (isCode && COMMENT_KEY.test(text))
    return { ...analyzeText(text.replace(/^"_\w+"/, '')), isDelimited: false, requiresLoss: true }
  if (!source.isCode(line.start)) return undefined
  if (ELLIPSIS_LINE.test(text)) return analyzeEllipsisLine(line, source)
  if (isCode && ELLIPSIS_BODY.test(text) && source.isCode(line.end - 1)) {
    if (isDeclarationOnly(line, source)) return undefined
    return { ...createTextFeatures(CONFIDENCE.certain), isDelimited: true, requiresLoss: ellipsisRole === 'body' }
  }
  const hasEllipsis = ELLIPSIS.test(text)
  if (family === 'prose' && text.startsWith('#'))
    return hasEllipsis || text.startsWith('# ') ? analyze(false, true) : undefined
  if (FOREIGN_COMMENT.test(text)) return analyze(isCode, family === 'prose')
  if (CODE_SYNTAX.test(text) || SPREAD_ELEMENT.test(text)) return undefined
  if (BRACKETED_LINE.test(text)) {
    if (isCode)
      return NATURAL_LANGUAGE.test(text)
        ? analyze(INVALID_AS_CODE.test(text) || text.startsWith('... '), !hasEllipsis)
        : undefined
    return family === 'markup' && /^<[\w?!]/.test(text)
      ? undefined
      : analyze(!text.startsWith('<'), !hasEllipsis || (family === 'prose' && text.startsWith('.')))
  }
  const isMappingEntry = family === 'data' && /^[^:]+:(?: |$)/.test(text) && !hasEllipsis
  if (isCode || isMappingEntry || !mayMatchPhrase(text)) return undefined
  return isWrappedLine(line, source) ? undefined : analyze(false, true)
}

function isWrappedLine(line: Line, { text }: Source): boolean {
  const previous = findPreviousLine(text, line.start)
  if (!previous || previous.text.length < MIN_WRAPPED_LENGTH || !areLinesAdjacent(text, previous, line)) return false
  return /[a-z,]/.test(previous.text.slice(-1)) && /^[a-z`]/.test(line.text)
}

function analyzeEllipsisLine(line: Line, source: Source): LineFeatures | undefined {
  const { family, ellipsisRole } = source.syntax
  const previousText = findPreviousLine(source.text, line.start)?.text ?? ''
  const nextText = findNextLine(source.text, line.end)?.text ?? ''
  if (isDeclarationOnly(line, source) || (family === 'data' && isYamlDocumentEnd(line, nextText, source.text)))
    return undefined
  const isVariadicParameter = nextText.startsWith(')')
  const isJsxText = previousText.endsWith('>') && nextText.startsWith('<')
  const isValid = family !== 'code' || isVariadicParameter || isJsxText || ellipsisRole !== undefined
  return {
    ...createTextFeatures(isValid ? CONFIDENCE.medium : CONFIDENCE.certain),
    isDelimited: true,
    requiresLoss: isValid,
  }
}

function isYamlDocumentEnd(line: Line, nextText: string, text: string): boolean {
  const isLast = nextText === '' || nextText.startsWith('---')
  return isLast && text.charAt(line.start - 1) === '\n' && /^(?:---|%YAML)/.test(findNextLine(text, 0)?.text ?? '')
}

/** In Python, `...` is the regular body of stub files, overloads, abstract methods and a Protocol's methods. */
function isDeclarationOnly(line: Line, { text, syntax }: Source): boolean {
  if (syntax.ellipsisRole !== 'body') return syntax.ellipsisRole === 'stub'
  let previous: Line | undefined = line
  let definitionCount = 0
  for (let distance = 0; previous && distance < MAX_DECLARATION_DISTANCE; distance++) {
    if (previous.text.startsWith('class ')) return /^class .{0,80}\bProtocol\b/.test(previous.text)
    if (/^(?:async )?def /.test(previous.text)) definitionCount++
    if (definitionCount <= 1 && /^@(?:\w+\.)?(?:overload|abstract)/.test(previous.text)) return true
    previous = findPreviousLine(text, previous.start)
  }
  return false
}
