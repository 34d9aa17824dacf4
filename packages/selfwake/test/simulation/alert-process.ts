import { createTimeZone, INITIAL_STATE } from '@dsh-bridle/core/gates'
import { AlertDispatcher, getRecipients } from '../../src/alerts/dispatcher.ts'
import { stringsByLanguage } from '../../src/strings/index.ts'

/** The journal, the locks and the pause, shared by the processes. */
export class FakeHome {
  /** Newest first. */
  entries = []
  lockOwners = new Map()
  runningPids = new Set()
  pausedUntil = null

  constructor(now, timeZone = 'UTC') {
    this.now = now
    this.zone = createTimeZone(timeZone)
  }
}

/** One DSH process: the real dispatcher with in-memory fakes for the journal, the locks and the channels. */
export class FakeAlertProcess {
  hasInvalidSettings = false
  strings = stringsByLanguage.en
  channels = [{ id: 'system', maxBodyBytes: 6000 }]
  views = new Map()
  notifications = []

  constructor({ home, pid = 1, ...overrides }) {
    Object.assign(this, { home, pid, processId: crypto.randomUUID() }, overrides)
    home.runningPids.add(pid)
    this.dispatcher = new AlertDispatcher(this)
  }

  getCurrentTime = () => this.home.now
  isProcessRunning = (pid) => this.home.runningPids.has(pid)
  listChannels = () => this.channels
  readEntries = async () => [...this.home.entries]
  getView = (conversation) => this.views.get(conversation) ?? { isDisplayed: false }
  writeLog = async () => {}

  async readGateContext() {
    const { now, zone, pausedUntil } = this.home
    return { now, zone, settings: this.settings, state: { ...INITIAL_STATE, pausedUntil } }
  }

  recordEntry(scope, entry) {
    const { entries, now } = this.home
    entries.unshift({ id: `entry-${entries.length}`, timestamp: now, plugin: 'selfwake', ...scope, ...entry })
  }

  async withChannelLock(channelId, operation) {
    const { lockOwners } = this.home
    if (lockOwners.has(channelId)) return undefined
    lockOwners.set(channelId, this)
    return operation().finally(() => lockOwners.delete(channelId))
  }

  async sendNotification(notification, [channelId]) {
    this.notifications.push({ ...notification, channelId, timestamp: this.home.now })
    return [{ channelId, isSent: true }]
  }

  kill() {
    const { runningPids, lockOwners } = this.home
    runningPids.delete(this.pid)
    for (const [channelId, owner] of lockOwners) if (owner === this) lockOwners.delete(channelId)
  }

  /** Records `task-start` for a conversation named `title`. Returns functions that record the task's other entries. */
  startTask(title) {
    const scope = { conversation: `session-${title}`, workspace: '/home/me/shop', turn: 1 }
    const taskId = crypto.randomUUID()
    const pendingId = crypto.randomUUID()
    const owner = { pid: this.pid, processId: this.processId }
    const recordEntry = (kind, fields) =>
      this.recordEntry(scope, { kind, fields: { ...getRecipients(this), ...fields } })
    recordEntry('task-start', { taskId, title, ...owner })
    return {
      conversation: scope.conversation,
      endTask: (outcome, fields) => recordEntry('task-end', { taskId, outcome, isUserAway: true, ...fields }),
      startPending: (kind) => recordEntry('pending-start', { pendingId, taskId, kind, ...owner }),
      endPending: () => recordEntry('pending-end', { pendingId }),
      recordGuardEntry: (plugin, kind, fields = {}, envelope = {}) =>
        this.recordEntry(scope, { plugin, kind, fields, ...envelope }),
    }
  }
}
