/** Limits `text` to `maxLength` code units, including a final `…`. Never splits a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).replace(/\p{Cs}$/u, '')}…` : text
}

/** Limits `text` to `maxBytes` of UTF-8, including a final `…`. Never splits a code point. */
export function truncateToBytes(text: string, maxBytes: number): string {
  const countFittingUnits = (byteCount: number) => new TextEncoder().encodeInto(text, new Uint8Array(byteCount)).read
  return countFittingUnits(maxBytes) === text.length ? text : `${text.slice(0, countFittingUnits(maxBytes - 3))}…`
}

/** Joins the first and last `length` code units of `text`, or returns all of a shorter `text`. */
export function getHeadAndTail(text: string, length: number): string {
  return text.length > 2 * length ? text.slice(0, length) + text.slice(-length) : text
}

/** The alternation of `patterns`, with `flags` instead of their own. */
export function joinPatterns(flags: string, patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags)
}

const URL_PATTERN = /(:\/\/|(?<![\w./\\-])(?:[\w-]{1,63}\.){1,8}[a-z]{2,24}(?::\d{1,5})?\/)[^\s"]+/gi

/** Masks all that follows `://` or `host.tld/`. For quoting a config file, where any URL may be a credential. */
export function maskUrls(text: string): string {
  return text.replace(URL_PATTERN, '$1***')
}
