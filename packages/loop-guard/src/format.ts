import type { ContentBlock, ToolCall } from '@dsh-bridle/core/host'
import { getArgument, classifyTool } from '@dsh-bridle/core/calls'
import { hashText } from '@dsh-bridle/core/utils'
import { maskSecrets } from '@dsh-bridle/core/storage'

const MAX_LABEL_LENGTH = 70
const MAX_VALUE_COUNT = 4

/** Returns `text` as one line of at most `maxLength` characters. It masks first: a truncated secret may not match. */
export function formatQuotation(text: string, maxLength: number): string {
  const line = maskSecrets(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
  return (line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line).toWellFormed()
}

/** Labels omit argument names, so a value that is secret only by its name (`password`) is masked with that name. */
function formatArgument(key: string, value: unknown): string[] {
  const firstValue = Array.isArray(value) ? value[0] : value
  if (typeof firstValue !== 'string' && typeof firstValue !== 'number') return []
  const probe = `${key}=abcd1234efgh`
  const maskedProbe = maskSecrets(probe)
  return [maskedProbe === probe ? String(firstValue) : maskedProbe]
}

/** A one-line label of a call, such as `bash npm test` or `read src/a.ts`. */
export function formatCallLabel({ name, arguments: args }: Pick<ToolCall, 'name' | 'arguments'>): string {
  const { ignoredArguments, effect } = classifyTool(name, args)
  // A write is labelled by its path alone, since its content would fill the label.
  const path = effect === 'changes' ? (getArgument(args, 'file_path') ?? getArgument(args, 'path')) : undefined
  const keys = typeof args === 'object' && args !== null ? Object.keys(args).slice(0, 2 * MAX_VALUE_COUNT) : []
  const values = path
    ? formatArgument('path', path)
    : keys
        .filter((key) => !ignoredArguments.includes(key))
        .flatMap((key) => formatArgument(key, getArgument(args, key)))
  const parts = [...formatArgument('arguments', args), ...values].slice(0, MAX_VALUE_COUNT)
  return formatQuotation([name, ...parts].join(' '), MAX_LABEL_LENGTH)
}

/** Represents an image by a short digest. Its id would be stripped as volatile text, making all screenshots equal. */
export function getResultText(content: readonly ContentBlock[]): string {
  return content
    .map((block) => block.text ?? `${block.type} ${hashText(JSON.stringify(block)).toString(36)}`)
    .join('\n')
}
