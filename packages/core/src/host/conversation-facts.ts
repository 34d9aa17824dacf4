// What a report about a conversation needs from DSH: its title, its goal, and its agents' progress.
import { type AgentRegistry, getRootAgent } from './conversations.ts'
import type { Agent, Session, TokenUsage } from './dsh.ts'
import { countTokens } from './usage.ts'

/** A retry of a model request is logged too, but is not progress. */
const PROGRESS_EVENT_TYPES = new Set(['turn/start', 'tool/call', 'tool/result', 'compaction/summary'])

export type ProgressEvent =
  | { kind: 'progress'; tokenCount: number }
  | { kind: 'title'; title: string }
  | { kind: 'goalCompleted' }
  | { kind: 'goalBlocked'; message: string | undefined }

export function getConversationTitle(host: AgentRegistry, session: Session): string | undefined {
  return host.ctx.get<{ get(session: Session): { title: string } | undefined }>('sessionTitle')?.get(session)?.title
}

/** Whether DSH will start another goal round when `agent` is idle. */
export function isGoalRunning(agent: Agent): boolean {
  type GoalService = { get(agent: Agent): { phase: string; activation: string } | undefined }
  const goal = agent.ctx.get<GoalService>('goals')?.get(agent)
  return goal?.phase === 'active' && goal.activation === 'armed'
}

/** Whether `agent` or a subagent of it, at any depth, is running. */
export function hasRunningAgent(host: AgentRegistry, agent: Agent): boolean {
  return host.listAgents().some((other) => other.status === 'running' && getRootAgent(host, other) === agent)
}

function parseProgressEvent(type: string, data: unknown): ProgressEvent | undefined {
  if (PROGRESS_EVENT_TYPES.has(type)) return { kind: 'progress', tokenCount: 0 }
  if (type === 'assistant/message') {
    const { usage } = data as { usage?: TokenUsage }
    return { kind: 'progress', tokenCount: usage ? countTokens(usage) : 0 }
  }
  if (type === 'session/title') return { kind: 'title', title: (data as { title: string }).title }
  const { operation, goal } = data as { operation: string; goal?: { blockedReason?: { message: string } } }
  if (operation === 'complete') return { kind: 'goalCompleted' }
  return operation === 'block' ? { kind: 'goalBlocked', message: goal?.blockedReason?.message } : undefined
}

/** Calls `listener` with the top-level agent. Of a subagent's events, only `progress` is reported. */
export function onProgressEvent(
  host: AgentRegistry,
  listener: (rootAgent: Agent, event: ProgressEvent, isFromSubagent: boolean) => void,
): void {
  const types = [...PROGRESS_EVENT_TYPES, 'assistant/message', 'session/title', 'goal/change']
  host.onSessionEvent(types, (session, { type, data }) => {
    const event = parseProgressEvent(type, data)
    const agent = event && host.getAgent(session.id)
    if (!event || !agent) return
    const rootAgent = getRootAgent(host, agent)
    if (rootAgent === agent || event.kind === 'progress') listener(rootAgent, event, rootAgent !== agent)
  })
}
