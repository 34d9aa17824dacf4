import type { ContentLoss } from '@dsh-bridle/core/placeholders'
import type { Language } from '@dsh-bridle/core/settings'
import { type EditViolation, isNonOverridable } from './violations.ts'
import type { ViolationReport } from './check-call.ts'
import { type EditGuardStrings, STRINGS } from './strings.ts'
import type { ChangeOutcome } from './tracking/change-handler.ts'

/** List lengths are bounded so that a message fits in a small model's context window. */
const MAX_LISTED_COUNTS = { files: 10, placeholders: 30, ranges: 6, inPrompt: 3, promptFiles: 30 }

const isRiskLimit = (verdict: EditViolation['verdict']) => 'limit' in verdict && verdict.limit.startsWith('risk-')

function formatList<T>(
  items: readonly T[],
  maxCount: number,
  strings: EditGuardStrings,
  formatItem: (item: T) => string,
): string[] {
  return [
    ...items.slice(0, maxCount).map(formatItem),
    ...(items.length > maxCount ? [strings.omittedCount(items.length - maxCount)] : []),
  ]
}

function formatRanges(ranges: ContentLoss['ranges'], strings: EditGuardStrings): string {
  const formatRange = ({ from, to }: ContentLoss['ranges'][number]) => (from === to ? `${from}` : `${from}-${to}`)
  return formatList(ranges, MAX_LISTED_COUNTS.ranges, strings, formatRange).join(strings.comma)
}

function formatLoss({ lines, ranges, definitions }: ContentLoss, strings: EditGuardStrings): string[] {
  return lines === 0 ? [] : [strings.loss(lines, formatRanges(ranges, strings), definitions.join(strings.comma))]
}

function formatViolation(
  { path, verdict }: Pick<EditViolation, 'path' | 'verdict'>,
  maxPlaceholderCount: number,
  strings: EditGuardStrings,
): string[] {
  switch (verdict.rule) {
    case 'placeholder': {
      const lines = formatList(verdict.placeholders, maxPlaceholderCount, strings, ({ line, text }) =>
        strings.line(line, text),
      )
      return [strings.placeholders(path), ...lines.map((line) => `  ${line}`), ...formatLoss(verdict.loss, strings)]
    }
    case 'cut-off':
      return [strings.cutOff(path, verdict.cutOff), ...formatLoss(verdict.loss, strings)]
    case 'shrink':
      return [strings.shrink(path, verdict), ...formatLoss(verdict.loss, strings)]
    case 'silent-loss':
      return formatLoss(verdict.loss, strings)
    case 'too-large':
      return [(isRiskLimit(verdict) ? strings.tooRisky : strings.tooLarge)(path, verdict.limit, verdict.max)]
  }
}

function formatBackupPlan(violations: readonly EditViolation[], strings: EditGuardStrings): string[] {
  if (violations.some(({ verdict }) => isRiskLimit(verdict))) return [strings.backupPartial]
  if (violations.some(({ mayLoseContent, fileToBackUp }) => mayLoseContent && !fileToBackUp))
    return [strings.backupUnavailable]
  return violations.some(({ fileToBackUp }) => fileToBackUp) ? [strings.backupPlanned] : []
}

interface DenialContext {
  isOverridable: boolean
  isRejectedByUser: boolean
  isCommand: boolean
  /** The denied files that an earlier call deleted. */
  deletedFiles?: readonly { path: string; backupPath: string }[] | undefined
}

function formatRetryInstructions(
  violations: readonly EditViolation[],
  { isOverridable, isRejectedByUser }: DenialContext,
  strings: EditGuardStrings,
): string[] {
  if (isRejectedByUser) return [strings.doNotRepeat]
  if (isOverridable) return [strings.retryToOverride, ...formatBackupPlan(violations, strings)]
  const nonOverridableViolation = violations.find(isNonOverridable)
  if (!nonOverridableViolation) return [strings.nonOverridable]
  return [nonOverridableViolation.hasUnresolvedPath ? strings.unresolvedPath : strings.nonOverridablePlaceholder]
}

/** Formats the denial for the model. The output is deterministic, and its first line is a self-contained summary. */
export function formatDenialMessage(
  { violations }: ViolationReport,
  context: DenialContext,
  language: Language,
): string {
  const strings = STRINGS[language]
  const paths = formatList(violations, MAX_LISTED_COUNTS.inPrompt, strings, ({ path }) => path).join(strings.comma)
  const deniedSentence = violations.some(({ hasUnresolvedPath }) => hasUnresolvedPath)
    ? strings.deniedCall
    : strings.deniedChange(paths)
  const openingSentences = [
    context.isRejectedByUser ? strings.rejected(paths) : deniedSentence,
    context.isCommand ? strings.nothingRun : strings.nothingWritten,
  ]
  const lines = [
    openingSentences.join(strings.space),
    ...formatList(violations, MAX_LISTED_COUNTS.files, strings, (violation) =>
      formatViolation(violation, MAX_LISTED_COUNTS.placeholders, strings).join('\n'),
    ),
    ...formatList(context.deletedFiles ?? [], MAX_LISTED_COUNTS.files, strings, ({ path, backupPath }) =>
      strings.deletedEarlier(path, backupPath),
    ),
    ...new Set(
      violations.map(({ verdict }) => (isRiskLimit(verdict) ? strings.narrowCommand : strings.fix[verdict.rule])),
    ),
    formatRetryInstructions(violations, context, strings).join(strings.space),
  ]
  // A lone surrogate from a truncated line makes some model servers reject every later request.
  return lines.join('\n').toWellFormed()
}

/** Formats `verdict` as a short phrase, which is true both before and after the change. */
function formatSummary({ verdict }: Pick<EditViolation, 'verdict'>, strings: EditGuardStrings): string {
  if (verdict.rule === 'too-large') return strings.summary.limit(verdict.limit, verdict.max)
  const { lines, ranges, definitions } = verdict.loss
  const placeholder = verdict.rule === 'placeholder' ? verdict.placeholders[0] : undefined
  return [
    ...(placeholder ? [strings.summary.placeholder(placeholder.line, placeholder.text)] : []),
    ...(verdict.rule === 'cut-off' ? [strings.summary.cutOff(verdict.cutOff)] : []),
    ...(lines > 0
      ? [
          strings.summary.loss(
            lines,
            formatRanges(ranges, strings),
            definitions.slice(0, MAX_LISTED_COUNTS.inPrompt).join(strings.comma),
          ),
        ]
      : []),
  ].join(strings.semicolon)
}

/** The lines are numbered, for a client that collapses line breaks. */
function formatFileList(
  files: readonly Pick<EditViolation, 'path' | 'verdict'>[],
  strings: EditGuardStrings,
): string[] {
  const lines = files.map(
    (file, index) => `(${index + 1}) ${strings.fileSummary(file.path, formatSummary(file, strings))}`,
  )
  return formatList(lines, MAX_LISTED_COUNTS.promptFiles, strings, (line) => line)
}

/** Formats the reason for the approval prompt: one file in full, or one line for each of several. */
export function formatApprovalPrompt({ violations }: ViolationReport, language: Language): string {
  const strings = STRINGS[language]
  const backupPlan = formatBackupPlan(violations, strings)
  if (violations.length > 1)
    return [strings.flaggedFiles(violations.length), ...formatFileList(violations, strings), ...backupPlan]
      .join('\n')
      .toWellFormed()
  const lines = violations.flatMap((violation) => formatViolation(violation, MAX_LISTED_COUNTS.inPrompt, strings))
  return [...lines.map((line) => (line.startsWith(' ') ? `“${line.trim()}”` : line)), ...backupPlan]
    .join(' ')
    .toWellFormed()
}

export function formatRevertPrompt(reverts: readonly ChangeOutcome[], language: Language): string {
  const strings = STRINGS[language]
  return [strings.revertPrompt, ...formatFileList(reverts, strings), strings.backupPlanned].join('\n').toWellFormed()
}

function formatOutcome(outcome: ChangeOutcome, strings: EditGuardStrings): string {
  const { kind, path, backup } = outcome
  if (kind === 'overridden') return backup ? strings.backupSaved(path, backup.path) : ''
  const sentence = strings.outcome[kind](path, formatSummary(outcome, strings))
  if (!backup) return sentence
  return (
    sentence + strings.space + (kind === 'reverted' ? strings.rejectedVersion : strings.previousVersion)(backup.path)
  )
}

/** Formats one line per flagged file. Returns '' if there is nothing to tell the model. */
export function formatOutcomeNotice(outcomes: readonly ChangeOutcome[], language: Language): string {
  const strings = STRINGS[language]
  const { reverted = [], other = [] } = Object.groupBy(outcomes, ({ kind }) => (kind === 'reverted' ? kind : 'other'))
  const formatLines = (group: readonly ChangeOutcome[]) =>
    formatList(
      group.map((outcome) => formatOutcome(outcome, strings)).filter(Boolean),
      MAX_LISTED_COUNTS.files,
      strings,
      (line) => line,
    )
  return [...formatLines(reverted), ...(reverted.length > 0 ? [strings.afterRevert] : []), ...formatLines(other)].join(
    '\n',
  )
}

/** Formats the outcomes for the user of an editor: what each file lost, and where its backup is. */
export function formatEditorNotice(outcomes: readonly ChangeOutcome[], language: Language): string {
  const strings = STRINGS[language]
  const lines = formatList(outcomes, MAX_LISTED_COUNTS.promptFiles, strings, (outcome) => {
    const { kind, path, backup } = outcome
    const sentence = strings.editorOutcome(path, formatSummary(outcome, strings), kind === 'reverted')
    if (!backup) return sentence
    if (kind === 'reverted') return `${sentence}\n${strings.rejectedVersion(backup.path)}`
    return [sentence, strings.previousVersion(backup.path), strings.restoreHint(backup.id)].join('\n')
  })
  return lines.join('\n')
}
