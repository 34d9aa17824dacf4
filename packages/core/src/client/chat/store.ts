import type { ChatEndpoints, ChatItem, ChatResponse } from '../../host/chat-endpoint.ts'
import type { Language } from '../../settings/language.ts'
import type { RpcClient } from '../rpc-client.ts'

/** Entries can follow a turn's end: those of a background subagent or job, and a restore. */
const POLL_INTERVAL_MS = 5000

export interface TurnItems {
  language: Language
  items: ChatItem[]
}

/** One plugin's items in one conversation. All of its turns share one request and one timer. */
export class ChatStore {
  readonly #sendRequest: (digest: string | undefined) => Promise<ChatResponse | null>
  readonly #listeners = new Set<() => void>()
  #turns = new Map<number, TurnItems>()
  #digest: string | undefined
  #timer: ReturnType<typeof setTimeout> | undefined
  #isRequesting = false
  /** A refresh was requested during the running request, whose response may predate the change. */
  #isStale = false

  constructor(client: RpcClient<ChatEndpoints>, conversation: string, locale: string) {
    this.#sendRequest = (digest) => client.sendRequest('chat', { conversation, locale, digest })
  }

  getTurnItems(turn: number): TurnItems | undefined {
    return this.#turns.get(turn)
  }

  /** A row subscribes when its turn ends or is loaded, so each subscription refreshes. Polling ends with the last. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener)
    this.requestRefresh()
    return () => void this.#listeners.delete(listener)
  }

  /** Calls in one task result in one request. */
  requestRefresh(): void {
    if (this.#isRequesting) this.#isStale = true
    else this.#scheduleRequest(0)
  }

  #scheduleRequest(delayMs: number): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => {
      if (this.#listeners.size === 0) return
      if (document.hidden && delayMs > 0) this.#scheduleRequest(delayMs)
      else void this.#runRequest()
    }, delayMs)
  }

  async #runRequest(): Promise<void> {
    this.#isRequesting = true
    this.#isStale = false
    // While DSH restarts, the rows remain and the next poll retries.
    const response = await this.#sendRequest(this.#digest).catch(() => null)
    this.#isRequesting = false
    this.#scheduleRequest(this.#isStale ? 0 : POLL_INTERVAL_MS)
    if (!response) return
    const { digest, language } = response
    this.#digest = digest
    this.#turns = new Map()
    for (const item of response.items)
      this.#turns.set(item.turn, { language, items: [...(this.#turns.get(item.turn)?.items ?? []), item] })
    for (const listener of this.#listeners) listener()
  }
}
