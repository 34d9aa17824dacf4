/** The values of `LexResult.kinds`. */
export const CODE = 0
export const STRING = 1
export const COMMENT = 2
/** The delimiters that open and close a comment. */
export const COMMENT_DELIMITER = 3

/** Sets `kinds[start..end)`. For a short span, a loop is cheaper than the call to `fill`. */
export function markSpan(kinds: Uint8Array, kind: number, start: number, end: number): void {
  if (end - start > 32) kinds.fill(kind, start, end)
  else for (let offset = start; offset < end; offset++) kinds[offset] = kind
}

/** Marks `start..end` as a comment whose text is `bodyStart..bodyEnd`. */
export function markComment(kinds: Uint8Array, start: number, bodyStart: number, bodyEnd: number, end: number): void {
  markSpan(kinds, COMMENT_DELIMITER, start, bodyStart)
  markSpan(kinds, COMMENT, bodyStart, bodyEnd)
  markSpan(kinds, COMMENT_DELIMITER, bodyEnd, end)
}
