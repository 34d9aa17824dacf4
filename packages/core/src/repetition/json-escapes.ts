const CONTROL_CHARACTERS = new Map(Object.entries({ b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' }))

/** Decodes the escape sequences in streamed JSON and leaves the rest as it is. A sequence may span chunks. */
export class JsonEscapeDecoder {
  #pending = ''

  decodeChunk(chunk: string): string {
    const text = this.#pending + chunk
    this.#pending = ''
    let decoded = ''
    let start = 0
    for (let index = text.indexOf('\\'); index >= 0; index = text.indexOf('\\', start)) {
      decoded += text.slice(start, index)
      const character = text.charAt(index + 1)
      start = index + (character === 'u' ? 6 : 2)
      if (start > text.length) this.#pending = text.slice(index)
      else if (character === 'u') decoded += String.fromCharCode(Number.parseInt(text.slice(index + 2, start), 16))
      else decoded += CONTROL_CHARACTERS.get(character) ?? character
    }
    return decoded + text.slice(start)
  }
}
