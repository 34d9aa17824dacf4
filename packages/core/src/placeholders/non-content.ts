import type { Line } from './lines.ts'
import { dropQuotedLines } from './placeholder-features.ts'
import type { Comparison } from './source.ts'

/** The tags and special tokens with which models delimit tool calls. */
const TOOL_CALL_MARKUP =
  /^(?:<\/?[｜|]{1,2}(?:DSML|tool[_▁ ]|im_(?:start|end))|<\/?(?:\w+:)?(?:tool_calls?|function_calls)>|<(?:\w+:)?invoke name="|<(?:function|parameter)=\w+>|\[TOOL_CALLS\])/
const REDACTION =
  /[<[]\*{0,3}(?:redacted|masked)\b[^\]>\n]{0,40}[\]>]|\*{2,5}redacted\*{2,5}|\bREDACTED\b|[<[【]已?(?:脱敏|隐藏)[\]>】]|(?<=[=:] ?["']?[\w-]{0,8})\*{3,80}(?=\w{0,4}["']?[,;]?$)/i
const REDACTION_TOKEN = /^(?:[<[【][^\]>】]*.|[\w*]+)/
const REDACTION_PREFILTER = /redacted|masked|脱敏|隐藏|\*\*\*/i
/** Bounds the search for the old value, which reads the hunk once per redaction. */
const MAX_REDACTION_COUNT = 30

/** Whether the trimmed `text` of one line could be reported by a function of this module. */
export function mayBeNonContent(text: string): boolean {
  return TOOL_CALL_MARKUP.test(text) || REDACTION_PREFILTER.test(text)
}

/** Returns added lines of tool-call markup outside strings and samples. Prose and templates may quote it further down. */
export function findToolCallMarkup(comparison: Comparison): Line[] {
  const { hunks, after } = comparison
  const matches = []
  for (const { added } of hunks) {
    for (const line of added) {
      if (!TOOL_CALL_MARKUP.test(line.text) || !after.isCode(line.start)) continue
      if (after.syntax.family === 'code' || line.start <= 1) matches.push({ line, netLostCount: 0 })
    }
  }
  return dropQuotedLines(matches, comparison).map(({ line }) => line)
}

/** Returns added lines that equal a lost line except for a redaction marker, where the lost line had a value. */
export function findRedactedValues({ hunks }: Comparison): Line[] {
  const results: Line[] = []
  let redactionCount = 0
  for (const { lost, added } of hunks) {
    for (const line of lost.length > 0 ? added : []) {
      const index = REDACTION_PREFILTER.test(line.text) ? line.text.search(REDACTION) : -1
      if (index <= 0) continue
      if (++redactionCount > MAX_REDACTION_COUNT) return results
      const prefix = line.text.slice(0, index)
      const suffix = line.text.slice(index).replace(REDACTION_TOKEN, '')
      const hasValue = ({ text }: Line) =>
        text.startsWith(prefix) &&
        text.endsWith(suffix) &&
        /^[^\s"'<[$*]/.test(text.slice(index)) &&
        !REDACTION.test(text)
      if (/[=:]/.test(prefix) && lost.some(hasValue)) results.push(line)
    }
  }
  return results
}
