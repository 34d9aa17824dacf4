import type { PresenceReport } from '../host/endpoints.ts'

const INPUT_EVENTS = ['pointermove', 'pointerdown', 'keydown', 'wheel']
/** Input causes at most one report in this interval. */
const INPUT_REPORT_INTERVAL_MS = 5000

/** Tracks which conversation the page displays, and the user's last input. */
export class ViewTracker {
  #conversation: string | undefined
  #lastInputTime: number | undefined
  #reportTimer: ReturnType<typeof setTimeout> | undefined
  readonly #sendReport: () => void

  /** `signal` removes the listeners. */
  constructor(sendReport: () => void, signal: AbortSignal) {
    this.#sendReport = sendReport
    const onInput = () => {
      this.#lastInputTime = Date.now()
      this.#reportTimer ??= setTimeout(() => {
        this.#reportTimer = undefined
        if (!signal.aborted) sendReport()
      }, INPUT_REPORT_INTERVAL_MS)
    }
    for (const type of INPUT_EVENTS) window.addEventListener(type, onInput, { signal, capture: true, passive: true })
    for (const type of ['focus', 'blur']) window.addEventListener(type, sendReport, { signal })
  }

  getView(): PresenceReport['view'] {
    if (this.#conversation === undefined) return undefined
    const idleMs = this.#lastInputTime === undefined ? undefined : Math.max(Date.now() - this.#lastInputTime, 0)
    return { conversation: this.#conversation, hasFocus: document.hasFocus(), idleMs }
  }

  /** Reports `conversation` as displayed until the returned function is called. */
  showConversation(conversation: string): () => void {
    this.#conversation = conversation
    this.#sendReport()
    return () => {
      if (this.#conversation !== conversation) return
      // Unreported input belongs to the conversation that is being closed.
      if (this.#reportTimer !== undefined) this.#sendReport()
      this.#conversation = undefined
      this.#sendReport()
    }
  }
}
