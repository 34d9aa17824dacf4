import type { Hunk } from './align.ts'
import { extractDefinedName } from './definitions.ts'
import { findLineEnd } from './lexer.ts'
import { createLineCounter, findNextLine, type Line } from './lines.ts'
import type { Comparison, Source } from './source.ts'

import { THRESHOLDS } from './thresholds.ts'
import type { Truncation } from './verdict.ts'

const IMPORT =
  /^(?:(?:export|pub|global) +)?(?:import|from|use|using|require\w*|#include|include\w*|extend|source|load|dofile|\.)[ (]|\brequire *\(/
const NAMED_IMPORT = /^(?:(?:export|pub) +)?(?:import|from|use)\b[^*]*$|= *require/
/** A base class or a class annotation that generates members. */
const MEMBER_PROVIDER =
  /\b(?:extends|partial class|include +[A-Z])|\bclass +\w+ *(?:[:<] *[A-Z]|\( *(?!object\b)[A-Za-z])|^@(?:Data|Getter|Setter|Value)\b/
const STATEMENT_KEYWORD =
  /\b(?:return|await|new|throw|raise|yield|if|elif|else|while|with|in|of|and|or|not|assert|typeof|default|echo|print|case|do|then)\b/
const OWN_MEMBER_ACCESS = /(?:\bthis\.|\bself\.|\$this->|\b[sS]elf::)$/
/** Unlike a single word, a compound name is unlikely to denote something else where it is not called. */
const COMPOUND_NAME = /[a-z][A-Z]|\w_\w/

/** These bound the search, which reads the new text once per name. */
const MAX_NAME_COUNT = 24
const MAX_OCCURRENCE_COUNT = 200
const MAX_CONTEXT_LENGTH = 300

/** Finds a definition that is lost while the new text still uses it, and nothing added can provide it. */
export function findDroppedDefinition(
  { before, after, hunks }: Comparison,
  isWholeFile: boolean,
): Truncation | undefined {
  if (after.syntax.family !== 'code' || after.syntax.hasDirectoryScope) return undefined
  const definitions = new Map<string, Line>()
  for (const { lost, added } of hunks) {
    // A targeted edit that replaces little more than a header is a rename, whose uses the next edits update.
    if (!isWholeFile && lost.length < THRESHOLDS.blockLines && added.length >= lost.length) continue
    for (const line of lost) {
      const name = definitions.size < MAX_NAME_COUNT ? extractDefinedName(line.text) : undefined
      if (name && name.length > 2) definitions.set(name, line)
    }
  }
  if (definitions.size === 0) return undefined
  const mayProvideAnyName = ({ text }: Line) =>
    (IMPORT.test(text) && !NAMED_IMPORT.test(text)) || MEMBER_PROVIDER.test(text)
  if (hunks.some(({ added }) => added.some(mayProvideAnyName))) return undefined
  for (const [name, line] of definitions) {
    const offset = findUnresolvedUse(name, after)
    if (offset !== undefined && before.isCode(line.start) && !isMentionedInAddedComment(name, hunks, after))
      return { cause: 'dropped-definition', name, line: createLineCounter(after.text)(offset) }
  }
  return undefined
}

/** Such a comment usually says where the definition went. */
function isMentionedInAddedComment(name: string, hunks: readonly Hunk[], after: Source): boolean {
  return hunks.some(({ added }) =>
    added.some((line) => line.text.includes(name) && after.splitLine(line).comment?.includes(name)),
  )
}

/** Returns the offset of the first use of `name`, unless some occurrence may define or import it. */
function findUnresolvedUse(name: string, source: Source): number | undefined {
  const { text } = source
  const useOffsets: number[] = []
  let occurrenceCount = 0
  for (let offset = text.indexOf(name); offset >= 0; offset = text.indexOf(name, offset + name.length)) {
    if (++occurrenceCount > MAX_OCCURRENCE_COUNT) return undefined
    const end = offset + name.length
    if (/[\w$]/.test(text.charAt(offset - 1) + text.charAt(end))) continue
    const preceding = text.slice(Math.max(0, offset - MAX_CONTEXT_LENGTH), offset)
    const following = text.slice(end, end + MAX_CONTEXT_LENGTH)
    const prefix = preceding.slice(preceding.lastIndexOf('\n') + 1).trimStart()
    const suffix = following.slice(0, findLineEnd(following, 0)).trimEnd()
    const line = prefix + name + suffix
    const isBinding =
      extractDefinedName(line) === name ||
      IMPORT.test(line) ||
      isSignature(prefix, suffix) ||
      /^ *(?::[^=]*)?=(?![=>])/.test(suffix) ||
      /\b(?:const|let|var|function|def|class|fn|as)[ *]+(?:[{[][\w\s,:]*)?$/.test(prefix) ||
      (/^,?$/.test(suffix) && prefix === '' && isInImportList(text, end))
    if (isBinding && !/^(?:\/\/|#|\*)/.test(prefix)) return undefined
    if (!OWN_MEMBER_ACCESS.test(prefix.slice(-8)) && /(?:\.|->|::)$/.test(prefix.slice(-2))) continue
    const isCommand =
      source.syntax.hasBareCalls && /(?:^|[;&|(]|\b(?:then|do|if))$/.test(prefix.trimEnd()) && !/^[)|]/.test(suffix)
    if (isCommand || suffix.startsWith('(') || (COMPOUND_NAME.test(name) && !suffix.startsWith(':')))
      useOffsets.push(offset)
  }
  // Most names are still defined, so the text is lexed last.
  return useOffsets.find((offset) => source.isCode(offset))
}

/** Whether a name between `prefix` and `suffix` starts a signature, which may span several lines. */
function isSignature(prefix: string, suffix: string): boolean {
  if (!suffix.startsWith('(')) return false
  if (prefix === '') return /^\( *(?:@|\w+\??: )/.test(suffix)
  return /^[\w<>[\]?,.*& ]*[\w>\]] +$/.test(prefix) && !STATEMENT_KEYWORD.test(prefix)
}

/** Whether the list of names that continues at `offset` ends like a multi-line import or destructuring. */
function isInImportList(text: string, offset: number): boolean {
  const closingLine = findNextLine(text.slice(offset, offset + MAX_CONTEXT_LENGTH * 10).replace(/^[\w\s,$]*/, ''), 0)
  return /^(?:\} *(?:from\b|=)|\)$)/.test(closingLine?.text ?? '')
}
