import { hashText, joinPatterns } from '../../utils/index.ts'
import type { ArgumentValue } from './call.ts'
import { isProse, extractAlphanumerics, tokenizeWords } from './tokenize.ts'

/** A call without its irrelevant differences. */
export interface NormalizedCall {
  /** Equal for calls that differ only in prose, spelling, spacing, limits or flags. */
  digest: number
  /** Like `digest`, but also ignores digits. */
  shapeDigest: number
  prose: string
  /** Hashes of every word in the call. */
  wordHashes: Set<number>
}

/** Arguments that limit output size or duration, and never select the call's target. */
const LIMIT_ARGUMENT_NAME =
  /^(?:limit|(?:max|num|top)[_-]?(?:results|lines|count|items|rows|matches|tokens|chars|bytes|length|depth|k|n)|(?:per|page)_?(?:page|size)|depth|context|timeout\w{0,8}|verbose|attempt|retry|retries)$/i

/** Cache-busting query parameters and attempt counters, ignored in every argument. */
const RETRY_MARKERS =
  /[?&](?:_|t|ts|cb|r|rand|retry|nocache|cachebust)=\w{1,40}|\b(?:attempt|retry|try)[ #=]{1,2}\d{1,6}\b/gi

const IGNORED_SHELL_SYNTAX = joinPatterns('g', [
  /(?<=\s)#[^\n]*|^#[^\n]*/,
  /\becho [^\n;&|>]{0,200}(?:&&|;)(?=\s{0,9}\S)/,
  /\d?>&\d|\d?> ?\/dev\/null|\|\| ?true\b/,
  /\| ?(?:cat|less|more|head|tail)\b(?: -[nc]? ?\d+)?/,
  /\b(?:sleep|timeout|Start-Sleep(?: -\w+)?) [\d.]+[smh]?/,
  /(?<=\s)--?(?:max-?\w+|tail|lines|limit|depth|(?:connect-)?timeout|retry|First|Last)[ =]?\d+\b/,
  /(?<=\s)--(?:verbose|quiet|silent|debug|force|(?:no-)?(?:colou?r|pager|cache))(?=\s|$)/,
])

/** Ignored only in read-only commands such as `grep` and `ls`, where they affect just the output format. */
const SHORT_FLAGS = /(?<=\s)-(?:[ABCmnc] ?\d+|\d+|[a-zA-Z]{1,5})(?=\s|$)/g

const CODE_COMMENT = /^[ \t]{0,40}(?:\/\/|# ).*/gm

const QUOTED_STRING = /"([^"\n]{6,2000})"|'([^'\n]{6,2000})'/g

/** @param script Given when the `command` argument is a shell script. */
export function normalizeCall(
  tool: string,
  values: readonly ArgumentValue[],
  script?: { isReadOnly: boolean },
): NormalizedCall {
  const normalized: NormalizedCall = {
    digest: hashText(tool),
    shapeDigest: hashText(tool),
    prose: '',
    wordHashes: new Set(),
  }
  const extractProse = (original: string, text = original) => {
    if (!isProse(text)) return original
    normalized.prose += `${text}\n`
    return ''
  }
  const normalizeCommand = (command: string, isReadOnly: boolean) => {
    const stripped = command
      .replace(QUOTED_STRING, (match, doubleQuoted, singleQuoted) => extractProse(match, doubleQuoted ?? singleQuoted))
      .replace(IGNORED_SHELL_SYNTAX, '')
    return isReadOnly ? stripped.replace(SHORT_FLAGS, '') : stripped
  }
  for (const { key, pathHash, text } of values) {
    for (const word of tokenizeWords(text)) normalized.wordHashes.add(hashText(word))
    if (LIMIT_ARGUMENT_NAME.test(key) && /^(?:[\d.]+|true|false)$/.test(text)) continue
    const cleanedText = (key === 'code' ? text.replace(CODE_COMMENT, '') : text).replace(RETRY_MARKERS, '')
    const targetText =
      script && key === 'command' ? normalizeCommand(cleanedText, script.isReadOnly) : extractProse(cleanedText)
    // A value without alphanumerics, such as a key press or an operator, is compared by its punctuation.
    const canonicalText = extractAlphanumerics(targetText) || targetText.trim()
    if (canonicalText === '') continue
    normalized.digest = (normalized.digest + hashText(canonicalText, pathHash)) | 0
    const textWithoutDigits = canonicalText.replace(/\d+/g, '')
    if (textWithoutDigits !== '')
      normalized.shapeDigest = (normalized.shapeDigest + hashText(textWithoutDigits, pathHash)) | 0
  }
  return normalized
}
