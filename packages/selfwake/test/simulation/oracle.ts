// Checks the documented guarantees against simulated events. It shares no code or state with the plugin; its inputs are
// the user, system and model events and the resulting wakes.

const MINUTE = 60_000
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR

const offsets = new Map()

/** The wall clock of `zone`, as milliseconds since that zone's 1970. */
function getLocalClock(zone, utc) {
  const key = `${zone} ${Math.floor(utc / (15 * MINUTE))}`
  if (!offsets.has(zone))
    offsets.set(zone, new Intl.DateTimeFormat('en', { timeZone: zone, timeZoneName: 'longOffset' }))
  if (!offsets.has(key)) {
    const [, sign = '+', hours = 0, minutes = 0] = /GMT(?:([+-])(\d\d):(\d\d))?/.exec(offsets.get(zone).format(utc))
    offsets.set(key, Number(`${sign}1`) * (hours * HOUR + minutes * MINUTE))
  }
  return utc + offsets.get(key)
}

/**
 * Elapsed time has two bounds. `#getMaxAge` includes forward clock changes, which are indistinguishable from sleep, and
 * detects early wakes. `#getMinAge` excludes the interval between the two ticks around each clock rollback, or all of
 * the rollback for an older event, and detects late wakes.
 */
export class Oracle {
  violations = []
  #settings
  #clock
  #skipped = 0
  #rollbacks = []
  #lastCheck = 0
  #monitoring = new Map()
  #wakes = []
  #unanswered = 0
  #failures = 0
  #messageCount = 0
  #alertCount = 0
  #unsentAlertCount = 0
  /** `#alertCount` at the claim of the declined wake. */
  #declinedAlertCount
  #active
  #pause
  #zone
  #conversation
  #owner

  constructor(settings, clock) {
    this.#settings = settings
    this.#clock = clock
  }

  get #now() {
    return this.#clock.elapsed + this.#skipped
  }

  #getMaxAge = (time) => this.#now - time

  #getMinAge = (time) =>
    this.#rollbacks.reduce((age, { timestamp, offsetMs, cost }) => {
      if (timestamp < time) return age
      const lostMs = timestamp - time >= offsetMs - cost ? offsetMs : cost
      return Math.max(age - lostMs, 0)
    }, this.#now - time)

  onProcessStart(pid) {
    this.#monitoring.set(pid, { since: this.#now, noticed: this.#now })
  }

  onProcessKill(pid) {
    this.#monitoring.delete(pid)
    if (this.#owner === pid) this.#owner = undefined
  }

  onResume() {
    for (const pid of this.#monitoring.keys()) this.#monitoring.set(pid, { since: this.#now })
  }

  onClockChange(offsetMs) {
    if (offsetMs < 0)
      return void this.#rollbacks.push({ timestamp: this.#now, offsetMs: -offsetMs, from: this.#lastCheck })
    this.#skipped += offsetMs
    this.onResume()
  }

  /** A briefly fast clock is right again. Only the events of that period lose age, at most one tick gap. */
  onClockCorrection() {
    this.#rollbacks.push({ timestamp: this.#now, offsetMs: Infinity, from: this.#lastCheck })
  }

  onMessage(pid, id, zone) {
    this.#conversation = { id }
    this.#owner = pid
    this.#zone = zone
    this.#unanswered = this.#failures = 0
    this.#messageCount++
    this.#declinedAlertCount = undefined
    this.onActivity(id)
  }

  onActivity(id) {
    this.#active = this.#now
    if (id === this.#conversation.id) this.#conversation.used = this.#now
  }

  onPause(length) {
    this.#pause = length === null ? undefined : { timestamp: this.#now, length }
  }

  onAlert() {
    this.#alertCount++
    this.#unsentAlertCount++
  }

  onAlertSent() {
    this.#unsentAlertCount--
  }

  onFollowUpNotification(wake, isSent) {
    wake.isNotified = isSent
    if (this.#unsentAlertCount > 0) this.violations.push('notification before an unsent alert')
  }

  onWakeEnd(wake, outcome) {
    if (outcome === 'spoken' || outcome === 'declined') this.#failures = 0
    if (wake.messageCount !== this.#messageCount) return
    if (outcome === 'failed') this.#failures++
    if (outcome === 'declined') this.#declinedAlertCount = wake.alertCount
    if (outcome !== 'spoken' && !wake.isNotified) this.#unanswered--
  }

  #findClosedGate(getAge, monitoringStartTime) {
    const settings = this.#settings
    const local = (time) => getLocalClock(settings.timeZone || this.#zone, this.#clock.wall - getAge(time))
    if (this.#unsentAlertCount > 0) return 'unsent alert'
    if (this.#declinedAlertCount === this.#alertCount) return 'decline'
    if (this.#unanswered >= settings.maxUnanswered) return 'unanswered'
    if (this.#pause && getAge(this.#pause.timestamp) < this.#pause.length) return 'pause'
    if (getAge(this.#active) < settings.minIdleMinutes * MINUTE) return 'idle'
    if (getAge(monitoringStartTime) < settings.minIdleMinutes * MINUTE) return 'seen quiet'
    if (this.#wakes.length > 0 && getAge(this.#wakes.at(-1)) < settings.intervalMinutes * MINUTE) return 'interval'
    const now = getLocalClock(settings.timeZone || this.#zone, this.#clock.wall)
    const hoursIn = (Math.floor(now / HOUR) - settings.quietStartHour + 24) % 24
    if (hoursIn < (settings.quietEndHour - settings.quietStartHour + 24) % 24) return 'quiet hours'
    if (settings.dailyMax === 0) return undefined
    // After a rollback, the wakes of the three previous days may fall on the current one.
    const isToday = (time) => Math.floor(local(time) / DAY) >= Math.floor(now / DAY)
    return this.#wakes.slice(-4 * settings.dailyMax).filter(isToday).length >= settings.dailyMax
      ? 'daily limit'
      : undefined
  }

  #findFallbackReason(getAge, observed) {
    if (this.#settings.delivery === 'notification') return 'notifications only'
    if (!observed.live.has(this.#conversation.id)) return 'conversation not live'
    if (observed.presence === 'closed') return 'page closed'
    if (observed.presence === 'unknown' && observed.revived.has(this.#conversation.id)) return 'no reader'
    if (observed.fullContexts.has(this.#conversation.id)) return 'context full'
    if (getAge(this.#conversation.used) > this.#settings.maxIdleHours * HOUR) return 'abandoned'
    return this.#failures >= 3 ? 'three failures' : undefined
  }

  /** Checks one tick of process `pid`, given the state `observed` at its start and the `wakes` that it sent. */
  onTick(pid, observed, wakes) {
    const addViolation = (text) =>
      this.violations.push(`${text} (process ${pid}, minute ${Math.floor(this.#now / MINUTE)})`)
    const tick = this.#settings.tickSeconds * 1000
    for (const rollback of this.#rollbacks)
      rollback.cost ??= Math.min(rollback.offsetMs, Math.max(tick, this.#now - rollback.from))
    this.#lastCheck = this.#now
    const monitoring = this.#monitoring.get(pid)
    monitoring.noticed ??= this.#now
    const { id } = this.#conversation
    if (observed.live.has(id)) this.#owner ??= pid
    const skipReason = (this.#owner ?? pid) !== pid ? 'other process' : observed.busy.has(id) ? 'busy' : undefined

    if (wakes.length > 1) addViolation('duplicate')
    if (wakes.length === 0) {
      if (!skipReason && !this.#findClosedGate(this.#getMinAge, monitoring.noticed)) addViolation('late')
      return
    }
    const closed = this.#findClosedGate(this.#getMaxAge, monitoring.since) ?? skipReason
    if (closed) addViolation(`against ${closed}`)
    const [{ conversationId }] = wakes
    if (conversationId && conversationId !== id) addViolation('wrong conversation')
    if (conversationId && this.#findFallbackReason(this.#getMinAge, observed))
      addViolation(`model called: ${this.#findFallbackReason(this.#getMinAge, observed)}`)
    if (!conversationId && !this.#findFallbackReason(this.#getMaxAge, observed))
      addViolation('notification instead of the conversation')
    this.#wakes.push(this.#now)
    Object.assign(wakes[0], { messageCount: this.#messageCount, alertCount: this.#alertCount })
    if (conversationId || wakes[0].isNotified) this.#unanswered++
  }
}
