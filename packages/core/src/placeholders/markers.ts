import { joinPatterns } from '../utils/index.ts'

/** Text that tools substitute for omitted output, or return after a write. Each pattern matches at a line's start. */
const LINE_START_MARKERS = [
  // DSH: compaction
  /\[\.\.\. tool result middle pruned \.\.\.\]$/,
  /<\/?compacted-summary>$/,
  /This is an automatically generated checkpoint condensing /,
  /\[… omitted \d+ UTF-8 bytes …\]$/,
  /\[image omitted to keep the request within /,
  // DSH: read, search, fetch and spilled results
  /\((?:Output capped\. )?Showing (?:lines \d|\d+ of \d|the first \d)/,
  /\(End of file - total \d+ lines?\)$/,
  /\((?:Omitted \d+ \w+\.|More \w+ were omitted\.|Full formatted result stored at: )/,
  /\(Content truncated\. /,
  /… (?:\d+ more locations? omitted|[\w ]{1,30} truncated) \(limit \d/,
  // DSH: shells, terminals and jobs
  /\[(?:output|result|notice|stderr|diagnostic) truncated[\];]/,
  /\[dsh-code-runtime-python\] log capture truncated /,
  // DSH: a write's own result
  /The file \S{1,300} has been (?:updated|edited)(?: successfully)?\./,
  /New file created successfully at: /,
  /Here's the content of \S{1,300} with line numbers /,
  // Other agents' tools, which models imitate
  /\[Showing [a-z ]{1,30} \d/,
  /Warning: truncated output \(/,
  /(?:\.\.\.|…) ?[[(]?\+?\d[\d,]* (?:more |additional )?(?:lines|characters|chars|bytes|tokens)\b[^"'`;]{0,60}$/,
  /(?:\.\.\. ?|… ?)?[[(<](?=[^\])>]{0,40}\b(?:[Tt]runcated|TRUNCATED|clipped|pruned|compacted|elided)\b)[\w .,:…-]{9,120}[\])>] ?(?:\.\.\.|…)?$/,
  /(?:\[|<<)(?=.{0,80}\b(?:[Oo]utput|bytes|tokens)\b)(?=.{0,80}\b(?:truncated|clipped|elided|omitted)\b)[^"'=;]{9,200}[\]>]$/,
  // Context offloading, which replaces an earlier call's argument with a reference
  /(?:<!-- ?|[[(<])[\w ]{0,30}(?:[Oo]ffloaded|OFFLOADED)\b[^"'=;]{0,200}[\])>]$/,
  /[[(<]?(?:Full |File |Tool )?(?:[Cc]ontent|[Oo]utput|[Rr]esult)s? (?:\([^)]{1,60}\) )?(?:was |has been )?(?:saved|offloaded|stored|persisted) (?:to|at|in):? \S{0,300}[/\\]/,
  /\[(?:已写入|(?:内容|输出|结果)[^\]]{0,12}(?:截断|省略|压缩))[^\]]{0,200}\]$/,
]

/** Markers that follow the visible part of a truncated line. */
const LINE_END_MARKERS = [
  /\(line truncated(?: to \d+ chars)?\)$/,
  /(?:\.\.\.|…) ?\[truncated(?:: \d+ more characters)?\]$/,
  /\[(?:\.\.\.|…) ?(?:omitted|truncated)[a-z ]{0,40}\]$/,
  /<response clipped>(?:<NOTE>|$)/,
]

const LINE_START_PATTERN = new RegExp(`^(?:${joinPatterns('', LINE_START_MARKERS).source})`)
const LINE_END_PATTERN = joinPatterns('', LINE_END_MARKERS)

/** Returns the index of a tool's marker in the trimmed `line`, or -1. */
export function findMarkerIndex(line: string): number {
  if (LINE_START_PATTERN.test(line)) return 0
  const last = line.at(-1)
  return last === ')' || last === ']' || last === '>' ? line.search(LINE_END_PATTERN) : -1
}
