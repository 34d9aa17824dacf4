import { inspect } from 'node:util'
import type { Language, Localized } from '../settings/index.ts'
import { type Journal, maskSecrets } from '../storage/index.ts'
import { getErrorMessage, truncateText } from '../utils/index.ts'

/** Distinct errors per operation. The limit is not global, so that one operation cannot hide another's errors. */
export const MAX_DISTINCT_ERROR_COUNT = 5
const MAX_MESSAGE_LENGTH = 300
const MAX_FRAME_COUNT = 10

interface ErrorRecord {
  operation: string
  message: string
  count: number
  /** Counts all errors beyond `MAX_DISTINCT_ERROR_COUNT`; `message` is that of the latest. */
  isOverflow: boolean
}

/** Writes `text`, masked, to stderr. DSH's own logger prints nothing in a headless run. */
export function printError(pluginId: string, text: string): void {
  console.error(`[${pluginId}] ${maskSecrets(text)}`)
}

/** Masks before it truncates, because a truncated secret may no longer match a pattern. */
export function formatErrorMessage(error: unknown): string {
  const message = typeof error === 'object' && !(error instanceof Error) ? inspect(error) : getErrorMessage(error)
  return truncateText(maskSecrets(message), MAX_MESSAGE_LENGTH)
}

function getStackFrames(error: unknown): string[] {
  if (!(error instanceof Error)) return []
  // `stack` starts with `message`, which may quote another stack.
  const lines = String(error.stack).replace(error.message, '').split('\n')
  return lines
    .filter((line) => /^\s+at /.test(line))
    .slice(0, MAX_FRAME_COUNT)
    .map((line) => truncateText(maskSecrets(line.trim()), MAX_MESSAGE_LENGTH))
}

function formatRecord({ operation, message, count, isOverflow }: ErrorRecord): Localized {
  if (isOverflow)
    return {
      en: `further internal errors in ${operation} (${count}); the latest: ${message}`,
      zh: `${operation} 还发生了其他内部错误（${count} 次），最近一次：${message}`,
    }
  return {
    en: `internal error in ${operation}; DSH carries on without this step: ${message}${count > 1 ? ` (${count} times)` : ''}`,
    zh: `${operation} 发生内部错误，DSH 已跳过这一步并继续运行：${message}${count > 1 ? `（共 ${count} 次）` : ''}`,
  }
}

const isPowerOfTen = (count: number) => /^10*$/.test(String(count))

/** Counts a plugin's internal errors. Two errors are the same if their operation, message and top stack frame are. */
export class ErrorReporter {
  readonly #pluginId: string
  readonly #journal: Pick<Journal, 'append'>
  readonly #recordsByOperation = new Map<string, Map<string, ErrorRecord>>()

  constructor(pluginId: string, journal: Pick<Journal, 'append'>) {
    this.#pluginId = pluginId
    this.#journal = journal
  }

  /** Writes to stderr and the journal when the count reaches 1, 10, 100 and so on; stderr has the stack once. */
  reportError(operation: string, error: unknown, language: Language): void {
    const message = formatErrorMessage(error)
    const stack = getStackFrames(error)
    const record = this.#countError(operation, message, stack[0])
    const { count } = record
    if (!isPowerOfTen(count)) return
    printError(this.#pluginId, [formatRecord(record)[language], ...(count === 1 ? stack : [])].join('\n    '))
    this.#journal.append({
      plugin: this.#pluginId,
      kind: 'internal-error',
      fields: { operation, message, count, stack },
    })
  }

  listErrors(): Localized[] {
    return [...this.#recordsByOperation.values()].flatMap((records) => [...records.values()].map(formatRecord))
  }

  #countError(operation: string, message: string, topFrame = ''): ErrorRecord {
    const records = this.#recordsByOperation.get(operation) ?? new Map<string, ErrorRecord>()
    const errorKey = `${topFrame}\n${message}`
    const isOverflow = !records.has(errorKey) && records.size >= MAX_DISTINCT_ERROR_COUNT
    const key = isOverflow ? 'overflow' : errorKey
    const record = { operation, message, isOverflow, count: (records.get(key)?.count ?? 0) + 1 }
    this.#recordsByOperation.set(operation, records.set(key, record))
    return record
  }
}
