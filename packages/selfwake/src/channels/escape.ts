const ZERO_WIDTH_SPACE = '\u200B'

/** Inserts a zero-width space into each `<tag`, `@name` and `](`, which chat services parse even in plain text. */
export function breakInlineTags(text: string): string {
  return text.replace(/<(?=[a-z/@!#])|(?<![\w.])@(?=[\p{L}\p{N}_])|\](?=\()/giu, `$&${ZERO_WIDTH_SPACE}`)
}

export const escapeHtml = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')

/** Markdown that renders as `text`, line breaks included. */
export function escapeMarkdown(text: string): string {
  return escapeHtml(text)
    .replace(/[\\`*_[\]#|~]|^[-+=]|(?<=^\d{1,9})[.)]/gm, '\\$&')
    .replaceAll('\n', '  \n')
}

/** Adds exactly 8 characters. A fence cannot be escaped inside a code block, so its backticks become apostrophes. */
export function wrapInCodeBlock(text: string): string {
  return ['```', text.replace(/`{3,}/g, (fence) => "'".repeat(fence.length)), '```'].join('\n')
}
