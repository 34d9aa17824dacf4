import type { CliContext } from '@dsh-bridle/core/host/cli'
import { SOURCE_KINDS } from './alerts/entries.ts'
import { type AlertSource, listAlerts } from './alerts/list.ts'
import { listChannels } from './channels/index.ts'
import type { SchedulerEnvironment } from './environment.ts'
import { resolveHomePath } from './files.ts'
import { appendLog } from './log-file.ts'
import { PoolFile } from './pool-file.ts'
import { isProcessRunning } from './processes.ts'
import { id, type Settings } from './settings.ts'
import { updateStateFile } from './state-file.ts'
import { stringsByLanguage } from './strings/index.ts'

const rejectWake = () => Promise.reject(new Error('The command line cannot send a wake.'))

export function createShellAlertSource({ settings, journal }: CliContext<Settings>): AlertSource {
  return {
    settings,
    listChannels: () => (settings.enabled ? listChannels(settings) : []),
    readEntries: () => journal.readEntries({ kinds: SOURCE_KINDS }),
  }
}

/** The environment of the command line: DSH's files, without its conversations or page. */
export function createShellEnvironment(context: CliContext<Settings>): SchedulerEnvironment {
  const { settings, language, journal, hasInvalidSettings } = context
  const strings = stringsByLanguage[language]
  const stateDirectory = resolveHomePath(settings.stateDir || id)
  return {
    pid: process.pid,
    settings,
    hasInvalidSettings,
    strings,
    page: { presence: 'unknown', timeZone: undefined },
    getCurrentTime: Date.now,
    getRandomNumber: Math.random,
    isProcessRunning,
    runTransaction: (update) => updateStateFile(stateDirectory, strings, update),
    reportError: console.error,
    writeLog: (tag, text) => appendLog(stateDirectory, tag, text).catch(console.error),
    recordEntry: (_sessionId, entry) => journal.append({ ...entry, plugin: id }),
    readEntries: (since) => journal.readEntries({ plugin: id, since }),
    loadPool: () => new PoolFile().loadPool(resolveHomePath(settings.poolFile), strings),
    findNewestSessionTime: async () => null,
    getConversationState: () => 'none',
    hasUserInput: () => false,
    getTokenHeadroom: () => Infinity,
    listTodos: () => [],
    listAlerts: () => listAlerts(createShellAlertSource(context)),
    runWakeTurn: rejectWake,
    sendNotification: rejectWake,
  }
}
