import type { Agent, Message, Session } from './dsh.ts'
import type { Listeners } from './listeners.ts'
import { isSubagent } from './messages.ts'

/** The part of `Host` that finds live agents. */
export interface AgentRegistry extends Listeners {
  getAgent(sessionId: string): Agent | undefined
  listAgents(): Agent[]
}

/** The agent whose conversation the user sees: `agent`, or for a subagent its furthest live ancestor. */
export function getRootAgent(host: Pick<AgentRegistry, 'getAgent'>, agent: Agent): Agent {
  const { parentSession } = agent.session.header
  const parent = parentSession && isSubagent(agent.session) ? host.getAgent(parentSession) : undefined
  return parent ? getRootAgent(host, parent) : agent
}

/** False for a blank conversation, such as the one that each new page opens. */
export function hasModelRequest(agent: Agent): boolean {
  return agent.session.requestContext() !== undefined
}

/** Starts a turn with `message` and resolves when the agent is idle again; at once if it was not idle. */
export async function startTurn(agent: Agent, message: Message): Promise<void> {
  let queued: Promise<void>
  try {
    // An agent that is compacting has the status `idle`; only `runMaintenance` detects that, by throwing.
    queued = agent.runMaintenance(async () => agent.followup(message))
  } catch {
    return
  }
  await queued
  await agent.whenIdle()
}

/** A parsed event of a conversation's log. */
export type TurnEvent =
  | { kind: 'step' | 'command' }
  | { kind: 'reply'; text: string }
  | { kind: 'approvalAsked' | 'approvalDecided'; id: string }
  | { kind: 'end'; reason: string; errorCode?: string; errorMessage?: string; httpStatus?: number; stoppedBy?: string }

type TurnEventKind = TurnEvent['kind']

/** The type of the log event behind each kind, and the parser of its `data`. */
const TURN_EVENT_SOURCES: Record<TurnEventKind, [type: string, parse: (data: unknown) => TurnEvent | undefined]> = {
  step: ['step/start', () => ({ kind: 'step' })],
  reply: ['assistant/message', parseReply],
  command: ['command/run', () => ({ kind: 'command' })],
  approvalAsked: ['approval/asked', (data) => ({ kind: 'approvalAsked', id: (data as { id: string }).id })],
  approvalDecided: ['approval/decided', (data) => ({ kind: 'approvalDecided', id: (data as { id: string }).id })],
  end: ['turn/end', parseTurnEnd],
}

function parseReply(data: unknown): TurnEvent | undefined {
  const { content } = (data as { message: Message }).message
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('')
  return text.trim() ? { kind: 'reply', text } : undefined
}

function parseTurnEnd(data: unknown): TurnEvent {
  const { reason } = data as {
    reason: { kind: string; error?: { code: string; message?: string; status?: number }; reason?: { kind: string } }
  }
  const { code: errorCode, message: errorMessage, status: httpStatus } = reason.error ?? {}
  return { kind: 'end', reason: reason.kind, errorCode, errorMessage, httpStatus, stoppedBy: reason.reason?.kind }
}

/** Calls `listener` for the events of every top-level conversation that have one of `kinds`. */
export function onTurnEvent(
  host: Listeners,
  kinds: readonly TurnEventKind[],
  listener: (session: Session, event: TurnEvent) => unknown,
): void {
  for (const kind of kinds) {
    const [type, parseData] = TURN_EVENT_SOURCES[kind]
    host.onSessionEvent([type], (session, { data }) => {
      const event = isSubagent(session) ? undefined : parseData(data)
      return event && listener(session, event)
    })
  }
}
