const MAX_PENDING_RETRY_COUNT = 200

/** One agent's overridable denials, by digest. */
export class RetryTracker {
  #step = 0
  readonly #denialSteps = new Map<string, number>()

  /** Starts the next step, in which the model has received all earlier denials. */
  advanceStep(): void {
    this.#step++
  }

  allowRetry(digest: string): void {
    if (!this.#denialSteps.has(digest)) this.#denialSteps.set(digest, this.#step)
    const [oldestDigest] = this.#denialSteps.keys()
    if (oldestDigest && this.#denialSteps.size > MAX_PENDING_RETRY_COUNT) this.#denialSteps.delete(oldestDigest)
  }

  isRetryAllowed(digest: string): boolean {
    return (this.#denialSteps.get(digest) ?? this.#step) < this.#step
  }

  /** Called after the write succeeds. If DSH fails the call (as for an unread file), the retry remains allowed. */
  consumeRetry(digest: string): void {
    this.#denialSteps.delete(digest)
  }
}
