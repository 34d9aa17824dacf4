import type { ParsedPool } from '@dsh-bridle/core/gates'

export type PoolReadResult =
  ParsedPool | { kind: 'missing' | 'notAFile' | 'tooLarge' } | { kind: 'unreadable'; cause: string }

export type PoolError = Exclude<PoolReadResult, { kind: 'lines' }>

/** An unanswered approval or question. Its object identity is stable until it is answered. */
export interface PendingRequest {
  kind: 'approval' | 'question'
  sessionId: string
  getElapsedMs(): number
}
