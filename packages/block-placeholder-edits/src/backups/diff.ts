import { maskSecrets } from '@dsh-bridle/core/storage'
import { truncateText } from '@dsh-bridle/core/utils'
import { structuredPatch } from 'diff'
import { decodeText } from '../original-files.ts'

/** Larger files are neither diffed nor have their lost lines counted. */
export const MAX_DIFF_BYTES = 4_000_000
/** Bounds the quadratic cost of the diff. Beyond it, the diff lists only the lost lines. */
const MAX_EDIT_LENGTH = 2000
const MAX_LINE_COUNT = 400
const MAX_LINE_LENGTH = 300

/** Returns `undefined` for a binary or oversized file. Drops a BOM and normalizes line endings. */
export function decodeForDiff(bytes: Uint8Array): string | undefined {
  if (bytes.length > MAX_DIFF_BYTES) return undefined
  const text = decodeText(bytes)
  return text.includes('\0') ? undefined : text.replaceAll(/\r\n?/g, '\n')
}

/** Returns the non-blank lines of `oldText` that `newText` lacks, ignoring their order and indentation. */
export function listLostLines(oldText: string, newText: string): string[] {
  const remainingCounts = new Map<string, number>()
  for (const line of newText.split('\n')) remainingCounts.set(line.trim(), (remainingCounts.get(line.trim()) ?? 0) + 1)
  return oldText.split('\n').filter((line) => {
    const content = line.trim()
    const remainingCount = remainingCounts.get(content) ?? 0
    remainingCounts.set(content, remainingCount - 1)
    return content !== '' && remainingCount <= 0
  })
}

/** Returns the unified hunks from `oldText` to `newText`, with secrets masked. */
export function createDiff(oldText: string, newText: string): { lines: string[]; omittedLineCount: number } {
  // Masked before the diff, whose line prefixes would hide multi-line secrets from the patterns.
  const [maskedOld, maskedNew] = [maskSecrets(oldText), maskSecrets(newText)]
  const patch = structuredPatch('', '', maskedOld, maskedNew, '', '', { context: 2, maxEditLength: MAX_EDIT_LENGTH })
  const lines =
    patch?.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ]) ?? listLostLines(maskedOld, maskedNew).map((line) => `-${line}`)
  return {
    lines: lines.slice(0, MAX_LINE_COUNT).map((line) => truncateText(line, MAX_LINE_LENGTH)),
    omittedLineCount: Math.max(0, lines.length - MAX_LINE_COUNT),
  }
}
