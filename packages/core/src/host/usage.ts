import type { TokenUsage } from './dsh.ts'

/** All tokens of one request, cached input included. DSH reports 0 for a server that sends no usage. */
export function countTokens({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }: TokenUsage) {
  return inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens
}
