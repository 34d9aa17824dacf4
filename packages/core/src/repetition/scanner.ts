/** A line or a sentence. Offsets count UTF-16 code units; sizes count UTF-8 bytes, which track tokens better. */
export interface Segment {
  start: number
  size: number
  /** Covers all but digits and white space. */
  textHash: number
  numberHash: number
  numberCount: number
  numberSum: number
}

const SPACE = 0
const NEWLINE = 1
const SYMBOL = 2
/** Ends a sentence if a space follows. */
const STOP = 3
const WIDE_STOP = 4
const DIGIT = 5
const LOWERCASE = 6
const UPPERCASE = 7
const IDEOGRAPH = 8

const CLASSES = new Uint8Array(0x10000).fill(SYMBOL).fill(DIGIT, 0x30, 0x3a).fill(UPPERCASE, 0x41, 0x5b)
CLASSES.fill(LOWERCASE, 0x61, 0x7b).fill(LOWERCASE, 0xc0, 0x2000).fill(IDEOGRAPH, 0x3040, 0xd800)
for (const [characterClass, characters] of [
  [SPACE, ' \t\r\u00a0\u3000'],
  [NEWLINE, '\n'],
  [STOP, '.!?؟।'],
  [WIDE_STOP, '。！？'],
] as const) {
  for (const character of characters) CLASSES[character.charCodeAt(0)] = characterClass
}

/** Later characters are not hashed, so a word that grows at each copy is not new. */
const MAX_WORD_LENGTH = 16
const WORD_TABLE_BITS = 12
/** A word last seen more than this many bytes ago is new again. */
const WORD_HISTORY_SIZE = 3000
const TOLERATED_NEW_WORD_COUNT = 2

export const updateHash = (hash: number, value: number) => Math.imul(hash ^ (hash >>> 15) ^ value, 0x2c1b3c6d)

function createSegment(start: number): Segment {
  return { start, size: 0, textHash: 0, numberHash: 0, numberCount: 0, numberSum: 0 }
}

/** Splits a stream into segments, and tracks new words: numbers, ideographs, and the parts of identifiers. */
export class Scanner {
  offset = 0
  size = 0
  #segment = createSegment(0)
  #hasLetter = false
  #previousClass = NEWLINE
  #number = 0
  #wordHash = 0
  #wordLength = 0
  /** By word hash, the `size` at which the word becomes new again. */
  readonly #wordExpiries = new Int32Array(1 << WORD_TABLE_BITS)
  /** The `size` at each of the latest new words, as a ring buffer. */
  readonly #newWordPositions = new Int32Array(TOLERATED_NEW_WORD_COUNT + 1)
  #newWordCount = 0

  /** The size of the incomplete segment. */
  get segmentSize(): number {
    return this.#segment.size
  }

  /** The size of the longest suffix that has at most `TOLERATED_NEW_WORD_COUNT` new words. */
  get staleSize(): number {
    return this.size - (this.#newWordPositions[this.#newWordCount % this.#newWordPositions.length] ?? 0)
  }

  /** Consumes `text` from index `start` up to `end`, or up to the end of a segment, which it then returns. */
  scanText(text: string, start: number, end: number): Segment | undefined {
    // The loop works on locals for speed.
    const segment = this.#segment
    let { textHash } = segment
    let size = this.size
    let previous = this.#previousClass
    let wordHash = this.#wordHash
    let wordLength = this.#wordLength
    let index = start
    let isEnd = false
    while (index < end && !isEnd) {
      const code = text.charCodeAt(index++)
      const current = CLASSES[code] ?? SYMBOL
      size += code < 0x80 ? 1 : code < 0x800 ? 2 : 3
      if (current !== previous || current === IDEOGRAPH) {
        if (previous >= DIGIT && !(previous === UPPERCASE && current === LOWERCASE)) {
          if (previous === DIGIT) this.#endNumber(textHash)
          this.#recordWord(wordHash, size)
          wordHash = wordLength = 0
        }
        if (current > DIGIT) this.#hasLetter = true
        // A segment needs a letter, so a list's number stays with its item, and a blank line with what follows.
        else if (this.#hasLetter)
          isEnd = current === SPACE ? previous === STOP : current === NEWLINE || current === WIDE_STOP
        previous = current
      }
      if (current >= DIGIT && wordLength++ < MAX_WORD_LENGTH) wordHash = updateHash(wordHash, code)
      if (current === DIGIT) this.#number = (Math.imul(this.#number, 10) + code - 0x30) | 0
      else if (current > NEWLINE) textHash = updateHash(textHash, code)
    }
    segment.textHash = textHash
    segment.size += size - this.size
    this.size = size
    this.offset += index - start
    this.#previousClass = previous
    this.#wordHash = wordHash
    this.#wordLength = wordLength
    if (!isEnd) return undefined
    this.#hasLetter = false
    this.#segment = createSegment(this.offset)
    return segment
  }

  #endNumber(textHash: number): void {
    const segment = this.#segment
    segment.numberCount++
    segment.numberSum = (segment.numberSum + this.#number) | 0
    segment.numberHash = updateHash(segment.numberHash + textHash + segment.numberCount, this.#number)
    this.#number = 0
  }

  #recordWord(hash: number, size: number): void {
    const index = hash >>> (32 - WORD_TABLE_BITS)
    if ((this.#wordExpiries[index] ?? 0) < size)
      this.#newWordPositions[this.#newWordCount++ % this.#newWordPositions.length] = size
    this.#wordExpiries[index] = size + WORD_HISTORY_SIZE
  }
}
