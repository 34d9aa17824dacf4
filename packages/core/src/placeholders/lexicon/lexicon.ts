/**
 * One language's terms, by word class. Entries are separated by commas. A final `*` makes a single word a stem.
 * Matching ignores letter case and accents, and the longest entry wins.
 */
export interface Lexicon {
  /** "unchanged", "as before". */
  unchanged: string
  /** "keep", "remains". */
  keep: string
  /** "omitted", "snip". */
  omitted: string
  /** "hidden", "skipped". Means `omitted` in a marked text or with `brevity`, `rest` or `unchanged`; otherwise it may describe the program. */
  hidden?: string
  /** The reason for an omission: "for brevity". */
  brevity: string
  /** Means `unchanged` with `change`, `omitted` with `show`, and `removal` otherwise. */
  negation: string
  change: string
  show: string
  /** All that is not shown: "the rest". */
  rest: string
  /** "other", "more". */
  other: string
  /** "existing", "previous". */
  existing: string
  /** Refers to the comment's position: "goes here", "paste". */
  here: string
  /** Nouns that only denote source text: "code", "implementation". */
  codeNoun: string
  /** Nouns for a part of the source that a program may also process: "file", "routes". */
  unitNoun: string
  /** Nouns that as often denote runtime data: "fields", "items". */
  dataNoun: string
  /** Explains a removal: "moved", "no longer", "intentionally". */
  removal: string
  /** Suggests that another component now does the work: "already", "gateway", "base class". */
  delegation: string
  /** Refers to the chat, as source comments do not: "you", "my last message". */
  conversation: string
  /** Marks a sentence about a program's behaviour: "if", "returns", "must". */
  sentence: string
  stopWord: string
}
