/** Every tunable number of the rules. Line counts exclude blank lines, and character counts exclude indentation. */
export const THRESHOLDS = {
  /** Words outside the lexicon that a text may have and still be specific to placeholders. */
  fewUnknownWords: 3,
  /** Words outside the lexicon beyond which a text is an ordinary comment. */
  maxUnknownWords: 8,
  /** Net lost lines that make a deletion a block rather than a detail. */
  blockLines: 3,
  /** Net lost lines of a hunk above which even a vague candidate merits a notice. */
  largeBlockLines: 10,
  /** Added lines up to which a change is too small for a comment to coincide with a deletion by chance. */
  smallChangeLines: 4,
  /** Consecutive lost lines that another file must have for them to count as moved. */
  movedRunLines: 3,
  /** Converts the line threshold of `large-deletion` to characters, for files with long lines. */
  charactersPerLine: 50,
  /** Scales `shrinkRatio` for characters, so that the line count decides wherever lines have ordinary lengths. */
  characterShrinkFactor: 0.5,
  /** A change that keeps this share of the characters only reformats, or only trims a file that shrank earlier. */
  retainedShare: 0.8,
  /** `emptied-file`: the minimum loss, in lines or in characters, and as a share of the file's characters. */
  emptiedFileLines: 8,
  emptiedFileCharacters: 2000,
  emptiedFileShare: 2 / 3,
  /** `large-deletion`: the minimum net loss, in lines and as a share of the file's characters. */
  largeDeletionLines: 15,
  largeDeletionShare: 0.25,
  /** `large-deletion`: the share of the file that one hunk must lose. Scattered losses are usually a refactoring. */
  largeBlockShare: 0.25,
  /** `large-deletion`: net lost lines for which either a single hunk or `largeDeletionShare` suffices. */
  hugeDeletionLines: 150,
  /** `replaced-document`: the minimum old size, and the share of its words below which it fires. */
  documentLines: 10,
  documentWordShare: 0.2,
} as const
