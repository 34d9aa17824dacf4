import {
  type CandidatePredicate,
  isLikelyPlaceholder,
  isPlaceholderInNewText,
  isPlaceholderOverCode,
  isPossiblePlaceholder,
  isToolMarkerOverCode,
} from './candidate-predicates.ts'
import { findDroppedDefinition } from './dropped-definition.ts'
import { type ChangeFeatures, losesShare } from './features.ts'
import { isLargeDeletion } from './large-deletion.ts'
import { createLineCounter, type Line } from './lines.ts'
import { computeRetainedWordShare } from './loss.ts'
import { findRedactedValues, findToolCallMarkup } from './non-content.ts'
import { findShrink } from './shrink.ts'
import { CONFIDENCE } from './text-features.ts'
import { THRESHOLDS } from './thresholds.ts'
import { breaksBraceBalance } from './truncation.ts'
import type { Evidence, RuleId, RuleResponse, Truncation } from './verdict.ts'

interface Rule {
  id: RuleId
  response: RuleResponse
  reason: string
  /** Whether the loss merits a notice even if it is only observed on disk, where intended deletions are common. */
  isProbablyAccident: boolean
  findEvidence(features: ChangeFeatures): Evidence | undefined | false
}

const MAX_QUOTE_LENGTH = 200

/** Reports `lines`, of which `certainLines` justify a non-overridable denial. */
function reportLines(
  features: ChangeFeatures,
  lines: readonly Line[],
  certainLines: readonly Line[] = [],
): Evidence | undefined {
  if (lines.length === 0) return undefined
  const { maskSecrets = (text) => text } = features.options
  const certainLineSet = new Set(certainLines)
  const getLineNumber = createLineCounter(features.after.text)
  const placeholders = [...new Set(lines)]
    .sort((a, b) => a.start - b.start)
    .map((line) => {
      const maskedText = maskSecrets(line.text)
      // The placeholder of an overlong line is usually at its end.
      const text =
        maskedText.length > MAX_QUOTE_LENGTH
          ? `${maskedText.slice(0, MAX_QUOTE_LENGTH / 2 - 1)}…${maskedText.slice(-MAX_QUOTE_LENGTH / 2)}`
          : maskedText
      return { line: getLineNumber(line.start), text, sourceText: line.text, certain: certainLineSet.has(line) }
    })
  return { rule: 'placeholder', placeholders, loss: features.getLoss() }
}

function selectLines(features: ChangeFeatures, predicate: CandidatePredicate): Line[] {
  return features
    .getCandidates()
    .filter((candidate) => predicate(candidate, features))
    .map(({ line }) => line)
}

/** If there are `certainLines`, reports them with all other suspect lines, so that one retry can fix the whole file. */
function reportCertainLines(features: ChangeFeatures, certainLines: readonly Line[]): Evidence | undefined {
  if (certainLines.length === 0) return undefined
  const otherLines = selectLines(
    features,
    (candidate) => isLikelyPlaceholder(candidate, features) || candidate.confidence === CONFIDENCE.certain,
  )
  const matchedLines = features.getPatternMatches().map(({ line }) => line)
  return reportLines(
    features,
    [...certainLines, ...otherLines, ...matchedLines],
    [...certainLines, ...selectLines(features, isPlaceholderOverCode)],
  )
}

function reportTruncation(features: ChangeFeatures, cutOff: Truncation | undefined): Evidence | undefined {
  return cutOff && { rule: 'cut-off', cutOff, loss: features.getLoss() }
}

const reportSilentLoss = (features: ChangeFeatures): Evidence => ({ rule: 'silent-loss', loss: features.getLoss() })

/**
 * The first rule that finds evidence decides. test/placeholders/rules.test.ts has a firing case and a near miss for
 * each row.
 */
export const RULES: readonly Rule[] = [
  {
    id: 'tool-marker',
    response: 'non-overridable-denial',
    reason: "A tool's truncation or offload message replaces content that the model never saw.",
    isProbablyAccident: true,
    findEvidence: (features) => reportCertainLines(features, selectLines(features, isToolMarkerOverCode)),
  },
  {
    id: 'placeholder-replaces-code',
    response: 'non-overridable-denial',
    reason: 'A lexicon match stands where code is gone.',
    isProbablyAccident: true,
    findEvidence: (features) => reportCertainLines(features, selectLines(features, isPlaceholderOverCode)),
  },
  {
    id: 'extra-pattern',
    response: 'non-overridable-denial',
    reason: "A match of the user's `extraPatterns` stands where code is gone.",
    isProbablyAccident: true,
    findEvidence: (features) =>
      reportCertainLines(
        features,
        features.getPatternMatches().flatMap(({ line, netLostCount }) => (netLostCount > 0 ? line : [])),
      ),
  },
  {
    id: 'tool-call-markup',
    response: 'overridable-denial',
    reason: "The model's tool-call syntax leaked into the file's content.",
    isProbablyAccident: true,
    findEvidence: (features) => reportLines(features, findToolCallMarkup(features)),
  },
  {
    id: 'redacted-value',
    response: 'overridable-denial',
    reason: 'A redaction marker overwrites a real value.',
    isProbablyAccident: true,
    findEvidence: (features) => reportLines(features, findRedactedValues(features)),
  },
  {
    id: 'likely-placeholder',
    response: 'overridable-denial',
    reason: 'A candidate stands at a loss, but either its text or the loss is ambiguous.',
    isProbablyAccident: true,
    findEvidence: (features) =>
      reportLines(features, [
        ...selectLines(features, isLikelyPlaceholder),
        ...features.getPatternMatches().map(({ line }) => line),
      ]),
  },
  {
    id: 'placeholder-in-new-text',
    response: 'overridable-denial',
    reason: 'A new file refers to existing code, which it cannot have.',
    isProbablyAccident: true,
    findEvidence: (features) =>
      features.before.text === '' && reportLines(features, selectLines(features, isPlaceholderInNewText)),
  },
  {
    id: 'cut-off',
    response: 'overridable-denial',
    reason: 'A whole-file write ends inside a construct or a statement.',
    isProbablyAccident: true,
    findEvidence: (features) =>
      features.change.isWholeFile &&
      features.getTruncation()?.isCorroborated &&
      reportTruncation(features, features.getTruncation()?.truncation),
  },
  {
    id: 'shrink',
    response: 'overridable-denial',
    reason: 'A whole-file write leaves less than `shrinkRatio` of the lines, or far less of the characters.',
    isProbablyAccident: false,
    findEvidence: (features) => features.change.isWholeFile && findShrink(features),
  },
  {
    id: 'possible-placeholder',
    response: 'notice',
    reason: 'A candidate reads like a placeholder but replaces no code, or replaces a block but matches no phrase.',
    isProbablyAccident: false,
    findEvidence: (features) =>
      features.before.text !== '' && reportLines(features, selectLines(features, isPossiblePlaceholder)),
  },
  {
    id: 'possible-cut-off',
    response: 'notice',
    reason: 'The text lost lines and seems to end early, but only one signal says so.',
    isProbablyAccident: true,
    findEvidence: (features) =>
      features.netLostCount >= THRESHOLDS.blockLines &&
      reportTruncation(features, features.getTruncation()?.truncation),
  },
  {
    id: 'dropped-definition',
    response: 'notice',
    reason: 'A function, method, type or constant is gone while the file still uses it.',
    isProbablyAccident: true,
    findEvidence: (features) =>
      reportTruncation(features, findDroppedDefinition(features, features.change.isWholeFile)),
  },
  {
    id: 'emptied-file',
    response: 'notice',
    reason: 'Most of a file is gone, and `shrink` does not apply.',
    isProbablyAccident: true,
    findEvidence: (features) =>
      ((features.netLostCount > 0 && features.lost.lineCount >= THRESHOLDS.emptiedFileLines) ||
        features.lost.characterCount >= THRESHOLDS.emptiedFileCharacters) &&
      features.lost.characterCount > features.added.characterCount &&
      losesShare(features, THRESHOLDS.emptiedFileShare) &&
      reportSilentLoss(features),
  },
  {
    id: 'unbalanced-deletion',
    response: 'notice',
    reason: 'A deleted block took a brace of the surrounding code with it.',
    isProbablyAccident: true,
    findEvidence: (features) =>
      features.hunks.some(({ lost, added }) => lost.length - added.length >= THRESHOLDS.blockLines) &&
      breaksBraceBalance(features) &&
      reportSilentLoss(features),
  },
  {
    id: 'replaced-document',
    response: 'notice',
    reason: 'A document is overwritten by one on another subject.',
    isProbablyAccident: false,
    findEvidence: (features) =>
      features.after.syntax.family === 'prose' &&
      features.lost.lineCount >= THRESHOLDS.documentLines &&
      features.lost.characterCount > features.getOldSize().characterCount / 2 &&
      computeRetainedWordShare(features.before.text, features.after.text) < THRESHOLDS.documentWordShare &&
      reportSilentLoss(features),
  },
  {
    id: 'large-deletion',
    response: 'notice',
    reason: 'A block of about a quarter of the file is gone, or a very large one.',
    isProbablyAccident: false,
    findEvidence: (features) => isLargeDeletion(features) && reportSilentLoss(features),
  },
]
