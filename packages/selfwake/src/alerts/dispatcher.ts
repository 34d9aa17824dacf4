import {
  type Alert,
  getRetryTime,
  isBatchDue,
  isGateOpen,
  isPossiblyInView,
  isRateLimited,
  isUnsentOn,
  listAttempts,
} from '@dsh-bridle/core/gates'
import type { JournalEntry } from '@dsh-bridle/core/storage'
import type { Channel } from '../channels/index.ts'
import { getAlerts, getOpenEntries } from './cache.ts'
import type { Recipients } from './entries.ts'
import type { AlertEnvironment } from './environment.ts'
import { createAlertMessage } from './message.ts'
import { createOrphanEnds } from './orphans.ts'

export const getRecipients = (environment: AlertEnvironment): Recipients => ({
  channelIds: environment.listChannels().map(({ id }) => id),
  mutedKinds: environment.settings.mutedAlerts,
})

/**
 * Sends alerts. The journal is its only state: an attempt is recorded after it finishes, under the channel's lock, so a
 * kill can repeat a notification but never lose one (at-least-once delivery).
 */
export class AlertDispatcher {
  readonly #environment: AlertEnvironment
  readonly #inFlightByChannel = new Map<string, Promise<void>>()

  constructor(environment: AlertEnvironment) {
    this.#environment = environment
  }

  /** Sends what is due. Calls may overlap: a channel that is still sending is skipped, and delays no other. */
  runTick(): Promise<void> {
    return this.#dispatch(false)
  }

  /** Sends without the delay and the back-off, for a process that is about to exit. */
  async flush(): Promise<void> {
    await Promise.allSettled(this.#inFlightByChannel.values())
    if (this.#environment.listChannels().length > 0) await this.#dispatch(true)
  }

  async #dispatch(isExiting: boolean): Promise<void> {
    const environment = this.#environment
    let entries = await environment.readEntries()
    if (this.#closeOrphanedEntries(entries)) entries = await environment.readEntries()
    if (this.#recordViews(getAlerts(entries))) entries = await environment.readEntries()
    const alerts = getAlerts(entries)
    const deliveries = environment.listChannels().map((channel) => {
      if (this.#inFlightByChannel.has(channel.id)) return isExiting && this.#inFlightByChannel.get(channel.id)
      if (this.#selectBatch(channel, entries, alerts, isExiting).length === 0) return false
      const delivery = this.#drainChannel(channel, isExiting).finally(() => this.#inFlightByChannel.delete(channel.id))
      this.#inFlightByChannel.set(channel.id, delivery)
      return delivery
    })
    await Promise.all(deliveries)
  }

  /** Ends the tasks and pending states of processes that have exited. Returns whether there were any. */
  #closeOrphanedEntries(entries: readonly JournalEntry[]): boolean {
    const ends = createOrphanEnds(getOpenEntries(entries), this.#environment)
    for (const { scope, entry } of ends) this.#environment.recordEntry(scope, entry)
    return ends.length > 0
  }

  /** Marks the alerts that precede the user's last input in their conversation as seen. Returns whether any did. */
  #recordViews(alerts: readonly Alert[]): boolean {
    const recordedConversations = new Set<string>()
    for (const alert of alerts) {
      const { conversation, workspace } = alert
      const viewedAt = this.#environment.getView(conversation).lastInputTime
      if (alert.isSeen || viewedAt === undefined || viewedAt < alert.timestamp) continue
      if (recordedConversations.has(conversation)) continue
      recordedConversations.add(conversation)
      this.#environment.recordEntry({ workspace, conversation }, { kind: 'view', fields: { viewedAt } })
    }
    return recordedConversations.size > 0
  }

  /** The alerts to send on `channel` now, oldest first, ignoring quiet hours and the pause. */
  #selectBatch(channel: Channel, entries: readonly JournalEntry[], alerts: readonly Alert[], isExiting: boolean) {
    const environment = this.#environment
    const { settings } = environment
    const now = environment.getCurrentTime()
    const batch = alerts.filter((alert) => {
      if (!isUnsentOn(alert, channel.id, settings)) return false
      const { pid = environment.pid, conversation } = alert
      const isInOtherProcess = pid !== environment.pid && environment.isProcessRunning(pid)
      return !isPossiblyInView(alert, { now, isInOtherProcess, ...environment.getView(conversation) }, settings)
    })
    if (batch.length === 0 || environment.hasInvalidSettings) return []
    const attempts = listAttempts(entries, channel.id, now)
    const isDue = isExiting || (isBatchDue(batch, now, settings) && now >= getRetryTime(attempts, settings))
    return isDue && !isRateLimited(attempts, now) ? batch.reverse() : []
  }

  async #drainChannel(channel: Channel, isExiting: boolean): Promise<void> {
    while (await this.#environment.withChannelLock(channel.id, () => this.#sendMessage(channel, isExiting)));
  }

  /** Sends as many alerts as fit in one notification. Resolves to whether it succeeded and left some out. */
  async #sendMessage(channel: Channel, isExiting: boolean): Promise<boolean> {
    const environment = this.#environment
    const context = await environment.readGateContext()
    if (!isGateOpen(context, 'paused') || !isGateOpen(context, 'quietHours')) return false
    // Another process may have sent the batch before this one acquired the lock.
    const entries = await environment.readEntries()
    const batch = this.#selectBatch(channel, entries, getAlerts(entries), isExiting)
    if (batch.length === 0) return false

    const { strings } = environment
    const { notification, alertIds } = createAlertMessage(batch, channel, strings.alerts, context)
    const [result] = await environment.sendNotification(notification, [channel.id])
    // The channel has been removed from the settings.
    if (!result) return false
    environment.recordEntry({}, { kind: 'alert-delivery', fields: { ...result, alertIds } })
    const resultText = strings.formatNotificationResult(result)
    await environment.writeLog('alert', strings.alerts.formatAttempt(channel.id, alertIds.length, resultText))
    return result.isSent && alertIds.length < batch.length
  }
}
