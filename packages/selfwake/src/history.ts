import type { Wake } from '@dsh-bridle/core/gates'
import type { JournalEntry } from '@dsh-bridle/core/storage'
import { DAY } from '@dsh-bridle/core/utils'
import * as z from 'zod/mini'
import {
  type DeliveryResult,
  type NotificationResult,
  notificationFieldsSchema,
  wakeFieldsSchema,
} from './journal-format.ts'

export const HISTORY_WINDOW_MS = DAY

export interface WakeRecord extends DeliveryResult {
  startedAt: number
  isManual: boolean
}

/** Covers `HISTORY_WINDOW_MS`, oldest first. */
export interface WakeHistory {
  wakes: WakeRecord[]
}

/**
 * Merges the journal's `entries` (newest first) with `stateWakes` by wake id. `stateWakes` supplies the wakes that have
 * no entry: those in flight, and those stored by a release without a journal. Unparsable entries are skipped.
 */
export function createHistory(entries: readonly JournalEntry[], stateWakes: readonly Wake[], now: number): WakeHistory {
  const wakesById = new Map<string, WakeRecord>()
  const notificationsByWakeId = new Map<string, NotificationResult>()
  for (const { kind, fields } of entries) {
    const wake = kind === 'wake' && z.safeParse(wakeFieldsSchema, fields).data
    // The oldest entry wins: a kill between the journal and state writes later adds a spurious `interrupted` entry.
    if (wake) wakesById.set(wake.wakeId, wake)
    const notification = kind === 'notification' && z.safeParse(notificationFieldsSchema, fields).data
    if (!notification) continue
    const { wakeId, isSent, error } = notification
    if (wakeId !== undefined) notificationsByWakeId.set(wakeId, { isSent, error })
  }
  for (const { id, at, manual, outcome, notified } of stateWakes) {
    // Unlike `startedAt` in the journal, `at` is corrected after a clock rollback.
    wakesById.set(id, { isManual: manual, outcome, ...wakesById.get(id), startedAt: at })
    if (notified && !notificationsByWakeId.has(id)) notificationsByWakeId.set(id, { isSent: true })
  }
  const isInWindow = (timestamp: number) => timestamp <= now && now - timestamp <= HISTORY_WINDOW_MS
  return {
    wakes: [...wakesById]
      .map(([id, wake]) => ({ ...wake, notification: notificationsByWakeId.get(id) }))
      .filter(({ startedAt }) => isInWindow(startedAt))
      .sort((first, second) => first.startedAt - second.startedAt),
  }
}
