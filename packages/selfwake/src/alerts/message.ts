import type { Alert, GateContext } from '@dsh-bridle/core/gates'
import { truncateText } from '@dsh-bridle/core/utils'
import type { Channel, Notification } from '../channels/index.ts'
import type { AlertStrings } from './strings.ts'

/** Below the journal's limit on the length of `alertIds`. */
const MAX_ALERT_COUNT = 50
const MAX_NAME_LENGTH = 60
const MAX_QUOTATION_LENGTH = 200

type FormatContext = Pick<GateContext, 'now' | 'zone'>

export const toSingleLine = (text: string, maxLength: number) =>
  truncateText(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), maxLength)

export const getWorkspaceName = (workspace: string | undefined) => workspace?.split(/[\\/]/).findLast(Boolean)

/** The workspace's directory name and the conversation's title. */
export function formatConversationName({ workspace, title, conversation }: Alert): string {
  return [getWorkspaceName(workspace), title || conversation]
    .flatMap((name) => (name ? toSingleLine(name, MAX_NAME_LENGTH) : []))
    .join(' · ')
}

/** Omits the date if it is today's. */
export function formatAlertTime(timestamp: number, { now, zone }: FormatContext): string {
  const time = zone.formatTime(timestamp)
  return zone.getLocalTime(timestamp).day === zone.getLocalTime(now).day ? time.slice(-'00:00'.length) : time
}

export function getQuotation(
  { kind, path, errorMessage, lastWords }: Alert,
  strings: AlertStrings,
): string | undefined {
  const detail = kind === 'loss' ? path : errorMessage
  if (detail) return toSingleLine(detail, MAX_QUOTATION_LENGTH)
  return lastWords && kind !== 'loss'
    ? strings.formatQuotation(toSingleLine(lastWords, MAX_QUOTATION_LENGTH))
    : undefined
}

/** One paragraph per conversation: its name, then a line per alert. */
function formatBody(alerts: readonly Alert[], strings: AlertStrings, context: FormatContext, hasQuotations: boolean) {
  const formatLines = (alert: Alert) => [
    `${formatAlertTime(alert.timestamp, context)} ${strings.formatEvent(alert, context.now)}`,
    (hasQuotations && getQuotation(alert, strings)) || [],
  ]
  return [...Map.groupBy(alerts, ({ conversation }) => conversation).values()]
    .map((group) => [formatConversationName(group[0] as Alert), ...group.flatMap(formatLines).flat()].join('\n'))
    .join('\n\n')
}

/**
 * Formats the longest prefix of `batch` that fits `channel`, and at least one alert. Quotations are omitted before any
 * alert is left for the next notification.
 */
export function createAlertMessage(
  batch: readonly Alert[],
  { maxBodyBytes }: Pick<Channel, 'maxBodyBytes'>,
  strings: AlertStrings,
  context: FormatContext,
): { notification: Notification; alertIds: string[] } {
  const isWithinLimit = (text: string) => Buffer.byteLength(text) <= maxBodyBytes
  const alerts = batch.slice(0, MAX_ALERT_COUNT)
  while (alerts.length > 1 && !isWithinLimit(formatBody(alerts, strings, context, false))) alerts.pop()
  const quotedBody = formatBody(alerts, strings, context, true)
  const latestAlert = alerts.at(-1) as Alert
  const conversationCount = new Set(alerts.map(({ conversation }) => conversation)).size
  return {
    notification: {
      title:
        alerts.length === 1
          ? strings.titles[latestAlert.kind]
          : strings.formatSummaryTitle(alerts.length, conversationCount),
      body: formatBody(alerts, strings, context, false),
      conversationText: alerts.length === 1 || isWithinLimit(quotedBody) ? quotedBody : undefined,
    },
    alertIds: alerts.map(({ id }) => id),
  }
}
