import type { Agent, Session, ToolCall } from './dsh.ts'
import type { Listeners } from './listeners.ts'

export interface ToolDefinition {
  readonly parameters: { readonly properties?: object }
  execute(args: unknown, call: ToolCall): Promise<unknown>
}

interface ToolRegistry {
  get(name: string, agent: Agent): ToolDefinition | undefined
}

/** From DSH 0.2 on, a conversation can move away from the directory that it started in. */
export interface WorkingDirectoryService {
  readonly defaultDirectory: string
  get(session: Session): string
}

function getOrCompute<Key, Value>(
  map: Pick<Map<Key, Value>, 'has' | 'get'> & { set(key: Key, value: Value): unknown },
  key: Key,
  compute: () => Value,
): Value {
  if (!map.has(key)) map.set(key, compute())
  return map.get(key) as Value
}

/**
 * The answers of DSH's services that every step needs, each kept until the event that outdates it. A call through
 * cordis captures a stack trace and creates several proxies, which costs more than a rule does.
 */
export class ServiceCache {
  readonly #listeners: Listeners
  /** By session id. DSH removes an agent that it has not announced without an event, so a lookup adds none. */
  readonly #agents = new Map<string, Agent>()
  readonly #workingDirectories = new WeakMap<Session, string | undefined>()
  #toolsByAgent = new WeakMap<Agent, Map<string, ToolDefinition | undefined>>()

  constructor(listeners: Listeners) {
    this.#listeners = listeners
  }

  registerListeners(): void {
    const listeners = this.#listeners
    listeners.on('agent/created', ({ agent }) => this.#agents.set(agent.session.id, agent))
    listeners.on('agent/disposed', ({ agent }) => this.#agents.delete(agent.session.id))
    listeners.on('tools/change', () => (this.#toolsByAgent = new WeakMap()))
    // DSH 0.1 switches an idle agent's preset without that event.
    listeners.on('agent/status', ({ agent }) => this.#toolsByAgent.delete(agent))
    listeners.onSessionEvent(['working-directory/change'], (session) => this.#workingDirectories.delete(session))
  }

  getAgent(sessionId: string): Agent | undefined {
    return (
      this.#agents.get(sessionId) ??
      this.#listeners.ctx.get<{ get(id: string): Agent | undefined }>('agents')?.get(sessionId)
    )
  }

  /** `undefined` on DSH 0.1. */
  getWorkingDirectory(session: Session): string | undefined {
    return getOrCompute(this.#workingDirectories, session, () =>
      this.#listeners.ctx.get<WorkingDirectoryService>('workingDirectory')?.get(session),
    )
  }

  getTool(agent: Agent, name: string): ToolDefinition | undefined {
    const tools = getOrCompute(this.#toolsByAgent, agent, () => new Map<string, ToolDefinition | undefined>())
    return getOrCompute(tools, name, () => this.#listeners.ctx.get<ToolRegistry>('tools')?.get(name, agent))
  }
}
