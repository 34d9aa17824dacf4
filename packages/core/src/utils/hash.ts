/** A non-cryptographic 32-bit hash of `text`. */
export function hashText(text: string, seed = 0): number {
  const endOffset = text.length
  let state = seed ^ 0x811c9dc5
  let offset = 0
  for (; offset + 1 < endOffset; offset += 2)
    state = updateHash(state, text.charCodeAt(offset) | (text.charCodeAt(offset + 1) << 16))
  return combineHashes(state, offset < endOffset ? text.charCodeAt(offset) + 1 : 0)
}

const SHARED_BUFFER_BYTES = 2 ** 18
let sharedBuffer: Buffer | undefined

/**
 * Calls `onHash` for each non-blank, trimmed line of `text`. It reads a copy of the code units, eight bytes at a time:
 * `charCodeAt` is half as fast, and slower still once its call site is megamorphic over V8's string types.
 */
export function hashLines(text: string, onHash: (digest: number) => void): void {
  const byteLength = 2 * text.length
  const bytes =
    byteLength > SHARED_BUFFER_BYTES
      ? Buffer.allocUnsafeSlow(byteLength)
      : (sharedBuffer ??= Buffer.allocUnsafeSlow(SHARED_BUFFER_BYTES))
  bytes.write(text, 'utf16le')
  const view = new DataView(bytes.buffer)
  for (let start = 0; start < text.length;) {
    const newlineIndex = text.indexOf('\n', start)
    const end = newlineIndex < 0 ? text.length : newlineIndex
    let offset = 2 * start
    let endOffset = 2 * end
    start = end + 1
    while (offset < endOffset && view.getUint16(offset, true) <= 32) offset += 2
    while (endOffset > offset && view.getUint16(endOffset - 2, true) <= 32) endOffset -= 2
    if (offset === endOffset) continue
    let first = endOffset - offset
    let second = 0
    for (; offset + 8 <= endOffset; offset += 8) {
      first = updateHash(first, view.getInt32(offset, true))
      second = updateHash(second, view.getInt32(offset + 4, true))
    }
    for (; offset < endOffset; offset += 2) first = updateHash(first, view.getUint16(offset, true))
    onHash(combineHashes(first, second))
  }
}

function updateHash(state: number, word: number): number {
  const product = Math.imul(state ^ word, 0x9e3779b1)
  return product ^ (product >>> 15)
}

/** Not commutative. */
export function combineHashes(first: number, second: number): number {
  let state = Math.imul(first ^ (first >>> 16), 0x85ebca6b) + second
  state = Math.imul(state ^ (state >>> 13), 0xc2b2ae35)
  return state ^ (state >>> 16)
}
