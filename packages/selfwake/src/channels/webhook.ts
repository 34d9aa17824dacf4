import { DAY, getErrorCode, getErrorMessage, SECOND, truncateText } from '@dsh-bridle/core/utils'
import { type Channel, SEND_TIMEOUT_SECONDS, type SendResult } from './channel.ts'
import { type PostRequest, type PostResponse, postRequest } from './http.ts'
import { WEBHOOK_FORMATS } from './webhook-formats.ts'
import { maskUrlParts, type WebhookTarget } from './webhook-url.ts'

const MAX_DETAIL_LENGTH = 200

/** Statuses that reject the message itself. Any other failure may end without a change of settings. */
const PERMANENT_STATUSES = new Set([400, 410, 413, 414, 415, 422])

/** Parameters left over from a service's sample URL, which would replace the message or enable markup. */
const MESSAGE_PARAMETERS = ['title', 'body', 'text', 'desp', 'message', 'markdown', 'parse_mode']

export function createWebhookRequest(target: WebhookTarget, title: string, body: string, now: number): PostRequest {
  const { formatName, signingSecret } = target
  const url = new URL(target.url)
  const message = { title, body, text: `${title}\n${body}`, url, signingSecret, now }
  const { content, query = {}, pathname = url.pathname } = WEBHOOK_FORMATS[formatName].createPayload(message)
  url.pathname = pathname
  if (formatName !== 'json') for (const name of MESSAGE_PARAMETERS) url.searchParams.delete(name)
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
  if (typeof content === 'string') return { url, contentType: 'text/plain; charset=utf-8', body: content }
  return content instanceof URLSearchParams
    ? { url, contentType: 'application/x-www-form-urlencoded', body: String(content) }
    : { url, contentType: 'application/json; charset=utf-8', body: JSON.stringify(content) }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** `header` is a number of seconds or an HTTP date. */
function parseRetryAfterMs(header = ''): number | undefined {
  const delayMs = /^[\d.]+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - Date.now()
  return delayMs > 0 ? delayMs : undefined
}

const formatDetail = (text: string, target: WebhookTarget) =>
  truncateText(
    maskUrlParts(text, target)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
    MAX_DETAIL_LENGTH,
  )

function interpretResponse(target: WebhookTarget, { status, headers, text }: PostResponse): SendResult {
  const format = WEBHOOK_FORMATS[target.formatName]
  const json = parseJson(text)
  if (status < 300 && (format.isAccepted?.(json) ?? true)) return { isSent: true }
  if (status >= 300 && status < 400)
    return { isSent: false, isRetryable: true, error: { kind: 'webhook-redirect', status } }
  const retryAfterMs = format.getRetryAfterMs?.(json) ?? parseRetryAfterMs(headers['retry-after'])
  // Serializing again decodes the `\u` and `\/` escapes, which would be unreadable and evade masking.
  const detail = formatDetail(json === undefined ? text : JSON.stringify(json), target)
  return {
    isSent: false,
    isRetryable: retryAfterMs !== undefined || !PERMANENT_STATUSES.has(status),
    retryAfterMs: retryAfterMs && Math.min(retryAfterMs, DAY),
    error: { kind: 'webhook-rejected', status, detail },
  }
}

/** Never rejects. `timeoutSeconds` covers the connection, all redirects and the response body. */
export async function sendWebhook(
  target: WebhookTarget,
  title: string,
  body: string,
  timeoutSeconds = SEND_TIMEOUT_SECONDS,
): Promise<SendResult> {
  const signal = AbortSignal.timeout(timeoutSeconds * SECOND)
  try {
    return interpretResponse(target, await postRequest(createWebhookRequest(target, title, body, Date.now()), signal))
  } catch (error) {
    if (signal.aborted) return { isSent: false, isRetryable: true, error: { kind: 'webhook-timeout', timeoutSeconds } }
    // The `AggregateError` of a host with several addresses has an empty message.
    const detail = formatDetail(getErrorMessage(error) || (getErrorCode(error) ?? ''), target)
    return { isSent: false, isRetryable: true, error: { kind: 'webhook-unreachable', detail } }
  }
}

export function createWebhookChannel(target: WebhookTarget, includeConversationText: boolean): Channel {
  return {
    id: target.id,
    kind: 'webhook',
    maxBodyBytes: WEBHOOK_FORMATS[target.formatName].maxBodyBytes,
    acceptsConversationText: includeConversationText,
    send: (title, body) => sendWebhook(target, title, body),
  }
}
