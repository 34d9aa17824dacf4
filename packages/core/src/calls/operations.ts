export interface PatchHunk {
  /** The text after `@@`: a context line that precedes the hunk. */
  anchor?: string
  oldLines: string[]
  newLines: string[]
  isAtEnd: boolean
}

/** One operation of a call on one file. A relative `path` is relative to the conversation's working directory. */
export type FileOperation = { readonly path: string } & (
  | {
      readonly kind: 'write'
      readonly text: string
      /** False if `text` contains expansions or the write is conditional. */
      readonly isExact: boolean
    }
  /** Fails if the file exists. */
  | { readonly kind: 'create'; readonly text: string }
  /** The target is known only at run time; `path` is the unexpanded word. */
  | { readonly kind: 'write-unresolved-path'; readonly text: string; readonly append: boolean }
  | { readonly kind: 'append'; readonly text: string; readonly isExact: boolean }
  | { readonly kind: 'insert'; readonly text: string; readonly afterLine: number }
  | {
      readonly kind: 'replace'
      readonly oldText: string
      readonly newText: string
      readonly replacesAll: boolean
      /** CRLF in the file matches only CRLF in `oldText`. */
      readonly isVerbatim: boolean
    }
  | { readonly kind: 'patch'; readonly hunks: readonly PatchHunk[] }
  /** Writes a program's output. */
  | { readonly kind: 'write-unknown-content'; readonly append: boolean }
  | { readonly kind: 'move' | 'copy'; readonly destination: string }
)

export const LIMITS = {
  /** Characters in one shell script. Text nested in `$(…)`, or written twice, counts each time. */
  'script-length': 500_000,
  /** Levels of groups, branches, loops and substitutions in a script. */
  'script-nesting': 64,
  'patch-lines': 200_000,
  /** Writes in one script or patch. */
  writes: 1000,
  /** Distinct directory lookups for one script. */
  directories: 1000,
  /** Line comparisons to match a patch's hunks, or characters added by `replace_all` or passed through pipes. */
  work: 20_000_000,
} as const

export type LimitName = keyof typeof LIMITS

/** Aborts parsing at any recursion depth; `runWithinLimits` converts it to a `LimitExceeded`. */
export class LimitExceededError extends Error {
  readonly limit: LimitName

  constructor(limit: LimitName) {
    super(`Limit "${limit}" exceeded; maximum: ${LIMITS[limit]}`)
    this.limit = limit
  }
}

export interface LimitExceeded {
  readonly exceededLimit: LimitName
}

/** Converts a `LimitExceededError` to a result, and rethrows any other `error`. */
export function toLimitExceeded(error: unknown): LimitExceeded {
  if (error instanceof LimitExceededError) return { exceededLimit: error.limit }
  throw error
}

export function runWithinLimits<T>(compute: () => T): T | LimitExceeded {
  try {
    return compute()
  } catch (error) {
    return toLimitExceeded(error)
  }
}

export type ConsumeBudget = (amount: number) => void

/** Returns an accumulator that throws `LimitExceededError` once the sum of `amount` exceeds `LIMITS[limit]`. */
export function createBudget(limit: LimitName): ConsumeBudget {
  let remaining: number = LIMITS[limit]
  return (amount) => {
    remaining -= amount
    if (remaining < 0) throw new LimitExceededError(limit)
  }
}
