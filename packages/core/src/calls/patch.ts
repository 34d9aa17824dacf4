import { createBudget, type PatchHunk, LIMITS, type ConsumeBudget, type FileOperation } from './operations.ts'

const HEADER_PATTERN = /^\*\*\* (Add File|Update File|Delete File|Move to): /

interface PatchSection {
  action: string
  path: string
  lines: string[]
}

function parseSections(patch: string): PatchSection[] {
  const sections: PatchSection[] = []
  let currentSection: PatchSection | undefined
  const lines = patch.split(/\r?\n/, LIMITS['patch-lines'] + 1)
  createBudget('patch-lines')(lines.length)
  for (const line of lines) {
    // In an update section, an indented header is a context line.
    const marker =
      currentSection?.action === 'Update File' || currentSection?.action === 'Move to' ? line : line.trimStart()
    const header = marker.startsWith('*** ') ? HEADER_PATTERN.exec(marker) : null
    if (header) {
      currentSection = { action: header[1] ?? '', path: marker.slice(header[0].length).trimEnd(), lines: [] }
      sections.push(currentSection)
    } else if (marker.startsWith('*** End Patch')) currentSection = undefined
    else currentSection?.lines.push(line)
  }
  // Only the `End Patch` terminator may be indented in an update section.
  const terminatorIndex = currentSection?.lines.findLastIndex((line) => line.trim() === '*** End Patch') ?? -1
  if (currentSection && terminatorIndex >= 0) currentSection.lines.length = terminatorIndex
  return sections
}

function parseHunks(lines: readonly string[]): PatchHunk[] {
  const hunks: PatchHunk[] = []
  let hunk: PatchHunk | undefined
  for (const line of lines) {
    const isHunkHeader = line.startsWith('@@')
    if (isHunkHeader || !hunk) {
      const anchor = isHunkHeader ? line.slice(3).trimEnd() : ''
      hunk = { oldLines: [], newLines: [], isAtEnd: false, ...(anchor ? { anchor } : {}) }
      hunks.push(hunk)
    }
    if (isHunkHeader || hunk.isAtEnd) continue
    if (line.startsWith('*** End of File')) hunk.isAtEnd = true
    else {
      if (line[0] !== '+') hunk.oldLines.push(line.slice(1))
      if (line[0] !== '-') hunk.newLines.push(line.slice(1))
    }
  }
  return hunks
}

/**
 * Parses the input of `apply_patch`. The grammar is a superset of DSH's, which is safe because DSH rejects a malformed
 * patch atomically. `Delete File` yields no operation, since the deletion is explicit.
 */
export function parsePatch(patch: string): FileOperation[] {
  return parseSections(patch).flatMap(({ action, path, lines }, index, sections): FileOperation[] => {
    if (action === 'Add File') {
      const text = lines.map((line) => line.slice(1)).join('\n')
      return [{ kind: 'write', path, text: lines.length > 0 ? `${text}\n` : '', isExact: true }]
    }
    if (action !== 'Update File') return []
    const nextSection = sections[index + 1]
    if (nextSection?.action !== 'Move to') return [{ kind: 'patch', path, hunks: parseHunks(lines) }]
    return [
      { kind: 'patch', path, hunks: parseHunks(nextSection.lines) },
      { kind: 'move', path, destination: nextSection.path },
    ]
  })
}

const ASCII_REPLACEMENTS: [RegExp, string][] = [
  [/[‐-―−]/g, '-'],
  [/[‘-‛]/g, "'"],
  [/[“-‟]/g, '"'],
  [/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, ' '],
]

const normalizeToAscii = (line: string) =>
  ASCII_REPLACEMENTS.reduce((text, [unicodePattern, ascii]) => text.replace(unicodePattern, ascii), line.trim())

/** DSH searches the entire file with each normalizer before the next, less strict one. `cost` is per line. */
const LINE_NORMALIZERS = [
  { normalize: (line: string) => line, cost: 1 },
  { normalize: (line: string) => line.trimEnd(), cost: 2 },
  { normalize: (line: string) => line.trim(), cost: 2 },
  { normalize: normalizeToAscii, cost: 16 },
]

/** Returns a function that finds `expectedLines` in `lines`. `consumeBudget` bounds the quadratic worst case. */
function createLineSearch(lines: readonly string[], consumeBudget: ConsumeBudget) {
  const normalizedFiles: (readonly string[])[] = [lines]
  return (expectedLines: readonly string[], startIndex: number, isAtEnd = false): number => {
    const lastStartIndex = lines.length - expectedLines.length
    for (const [index, { normalize, cost }] of LINE_NORMALIZERS.entries()) {
      consumeBudget(cost * (expectedLines.length + (normalizedFiles[index] ? 0 : lines.length)))
      const fileLines = (normalizedFiles[index] ??= lines.map(normalize))
      const normalizedLines = expectedLines.map(normalize)
      for (let start = isAtEnd ? Math.max(lastStartIndex, 0) : startIndex; start <= lastStartIndex; start++) {
        let matchCount = 0
        while (matchCount < normalizedLines.length && fileLines[start + matchCount] === normalizedLines[matchCount])
          consumeBudget(1 + ((normalizedLines[matchCount++]?.length ?? 0) >> 6))
        consumeBudget(1 + ((normalizedLines[matchCount]?.length ?? 0) >> 6))
        if (matchCount === normalizedLines.length) return start
      }
    }
    return -1
  }
}

/** Applies `hunks` to `before` with DSH's matching algorithm. Returns `undefined` if a hunk does not match. */
export function applyHunks(
  before: string,
  hunks: readonly PatchHunk[],
  consumeBudget: ConsumeBudget,
): string | undefined {
  consumeBudget(before.length >> 2)
  const lines = before.split('\n')
  if (lines.at(-1) === '') lines.pop()
  const findLines = createLineSearch(lines, consumeBudget)
  const segments: (readonly string[])[] = []
  const appendedSegments: (readonly string[])[] = []
  let copiedLineCount = 0
  let cursor = 0
  for (const { anchor, isAtEnd, ...hunk } of hunks) {
    let { oldLines, newLines } = hunk
    if (anchor !== undefined) cursor = findLines([anchor], cursor) + 1
    if (anchor !== undefined && cursor === 0) return undefined
    if (oldLines.length === 0) {
      appendedSegments.push(newLines)
      continue
    }
    let start = findLines(oldLines, cursor, isAtEnd)
    if (start < 0 && oldLines.at(-1) === '') {
      oldLines = oldLines.slice(0, -1)
      if (newLines.at(-1) === '') newLines = newLines.slice(0, -1)
      start = oldLines.length > 0 ? findLines(oldLines, cursor, isAtEnd) : cursor
    }
    if (start < 0) return undefined
    segments.push(lines.slice(copiedLineCount, start), newLines)
    cursor = copiedLineCount = start + oldLines.length
  }
  const nonEmptySegments = [...segments, lines.slice(copiedLineCount), ...appendedSegments].filter(
    (piece) => piece.length > 0,
  )
  return nonEmptySegments.map((piece) => `${piece.join('\n')}\n`).join('')
}
