const createWordSet = (list: string) => new Set(list.trim().split(/\s+/))

/** Scripts written without spaces are compared character by character. */
const UNSPACED = String.raw`\u3040-\u30ff\u3400-\u9fff`
const WORD = new RegExp(String.raw`[${UNSPACED}]|[\w\u00c0-\u1fff\uac00-\ud7af]+`, 'g')
const NON_ALPHANUMERIC = new RegExp(String.raw`[^${UNSPACED}a-z\d\u00c0-\u1fff\uac00-\ud7af]+`, 'g')
const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`, 'g')

/** Function words, which `extractKeywords` omits. */
const STOP_WORDS = createWordSet(`
  a about again all also am an and any are as at be because been before but by can cannot could did do does for from
  had has have how i if in into is it its just let ll m may me more must my need no not now of on once or our please s
  should since so still t that the their them then there these they this those to ve was we were what when which why
  will with without would yet you your
  的 了 是 我 你 他 她 它 们 在 和 与 或 及 这 那 些 个 就 都 也 还 又 再 才 要 需 必 须 应 该 得 能 可 以 会 将 把 被 让
  请 先 后 然 而 但 因 为 所 如 果 何 怎 么 样 什 吗 呢 吧 没 有 不 未 无 已 经 对 从 向 到 于 之 其 此 现 下 一 来 去`)

/** A path, an id, a number, a symbol, or a name that is capitalised in mid-sentence. */
const IDENTIFIER = /\w[./\\@:#]\w|\d|_|[a-z][A-Z]|^`|^[A-Z]{3}/
const PROPER_NOUN = /^[A-Z][a-z]/
const ASCII_TOKEN = /[\w`][\w`./\\@:#-]*/g

/** SQL statements resemble prose, but every word is significant. */
const SQL_MUTATION = /^(?:CREATE|ALTER|DROP|INSERT|UPDATE|DELETE|TRUNCATE|GRANT|REVOKE) /

/** A text with this many alphabetic words is prose, regardless of its identifiers and numbers. */
const PROSE_WORD_COUNT = 12

export function tokenizeWords(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? []
}

/** Returns the lowercased letters and digits of `text`. */
export function extractAlphanumerics(text: string): string {
  return text.toLowerCase().replace(NON_ALPHANUMERIC, '')
}

/** Whether `text` is a sentence or a search phrase, as opposed to a name, a path or code. */
export function isProse(text: string): boolean {
  if ((text.match(/[{}=;<>|\\]/g)?.length ?? 0) * 40 > text.length || SQL_MUTATION.test(text)) return false
  if ((text.match(UNSPACED_CHARACTER)?.length ?? 0) >= 6) return !/^[^\s。，]*[/.]\S*$/.test(text.slice(0, 300))
  const parts = text.trim().split(/\s+/)
  const alphabeticWords = parts.filter((part) => /^[("']?[\p{L}'’-]+[)"'.,:;!?]{0,3}$/u.test(part))
  return parts.length >= 4 && alphabeticWords.length >= Math.min(parts.length * 0.6, PROSE_WORD_COUNT)
}

export function extractKeywords(prose: string): string[] {
  return tokenizeWords(prose)
    .filter((word) => !STOP_WORDS.has(word))
    .map((word) => (word.length > 4 ? word.replace(/(?:ing|ed|es|e|s)$/, '') : word))
}

export function extractIdentifiers(prose: string): string[] {
  const identifiers: string[] = []
  for (const { 0: token, index } of prose.matchAll(ASCII_TOKEN)) {
    const isMidSentence = /[a-z,] $|[^\0-\x7f] ?$/.test(prose.slice(Math.max(0, index - 2), index))
    if (IDENTIFIER.test(token) || (isMidSentence && PROPER_NOUN.test(token)))
      identifiers.push(tokenizeWords(token).join(' '))
  }
  return identifiers.filter((identifier) => identifier !== 'e g' && identifier !== 'i e')
}
