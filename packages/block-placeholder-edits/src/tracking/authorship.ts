// Decides whether the agent itself supplied a line that appeared in a file.
import { basename } from 'node:path'

const MAX_RECORD_COUNT = 100
const MAX_TOTAL_LENGTH = 2_000_000
const COMMENT_PATTERN = /(?:\/[/*]|#|<!--|--).*?(?:\*\/|-->|$)/

/** Removes what quoting and escaping add, so that `\/\/ \.\.\. code` in a sed script matches `// ... code`. */
const stripQuoting = (text: string) => text.replace(/[\s\\'"]+/g, '')

/** Whether `text` has `line`, or the comment in it. A bare `...` is too common to count unless it is a line or string. */
export function containsLine(text: string, line: string): boolean {
  if (!/\p{L}/u.test(line) && !COMMENT_PATTERN.test(line))
    return text.split(/\\n|[\n'"]/).some((part) => part.replace(/^\+/, '').trim() === line)
  return stripQuoting(text).includes(stripQuoting(COMMENT_PATTERN.exec(line)?.[0] ?? line))
}

interface TextRecord {
  readonly text: string
  /** The base names of the files that may have received `text`. */
  readonly fileNames: readonly string[]
  readonly isBackground: boolean
}

/** The text of one conversation's latest executed calls. */
export class AuthoredTexts {
  readonly #records: TextRecord[] = []
  #totalLength = 0

  addText(text: string, paths: readonly string[], isBackground: boolean): void {
    if (text === '') return
    this.#records.push({ text, fileNames: paths.map((path) => basename(path)), isBackground })
    this.#totalLength += text.length
    while (this.#records.length > MAX_RECORD_COUNT || this.#totalLength > MAX_TOTAL_LENGTH)
      this.#totalLength -= this.#records.shift()?.text.length ?? 0
  }

  /** Whether a background process was given `line`, directly or in a file that it names. */
  isFromBackground(line: string, changedPath: string): boolean {
    return this.#records.some(
      ({ isBackground, text, fileNames }) =>
        isBackground && (containsLine(text, line) || this.isInNamedFile(line, fileNames, changedPath)),
    )
  }

  /** Whether an earlier call wrote `line` to a script, patch or temporary file among `namedPaths`. */
  isInNamedFile(line: string, namedPaths: readonly string[], changedPath: string): boolean {
    const names = new Set(namedPaths.map((path) => basename(path)))
    names.delete(basename(changedPath))
    return this.#records.some(
      ({ text, fileNames }) => fileNames.some((name) => names.has(name)) && containsLine(text, line),
    )
  }
}
