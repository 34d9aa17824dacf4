const CHUNK_LENGTH = 2048

/** A growing text. Slicing one concatenated string would flatten all of it each time; here the cost is the slice's length. */
export class ChunkedText {
  length = 0
  readonly #fullChunks: string[] = []
  #lastChunk = ''

  append(text: string): void {
    this.length += text.length
    this.#lastChunk += text
    while (this.#lastChunk.length >= CHUNK_LENGTH) {
      this.#fullChunks.push(this.#lastChunk.slice(0, CHUNK_LENGTH))
      this.#lastChunk = this.#lastChunk.slice(CHUNK_LENGTH)
    }
  }

  /** A negative `start` counts as 0. */
  slice(start: number, end: number): string {
    let text = ''
    for (let index = Math.max(0, Math.floor(start / CHUNK_LENGTH)); index * CHUNK_LENGTH < end; index++) {
      const offset = index * CHUNK_LENGTH
      text += (this.#fullChunks[index] ?? this.#lastChunk).slice(Math.max(0, start - offset), end - offset)
    }
    return text
  }
}
