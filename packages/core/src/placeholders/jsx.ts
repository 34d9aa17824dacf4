import { markComment, markSpan, STRING } from './character-kinds.ts'

export interface JsxState {
  /** The number of open elements, including one whose tag is being read. */
  elementDepth: number
  /** The tag being read; `undefined` in an element's text. */
  tag: 'opening' | 'closing' | undefined
}

/** A `<` where an expression starts, unless it opens type parameters: `<T,>`, `<T extends U>`, `<T = U>`, `<T>(`. */
const ELEMENT_START =
  /<(?=[A-Za-z>])(?<=(?:^|[(,=:?[{&|>\n]|\breturn)[ \t]{0,200}<)(?![A-Z]\w*(?:>\(| extends | =)|const )(?:>|[\w.:-]+[\s/<>])/y
/** A tag's end, an expression, a quoted value, type arguments, a comment, or a character that no tag contains. */
const TAG_TOKEN = /\/?>|[{}();]|"[^"]*"|'[^']*'|<[^<>]*(?:<[^<>]*>[^<>]*)?>|\/[/*]/g
/** A tag's start, a brace, or a comment that starts a line: there it is text, but models write it as a comment. */
const TEXT_TOKEN = /<\/|<(?=[A-Za-z>])|[{}]|\/[/*](?= )(?<=\n[ \t]*..)/g

export function startsJsxElement(text: string, offset: number): boolean {
  ELEMENT_START.lastIndex = offset
  return ELEMENT_START.test(text)
}

/**
 * Reads JSX from `start` and updates `state`. Element text stays `CODE`, but its brackets, quotes and slashes open
 * nothing. Returns the offset of an expression's `{`, or the offset at which JSX ends.
 */
export function scanJsx(text: string, kinds: Uint8Array, state: JsxState, start: number): number {
  let offset = start
  do {
    const pattern = state.tag ? TAG_TOKEN : TEXT_TOKEN
    pattern.lastIndex = offset
    const match = pattern.exec(text)
    if (!match) return text.length
    const { 0: token, index } = match
    offset = index + token.length
    if ('{}();'.includes(token)) return index
    if (token === '//' || token === '/*') offset = readComment(text, kinds, index, state.tag !== undefined)
    else if (!state.tag) {
      state.tag = token === '<' ? 'opening' : 'closing'
      if (token === '<') state.elementDepth++
    } else if (token === '>' || token === '/>') {
      if (token === '/>' || state.tag === 'closing') state.elementDepth--
      state.tag = undefined
    } else if (!token.startsWith('<')) markSpan(kinds, STRING, index, offset)
  } while (state.elementDepth > 0)
  return offset
}

const TAG_COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/y
/** Ends before a tag or an expression, since it is element text. */
const TEXT_COMMENT = /\/\/[^<{}\n]*|\/\*[^<{}\n]*?(?:\*\/|(?![^<{}\n]))/y

/** Marks the comment at `start`, and returns its end. */
function readComment(text: string, kinds: Uint8Array, start: number, isInTag: boolean): number {
  const pattern = isInTag ? TAG_COMMENT : TEXT_COMMENT
  pattern.lastIndex = start
  const end = pattern.test(text) ? pattern.lastIndex : start + 2
  markComment(kinds, start, start + 2, text.endsWith('*/', end) ? end - 2 : end, end)
  return end
}
