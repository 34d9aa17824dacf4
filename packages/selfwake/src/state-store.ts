import { correctClockRollback, createLease, INITIAL_STATE, type WakeState } from '@dsh-bridle/core/gates'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import type { StoredState, SchedulerEnvironment } from './environment.ts'

type StateUpdate = (state: WakeState, now: number) => WakeState

/** This process's access to `state.json`. Queued updates that failed to persist are retried in the next transaction. */
export class StateStore {
  /** The state as last read or written. */
  state = INITIAL_STATE
  /** The error message of the last transaction; undefined if it succeeded. */
  lastError: string | undefined
  /** Whether the state directory was unused at the first read; undefined before that read. */
  isFirstRun: boolean | undefined
  readonly #environment: SchedulerEnvironment
  readonly #pendingUpdates = new Map<string, StateUpdate>()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(environment: SchedulerEnvironment) {
    this.#environment = environment
  }

  /**
   * Applies `update`, retrying until it is persisted. It replaces a pending update with the same `key`, which bounds
   * the queue.
   */
  async queueUpdate(key: string, update: StateUpdate): Promise<void> {
    this.#pendingUpdates.delete(key)
    this.#pendingUpdates.set(key, update)
    await this.refreshState()
  }

  /** Reloads `state`, and writes only if updates are pending. */
  refreshState(): Promise<boolean> {
    return this.updateState()
  }

  /** Resolves to whether `update` was persisted. On failure it is discarded, and the caller must not act on it. */
  updateState(update?: StateUpdate): Promise<boolean> {
    const transaction = this.#queue.then(() => this.#runTransaction(update))
    this.#queue = transaction
    return transaction
  }

  async #runTransaction(update: StateUpdate | undefined): Promise<boolean> {
    let pendingUpdates: [string, StateUpdate][] = []
    let state = this.state
    try {
      await this.#environment.runTransaction((stored) => {
        const now = this.#environment.getCurrentTime()
        pendingUpdates = [...this.#pendingUpdates]
        state = correctClockRollback(this.#recoverState(stored, now), now)
        for (const [, pendingUpdate] of pendingUpdates) state = pendingUpdate(state, now)
        if (update) state = update(state, now)
        // Retry a failed write even without updates; otherwise a successful read would clear `lastError`.
        return update || pendingUpdates.length > 0 || stored.kind === 'damaged' || this.lastError ? state : undefined
      })
    } catch (error) {
      this.lastError = getErrorMessage(error)
      return false
    }
    for (const [key, pendingUpdate] of pendingUpdates)
      if (this.#pendingUpdates.get(key) === pendingUpdate) this.#pendingUpdates.delete(key)
    this.state = state
    this.lastError = undefined
    return true
  }

  #recoverState(stored: StoredState, now: number): WakeState {
    this.isFirstRun ??= stored.kind === 'missing' || (stored.kind === 'state' && stored.state.checkedAt === null)
    if (stored.kind === 'state') return stored.state
    if (stored.kind === 'missing') return this.state
    const { backupPath, recoveredState } = stored
    void this.#environment.writeLog('state', this.#environment.strings.formatStateDamaged(backupPath, !!recoveredState))
    if (recoveredState) {
      // The replica names the lease's holder without its expiry.
      const { holder } = recoveredState
      return { ...recoveredState, holder: holder && { ...createLease(this.#environment, now), pid: holder.pid } }
    }
    // The damaged file may have recorded a recent wake, so restart the interval.
    return { ...correctClockRollback(this.state, now), lastFiredAt: now }
  }
}
