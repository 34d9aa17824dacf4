import { HOUR } from '../utils/index.ts'

/** After this many consecutive model failures, no model is called until the next human message. */
export const MAX_FAILURES = 3

/** The tokens that a wake's prompt and reply may add to the context without reaching the compaction threshold. */
export const WAKE_TOKEN_RESERVE = 4096

/**
 * `queued`: the agent is idle, but its inbox has messages that a wake would run unattended. `blank`: it has made no
 * model request. `none`: it is not loaded.
 */
export type ConversationState = 'ready' | 'busy' | 'queued' | 'archived' | 'blank' | 'none'

export interface RouteContext {
  conversation: ConversationState
  /** `unknown` if no page has reported, as in an editor or after a restart. */
  presence: 'unknown' | 'visible' | 'hidden' | 'closed'
  /** Whether the user has used the conversation since this process started. */
  hasUserInput: boolean
  /** Milliseconds since the user last used the conversation. */
  conversationIdleMs: number
  /** The tokens that the context can grow by before DSH compacts it. */
  tokenHeadroom: number
  failures: number
}

export interface RouteSettings {
  delivery: 'conversation' | 'notification'
  maxIdleHours: number
}

/** Why a wake is not sent to the model. */
export const FALLBACK_REASONS = [
  'chosen',
  'none',
  'blank',
  'archived',
  'queued',
  'pageClosed',
  'noReader',
  'abandoned',
  'contextFull',
  'failing',
] as const
export type FallbackReason = (typeof FALLBACK_REASONS)[number]

export function findFallbackReason(context: RouteContext, settings: RouteSettings): FallbackReason | undefined {
  if (settings.delivery === 'notification') return 'chosen'
  if (context.conversation !== 'ready' && context.conversation !== 'busy') return context.conversation
  if (context.presence === 'closed') return 'pageClosed'
  if (context.presence === 'unknown' && !context.hasUserInput) return 'noReader'
  if (settings.maxIdleHours > 0 && context.conversationIdleMs > settings.maxIdleHours * HOUR) return 'abandoned'
  if (context.tokenHeadroom < WAKE_TOKEN_RESERVE) return 'contextFull'
  return context.failures >= MAX_FAILURES ? 'failing' : undefined
}
