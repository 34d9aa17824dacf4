import { createHmac } from 'node:crypto'
import { getNestedValue, MINUTE, SECOND, truncateText, truncateToBytes } from '@dsh-bridle/core/utils'
import { breakInlineTags, escapeHtml, escapeMarkdown, wrapInCodeBlock } from './escape.ts'

export interface WebhookMessage {
  title: string
  body: string
  /** `title` and `body` on separate lines, for a service with one text field. */
  text: string
  /** Without its fragment. */
  url: URL
  signingSecret: string | undefined
  now: number
}

export interface WebhookPayload {
  /** A string is posted as plain text, `URLSearchParams` as a form, and any other object as JSON. */
  content: string | URLSearchParams | Record<string, unknown>
  /** Parameters to set in the URL's query. */
  query?: Record<string, string> | undefined
  pathname?: string | undefined
}

export interface WebhookFormat {
  label: string
  chineseLabel?: string
  /** Matches the URL's host name followed by its path. */
  urlPattern?: RegExp
  /** Leaves room within the service's limit for the title and for escaping. */
  maxBodyBytes: number
  requiredParameter?: string
  createPayload(message: WebhookMessage): WebhookPayload
  /** Whether the parsed body of a 2xx response confirms the message. If absent, the status decides. */
  isAccepted?(response: unknown): boolean
  /** The delay that the parsed body of a failure requires, if it reports a rate limit. */
  getRetryAfterMs?(response: unknown): number | undefined
}

const computeSignature = (key: string, data: string) => createHmac('sha256', key).update(data).digest('base64')

const createFieldCheck = (name: string, expected: unknown) => (response: unknown) =>
  getNestedValue(response, name) === expected

const createCodeDelay = (name: string, codes: unknown[], delayMs: number) => (response: unknown) =>
  codes.includes(getNestedValue(response, name)) ? delayMs : undefined

const convertSecondsToMs = (seconds: unknown) => (typeof seconds === 'number' ? seconds * SECOND : undefined)

const DISCORD_SUPPRESS_EMBEDS = 4

const formats = {
  json: {
    label: 'JSON',
    maxBodyBytes: 6000,
    createPayload: ({ title, body }) => ({ content: { title, body } }),
  },
  ntfy: {
    label: 'ntfy',
    urlPattern: /^ntfy\./,
    // A message above 4,096 bytes becomes an attachment.
    maxBodyBytes: 3000,
    // A header cannot hold a non-Latin-1 title.
    createPayload: ({ title, body }) => ({ content: body, query: { title } }),
    isAccepted: (response) => typeof getNestedValue(response, 'id') === 'string',
  },
  bark: {
    label: 'Bark',
    urlPattern: /^(?:api\.day\.app\/|bark\.)/,
    // Apple limits the whole push payload to 4,096 bytes.
    maxBodyBytes: 2400,
    createPayload: ({ title, body, url }) => ({
      content: new URLSearchParams({ title, body }),
      // The app's sample URLs have text after the device key, which would override `title` and `body`.
      pathname: url.hostname === 'api.day.app' ? url.pathname.split('/', 2).join('/') : undefined,
    }),
    isAccepted: createFieldCheck('code', 200),
  },
  serverchan: {
    label: 'ServerChan',
    chineseLabel: 'Server酱',
    urlPattern: /^(?:sctapi\.ftqq\.com|[\w-]+\.push\.ft07\.com)\//,
    // `desp` is Markdown of up to 32 KB.
    maxBodyBytes: 6000,
    createPayload({ title, body, text }) {
      const shortTitle = truncateText(title, 32)
      const desp = escapeMarkdown(shortTitle === title ? body : text)
      return { content: { title: shortTitle, desp, short: truncateText(body.replace(/\s+/g, ' '), 64) } }
    },
    isAccepted: createFieldCheck('code', 0),
  },
  feishu: {
    label: 'Feishu',
    chineseLabel: '飞书',
    urlPattern: /\/open-apis\/bot\/v2\/hook\//,
    // The request is limited to 20 KB.
    maxBodyBytes: 6000,
    createPayload({ text, signingSecret, now }) {
      const timestamp = String(Math.floor(now / SECOND))
      const signature = signingSecret ? { timestamp, sign: computeSignature(`${timestamp}\n${signingSecret}`, '') } : {}
      return { content: { ...signature, msg_type: 'text', content: { text: breakInlineTags(text) } } }
    },
    isAccepted: createFieldCheck('code', 0),
    getRetryAfterMs: createCodeDelay('code', [11_232], MINUTE),
  },
  dingtalk: {
    label: 'DingTalk',
    chineseLabel: '钉钉',
    urlPattern: /^oapi\.dingtalk\.(?:com|io)\/robot\/send/,
    // The message is limited to 20,000 bytes.
    maxBodyBytes: 3500,
    createPayload: ({ text, signingSecret, now }) => ({
      content: { msgtype: 'text', text: { content: breakInlineTags(text) } },
      query: signingSecret
        ? { timestamp: String(now), sign: computeSignature(signingSecret, `${now}\n${signingSecret}`) }
        : undefined,
    }),
    isAccepted: createFieldCheck('errcode', 0),
    getRetryAfterMs: createCodeDelay('errcode', [130_101, 410_100], 10 * MINUTE),
  },
  wecom: {
    label: 'WeCom',
    chineseLabel: '企业微信',
    urlPattern: /\/cgi-bin\/webhook\/send$/,
    maxBodyBytes: 1500,
    createPayload: ({ text }) => ({
      content: { msgtype: 'text', text: { content: truncateToBytes(breakInlineTags(text), 2048) } },
    }),
    isAccepted: createFieldCheck('errcode', 0),
    getRetryAfterMs: createCodeDelay('errcode', [45_009], MINUTE),
  },
  slack: {
    label: 'Slack',
    urlPattern: /^hooks\.slack(?:-gov)?\.com\/services\//,
    // Slack splits a message at 4,000 characters, and truncates it at 40,000.
    maxBodyBytes: 3500,
    createPayload: ({ text }) => ({
      content: { text: escapeHtml(breakInlineTags(text)), mrkdwn: false, unfurl_links: false, unfurl_media: false },
    }),
  },
  discord: {
    label: 'Discord',
    urlPattern: /^(?:\w+\.)?discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks\//,
    // `content` is limited to 2,000 characters, and is always Markdown.
    maxBodyBytes: 1800,
    createPayload: ({ text }) => ({
      content: { content: wrapInCodeBlock(text), allowed_mentions: { parse: [] }, flags: DISCORD_SUPPRESS_EMBEDS },
      // Without `wait`, a message that is not saved returns no error.
      query: { wait: 'true' },
    }),
    getRetryAfterMs: (response) => convertSecondsToMs(getNestedValue(response, 'retry_after')),
  },
  telegram: {
    label: 'Telegram',
    urlPattern: /\/bot\d+(?::|%3A)[\w-]+\/sendMessage$/i,
    maxBodyBytes: 3500,
    requiredParameter: 'chat_id',
    createPayload: ({ text, url }) => ({
      content: {
        chat_id: url.searchParams.get('chat_id'),
        text: truncateText(breakInlineTags(text), 4096),
        link_preview_options: { is_disabled: true },
      },
    }),
    isAccepted: createFieldCheck('ok', true),
    getRetryAfterMs: (response) => convertSecondsToMs(getNestedValue(response, 'parameters', 'retry_after')),
  },
} satisfies Record<string, WebhookFormat>

export type WebhookFormatName = keyof typeof formats

export const WEBHOOK_FORMATS: Readonly<Record<WebhookFormatName, WebhookFormat>> = formats
export const WEBHOOK_FORMAT_NAMES = Object.keys(formats) as WebhookFormatName[]
