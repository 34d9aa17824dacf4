// Decides what a change that was observed on disk means. Pure: it reads and writes no file.
import { classifyTool } from '@dsh-bridle/core/calls'
import { type CheckOptions, checkChange, type Placeholder, type TextChange } from '@dsh-bridle/core/placeholders'
import { decodeText } from '../original-files.ts'
import type { ViolationVerdict } from '../violations.ts'
import { type AuthoredTexts, containsLine } from './authorship.ts'
import type { ActiveCall } from './conversation.ts'
import type { FileSnapshot } from './file-reader.ts'

const BINARY_SAMPLE_BYTES = 8000
const AUTHORSHIP_SAMPLE_LINE_COUNT = 5
/** Programs regenerate these, so their loss is no accident. */
const OUTPUT_PATH_PATTERN =
  /(?:^|\/)(?:dist|build|out|target|coverage|node_modules|\.git)\/|[.-]lock\b|\.(?:log|out|err|pid|tmp|map|snap)$|(?:^|[/._-])(?:log|out(?:put)?|results?|report)[^/]*\.(?:txt|json|xml|csv)$/i

export interface DiskVerdict {
  readonly violation?: ViolationVerdict | undefined
  readonly lostLineCount: number
  readonly isBinary?: boolean
}

const isBinary = ({ bytes }: FileSnapshot) => decodeText(bytes.subarray(0, BINARY_SAMPLE_BYTES)).includes('\0')

export function countNonBlankLines(snapshot: FileSnapshot): number {
  return isBinary(snapshot) ? 0 : (decodeText(snapshot.bytes).match(/\S[^\r\n]*/g)?.length ?? 0)
}

/** Whether `snapshot` is a plain-text file whose content came from a program, not from the text of `activeCall`. */
export function isCapturedOutput(snapshot: FileSnapshot, { footprint }: ActiveCall): boolean {
  if (!footprint.mayWrite || !/\.(?:txt|patch|diff|[ct]sv)$/i.test(snapshot.path)) return false
  const lines = decodeText(snapshot.bytes.subarray(0, BINARY_SAMPLE_BYTES)).match(/\S[^\r\n]*/g) ?? []
  const sampleLines = lines.slice(0, AUTHORSHIP_SAMPLE_LINE_COUNT)
  return sampleLines.length === 0 || !sampleLines.every((line) => footprint.suppliedText.includes(line))
}

/** Applies the rule table to a file's change. `path` is the display path. */
export function checkDiskChange(
  path: string,
  before: FileSnapshot,
  after: FileSnapshot | undefined,
  options: CheckOptions,
  context: Pick<TextChange, 'taskStartSize' | 'getOtherFileTexts'>,
): DiskVerdict {
  if (!after || isBinary(before) || isBinary(after))
    return { lostLineCount: countNonBlankLines(before), isBinary: after !== undefined }
  const change = {
    path,
    before: decodeText(before.bytes),
    after: decodeText(after.bytes),
    isWholeFile: true,
    ...context,
  }
  let verdict = checkChange(change, options)
  // `shrink` is often intended, and precedes the rules that recognize an accident.
  const accident = verdict.rule === 'shrink' ? checkChange(change, { ...options, shrinkRatio: 0 }) : undefined
  if (accident && accident.rule !== 'pass' && accident.isProbablyAccident) verdict = accident
  const { lostLineCount } = verdict
  if (verdict.rule === 'pass') return { lostLineCount }
  const isEmptied = change.after.trim() === '' && lostLineCount > 0
  const isProbablyAccident = (verdict.isProbablyAccident || isEmptied) && !OUTPUT_PATH_PATTERN.test(path)
  return { violation: { ...verdict, isProbablyAccident }, lostLineCount }
}

/** Returns the running call that supplied a non-overridable placeholder in `verdict`. */
export function findPlaceholderAuthor(
  verdict: ViolationVerdict | undefined,
  realPath: string,
  activeCalls: readonly ActiveCall[],
  authoredTexts: AuthoredTexts,
): ActiveCall | undefined {
  if (verdict?.rule !== 'placeholder' || verdict.response !== 'non-overridable-denial') return undefined
  const isAuthor = ({ call, footprint, namedPaths }: ActiveCall, { sourceText }: Placeholder) => {
    const isInCall = containsLine(footprint.suppliedText, sourceText)
    // The text of a `run_code` program includes that of the background commands that it starts.
    if (isInCall && classifyTool(call.name, call.arguments).effect !== 'code') return true
    if (authoredTexts.isFromBackground(sourceText, realPath)) return false
    return isInCall || (footprint.suppliedText !== '' && authoredTexts.isInNamedFile(sourceText, namedPaths, realPath))
  }
  const placeholders = verdict.placeholders.filter(({ certain }) => certain)
  return activeCalls.findLast((activeCall) => placeholders.some((placeholder) => isAuthor(activeCall, placeholder)))
}
