// The parts of DSH's page that the clients use, as they are on both 0.1 and 0.2.
import type { ComponentType } from 'react'

export type { Context } from '../host/dsh.ts'

export interface SlotOptions {
  name: string
  /** Options that depend on the slot's kind, such as `key` and `priority`. */
  [option: string]: unknown
}

export interface SlotService {
  /** Runs `callback` while the page has the slot `name`, so never on a version that lacks it. */
  inject(name: string, callback: () => unknown): unknown
  register(options: SlotOptions, component: ComponentType<Record<string, unknown>>): unknown
}

export interface LocaleService {
  getSnapshot(): { active: string }
  subscribe(onChange: () => void): () => void
}

export interface ClientConnection {
  /** DSH 0.1 only. */
  api?: unknown
  rpc: {
    call(
      channel: string,
      method: string,
      payload: unknown,
    ): Promise<{ ok: true; value: unknown } | { ok: false; error: { message: string } }>
  }
}
