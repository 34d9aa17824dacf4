import { type AgentRegistry, getRootAgent } from './conversations.ts'
import type { Agent, Session } from './dsh.ts'
import { getWorkspaceRoot } from './files.ts'
import type { Listeners } from './listeners.ts'
import { isSubagent } from './messages.ts'

/** The number of each session's latest turn. Module-level, so that it outlives a config reload. */
const turnNumbers = new WeakMap<Session, number>()

/** Uses `agent/inbox/claimed`, which fires once per message; `session/event` fires for every log event. */
export function trackTurnNumbers(host: Listeners): void {
  host.on('agent/inbox/claimed', ({ agent, turn }) => turnNumbers.set(agent.session, turn))
}

/** The journal fields that locate an entry of `agent`. A subagent's entry belongs to its top-level conversation. */
export function getEntryScope(host: AgentRegistry, agent: Agent) {
  const { session } = getRootAgent(host, agent)
  // The root is itself a subagent if its parent has been disposed.
  const isOrphan = isSubagent(session)
  return {
    workspace: getWorkspaceRoot(host, session),
    conversation: isOrphan ? session.header.parentSession : session.id,
    turn: isOrphan ? undefined : turnNumbers.get(session),
    isSubagent: isSubagent(agent.session) || undefined,
  }
}
