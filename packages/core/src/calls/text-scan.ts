// Extracts what a program's source or a tool's argument may touch, without parsing its language.

const MAX_PATH_COUNT = 300
const MAX_PATH_LENGTH = 1024
const MAX_SCAN_LENGTH = 500_000

const TOKEN_PATTERN = /[^\s'"`;|&<>(){}[\],=]+/g
/** Matches the content of each short quoted string. The closing quote is not consumed, since it may also open one. */
const QUOTED_PATTERN = /(['"])([^'"\n]{1,255})(?=\1)/g

/** A deletion, a discarding git command, or an enumeration of files, in a shell or a scripting language. */
const BULK_HINT_PATTERN =
  /\b(?:rm(?:tree|dir|_rf?|Sync)?|rimraf|unlink(?:Sync)?|os\.remove\w*|remove-item|remove_dir_all|shutil\.\w+|rsync|xargs|[ri]?glob(?:Sync)?|walk|listdir|scandir|iterdir|readdir(?:Sync)?|get-childitem)\b|\bsed -\w*i|\s-delete\b|::delete\b|\bRemoveAll\b|\bgit\W{1,4}(?:reset|checkout|restore|clean|stash|apply)\b/i

/** A copy or a move in a shell, Node.js or Python, whose operands may be directories. */
const TRANSFER_PATTERN = /\b(?:(?:cp|mv) |(?:cp|copyFile|rename)(?:Sync)?\(|os\.replace\()/
const LITERAL = String.raw`\s{0,40}['"][^'"\n]{1,255}['"]\s{0,40}`
/** A write whose path argument is not a string literal, such as `open(join(root, name), 'w')`. */
const COMPUTED_WRITE_PATTERN = new RegExp(
  [
    String.raw`\b(?:[wW]riteFile(?:Sync)?|createWriteStream|File\.write|file_put_contents)\((?!${LITERAL}[,)])`,
    String.raw`\bopen\((?!${LITERAL},)[^\n]{0,200}?['"](?:w|r\+)[bt+]{0,2}['"]`,
    String.raw`\.write_(?:text|bytes)\((?<!Path\(${LITERAL}\)\.write_\w{4,5}\()`,
  ].join('|'),
)

/** Returns the tokens of `text` that contain a dot or a slash, and its quoted strings. */
export function findPathTokens(text: string): string[] {
  const scannedText = text.slice(0, MAX_SCAN_LENGTH)
  const paths = new Set<string>()
  for (const token of scannedText.match(TOKEN_PATTERN) ?? []) {
    if (paths.size >= MAX_PATH_COUNT) break
    if (token.length <= MAX_PATH_LENGTH && /[./]\p{L}/u.test(token) && !token.includes('*')) paths.add(token)
  }
  for (const [, , content = ''] of scannedText.matchAll(QUOTED_PATTERN)) {
    if (paths.size >= 2 * MAX_PATH_COUNT) break
    if (!content.includes('*')) paths.add(content)
  }
  return [...paths]
}

/** Whether the program `text` may change or delete files that it does not name. */
export function hasBulkHint(text: string): boolean {
  const scannedText = text.slice(0, MAX_SCAN_LENGTH)
  return [BULK_HINT_PATTERN, TRANSFER_PATTERN, COMPUTED_WRITE_PATTERN].some((pattern) => pattern.test(scannedText))
}

/** Returns the string values in the tool arguments `value`, to a bounded depth. */
export function collectStrings(value: unknown, remainingDepth = 6): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null || remainingDepth === 0) return []
  return Object.values(value).flatMap((item) => collectStrings(item, remainingDepth - 1))
}
