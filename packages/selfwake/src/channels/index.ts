import { MASK, maskSecrets } from '@dsh-bridle/core/storage'
import { truncateText, truncateToBytes } from '@dsh-bridle/core/utils'
import type { NotificationResult } from '../journal-format.ts'
import type { Settings } from '../settings.ts'
import type { SelfwakeStrings } from '../strings/index.ts'
import { type Channel, type ChannelResult, MAX_TITLE_LENGTH, type Notification } from './channel.ts'
import { createNotifierChannel } from './notifier.ts'
import { createWebhookChannel } from './webhook.ts'
import { parseWebhookUrl } from './webhook-url.ts'

export type { Channel, ChannelResult, Notification, SendResult } from './channel.ts'

/** The channels that `settings` enable. */
export function listChannels(settings: Settings): Channel[] {
  if (!settings.notify) return []
  const targets = settings.webhookUrl.map((text) => parseWebhookUrl(text, settings.webhookFormat))
  const uniqueTargets = [...new Map(targets.map((target) => [target.id, target])).values()]
  return [
    createNotifierChannel(settings),
    ...uniqueTargets.map((target) => createWebhookChannel(target, settings.includeConversationText)),
  ]
}

/** A conversation may quote a configured URL, which `maskSecrets` recognizes only for known services. */
function maskText(text: string, { webhookUrl }: Settings): string {
  const urls = webhookUrl.flatMap((item) => [item.trim(), parseWebhookUrl(item).url.href])
  return maskSecrets(urls.reduce((result, url) => result.replaceAll(url, MASK), text))
}

/**
 * Sends `notification` concurrently on the channels in `channelIds`, by default all. Prefixes the title with the
 * `device` label, masks secrets, and truncates to each channel's limits. Never rejects.
 */
export function sendNotification(
  settings: Settings,
  strings: SelfwakeStrings,
  { title, body, conversationText = body }: Notification,
  channelIds?: readonly string[],
): Promise<ChannelResult[]> {
  const fullTitle = truncateText(maskText(`${settings.device || strings.device} ${title}`, settings), MAX_TITLE_LENGTH)
  return Promise.all(
    listChannels(settings)
      .filter(({ id }) => channelIds?.includes(id) ?? true)
      .map(async (channel) => {
        const text = maskText(channel.acceptsConversationText ? conversationText : body, settings)
        const result = await channel.send(fullTitle, truncateToBytes(text, channel.maxBodyBytes))
        return { ...result, channelId: channel.id }
      }),
  )
}

/** A machine without a desktop has no notifier, which is no failure if another channel is configured. */
export const isAbsentNotifier = ({ channelId, error }: ChannelResult, results: readonly ChannelResult[]) =>
  channelId === 'system' && error?.kind === 'not-found' && results.length > 1

/** Sent if any channel succeeded. `error` is the last failure, so that a webhook's takes precedence. */
export function mergeResults(results: readonly ChannelResult[]): NotificationResult {
  const error = results.findLast((result) => !result.isSent && !isAbsentNotifier(result, results))?.error
  return { isSent: results.some(({ isSent }) => isSent), ...(error && { error }) }
}
