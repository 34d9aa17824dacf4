import { getDeliveryState, type TrackedAlert } from '@dsh-bridle/core/gates'
import { getAlerts } from './cache.ts'
import type { AlertEnvironment } from './environment.ts'

export type AlertSource = Pick<AlertEnvironment, 'settings' | 'listChannels' | 'readEntries'>

/** The alerts of all conversations that occurred at or after `since`, newest first. */
export async function listAlerts(environment: AlertSource, since = -Infinity): Promise<TrackedAlert[]> {
  const channelIds = environment.listChannels().map(({ id }) => id)
  // Not `readEntries(since)`: an alert's title and task may have been recorded earlier.
  return getAlerts(await environment.readEntries())
    .filter(({ timestamp }) => timestamp >= since)
    .map((alert) => ({ ...alert, deliveryState: getDeliveryState(alert, channelIds, environment.settings) }))
}
