import {
  advanceMonitoring,
  chooseRoute,
  chooseScheduledRoute,
  claimWake,
  correctClockRollback,
  createLease,
  createTimeZone,
  type DeliveryRoute,
  evaluateWake,
  findDisabledVerdict,
  type GateContext,
  isTimeZone,
  type Monitoring,
  pickLine,
  recordActivity,
  recordWakeOutcome,
  resolveHolder,
  type SkipVerdict,
  startMonitoring,
  type TimeZone,
  type UserActivity,
  type Wake,
  type WakeState,
  type WakeVerdict,
} from '@dsh-bridle/core/gates'
import { deliverWake, recordWake, type WakeRequest } from './delivery.ts'
import type { MessagePool, SchedulerEnvironment } from './environment.ts'
import { createHistory, HISTORY_WINDOW_MS, type WakeHistory } from './history.ts'
import type { DeliveryResult } from './journal-format.ts'
import { StateStore } from './state-store.ts'

/** Runs inside the state transaction. Its `state` is stored, together with the claim unless `verdict` is a skip. */
type WakeDecider = (
  context: GateContext,
  alerts: WakeRequest['alerts'],
) => { state: WakeState; verdict: WakeVerdict; conversationId: string | undefined }

/** An in-flight wake, or the reason why none was sent. */
export type WakeAttempt = SkipVerdict | { kind: 'claimed'; delivery: Promise<DeliveryResult> }

export interface SchedulerSnapshot {
  context: GateContext
  verdict: WakeVerdict
  route: WakeVerdict
  pool: MessagePool
  history: WakeHistory
}

/** Evaluates the gates, claims a wake in the shared state, then sends it. One instance per DSH process. */
export class Scheduler {
  readonly #environment: SchedulerEnvironment
  readonly #store: StateStore
  readonly #inFlightWakes = new Map<string, DeliveryRoute['kind']>()
  #monitoring: Monitoring
  #zone: { requestedName: string | null; zone: TimeZone } | undefined
  #initialization: Promise<void> | undefined
  #activityCount = 0
  #pageTimeZone: string | undefined
  #lastLogged: { skipReason?: string; pool?: string } = {}

  constructor(environment: SchedulerEnvironment) {
    this.#environment = environment
    this.#store = new StateStore(environment)
    this.#monitoring = startMonitoring(environment.getCurrentTime())
  }

  /** Evaluates the gates once. Does not await delivery. */
  async runTick(): Promise<WakeAttempt> {
    this.#observeClock(this.#environment.getCurrentTime())
    const attempt = findDisabledVerdict(this.#environment) ?? (await this.#attemptScheduledWake())
    await this.#logSkipReason(attempt.kind === 'skip' ? attempt : undefined)
    return attempt
  }

  /** Reloads the state, for the pause and the time zone that also hold alerts. */
  async readGateContext(): Promise<GateContext> {
    await this.#syncPageTimeZone()
    await this.#store.refreshState()
    return this.#getGateContext()
  }

  /** Counts the idle time from the stored last activity, for a process that only reports the status. */
  async backdateIdleTime(): Promise<void> {
    await this.#store.refreshState()
    this.#backdateMonitoringStart(this.#store.state.lastActiveAt ?? Infinity)
  }

  /** Sends a wake that bypasses the gates and limits to `conversationId`, by default that of the last human message. */
  async sendManualWake(conversationId?: string): Promise<WakeAttempt> {
    if (this.#environment.hasInvalidSettings) return { kind: 'skip', reason: 'settings' }
    return this.#attemptWake(true, ({ state }) => {
      const targetId = conversationId ?? state.conversation?.id
      return { state, verdict: chooseRoute(this.#environment, targetId), conversationId: targetId }
    })
  }

  /**
   * Pauses for `durationMs`, or resumes if it is null. Resolves to the error message if the state cannot be written.
   */
  async setPause(durationMs: number | null): Promise<string | undefined> {
    await this.#store.updateState((state, now) => ({
      ...state,
      pausedAt: durationMs === null ? null : now,
      pausedUntil: durationMs === null ? null : now + durationMs,
    }))
    return this.#store.lastError
  }

  recordUserActivity(kind: UserActivity['kind'], conversationId: string): Promise<void> {
    this.#activityCount++
    const timestamp = this.#environment.getCurrentTime()
    return this.#store.queueUpdate(kind, (state, now) => {
      const active = recordActivity(state, { kind, conversationId, timestamp: Math.min(timestamp, now) })
      return kind === 'message' && !findDisabledVerdict(this.#environment)
        ? { ...active, holder: createLease(this.#environment, now) }
        : active
    })
  }

  async setBrowserTimeZone(timeZone: string): Promise<void> {
    if (timeZone === this.#store.state.browserTimeZone || !isTimeZone(timeZone)) return
    await this.#store.queueUpdate('zone', (state) => ({ ...state, browserTimeZone: timeZone }))
  }

  /** Evaluates the gates and the route without sending a wake. */
  async getSnapshot(): Promise<SchedulerSnapshot> {
    await this.#syncPageTimeZone()
    const pool = await this.#loadPool()
    const entries = await this.#environment.readEntries(this.#environment.getCurrentTime() - HISTORY_WINDOW_MS)
    const alerts = await this.#environment.listAlerts()
    await this.#store.refreshState()
    const context = this.#getGateContext()
    const verdict =
      findDisabledVerdict(this.#environment) ??
      this.#getStorageVerdict() ??
      evaluateWake(context, this.#environment, alerts)
    const history = createHistory(entries, context.state.wakes, context.now)
    return { context, verdict, route: chooseScheduledRoute(context, this.#environment), pool, history }
  }

  async #attemptScheduledWake(): Promise<WakeAttempt> {
    await (this.#initialization ??= this.#initializeIdleTime())
    await this.#syncPageTimeZone()
    let orphanedWakes: Wake[] = []
    const attempt = await this.#attemptWake(false, (context, alerts) => {
      // An orphaned wake may have been delivered, so it stays counted and is not retried.
      orphanedWakes = context.state.wakes.filter((wake) => this.#isOrphaned(wake))
      const state = orphanedWakes.reduce<WakeState>(
        (current, wake) => recordWakeOutcome(current, { ...wake, outcome: 'interrupted' }, false),
        { ...context.state, holder: resolveHolder(context, this.#environment) },
      )
      let verdict = evaluateWake({ ...context, state }, this.#environment, alerts)
      // `failures` is incremented only after the fallback notification, so the next model call must wait for it.
      if (verdict.kind !== 'skip' && [...this.#inFlightWakes.values()].includes('conversation'))
        verdict = { kind: 'skip', reason: 'busy' }
      return { state, verdict, conversationId: state.conversation?.id }
    })
    // After a failed write, the next tick finds the same `orphanedWakes` again.
    if (attempt.kind === 'skip' && attempt.reason === 'storage') return attempt
    for (const wake of orphanedWakes) void recordWake(this.#environment, wake, { outcome: 'interrupted' })
    return attempt
  }

  async #attemptWake(manual: boolean, decideWake: WakeDecider): Promise<WakeAttempt> {
    const environment = this.#environment
    const { lines, isBuiltIn } = await this.#loadPool()
    const alerts = await environment.listAlerts()
    let decision: WakeRequest | SkipVerdict | undefined
    let activityCount = 0
    const isStored = await this.#store.updateState((stored, now) => {
      this.#observeClock(now)
      const context = this.#createGateContext(stored, now)
      const { state, verdict, conversationId = '' } = decideWake(context, alerts)
      if (verdict.kind === 'skip') {
        decision = verdict
        return state
      }
      const line = pickLine(lines, state.lastLine, environment.getRandomNumber())
      const { pid, settings } = environment
      const wake: Wake = { id: crypto.randomUUID(), at: now, pid, manual, outcome: 'sending', notified: false }
      decision = { kind: 'request', wake, route: verdict, conversationId, line, isBuiltIn, context, alerts }
      activityCount = this.#activityCount
      return claimWake(state, wake, line, settings.dailyMax)
    })
    if (!isStored || !decision) return { kind: 'skip', reason: 'storage', cause: this.#store.lastError ?? '' }
    if (decision.kind === 'skip') return decision
    // User activity may have occurred while the claim was being written.
    const delivery = this.#sendWake(decision, activityCount !== this.#activityCount && !manual)
    delivery.catch((error) => environment.reportError(error))
    return { kind: 'claimed', delivery }
  }

  async #sendWake(request: WakeRequest, hasUserReturned: boolean): Promise<DeliveryResult> {
    const { wake, route, alerts, conversationId } = request
    this.#inFlightWakes.set(wake.id, route.kind)
    try {
      const result: DeliveryResult = hasUserReturned
        ? { outcome: 'dropped' }
        : await deliverWake(this.#environment, request)
      const finishedWake = { ...wake, outcome: result.outcome, notified: result.notification?.isSent ?? false }
      await Promise.all([
        this.#store.queueUpdate(wake.id, (state) =>
          recordWakeOutcome(state, finishedWake, route.kind === 'conversation', alerts[0]?.id),
        ),
        recordWake(this.#environment, wake, result, conversationId),
      ])
      return result
    } finally {
      this.#inFlightWakes.delete(wake.id)
    }
  }

  /** Whether `outcome` is `sending` although no running process is sending the wake. */
  #isOrphaned({ outcome, pid, id }: Wake): boolean {
    if (outcome !== 'sending') return false
    return pid === this.#environment.pid ? !this.#inFlightWakes.has(id) : !this.#environment.isProcessRunning(pid)
  }

  /** On the first run only, infers the idle start time from session files. Later runs must observe the idle time. */
  async #initializeIdleTime(): Promise<void> {
    await this.#store.refreshState()
    if (!this.#store.isFirstRun || this.#store.state.lastActiveAt !== null) return
    const newest = await this.#environment.findNewestSessionTime()
    this.#backdateMonitoringStart(newest ?? Infinity)
  }

  #backdateMonitoringStart(time: number): void {
    this.#observeClock(this.#environment.getCurrentTime())
    this.#monitoring = { ...this.#monitoring, startTime: Math.min(this.#monitoring.startTime, time) }
  }

  async #syncPageTimeZone(): Promise<void> {
    const { timeZone } = this.#environment.page
    if (timeZone === undefined || timeZone === this.#pageTimeZone) return
    this.#pageTimeZone = timeZone
    await this.setBrowserTimeZone(timeZone)
  }

  async #loadPool(): Promise<MessagePool> {
    const pool = await this.#environment.loadPool()
    const hasChanged = pool.errorMessage !== this.#lastLogged.pool
    this.#lastLogged.pool = pool.errorMessage
    if (hasChanged && pool.errorMessage) await this.#environment.writeLog('pool', pool.errorMessage)
    return pool
  }

  #getGateContext(): GateContext {
    const now = this.#environment.getCurrentTime()
    return this.#createGateContext(correctClockRollback(this.#store.state, now), now)
  }

  #observeClock(now: number): void {
    this.#monitoring = advanceMonitoring(this.#monitoring, now, this.#environment.settings.tickSeconds)
  }

  #createGateContext(state: WakeState, now: number): GateContext {
    const { settings } = this.#environment
    const requestedName = settings.timeZone || state.browserTimeZone
    if (requestedName !== this.#zone?.requestedName) {
      const zone = createTimeZone(requestedName && isTimeZone(requestedName) ? requestedName : undefined)
      this.#zone = { requestedName, zone }
    }
    const { startTime } = advanceMonitoring(this.#monitoring, now, settings.tickSeconds)
    return { now, state, settings, zone: this.#zone.zone, monitoringStartTime: startTime }
  }

  #getStorageVerdict(): SkipVerdict | undefined {
    const cause = this.#store.lastError
    return cause === undefined ? undefined : { kind: 'skip', reason: 'storage', cause }
  }

  async #logSkipReason(skipReason: SkipVerdict | undefined): Promise<void> {
    const key = skipReason && Object.values(skipReason).join()
    if (key === this.#lastLogged.skipReason) return
    this.#lastLogged.skipReason = key
    if (skipReason)
      await this.#environment.writeLog(
        'silent',
        `${skipReason.reason}: ${this.#environment.strings.formatSkipReason(skipReason, this.#getGateContext())}`,
      )
  }
}
