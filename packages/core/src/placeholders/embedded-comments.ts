import { markComment } from './character-kinds.ts'

/** A language that is written inside string literals. */
interface EmbeddedLanguage {
  /** Sticky. Matches at the literal's opener, by its tag or by how its content starts. */
  literalPattern: RegExp
  /** Matches a comment that fills a line: its indentation, opener, text and closer are groups 1 to 4. */
  commentPattern: RegExp
}

function defineLanguage(tag: string, contentStart: string, commentOpener: string): EmbeddedLanguage {
  const opener = String.raw`(?:["'\x60]{1,3}|r#*"|@"|<<.{1,40}\r?\n)`
  return {
    literalPattern: new RegExp(String.raw`\x60(?<=\b(?:${tag})\x60)|${opener}[\s\\]{0,200}(?:${contentStart})`, 'iy'),
    commentPattern: new RegExp(String.raw`(\n[ \t]*)(${commentOpener})(.*?)(\*/|-->|)(?=\r?\n)`, 'g'),
  }
}

const EMBEDDED_LANGUAGES = [
  defineLanguage(
    String.raw`(?:styled[.(]|css|keyframes|createGlobalStyle)[^\x60\s]{0,80}(?:<[^\x60]{0,200}>)?`,
    String.raw`[.#:@][\w-]{1,60} \{`,
    String.raw`/\*|// `,
  ),
  defineLanguage('sql', String.raw`(?:select|with|insert|update|delete|create|alter|merge|--)\s`, String.raw`-- |/\*`),
  defineLanguage(
    'html|svg',
    '<(?:!doctype|html|head|body|div|section|form|table|style|script|svg)\\b',
    String.raw`<!--|/\*|// `,
  ),
  defineLanguage('gql|graphql', String.raw`(?:query|mutation|fragment) \w+ ?[({]`, '# '),
]

/**
 * Marks the full-line comments in `start..end`, a part of the string literal that opens at `openerOffset`, if the
 * literal holds CSS, SQL, HTML or GraphQL. Other literals, such as prompts and test data, may quote a placeholder.
 */
export function markEmbeddedComments(
  text: string,
  kinds: Uint8Array,
  openerOffset: number,
  start: number,
  end: number,
): void {
  const content = text.slice(start, end)
  if (!content.includes('\n')) return
  const language = EMBEDDED_LANGUAGES.find(({ literalPattern }) => {
    literalPattern.lastIndex = openerOffset
    return literalPattern.test(text)
  })
  if (!language) return
  for (const match of content.matchAll(language.commentPattern)) {
    const [, indentation = '', opener = '', body = '', closer = ''] = match
    const commentStart = start + match.index + indentation.length
    const bodyEnd = commentStart + opener.length + body.length
    markComment(kinds, commentStart, commentStart + opener.length, bodyEnd, bodyEnd + closer.length)
  }
}

/** A key of a notebook cell: group 1 is the value of `cell_type`; group 2 is set for `source`. */
const CELL_KEY = /(?<!\\)"(?:cell_type"\s*:\s*"(\w+)"|(source)"\s*:\s*)/g
const COMMENT_OPENERS: Record<string, RegExp> = { code: /^ *(?:#|\/\/|-- )/, markdown: /^ *<!--/ }

/** Marks the full-line comments in the `source` of a Jupyter notebook's cells, which `kinds` has as JSON strings. */
export function markNotebookComments(text: string, kinds: Uint8Array): void {
  let cellType = 'code'
  let offset = 0
  for (const { 0: key, 1: type, 2: source, index } of text.matchAll(CELL_KEY)) {
    cellType = type ?? cellType
    const commentOpener = Object.hasOwn(COMMENT_OPENERS, cellType) ? COMMENT_OPENERS[cellType] : undefined
    if (!source || !commentOpener || index < offset) continue
    offset = index + key.length
    const isList = text[offset] === '['
    do {
      while (/[\s[,]/.test(text.charAt(offset))) offset++
      if (text[offset] !== '"') break
      offset = markSourceString(text, kinds, offset, commentOpener)
    } while (isList)
  }
}

/** Marks the comments in the JSON string that opens at `quoteOffset`, and returns the offset after it. */
function markSourceString(text: string, kinds: Uint8Array, quoteOffset: number, commentOpener: RegExp): number {
  for (let start = quoteOffset + 1; ;) {
    let end = start
    while (end < text.length && text[end] !== '"' && !text.startsWith('\\n', end)) end += text[end] === '\\' ? 2 : 1
    const nextStart = text[end] === '\\' ? end + 2 : end
    const isLastLine = nextStart >= text.length || text[nextStart] === '"'
    const opener = commentOpener.exec(text.slice(start, end))?.[0]
    if (opener !== undefined) {
      const bodyEnd = text.endsWith('-->', end) ? Math.max(end - 3, start + opener.length) : end
      // The quotes of a string that holds only the comment are delimiters too, so that its line has no code.
      const quoteLength = isLastLine && start === quoteOffset + 1 ? 1 : 0
      markComment(kinds, start - quoteLength, start + opener.length, bodyEnd, nextStart + quoteLength)
    }
    if (isLastLine) return nextStart + 1
    start = nextStart
  }
}
