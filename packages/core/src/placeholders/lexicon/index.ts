import { de } from './de.ts'
import { en } from './en.ts'
import { es } from './es.ts'
import { fr } from './fr.ts'
import { ja } from './ja.ts'
import { ko } from './ko.ts'
import type { Lexicon } from './lexicon.ts'
import { pt } from './pt.ts'
import { ru } from './ru.ts'
import { zh } from './zh.ts'

export const WORD_CLASS = {
  unchanged: 1 << 0,
  keep: 1 << 1,
  omitted: 1 << 2,
  brevity: 1 << 3,
  negation: 1 << 4,
  change: 1 << 5,
  show: 1 << 6,
  rest: 1 << 7,
  other: 1 << 8,
  existing: 1 << 9,
  here: 1 << 10,
  codeNoun: 1 << 11,
  unitNoun: 1 << 12,
  dataNoun: 1 << 13,
  removal: 1 << 14,
  delegation: 1 << 15,
  conversation: 1 << 16,
  sentence: 1 << 17,
  stopWord: 1 << 18,
  hidden: 1 << 19,
} satisfies Record<keyof Lexicon, number>

/** A word or phrase of a candidate's text. */
export interface Term {
  /** Bit set of `WORD_CLASS`; 0 for a word in no lexicon. */
  classes: number
  /** A Chinese, Japanese or Korean character counts as half a word. */
  wordCount: number
}

/** A trie with one token per level. */
interface TrieNode {
  classes: number
  children?: Map<string, TrieNode>
}

interface Dictionary {
  root: TrieNode
  /** Keyed by the first `MIN_STEM_LENGTH` letters; each list is sorted by descending length. */
  stems: Map<string, { stem: string; classes: number }[]>
}

const LATIN_LEXICONS = [en, es, pt, de, fr]
/** The lexicons that are not in `dictionary` yet. Each joins it with the first text that has a letter of its script. */
let pendingLexicons = [
  { script: /(?:)/, lexicons: LATIN_LEXICONS },
  { script: /[\u0400-\u04ff]/, lexicons: [ru] },
  { script: /[\u3040-\u9fff]/, lexicons: [zh, ja] },
  { script: /[\u1100-\u11ff\uac00-\ud7af]/, lexicons: [ko] },
]
const TOKEN = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[a-z\u00df-\u00f6\u00f8-\u024f\u0370-\u1fff]+/g
const TOKEN_OR_ENTRY_END = new RegExp(`${TOKEN.source}|\\*?,`, 'g')
const MIN_STEM_LENGTH = 3
/** Compiling a prefilter costs about as much as tokenizing this many lines. */
const PREFILTER_BREAK_EVEN_COUNT = 1000
const dictionary: Dictionary = { root: { classes: 0 }, stems: new Map() }

function normalizeText(text: string): string {
  const lowerCase = text.toLowerCase().replace(/n['’]t\b/g, 'nt')
  if (!/[\u00c0-\u04ff]/.test(lowerCase)) return lowerCase
  const unaccented = lowerCase.normalize('NFD').replace(/[\u0300-\u036f]/g, '')
  return unaccented.normalize('NFC')
}

const tokenize = (text: string): string[] => normalizeText(text).match(TOKEN) ?? []

/** Calls `onEntry` for each entry of `lexicons`. A class is tokenized in one pass, which is several times faster. */
function forEachEntry(
  lexicons: readonly Lexicon[],
  onEntry: (tokens: string[], bit: number, isStem: boolean) => void,
): void {
  for (const lexicon of lexicons) {
    for (const [name, bit] of Object.entries(WORD_CLASS)) {
      const entries = lexicon[name as keyof Lexicon]
      if (entries === undefined) continue
      let tokens: string[] = []
      for (const token of normalizeText(`${entries},`).match(TOKEN_OR_ENTRY_END) ?? []) {
        if (token !== ',' && token !== '*,') tokens.push(token)
        else {
          onEntry(tokens, bit, token === '*,')
          tokens = []
        }
      }
    }
  }
}

/** Comments mix languages, so all lexicons share one dictionary. */
function addLexicons(lexicons: readonly Lexicon[]): void {
  forEachEntry(lexicons, (tokens, bit, isStem) => {
    if (isStem) addStem(dictionary.stems, tokens.join(''), bit)
    else tokens.reduce(getOrCreateChild, dictionary.root).classes |= bit
  })
}

function getOrCreateChild(node: TrieNode, token: string): TrieNode {
  node.children ??= new Map()
  const child = node.children.get(token) ?? { classes: 0 }
  node.children.set(token, child)
  return child
}

function addStem(stems: Dictionary['stems'], stem: string, classes: number): void {
  const prefix = stem.slice(0, MIN_STEM_LENGTH)
  const entries = [...(stems.get(prefix) ?? []), { stem, classes }]
  stems.set(
    prefix,
    entries.toSorted((a, b) => b.stem.length - a.stem.length),
  )
}

function getStemClasses(stems: Dictionary['stems'], word: string): number {
  return stems.get(word.slice(0, MIN_STEM_LENGTH))?.find(({ stem }) => word.startsWith(stem))?.classes ?? 0
}

/** Splits `text` into terms by longest match. */
export function parseTerms(text: string): Term[] {
  for (const pending of pendingLexicons) {
    if (!pending.script.test(text)) continue
    addLexicons(pending.lexicons)
    pendingLexicons = pendingLexicons.filter((other) => other !== pending)
  }
  const { root, stems } = dictionary
  const tokens = tokenize(text)
  const terms: Term[] = []
  for (let index = 0; index < tokens.length;) {
    const token = tokens[index] ?? ''
    let classes = 0
    let length = 1
    let node = root.children?.get(token)
    for (let end = index + 1; node; node = node.children?.get(tokens[end++] ?? '')) {
      if (node.classes === 0) continue
      classes = node.classes
      length = end - index
    }
    const wordCount = token.charCodeAt(0) >= 0x3040 ? length / 2 : length
    terms.push({ classes: classes || getStemClasses(stems, token), wordCount })
    index += length
  }
  return terms
}

/**
 * Returns a pattern that matches every text with a term of one of `classes`. It looks for one word of each entry, and
 * accepts any letter outside ASCII, which only `tokenize` can normalize.
 */
function compilePrefilter(classes: number): RegExp {
  const stopWords = new Set(LATIN_LEXICONS.flatMap(({ stopWord }) => tokenize(stopWord)))
  const [words, stems] = [new Set<string>(), new Set<string>()]
  forEachEntry(LATIN_LEXICONS, (tokens, bit, isStem) => {
    if (!(bit & classes)) return
    const word = tokens.findLast((token) => !stopWords.has(token)) ?? tokens.join('[^a-z]+')
    if (/^[ -~]+$/.test(word)) (isStem ? stems : words).add(word)
  })
  const [wordSource, stemSource] = [words, stems].map((set) => [...set].sort().join('|'))
  return new RegExp(`(?:^|[^a-z])(?:(?:${wordSource})(?![a-z])|${stemSource})|[\\u00c0-\\u1fff\\u3040-\\ud7af]`, 'i')
}

/** Returns a predicate for texts that have a term of one of `classes`. It rejects most others without tokenizing. */
export function createTermMatcher(classes: number): (text: string) => boolean {
  let prefilter: RegExp | undefined
  let callCount = 0
  return (text) => {
    if (!prefilter && ++callCount > PREFILTER_BREAK_EVEN_COUNT) prefilter = compilePrefilter(classes)
    return prefilter?.test(text) !== false && parseTerms(text).some((term) => term.classes & classes)
  }
}
