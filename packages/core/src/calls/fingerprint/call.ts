import stableStringify from 'fast-json-stable-stringify'
import { combineHashes, hashText } from '../../utils/index.ts'

/** A primitive value in a call's arguments. */
export interface ArgumentValue {
  /** The nearest enclosing property name. */
  key: string
  /** Hash of the tool name and the value's property path. */
  pathHash: number
  text: string
  /** Hash of `text`, seeded with `pathHash`. */
  digest: number
}

export interface CallFingerprint {
  /** Equal for the same tool and arguments, whatever the key order. `7` and `"7"` are the same value. */
  digest: number
  /** `undefined` if the arguments exceed `MAX_VALUE_COUNT` or `MAX_CHARACTER_COUNT`. */
  values: ArgumentValue[] | undefined
  /** The arguments nest past `MAX_ARGUMENT_DEPTH`, and `digest` omits the deeper levels. */
  exceedsMaxDepth: boolean
}

/** Levels of objects and arrays, counting the arguments object. `stableStringify` recurses once per level. */
export const MAX_ARGUMENT_DEPTH = 256

/** A call that exceeds either limit is compared by `digest` alone. */
const MAX_VALUE_COUNT = 500
const MAX_CHARACTER_COUNT = 16_000

export function fingerprintCall(tool: string, args: unknown, ignoredArguments: readonly string[]): CallFingerprint {
  const values: ArgumentValue[] = []
  let characterCount = 0
  let exceedsMaxDepth = false

  /** Copies `value` with each leaf replaced by its digest, so that long strings are not serialized. */
  function digestLeaves(value: unknown, key: string, pathHash: number, depth: number): unknown {
    if (typeof value !== 'object' || value === null) {
      const text = String(value)
      const digest = hashText(text, pathHash)
      characterCount += text.length
      if (values.length <= MAX_VALUE_COUNT) values.push({ key, pathHash, text, digest })
      return digest
    }
    if (depth > MAX_ARGUMENT_DEPTH) {
      exceedsMaxDepth = true
      return null
    }
    if (Array.isArray(value))
      return value.map((item, index) => digestLeaves(item, key, combineHashes(pathHash, index), depth + 1))
    const entries = Object.entries(value).filter(([name]) => depth > 1 || !ignoredArguments.includes(name))
    return Object.fromEntries(
      entries.map(([name, item]) => [name, digestLeaves(item, name, hashText(name, pathHash), depth + 1)]),
    )
  }

  const toolHash = hashText(tool)
  const digest = hashText(stableStringify(digestLeaves(args, '', toolHash, 1)), toolHash)
  const isOversized = values.length > MAX_VALUE_COUNT || characterCount > MAX_CHARACTER_COUNT
  return { digest, values: isOversized ? undefined : values, exceedsMaxDepth }
}
