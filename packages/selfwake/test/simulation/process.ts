import { Scheduler } from '../../src/scheduler.ts'
import { decodeState, encodeReplica, encodeState } from '../../src/state-format.ts'
import { stringsByLanguage } from '../../src/strings/index.ts'

/** `state.json` and the journal, shared by the processes. */
export class FakeDisk {
  state
  /** Newest first. */
  entries = []
  /** Newest first. */
  alerts = []
  /** Set while `state.json` is damaged. */
  recoveredState

  damageState() {
    this.recoveredState = this.state && decodeState(encodeReplica(this.state)).state
  }

  /** Encodes and decodes `state` in the real file format. Too slow to run at every tick. */
  roundTripState() {
    if (this.state) this.state = decodeState(encodeState(this.state)).state
  }
}

/** One DSH process: the real scheduler with in-memory fakes for files, timers and the model. */
export class FakeProcess {
  hasInvalidSettings = false
  strings = stringsByLanguage.en
  page = { presence: 'unknown', timeZone: undefined }
  live = new Set()
  busy = new Set()
  /** The conversations that were loaded without user input, as by a schedule. */
  revived = new Set()
  fullContexts = new Set()
  todos = []
  logLines = []
  notifications = []
  wakeTurns = []

  constructor({ pid = 1, settings, clock, disk = new FakeDisk(), ...overrides }) {
    Object.assign(this, { pid, settings, clock, disk }, overrides)
    this.scheduler = new Scheduler(this)
  }

  getCurrentTime = () => this.clock.wall
  getRandomNumber = () => 0
  isProcessRunning = () => true
  getConversationState = (id) => (this.busy.has(id) ? 'busy' : this.live.has(id) ? 'ready' : 'none')
  hasUserInput = (id) => !this.revived.has(id)
  getTokenHeadroom = (id) => (this.fullContexts.has(id) ? 1000 : Infinity)
  listTodos = () => this.todos
  listAlerts = async () => this.disk.alerts
  loadPool = async () => ({ lines: this.strings.pool, isBuiltIn: true })
  findNewestSessionTime = async () => null

  readEntries = async (since) => this.disk.entries.filter(({ timestamp }) => timestamp >= since)

  recordEntry(conversation, entry) {
    this.disk.entries.unshift({ ...entry, conversation, timestamp: this.getCurrentTime() })
  }

  reportError(error) {
    throw error
  }

  async runTransaction(change) {
    const { state, recoveredState } = this.disk
    let stored = state ? { kind: 'state', state } : { kind: 'missing' }
    if (recoveredState) stored = { kind: 'damaged', backupPath: 'backup', recoveredState }
    this.disk.state = change(stored) ?? state
    this.disk.recoveredState = undefined
  }

  async writeLog(tag, text) {
    this.logLines.push(`${tag} ${text}`)
  }

  async runWakeTurn(id, text, allowTools) {
    this.wakeTurns.push({ id, text, allowTools })
    return { outcome: 'spoken' }
  }

  async sendNotification({ title, body }) {
    this.notifications.push({ title, body })
    return [{ channelId: 'system', isSent: true }]
  }
}
