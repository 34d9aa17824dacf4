import { isSecretName } from './names.ts'

/**
 * A name and the separator before its value: `name=`, `"name": ` or `--name `. The lookbehinds start a match only at a
 * name's first character, which keeps the scan linear.
 */
const NAME_AND_SEPARATOR =
  /(?:(?<![\w.-])([\w.-]+)|(密码|密钥|令牌|口令))(\\{0,3}["']\]?)?([ \t]{0,40}(?::=|=>|=(?!=)|:(?!:)|：)[ \t]{0,40})|(?<![\w.-])(--?[a-zA-Z][\w-]*)[ \t]{1,40}(?![-<>|])/g

/** Each pattern first captures the prefix that stays. An unterminated quotation extends to the end of its line. */
const QUOTED_VALUE = /(")(?:[^"\\\n]|\\.){1,8192}|(')[^'\n]+|(\\{1,3}["'])(?:[^\\\n]|\\(?!\\{0,2}["'])){1,8192}/y
const YAML_BLOCK_VALUE = /([|>][+-]?\r?\n([ \t]{1,80}))\S.*(?:\r?\n\2.*){0,1000}/y
const HEADER_VALUE = /((?:(?:Bearer|Basic|Digest|Token|Bot) )?)[^\s"'\\][^\r\n"'\\]*/iy
const LINE_VALUE = /()(?![{[])\S[^\r\n]*/y
const QUERY_VALUE = /()[^\s"'&#\\]+/y
const BARE_VALUE = /()(?![{[,})\]])(?:[^\s"'`;&|,\\，。]|[,;&|](?=[^\s"'&|])|\\(?![nr"'\\])){1,8192}/y

const HEADER_NAME = /(?:authorization|cookie)$/i
const QUERY_PARAMETER_NAME = /^(?:key|sig|sign|(?:x-\w{1,9}-)?signature|jwt|pwd|pass)$/i

const MAX_CONTEXT_LENGTH = 40
const MAX_PREVIEW_LENGTH = 128

/** Precedes the name in an error message, such as `/etc/passwd: …` or `invalid token: …`. */
const MESSAGE_PREFIX = /(?:\/|\b(?:invalid|unexpected|missing|expired|bad) )$/i
const TOKEN_LIKE = /["']?(?=\S{0,64}\d)[\w+/.=-]{8}/y

/** A reference to a variable, which reveals nothing. */
const VARIABLE_REFERENCE = /^(?:\$(?:[A-Z_]+\d?$|[({]|env:)|%\w+%$|\{\{|<[\w-]+>$)/
/** A literal, a type or an expression in source code. */
const CODE_VALUE =
  /^(?:(?:true|false|null|none|nil|undefined|string|str|number|boolean|await|new|required|missing|invalid|expired)\W{0,3}$|[a-z_][\w.]{0,80}[([]|(?:process\.env|this|self)\.|!!js\b)/i

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset
  return pattern.exec(text)
}

function matchValue(text: string, offset: number, unquotedPattern: RegExp) {
  const quoted = matchAt(QUOTED_VALUE, text, offset)
  const match = quoted ?? matchAt(YAML_BLOCK_VALUE, text, offset) ?? matchAt(unquotedPattern, text, offset)
  if (!match) return undefined
  const prefix = match[1] ?? match[2] ?? match[3] ?? ''
  return { prefix, content: match[0].slice(prefix.length), isQuoted: quoted !== null }
}

function selectValuePattern(name: string, separator: string, precedingText: string): RegExp {
  if (HEADER_NAME.test(name)) return HEADER_VALUE
  // A YAML scalar may contain spaces.
  return separator.startsWith(': ') && /(?:^|\n)[ \t-]*$/.test(precedingText) ? LINE_VALUE : BARE_VALUE
}

/** Replaces with `mask` each value in `text` that is assigned to a secret's name. */
export function maskNamedValues(text: string, mask: string): string {
  let output = ''
  let copiedLength = 0
  let offset = 0
  for (let match; (match = matchAt(NAME_AND_SEPARATOR, text, offset));) {
    const name = match[1] ?? match[2] ?? match[5] ?? ''
    const separator = match[4] ?? ' '
    offset = match.index + match[0].length
    const isQueryParameter = separator === '=' && /[?&]/.test(text.charAt(match.index - 1))
    if (!isSecretName(name) && !(isQueryParameter && QUERY_PARAMETER_NAME.test(name))) continue
    const precedingText = text.slice(Math.max(0, match.index - MAX_CONTEXT_LENGTH), match.index)
    if (separator.startsWith(':') && MESSAGE_PREFIX.test(precedingText) && !matchAt(TOKEN_LIKE, text, offset)) continue

    const isShellAssignment = separator.startsWith('=') && name === name.toUpperCase()
    // `NAME= command` assigns the empty string.
    if (isShellAssignment && separator === '= ') continue

    const unquotedPattern = isQueryParameter ? QUERY_VALUE : selectValuePattern(name, separator, precedingText)
    // The scan resumes inside a benign value, so only a bounded preview of it may be matched.
    const preview = matchValue(text.slice(offset, offset + MAX_PREVIEW_LENGTH), 0, unquotedPattern)
    if (!preview || VARIABLE_REFERENCE.test(preview.content)) continue
    if (!preview.isQuoted && !isShellAssignment && CODE_VALUE.test(preview.content)) continue
    const { prefix, content } = matchValue(text, offset, unquotedPattern) ?? preview
    output += text.slice(copiedLength, offset) + prefix + mask
    offset += prefix.length + content.length
    copiedLength = offset
  }
  return output + text.slice(copiedLength)
}
