import type { NotificationResult } from '../journal-format.ts'

/** Plain text. A channel must not let any of it become markup or a mention. */
export interface Notification {
  title: string
  body: string
  /** Replaces `body` on a channel with `acceptsConversationText`: the same message, quoting the conversation. */
  conversationText?: string | undefined
}

/** `error` holds the cause, with secrets masked. */
export interface SendResult extends NotificationResult {
  /** Whether a later attempt with the same settings can succeed. Ignored if `isSent`. */
  isRetryable?: boolean | undefined
  /** The delay that the receiver requested, as in `Retry-After`. The caller's back-off applies if it is longer. */
  retryAfterMs?: number | undefined
}

export interface ChannelResult extends SendResult {
  channelId: string
}

/** One destination of notifications. */
export interface Channel {
  /** Stable across restarts, stored, and shown to the user, so it must contain no secret. */
  id: string
  /** Only `system` is unused in a headless run. */
  kind: 'system' | 'script' | 'webhook'
  /** The size limit of `body` in UTF-8 bytes, after reserving space for a title of `MAX_TITLE_LENGTH`. */
  maxBodyBytes: number
  acceptsConversationText: boolean
  /** Receives masked text within the limits. Never rejects, and settles within `SEND_TIMEOUT_SECONDS`. */
  send(title: string, body: string): Promise<SendResult>
}

/** In UTF-16 code units, including the `device` label. */
export const MAX_TITLE_LENGTH = 120
export const SEND_TIMEOUT_SECONDS = 20
