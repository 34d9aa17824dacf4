import { toFileContent, type ShellWord } from './script.ts'

export type PowerShellToken =
  | { readonly kind: 'word'; readonly word: ShellWord; readonly isQuoted: boolean }
  | { readonly kind: 'redirect'; readonly append: boolean; readonly stdout: boolean }
  | { readonly kind: 'pipe' | 'end' | 'open' | 'close' | 'assign'; readonly text: string }

const PUNCTUATION: [RegExp, 'pipe' | 'end' | 'open' | 'close' | 'assign'][] = [
  [/[;\n]|&&|\|\|/y, 'end'],
  [/\|\s*/y, 'pipe'],
  [/[$@]?[({]/y, 'open'],
  [/[)}]/y, 'close'],
  [/\+?=/y, 'assign'],
]
/** Whitespace, a line continuation, a line comment, or a stream merge such as `2>&1`. */
const SKIPPED = /[^\S\n]+|`\r?\n|#.*|[*\d]?>&\d/y
const REDIRECT = /[*\d]?>>?/y
const HERE_STRING = /@['"][^\S\n]*\n/y
const VARIABLE = /\$[\w:]+(?=[\s=+;|)}>]|$)|\$\{[\w:]+\}/y
const BARE = /[^\s;|&(){}>'"]+/y
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0' }

function parseExpandableString(body: string): ShellWord {
  let isLiteral = true
  const text = body.replace(/`([^])|\$(?=[\w({?])/g, (match, escaped?: string) => {
    if (escaped === undefined) isLiteral = false
    return escaped === undefined ? match : (ESCAPES[escaped] ?? escaped)
  })
  return { text, isLiteral }
}

/** Returns the index of the quote that closes the string at `start`, or -1. A doubled quote is an escape. */
function findClosingQuote(source: string, start: number): number {
  const quote = source[start]
  for (let offset = start + 1; offset < source.length; offset++) {
    if (source[offset] === '`' && quote === '"') offset++
    else if (source[offset] === quote && source[++offset] !== quote) return offset - 1
  }
  return -1
}

/** Returns `undefined` for an unterminated string or comment, since PowerShell then executes none of `source`. */
export function tokenizePowerShell(source: string): PowerShellToken[] | undefined {
  const tokens: PowerShellToken[] = []
  let offset = 0
  const consumePattern = (pattern: RegExp) => {
    pattern.lastIndex = offset
    if (!pattern.test(source)) return undefined
    const start = offset
    offset = pattern.lastIndex
    return source.slice(start, offset)
  }
  const pushString = (body: string, quote: string) =>
    tokens.push({
      kind: 'word',
      isQuoted: true,
      word: quote === '"' ? toFileContent(parseExpandableString(body)) : { text: body, isLiteral: true },
    })

  scan: while (offset < source.length) {
    if (consumePattern(SKIPPED)) continue
    const character = source.charAt(offset)
    if (source.startsWith('<#', offset)) {
      const end = source.indexOf('#>', offset + 2)
      if (end < 0) return undefined
      offset = end + 2
    } else if (character === "'" || character === '"') {
      const end = findClosingQuote(source, offset)
      if (end < 0) return undefined
      pushString(source.slice(offset + 1, end).replaceAll(character + character, character), character)
      offset = end + 1
    } else {
      const quote = consumePattern(HERE_STRING)?.charAt(1)
      if (quote) {
        const end = source.indexOf(`\n${quote}@`, offset - 1)
        if (end < 0) return undefined
        pushString(source.slice(offset, source[end - 1] === '\r' ? end - 1 : end), quote)
        offset = end + 3
        continue
      }
      const redirect = consumePattern(REDIRECT)
      if (redirect) {
        tokens.push({ kind: 'redirect', append: redirect.endsWith('>>'), stdout: /^[1*>]/.test(redirect) })
        continue
      }
      const variable = consumePattern(VARIABLE)
      for (const [pattern, kind] of variable ? [] : PUNCTUATION) {
        const text = consumePattern(pattern)
        if (!text) continue
        tokens.push({ kind, text })
        continue scan
      }
      tokens.push({
        kind: 'word',
        isQuoted: false,
        word: parseExpandableString(variable ?? consumePattern(BARE) ?? source.charAt(offset++)),
      })
    }
  }
  return tokens
}
