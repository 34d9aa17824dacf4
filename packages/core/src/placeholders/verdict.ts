/** One file before and after a tool call. Both texts are the complete content, also for a targeted edit. */
export interface TextChange {
  /** Determines the file type and fixture directories. Workspace-relative if the file is inside the workspace. */
  path: string
  /** `undefined` for a new file. */
  before: string | undefined
  after: string
  /** The call contains the complete new content. `cut-off` and `shrink` deny only then. */
  isWholeFile: boolean
  /** The file's size when the task started, if the task has changed it since. `shrink` also compares with it. */
  taskStartSize?: TextSize | undefined
  /** Returns texts that the conversation wrote to other files; lines found there are moved, not lost. Called lazily. */
  getOtherFileTexts?: (() => Iterable<string>) | undefined
}

/** The result of `measureText`. */
export interface TextSize {
  lineCount: number
  /** Excludes whitespace. */
  characterCount: number
}

/** A compiled entry of `extraPatterns`. */
export interface LinePattern {
  test(line: string): boolean
  /** An estimate of the engine's worst-case steps per character. */
  cost: number
}

export interface CheckOptions {
  /** 0 turns the shrink rule off. */
  shrinkRatio: number
  minLinesForShrink: number
  extraPatterns: readonly LinePattern[]
  /** Applied to each quoted line before it is truncated, so that truncation cannot split a secret. */
  maskSecrets?: (text: string) => string
}

/** 1-based, inclusive. */
export interface LineRange {
  from: number
  to: number
}

/** The content that the change removes. Line numbers refer to the old file. */
export interface ContentLoss {
  /** The number of non-blank lines. */
  lines: number
  /** In file order; there may be many. */
  ranges: LineRange[]
  /** Names of the first few functions, classes, keys or headings among them. */
  definitions: string[]
}

export interface Placeholder {
  /** In the new file. */
  line: number
  /** The line's text, trimmed, masked and truncated for display. */
  text: string
  /** The trimmed line as the new file has it. */
  sourceText: string
  /** This line alone makes the denial non-overridable. */
  certain: boolean
}

export type Truncation =
  /** The new text ends inside what `opener` (a bracket, quote, comment or tag) began on `line` of the new file. */
  | { cause: 'unclosed'; opener: string; line: number }
  /** The new text ends on `line`, in the middle of a statement or of a line that the old file had in full. */
  | { cause: 'unfinished'; line: number }
  /** The new text still uses `name` on `line`, but no longer defines or imports it. */
  | { cause: 'dropped-definition'; name: string; line: number }

/** The rows of `RULES`, and `size-limit` for a change that is too large to check. */
export type RuleId =
  | 'tool-marker'
  | 'extra-pattern'
  | 'placeholder-replaces-code'
  | 'tool-call-markup'
  | 'redacted-value'
  | 'likely-placeholder'
  | 'placeholder-in-new-text'
  | 'cut-off'
  | 'shrink'
  | 'size-limit'
  | 'possible-placeholder'
  | 'possible-cut-off'
  | 'dropped-definition'
  | 'emptied-file'
  | 'unbalanced-deletion'
  | 'replaced-document'
  | 'large-deletion'

/** `notice`: the change is applied, a backup is saved, and the model gets a notice. */
export type RuleResponse = 'non-overridable-denial' | 'overridable-denial' | 'notice'

/** What a rule found. `rule` is the category of the evidence; `response` alone decides between denial and notice. */
export type Evidence =
  | { rule: 'placeholder'; placeholders: Placeholder[]; loss: ContentLoss }
  | { rule: 'cut-off'; cutOff: Truncation; loss: ContentLoss }
  /** `linesBefore` is the line count at the task's start if `isCumulative`. */
  | {
      rule: 'shrink'
      linesBefore: number
      linesAfter: number
      /** Set if the content shrank while the line count did not. */
      characters?: { before: number; after: number }
      isCumulative?: boolean
      loss: ContentLoss
    }
  /** Content is gone, and no line of the new text shows it. */
  | { rule: 'silent-loss'; loss: ContentLoss }
  /** Not checked, so the loss is unknown: the change exceeds `max` characters, lines or nesting levels. */
  | { rule: 'too-large'; limit: 'characters' | 'lines' | 'nesting'; max: number }

export type RuleViolation = Evidence & {
  ruleId: RuleId
  response: RuleResponse
  /** Non-blank lines of the old text that are neither in the new text nor moved to another file. */
  lostLineCount: number
  /** The loss is unlikely to be intended, so it merits a notice even if it was only observed on disk. */
  isProbablyAccident: boolean
}

export type ChangeVerdict = { rule: 'pass'; response: 'none'; lostLineCount: number } | RuleViolation
