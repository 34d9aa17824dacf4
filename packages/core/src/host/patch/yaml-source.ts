// Edits YAML by replacing ranges of its source. Serializing a parsed document would reformat the unedited lines.
import { isDeepStrictEqual } from 'node:util'
import {
  CST,
  isCollection,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'

interface YamlToken {
  type: string | null
  text: string
  start: number
  end: number
}

const MARKERS = new Set<string>([CST.DOCUMENT, CST.FLOW_END, CST.SCALAR])
const PLAIN_STRING = /^(?!(?:true|false|null|yes|no|on|off)$)(?:[a-z]|~\/)[\w./-]*$/i

/** A value on one line, valid in both block and flow context. */
export function formatYamlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatYamlValue).join(', ')}]`
  return typeof value === 'string' && PLAIN_STRING.test(value) ? value : JSON.stringify(value)
}

/** All tokens except white space, with their offsets. */
function tokenizeYaml(source: string): YamlToken[] {
  const tokens: YamlToken[] = []
  let start = 0
  let previous = ''
  for (const text of new Lexer().lex(source)) {
    const type = previous === CST.SCALAR ? 'scalar' : CST.tokenType(text)
    previous = text
    if (MARKERS.has(text)) continue
    if (text.trim()) tokens.push({ type, text, start, end: start + text.trimEnd().length })
    start += text.length
  }
  return tokens
}

const getStart = (item: unknown): number => (isPair(item) ? getStart(item.key) : ((item as Node).range?.[0] ?? 0))

/** Each method takes nodes parsed from `text` and returns the edited text. Comments are never deleted. */
export class YamlSource {
  readonly #text: string
  readonly #newline: string
  readonly #tokens: YamlToken[]
  readonly #comments: YamlToken[]

  constructor(text: string) {
    this.#text = text
    this.#newline = text.includes('\r\n') ? '\r\n' : '\n'
    const tokens = tokenizeYaml(text)
    this.#tokens = tokens.filter(({ type }) => type !== 'comment')
    this.#comments = tokens.filter(({ type }) => type === 'comment')
  }

  /** Replaces the value and its tag; its anchor stays. */
  setValue(pair: Pair, valueText: string): string {
    const keyEnd = this.#getEnd(pair.key)
    const end = this.#getEnd(pair)
    const { anchor, tag } = isNode(pair.value) ? pair.value : {}
    const start = isNode(pair.value) ? getStart(pair.value) : end
    const isInline = start < end && !tag && !this.#text.slice(keyEnd, start).includes('\n')
    if (isInline && valueText) return this.#replaceRange(start, end, valueText)
    return this.#replaceRange(keyEnd, end, [':', anchor && `&${anchor}`, valueText].filter(Boolean).join(' '))
  }

  /** Appends `lines` to a block collection, at its indentation. */
  appendLines(collection: YAMLMap | YAMLSeq, lines: string[]): string {
    return this.#insertLines(this.#getEnd(collection), this.#getIndent(getStart(collection)), lines)
  }

  appendFlowItem(collection: YAMLMap | YAMLSeq, itemText: string): string {
    const last = collection.items.at(-1)
    const offset = last ? this.#getEnd(last) : getStart(collection) + 1
    return this.#replaceRange(offset, offset, last ? `, ${itemText}` : itemText)
  }

  /** Gives a block pair without a value the nested `line`. */
  nestLine(pair: Pair, line: string): string {
    return this.#insertLines(this.#getEnd(pair), `${this.#getIndent(getStart(pair))}  `, [line])
  }

  /** Replaces an empty flow collection at the root with block `lines`. */
  replaceRoot(root: YAMLSeq, lines: string[]): string {
    const start = getStart(root)
    return this.#replaceRange(start, this.#getEnd(root), lines.join(this.#newline + this.#getIndent(start)))
  }

  removePair(map: YAMLMap, pair: Pair): string {
    const start = getStart(pair)
    const end = this.#getEnd(pair)
    if (!map.flow) return this.#removeRange(start, end)
    const next = this.#tokens.find((token) => token.start >= end)
    if (next?.type === 'comma') return this.#removeRange(start, next.end)
    const previous = this.#tokens.findLast((token) => token.end <= start)
    const isAdjacent = previous?.type === 'comma' && !this.#text.slice(previous.end, start).includes('\n')
    return isAdjacent ? this.#replaceRange(previous.start, end, '') : this.#removeRange(start, end)
  }

  /** Makes the first insertion or removal that brings a block sequence with the items `current` closer to `expected`. */
  editSequence(sequence: YAMLSeq, current: unknown[], expected: unknown[]): string {
    const index = current.findIndex((item, position) => !isDeepStrictEqual(item, expected[position]))
    if (index < 0) return this.appendLines(sequence, [`- ${formatYamlValue(expected[current.length])}`])
    const item = sequence.items[index]
    const dash = this.#tokens.findLast(({ type, end }) => type === 'seq-item-ind' && end <= getStart(item))?.start ?? 0
    const isRetained = expected.slice(index).some((value) => isDeepStrictEqual(value, current[index]))
    if (!isRetained && current.length > 1) return this.#removeRange(dash, this.#getEnd(item))
    return this.#replaceRange(
      dash,
      dash,
      `- ${formatYamlValue(expected[index])}${this.#newline}${this.#getIndent(dash)}`,
    )
  }

  /** The offset after the item's last token. A node's own range may include later comments and line breaks. */
  #getEnd(item: unknown): number {
    if (isPair(item)) return this.#getEnd(item.value ?? item.key)
    if (isCollection(item) && !item.flow) return this.#getEnd(item.items.at(-1))
    const end = (item as Node).range?.[1] ?? 0
    return this.#tokens.findLast((token) => token.start < end)?.end ?? end
  }

  #getLineStart(offset: number): number {
    return this.#text.slice(0, offset).lastIndexOf('\n') + 1
  }

  #getIndent(offset: number): string {
    return ' '.repeat(offset - this.#getLineStart(offset))
  }

  #insertLines(after: number, indent: string, lines: string[]): string {
    const lineEnd = after + this.#text.slice(after).search(/\r?\n|$/)
    return this.#replaceRange(lineEnd, lineEnd, lines.map((line) => this.#newline + indent + line).join(''))
  }

  /** Removes the range, and its line if nothing else is on it. */
  #removeRange(start: number, end: number): string {
    const lineStart = this.#getLineStart(start)
    const [rest = '', lineBreak] = /^[ \t]*(\r?\n|$)?/.exec(this.#text.slice(end)) ?? []
    if (lineBreak === undefined) return this.#replaceRange(start, end + rest.length, '')
    if (this.#text.slice(lineStart, start).trim()) return this.#replaceRange(start, end, '')
    return this.#replaceRange(lineStart, end + rest.length, '')
  }

  /** Comments inside the range move above its first line. */
  #replaceRange(start: number, end: number, replacement: string): string {
    const lineStart = this.#getLineStart(start)
    const indent = /^ */.exec(this.#text.slice(lineStart))?.[0]
    const comments = this.#comments
      .filter((comment) => comment.start >= start && comment.start < end)
      .map(({ text }) => indent + text.trimEnd() + this.#newline)
    const text = this.#text
    return text.slice(0, lineStart) + comments.join('') + text.slice(lineStart, start) + replacement + text.slice(end)
  }
}

export const isBlockSequence = (node: unknown): node is YAMLSeq => isSeq(node) && !node.flow

export const findPair = (map: YAMLMap, key: string): Pair | undefined =>
  map.items.find((pair) => isScalar(pair.key) && pair.key.value === key)
