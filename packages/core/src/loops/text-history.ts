import { extractIdentifiers, extractKeywords, tokenizeWords } from '../calls/index.ts'
import { BoundedMap, hashText } from '../utils/index.ts'

/** A text is compared with this many earlier ones. With more, distinct notes on one subject would be similar. */
const WINDOW_SIZE = 8
/** The share of its keywords that a text must have in common with earlier ones to be a rewording. */
const MIN_REWORDING_RATIO = 0.35
/** A template's slot holds at most this many words, and this share of its recent values is distinct. */
const MAX_SLOT_WORD_COUNT = 8
const MIN_DISTINCT_SLOT_RATIO = 0.8
/** A longer text is a document, which is new unless it is repeated exactly. */
const MAX_TEXT_LENGTH = 4000
const MAX_IDENTIFIER_COUNT = 500

/** The hashes of a text's tokens. */
interface TokenizedText {
  words: Set<number>
  keywords: Set<number>
  identifiers: Set<number>
  identifierWords: Set<number>
}

const hashWords = (words: string[]) => new Set(words.map((word) => hashText(word)))

function tokenizeText(text: string): TokenizedText {
  const identifiers = extractIdentifiers(text)
  return {
    words: hashWords(tokenizeWords(text)),
    keywords: hashWords(extractKeywords(text)),
    identifiers: hashWords(identifiers),
    identifierWords: hashWords(identifiers.flatMap(tokenizeWords)),
  }
}

/** Recent prose, stored as hashes of its words. */
export class TextHistory {
  readonly #identifiers = new BoundedMap<true>(MAX_IDENTIFIER_COUNT)
  readonly #recentTexts: TokenizedText[] = []
  /** A text is checked and then added; the cache tokenizes it once for both. */
  #cache: { digest: number; tokens: TokenizedText } | undefined

  /**
   * Whether `text` has a new identifier or a new subject, as opposed to rewording an earlier text.
   * @param isInstruction It goes to a tool that may execute it, so a smaller difference counts as new.
   */
  isNew(text: string, isInstruction = false): boolean {
    if (text.length > MAX_TEXT_LENGTH || this.#recentTexts.length === 0) return true
    const tokens = this.#getTokens(text)
    if ([...tokens.identifiers].some((identifier) => !this.#identifiers.get(identifier))) return true
    const knownKeywords = [...tokens.keywords].filter((word) =>
      this.#recentTexts.some(({ keywords }) => keywords.has(word)),
    )
    if (knownKeywords.length < tokens.keywords.size * MIN_REWORDING_RATIO) return true
    return this.#fillsTemplate(tokens, isInstruction)
  }

  add(text: string): void {
    if (text.length > MAX_TEXT_LENGTH) return
    const tokens = this.#getTokens(text)
    for (const identifier of tokens.identifiers) this.#identifiers.set(identifier, true)
    if (this.#recentTexts.push(tokens) > WINDOW_SIZE) this.#recentTexts.shift()
  }

  #getTokens(text: string): TokenizedText {
    const digest = hashText(text)
    if (this.#cache?.digest !== digest) this.#cache = { digest, tokens: tokenizeText(text) }
    return this.#cache.tokens
  }

  /**
   * "Water the roses today", "Water the tulips today": a batch keeps one sentence over several calls, and fills its
   * slot with new words or identifiers. A rewording reuses earlier words.
   */
  #fillsTemplate({ words, identifierWords }: TokenizedText, isInstruction: boolean): boolean {
    const previousTexts = this.#recentTexts.slice(-3).map((tokens) => tokens.words)
    if (previousTexts.length < 3) return false
    const isConstant = (word: number) => words.has(word) && previousTexts.every((text) => text.has(word))
    const slots = [...previousTexts, words].map((text) => [...text].filter((word) => !isConstant(word)))
    if (slots.some((slot) => slot.length === 0 || slot.length > MAX_SLOT_WORD_COUNT)) return false
    const currentSlot = slots.at(-1) ?? []
    if (currentSlot.every((word) => identifierWords.has(word))) return true
    const slotWords = slots.flat()
    const distinctCount = new Set(slotWords).size
    // One word that iterates over a list, as in each row of "grant every table to every user".
    if (isInstruction && distinctCount === slots.length && slotWords.length === slots.length) return true
    const newWords = currentSlot.filter((word) => !this.#recentTexts.some((tokens) => tokens.words.has(word)))
    return newWords.length * 2 >= currentSlot.length && distinctCount >= slotWords.length * MIN_DISTINCT_SLOT_RATIO
  }
}
