// Ends an agent's running tool calls and model stream without cancelling its turn, so that a summary can follow.
import { OpenBlocks } from './chunks.ts'
import type { Agent, ModelRequest, StreamChunk, ToolCall } from './dsh.ts'
import type { Listeners } from './listeners.ts'

type Interrupt = (reason: string) => void

/** The operations that can be interrupted, by agent. Module-level instances outlive a config reload. */
export class InterruptRegistry {
  readonly #interrupts = new WeakMap<Agent, Set<Interrupt>>()

  /** Returns the function that unregisters `interrupt`. */
  register(agent: Agent, interrupt: Interrupt): () => void {
    const interrupts = this.#interrupts.get(agent) ?? new Set()
    this.#interrupts.set(agent, interrupts.add(interrupt))
    return () => void interrupts.delete(interrupt)
  }

  /** Whether an operation of `agent` has ever been registered. */
  hasAgent(agent: Agent): boolean {
    return this.#interrupts.has(agent)
  }

  interruptAgent(agent: Agent, reason: string): void {
    for (const interrupt of this.#interrupts.get(agent) ?? []) interrupt(reason)
  }
}

async function executeInterruptibly<Result>(
  registry: InterruptRegistry,
  agent: Agent,
  call: { signal: AbortSignal },
  execute: () => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController()
  const unregister = registry.register(agent, (reason) => controller.abort(reason))
  // DSH's own timeout policy replaces `signal` in the same way.
  const { signal } = call
  call.signal = AbortSignal.any([signal, controller.signal])
  try {
    return await execute()
  } finally {
    call.signal = signal
    unregister()
  }
}

/** Lets `registry` abort each running call that `isTracked` accepts. */
export function trackCalls(listeners: Listeners, registry: InterruptRegistry, isTracked: (call: ToolCall) => boolean) {
  listeners.registerHook('tools/execute', (call, next) =>
    call.agent && isTracked(call) ? executeInterruptibly(registry, call.agent, call, next) : next(),
  )
}

async function* createInterruptibleStream(
  stream: AsyncIterable<StreamChunk>,
  register: (interrupt: Interrupt) => () => void,
): AsyncGenerator<StreamChunk> {
  const chunks = stream[Symbol.asyncIterator]()
  const blocks = new OpenBlocks()
  let mark: string | undefined
  let resolveRead: ((result: undefined) => void) | undefined
  const unregister = register((reason) => {
    mark = reason
    resolveRead?.(undefined)
  })
  // One promise per read: racing each read against a single promise would retain every chunk.
  const readChunk = () =>
    new Promise<IteratorResult<StreamChunk> | undefined>((resolve, reject) => {
      resolveRead = resolve
      chunks.next().then(resolve, reject)
    })
  try {
    for (;;) {
      const result = mark === undefined ? await readChunk() : undefined
      if (!result) return yield* blocks.interruptMessage(mark ?? '')
      if (result.done) return
      if (result.value.type === 'finish') return yield result.value
      blocks.trackChunk(result.value)
      yield result.value
    }
  } finally {
    unregister()
    // Not awaited: it settles only after the pending read, and the server may be silent.
    chunks.return?.().catch(() => undefined)
  }
}

/** Lets `registry` end the stream of each request for which `getAgent` returns an agent. The reason ends the message. */
export function trackStreams(
  listeners: Listeners,
  registry: InterruptRegistry,
  getAgent: (request: ModelRequest) => Agent | undefined,
): void {
  listeners.ctx.on('llm/stream', (request: ModelRequest, next: () => AsyncIterable<StreamChunk>) => {
    let agent: Agent | undefined
    try {
      agent = getAgent(request)
    } catch (error) {
      listeners.reportError('llm/stream', error)
    }
    const owner = agent
    return owner ? createInterruptibleStream(next(), (interrupt) => registry.register(owner, interrupt)) : next()
  })
}
