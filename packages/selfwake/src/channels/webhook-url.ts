import { createHash } from 'node:crypto'
import { unescape as decodePercentEncoding } from 'node:querystring'
import type { Localized } from '@dsh-bridle/core/settings'
import { MASK, maskSecrets } from '@dsh-bridle/core/storage'
import { WEBHOOK_FORMAT_NAMES, WEBHOOK_FORMATS, type WebhookFormatName } from './webhook-formats.ts'

export interface WebhookTarget {
  /** The format and a short hash of `url`. Correcting `signingSecret` keeps the id, and so the unsent alerts. */
  id: string
  /** Without its fragment. */
  url: URL
  formatName: WebhookFormatName
  signingSecret: string | undefined
}

/** The fragment holds per-URL options, since it is never sent. `+` is literal, as in a Base64 secret. */
const parseOptions = ({ hash }: URL) => new URLSearchParams(hash.slice(1).replaceAll('+', '%2B'))

const findFormatName = (name: string | null) => WEBHOOK_FORMAT_NAMES.find((item) => item === name?.toLowerCase())

function detectFormat({ hostname, pathname }: URL): WebhookFormatName {
  return WEBHOOK_FORMAT_NAMES.find((name) => WEBHOOK_FORMATS[name].urlPattern?.test(hostname + pathname)) ?? 'json'
}

/** Parses a valid `webhookUrl` item. Its `#format=` overrides `webhookFormat`, which overrides detection. */
export function parseWebhookUrl(text: string, webhookFormat: WebhookFormatName | 'auto' = 'auto'): WebhookTarget {
  const url = new URL(text.trim())
  const options = parseOptions(url)
  url.hash = ''
  const formatName = findFormatName(options.get('format')) ?? findFormatName(webhookFormat) ?? detectFormat(url)
  const id = `${formatName}-${createHash('sha256').update(url.href).digest('hex').slice(0, 6)}`
  return { id, url, formatName, signingSecret: options.get('secret') || undefined }
}

/** Returns why `text` is not a valid `webhookUrl` item, without quoting it. */
export function validateWebhookUrl(text: string): Localized | undefined {
  const url = /^https?:\/\//i.test(text.trim()) ? URL.parse(text.trim()) : null
  if (!url) return { en: 'not a URL that starts with https:// or http://', zh: '不是以 https:// 或 http:// 开头的网址' }
  if (/\S\s+\S|[,;，；]https?:\/\//.test(text))
    return {
      en: 'it has a space or a second URL; write several URLs as a list',
      zh: '含有空格或第二个网址；多个网址请写成列表',
    }
  const options = parseOptions(url)
  if ([...options.keys()].some((name) => name !== 'format' && name !== 'secret'))
    return { en: 'only format= and secret= may follow #', zh: '# 后面只能写 format= 和 secret=' }
  if (options.has('format') && !findFormatName(options.get('format'))) {
    const names = WEBHOOK_FORMAT_NAMES.join(', ')
    return { en: `#format= must be one of ${names}`, zh: `#format= 只能是 ${names}` }
  }
  const { label, requiredParameter } = WEBHOOK_FORMATS[parseWebhookUrl(text).formatName]
  if (requiredParameter && !url.searchParams.get(requiredParameter))
    return { en: `${label} requires ?${requiredParameter}=`, zh: `${label} 需要 ?${requiredParameter}=` }
  return undefined
}

/** Parts of the services' URLs that also occur in their error messages. */
const PUBLIC_URL_PART = /^(?:.{0,2}|api|bot|hooks?|webhooks?|robot|send|services|true|false)$/

/** Masks each part of the target's URL in `text`, which comes from the server or the network stack. */
export function maskUrlParts(text: string, { url, signingSecret = '' }: WebhookTarget): string {
  const { hostname, username, password, pathname, search } = url
  const queryValues = search.split('&').map((parameter) => parameter.slice(parameter.indexOf('=') + 1))
  const parts = [hostname, username, password, signingSecret, ...pathname.split(/[/.:]/), ...queryValues]
    .filter((part) => !PUBLIC_URL_PART.test(part))
    .flatMap((part) => [part, decodePercentEncoding(part)])
    .sort((first, second) => second.length - first.length)
  return maskSecrets(parts.reduce((result, part) => result.replaceAll(part, MASK), text))
}
