import { createHash } from 'node:crypto'
import { dirname, join } from 'node:path'
import { isUnattended } from '@dsh-bridle/core/host'
import { withFileLock } from '@dsh-bridle/core/storage'
import { getErrorCode } from '@dsh-bridle/core/utils'
import { listChannels } from '../channels/index.ts'
import type { DshEnvironment } from '../dsh-environment.ts'
import { id } from '../settings.ts'
import { SOURCE_KINDS } from './entries.ts'
import type { AlertEnvironment } from './environment.ts'

/** The production environment. It reads `base.host` at each use, since a config reload replaces that. */
export function createDshAlertEnvironment(
  base: DshEnvironment,
  readGateContext: AlertEnvironment['readGateContext'],
): AlertEnvironment {
  return {
    pid: base.pid,
    processId: crypto.randomUUID(),
    get settings() {
      return base.settings
    },
    get hasInvalidSettings() {
      return base.hasInvalidSettings
    },
    get strings() {
      return base.strings
    },
    getCurrentTime: base.getCurrentTime,
    sendNotification: base.sendNotification,
    isProcessRunning: (pid) => base.isProcessRunning(pid),
    writeLog: (tag, text) => base.writeLog(tag, text),
    readGateContext,
    listChannels: () =>
      listChannels(base.settings).filter(
        ({ kind }) => base.settings.enabled && (kind !== 'system' || !isUnattended(base.host)),
      ),
    readEntries: (since) => base.host.journal.readEntries({ kinds: SOURCE_KINDS, since }),
    recordEntry: (scope, entry) => base.host.journal.append({ ...scope, ...entry, plugin: id }),
    getView: (conversation) => ({
      isDisplayed: base.host.pages.isDisplayed(conversation),
      lastInputTime: base.host.pages.getLastInputTime(conversation),
    }),
    async withChannelLock(channelId, operation) {
      // Beside the journal, which processes share even if their `stateDir` differs.
      const name = `alerts-${createHash('sha256').update(channelId).digest('hex').slice(0, 12)}`
      let result: ReturnType<typeof operation> | undefined
      try {
        await withFileLock(join(dirname(base.host.journal.directory), name), () => (result = operation()))
      } catch (error) {
        // On a full or read-only disk, a possible duplicate is preferable to no notification.
        if (getErrorCode(error) !== 'ELOCKED') result ??= operation()
      }
      return result
    },
  }
}
