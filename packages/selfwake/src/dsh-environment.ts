import type { TrackedAlert } from '@dsh-bridle/core/gates'
import { getConversationState, getTokenHeadroom, type Host, listTodos, printError } from '@dsh-bridle/core/host'
import type { JournalEntry } from '@dsh-bridle/core/storage'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import { sendNotification } from './channels/index.ts'
import { resolveHomePath } from './files.ts'
import type { SelfwakeEntry } from './journal-format.ts'
import { appendLog } from './log-file.ts'
import { PoolFile } from './pool-file.ts'
import { isProcessRunning } from './processes.ts'
import { findNewestFileTime } from './session-times.ts'
import { id, type Settings } from './settings.ts'
import { updateStateFile } from './state-file.ts'
import { runWakeTurn } from './wake-turn.ts'
import { stringsByLanguage } from './strings/index.ts'
import type { LogTag, SchedulerEnvironment } from './environment.ts'

/**
 * The production environment: DSH, clock, file system and notifier. It survives a config reload, which replaces `host`.
 */
export class DshEnvironment implements SchedulerEnvironment {
  host: Host<Settings>
  readonly pid = process.pid
  readonly #poolFile = new PoolFile()
  readonly #readAlerts: () => Promise<TrackedAlert[]>
  #logQueue: Promise<void> = Promise.resolve()
  #hasLogFailed = false

  constructor(host: Host<Settings>, readAlerts: () => Promise<TrackedAlert[]>) {
    this.host = host
    this.#readAlerts = readAlerts
  }

  get settings() {
    return this.host.settings
  }

  get hasInvalidSettings() {
    return this.host.validationErrors.length > 0
  }

  get strings() {
    return stringsByLanguage[this.host.language]
  }

  get page() {
    return this.host.pages
  }

  get #stateDirectory(): string {
    return resolveHomePath(this.settings.stateDir || id)
  }

  getCurrentTime = () => Date.now()
  isProcessRunning = isProcessRunning
  getRandomNumber = () => Math.random()
  loadPool = () => this.#poolFile.loadPool(resolveHomePath(this.settings.poolFile), this.strings)
  findNewestSessionTime = () => findNewestFileTime(resolveHomePath(this.settings.sessionsRoot || 'sessions'))
  reportError: SchedulerEnvironment['reportError'] = (error) => this.host.reportError('wake', error)
  runTransaction: SchedulerEnvironment['runTransaction'] = (update) =>
    updateStateFile(this.#stateDirectory, this.strings, update)
  getConversationState: SchedulerEnvironment['getConversationState'] = (conversationId) =>
    getConversationState(this.host, conversationId)
  runWakeTurn: SchedulerEnvironment['runWakeTurn'] = (conversationId, text, allowTools) =>
    runWakeTurn(this.host, conversationId, text, allowTools)
  sendNotification: SchedulerEnvironment['sendNotification'] = (notification, channelIds) =>
    sendNotification(this.settings, this.strings, notification, channelIds)

  hasUserInput(conversationId: string): boolean {
    return this.host.pages.getLastInputTime(conversationId) !== undefined
  }

  getTokenHeadroom(conversationId: string): number {
    const agent = this.host.getAgent(conversationId)
    return agent ? getTokenHeadroom(agent) : Infinity
  }

  listTodos(conversationId: string) {
    const agent = this.host.getAgent(conversationId)
    return agent ? listTodos(agent) : []
  }

  listAlerts(): Promise<TrackedAlert[]> {
    return this.#readAlerts().catch((error) => {
      this.host.reportError('journal', error)
      return []
    })
  }

  recordEntry(sessionId: string | undefined, entry: SelfwakeEntry): void {
    this.host.recordEntry(sessionId ? this.host.getAgent(sessionId) : undefined, entry)
  }

  readEntries(since: number): Promise<JournalEntry[]> {
    return this.host.journal.readEntries({ plugin: id, kinds: ['wake', 'notification'], since }).catch((error) => {
      this.host.reportError('journal', error)
      return []
    })
  }

  /** Serializes appends through `#logQueue`. A line that cannot be written goes to stderr. */
  writeLog(tag: LogTag, text: string): Promise<void> {
    const directory = this.#stateDirectory
    this.#logQueue = this.#logQueue.then(async () => {
      try {
        await appendLog(directory, tag, text)
        this.#hasLogFailed = false
      } catch (error) {
        if (!this.#hasLogFailed) printError(id, this.strings.formatLogFailure(getErrorMessage(error)))
        this.#hasLogFailed = true
        printError(id, `${tag} ${text}`)
      }
    })
    return this.#logQueue
  }
}
