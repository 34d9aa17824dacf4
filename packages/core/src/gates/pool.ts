/** Limit in UTF-16 code units, so that a line fits in a notification and a process argument. */
export const MAX_LINE_LENGTH = 2000

export type ParsedPool =
  { kind: 'lines'; lines: string[] } | { kind: 'empty' } | { kind: 'undecodable' | 'lineTooLong'; line: number }

/** U+FFFD or a control character other than tab, which indicates a wrong encoding. */
const INVALID_CHARACTER_PATTERN = /\uFFFD|[^\P{Cc}\t]/u

/** One invalid line rejects all of `text`, since the other lines may also have been decoded incorrectly. */
export function parsePool(text: string): ParsedPool {
  const lines = new Set<string>()
  for (const [index, rawLine] of text.split(/\r\n|\r|\n/).entries()) {
    const line = rawLine.trim()
    if (INVALID_CHARACTER_PATTERN.test(line)) return { kind: 'undecodable', line: index + 1 }
    if (line === '' || line.startsWith('#') || line.startsWith('＃')) continue
    if (line.length > MAX_LINE_LENGTH) return { kind: 'lineTooLong', line: index + 1 }
    lines.add(line)
  }
  return lines.size === 0 ? { kind: 'empty' } : { kind: 'lines', lines: [...lines] }
}

/** `random` is in [0, 1). Returns `previous` only when `lines` has no other element. */
export function pickLine(lines: readonly string[], previous: string, random: number): string {
  const candidates = lines.filter((line) => line !== previous)
  return candidates[Math.floor(random * candidates.length)] ?? previous
}
