import { type GateContext, getRetryTime, isUnsentOn, listAttempts } from '@dsh-bridle/core/gates'
import { maskSecrets } from '@dsh-bridle/core/storage'
import * as z from 'zod/mini'
import { HISTORY_WINDOW_MS } from '../history.ts'
import { notificationResultSchema } from '../journal-format.ts'
import type { AlertStatus } from '../status-types.ts'
import { getAlerts } from './cache.ts'
import type { AlertEnvironment } from './environment.ts'

const MAX_ATTEMPT_COUNT = 20

export async function readAlertStatus(
  environment: Pick<AlertEnvironment, 'settings' | 'strings' | 'readEntries' | 'listChannels'>,
  { now, zone }: GateContext,
): Promise<AlertStatus> {
  const { settings, strings } = environment
  const entries = await environment.readEntries()
  const alerts = getAlerts(entries)
  const unsentIds = new Set<string>()
  const attempts: AlertStatus['attempts'] = []
  const notes: string[] = []
  for (const { id: channelId } of environment.listChannels()) {
    const unsentAlerts = alerts.filter((alert) => isUnsentOn(alert, channelId, settings))
    for (const { id } of unsentAlerts) unsentIds.add(id)
    const channelEntries = listAttempts(entries, channelId, now)
    const channelAttempts = channelEntries.slice(0, MAX_ATTEMPT_COUNT).map(({ timestamp, fields }) => {
      const result = z.safeParse(notificationResultSchema, fields).data ?? { isSent: false }
      const alertCount = Array.isArray(fields.alertIds) ? fields.alertIds.length : 0
      const text = strings.alerts.formatAttempt(channelId, alertCount, strings.formatNotificationResult(result))
      return { timestamp, isSent: result.isSent, text }
    })
    const recentAttempts = channelAttempts.filter(({ timestamp }) => now - timestamp <= HISTORY_WINDOW_MS)
    attempts.push(...recentAttempts)
    const [latest] = recentAttempts
    if (!latest) continue
    const note = strings.alerts.formatLastAttempt(zone.formatTime(latest.timestamp), latest.text)
    const retryTime = Math.max(getRetryTime(channelEntries, settings), now)
    const isRetrying = !latest.isSent && unsentAlerts.length > 0
    notes.push(isRetrying ? strings.joinSentences(note, strings.alerts.formatRetry(zone.formatTime(retryTime))) : note)
  }
  if (unsentIds.size > 0) notes.unshift(strings.alerts.formatUnsentCount(unsentIds.size))
  attempts.sort((first, second) => second.timestamp - first.timestamp)
  return { unsentCount: unsentIds.size, notes: notes.map(maskSecrets), attempts }
}
