import type { DiscardScope } from './shell/discards.ts'

/** What a call may do to files. A relative path is relative to the conversation's working directory. */
export interface CallFootprint {
  /** The call may write files other than those that `parseFileOperations` reports. */
  readonly mayWrite: boolean
  /** Files, globs and words that may be paths. */
  readonly namedPaths: readonly string[]
  /** Scripts that the call executes. Their text may name more files. */
  readonly scriptPaths: readonly string[]
  /** The `scripts` of a package.json, or the targets of a Makefile, that the call may run. */
  readonly packageScripts: readonly { readonly manifestPath: string; readonly name: string }[]
  readonly scopes: readonly DiscardScope[]
  /** The text that the call may write to a file before it returns. */
  readonly suppliedText: string
  /** The text that its background processes may write. */
  readonly backgroundText: string
  /** The call takes file content from version control. */
  readonly isCheckout: boolean
  readonly startsBackgroundWork: boolean
  /** A persistent shell may be in another directory afterwards. */
  readonly mayChangeDirectory: boolean
}

export const EMPTY_FOOTPRINT: CallFootprint = {
  mayWrite: false,
  namedPaths: [],
  scriptPaths: [],
  packageScripts: [],
  scopes: [],
  suppliedText: '',
  backgroundText: '',
  isCheckout: false,
  startsBackgroundWork: false,
  mayChangeDirectory: false,
}
