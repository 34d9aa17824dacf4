import type { FileChange, LimitName } from '@dsh-bridle/core/calls'
import type { WorkspaceFile } from '@dsh-bridle/core/host'
import { type CheckOptions, checkChange, type RuleViolation, type TextChange } from '@dsh-bridle/core/placeholders'
import { type LoadedFile, MAX_READ_BYTES } from './original-files.ts'
import type { RiskLimitName } from './tracking/files-at-risk.ts'

type SizeViolation = Extract<RuleViolation, { rule: 'too-large' }>

/** The limits of `checkChange`, of the call parser and of tracking, and `file-bytes` for an unreadable original file. */
export type CheckLimitName = SizeViolation['limit'] | LimitName | RiskLimitName | 'file-bytes'

export type ViolationVerdict =
  Exclude<RuleViolation, SizeViolation> | (Omit<SizeViolation, 'limit'> & { limit: CheckLimitName })

/** A rule that a call's change to one file violates. */
export interface EditViolation {
  /** The display path, or the tool name if the violation concerns the whole call. */
  readonly path: string
  readonly verdict: ViolationVerdict
  /** The change removes, or may remove, existing content. */
  readonly mayLoseContent: boolean
  /** The change may overwrite a file whose path is unresolved. */
  readonly hasUnresolvedPath: boolean
  readonly file?: WorkspaceFile | undefined
  /** `file`, if it may lose content and is at most `MAX_READ_BYTES` in size. */
  readonly fileToBackUp?: WorkspaceFile | undefined
}

export function createLimitVerdict(limit: CheckLimitName, max: number): ViolationVerdict {
  const response = 'overridable-denial'
  return { rule: 'too-large', ruleId: 'size-limit', response, limit, max, lostLineCount: 0, isProbablyAccident: false }
}

export function createViolation(
  path: string,
  verdict: ViolationVerdict,
  file: WorkspaceFile | undefined,
  mayLoseContent: boolean,
): EditViolation {
  const isWithinSizeLimit = file?.stats !== undefined && file.stats.size <= MAX_READ_BYTES
  return {
    path,
    verdict,
    mayLoseContent,
    hasUnresolvedPath: mayLoseContent && !file,
    file,
    fileToBackUp: mayLoseContent && isWithinSizeLimit ? file : undefined,
  }
}

export const isDenial = ({ verdict }: EditViolation) => verdict.response !== 'notice'

/** True for a certain placeholder, and for any placeholder that may overwrite a file with an unresolved path. */
export function isNonOverridable({ verdict, hasUnresolvedPath }: EditViolation): boolean {
  return verdict.response === 'non-overridable-denial' || (hasUnresolvedPath && verdict.rule === 'placeholder')
}

export function findViolation(
  change: FileChange<LoadedFile>,
  path: string,
  options: CheckOptions,
  context: Pick<TextChange, 'taskStartSize' | 'getOtherFileTexts'>,
): EditViolation | undefined {
  const { file, before, after, extent } = change
  const checkAgainst = (originalText: string | undefined) =>
    checkChange({ path, before: originalText, after, isWholeFile: extent === 'whole', ...context }, options)
  const isUnread = file?.exists === true && before === undefined && extent !== 'targeted'
  let verdict: ReturnType<typeof checkChange> | ViolationVerdict = checkAgainst(before)
  // The write replaces all of a file that was not read, so every placeholder replaces code.
  if (isUnread && verdict.rule === 'placeholder') verdict = { ...verdict, response: 'non-overridable-denial' }
  else if (isUnread && extent === 'whole') verdict = createLimitVerdict('file-bytes', MAX_READ_BYTES)
  // The unknown part of the write may restore the removed lines, so only lexicon matches count.
  else if (extent === 'partial' && verdict.rule !== 'pass' && verdict.response !== 'non-overridable-denial')
    verdict = checkAgainst(undefined)
  if (verdict.rule === 'pass') return undefined

  const isLossUnknown = isUnread || extent === 'partial' || verdict.rule === 'too-large'
  const mayExist = file ? file.exists : extent === 'partial'
  const mayLoseContent = isLossUnknown ? mayExist : 'loss' in verdict && verdict.loss.lines > 0
  return createViolation(path, verdict, file?.source, mayLoseContent)
}
