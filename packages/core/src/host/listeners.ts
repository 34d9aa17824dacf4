import { catchErrors, composeHooks, type UntypedHook } from './catch-errors.ts'
import type { Context, Events, Hooks, Session, SessionEvent } from './dsh.ts'
import { composeStreamListeners, type StreamListener } from './stream-listeners.ts'

export type HookListener<E extends keyof Hooks> = (
  ...args: [...Hooks[E]['args'], next: () => Promise<Hooks[E]['result']>]
) => Hooks[E]['result'] | Promise<Hooks[E]['result']>

type SessionListener = (session: Session, event: SessionEvent) => unknown

/**
 * Listeners that cannot throw into DSH. They are removed when `ctx`, a plugin's or an agent's context, is disposed.
 * cordis filters, binds and proxies each listener at each dispatch, so the hooks of one event share a registration.
 */
export abstract class Listeners {
  /** For the modules in this directory only, not for plugins. */
  readonly ctx: Context
  readonly #disposers: (() => void)[] = []
  /** By the type of the log event. Each list is replaced, never mutated, so a dispatch in progress keeps its own. */
  readonly #sessionListeners = new Map<string, readonly SessionListener[]>()
  /** Outermost first. */
  readonly #hooks = { prepended: new Map<string, UntypedHook[]>(), appended: new Map<string, UntypedHook[]>() }
  #streamListeners: StreamListener[] = []

  constructor(ctx: Context) {
    this.ctx = ctx
  }

  abstract reportError(operation: string, error: unknown): void

  /** Wraps a sync or async `callback` so that its errors go to `reportError` under `operation`. */
  catchErrors<Args extends unknown[]>(operation: string, callback: (...args: Args) => unknown) {
    return catchErrors(callback, (error) => this.reportError(operation, error))
  }

  on<E extends keyof Events>(event: E, listener: (...args: Events[E]) => unknown): void {
    this.#disposers.push(this.ctx.on(event, this.catchErrors(event, listener) as () => unknown))
  }

  /** Calls `listener` for each event of a session's log that has one of `types`. DSH 0.1 logs every stream chunk. */
  onSessionEvent(types: readonly string[], listener: SessionListener): void {
    const listenersByType = this.#sessionListeners
    function dispatchEvent(session: Session, event: SessionEvent): void {
      const listeners = listenersByType.get(event.type)
      if (listeners) for (const typeListener of listeners) typeListener(session, event)
    }
    if (listenersByType.size === 0) this.#disposers.push(this.ctx.on('session/event', dispatchEvent))
    const wrappedListener = this.catchErrors('session/event', listener)
    for (const type of types) listenersByType.set(type, [...(listenersByType.get(type) ?? []), wrappedListener])
  }

  /** `listener` must call `next` unless it denies, and preserve its result. With `prepend` it wraps all other listeners. */
  registerHook<E extends keyof Hooks>(event: E, listener: HookListener<E>, options?: { prepend: boolean }): void {
    const hooksByEvent = this.#hooks[options?.prepend ? 'prepended' : 'appended']
    const hooks = hooksByEvent.get(event) ?? []
    hooksByEvent.set(event, hooks)
    if (hooks[options?.prepend ? 'unshift' : 'push'](listener as UntypedHook) > 1) return
    const composedHook = composeHooks(hooks, (error) => this.reportError(event, error))
    this.#disposers.push(this.ctx.on(event, composedHook, options))
  }

  onStream(listener: StreamListener): void {
    if (this.#streamListeners.push(listener) > 1) return
    const onError = (error: unknown) => this.reportError('llm/stream', error)
    this.#disposers.push(this.ctx.on('llm/stream', composeStreamListeners(this.#streamListeners, onError)))
  }

  removeListeners(): void {
    for (const dispose of this.#disposers.splice(0)) dispose()
    for (const map of [this.#sessionListeners, this.#hooks.prepended, this.#hooks.appended]) map.clear()
    this.#streamListeners = []
  }
}

/** Listeners on `agent.ctx`, which outlive a reload or unload of the plugin. They may receive other agents' events. */
export class AgentListeners extends Listeners {
  readonly #pluginListeners: Listeners

  constructor(pluginListeners: Listeners, agent: { ctx: Context }) {
    super(agent.ctx)
    this.#pluginListeners = pluginListeners
  }

  reportError(operation: string, error: unknown): void {
    this.#pluginListeners.reportError(operation, error)
  }
}
