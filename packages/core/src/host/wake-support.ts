// What a turn that a plugin starts needs from DSH in order to leave the conversation's own work undisturbed.
import type { ConversationState } from '../gates/index.ts'
import { hasRunningAgent, isGoalRunning } from './conversation-facts.ts'
import { type AgentRegistry, hasModelRequest } from './conversations.ts'
import type { Agent, Context, Message, ModelRoute, Session } from './dsh.ts'
import type { Listeners } from './listeners.ts'
import { isSubagent } from './messages.ts'
import { getMessageOrigin, isPrompt } from './tasks.ts'

/** DSH's default, which also applies here if no compaction service is found. */
const DEFAULT_THRESHOLD_RATIO = 0.8

/** The error code after which DSH compacts the conversation and retries. */
export const CONTEXT_OVERFLOW_CODE = 'CONTEXT_WINDOW_EXCEEDED'

export interface Todo {
  content: string
  status: 'pending' | 'in_progress' | 'completed'
}

interface AgentInbox {
  readonly nextTurn: readonly Message[]
  readonly nextStep: readonly Message[]
  splice(target: 'next-step', start: number, deleteCount: number, messages: Message[]): unknown
  remove(messageId: string): boolean
}

/** `headroomTokens` is 0.2 only. */
interface CompactionPolicy {
  thresholdRatio?: number
  headroomTokens?: number
}

interface CompactionService {
  config?: CompactionPolicy & { modelPolicies?: (CompactionPolicy & ModelRoute)[] }
}

interface GoalService {
  get(agent: Agent): { id: string; revision: number; phase: string; activation: string } | undefined
  resume(agent: Agent, reference: { id: string; revision: number }): unknown
}

const getInbox = (agent: Agent) => (agent as Agent & { inbox: AgentInbox }).inbox

/** Whether a top-level conversation can take a new turn from a plugin now. A stored one is never revived. */
export function getConversationState(host: AgentRegistry, id: string): ConversationState {
  const agent = host.getAgent(id)
  if (!agent || isSubagent(agent.session)) return 'none'
  const archivedIds = host.ctx.get<{ archivedSessionIds?: readonly string[] }>('workspaceRegistry')?.archivedSessionIds
  if (archivedIds?.includes(id)) return 'archived'
  // An agent is idle while its background subagent works, and between goal rounds.
  if (hasRunningAgent(host, agent) || isGoalRunning(agent)) return 'busy'
  if (!hasModelRequest(agent)) return 'blank'
  const { nextTurn, nextStep } = getInbox(agent)
  return nextTurn.length > 0 || nextStep.some(isPrompt) ? 'queued' : 'ready'
}

/** The tokens that the context of `agent` can grow by before DSH prunes or compacts it; Infinity if unknown. */
export function getTokenHeadroom(agent: Agent): number {
  const { ctx } = agent
  const session = agent.session as Session & { requestHeader(): { config: { maxTokens?: number } } | undefined }
  const route: (ModelRoute & { contextWindow?: number }) | undefined = session.requestContext()
  const meter = ctx.get<{ measure(session: Session): { totalTokens: number } }>('tokenMeter')
  if (!route?.contextWindow || !meter) return Infinity
  // A preset isolates its own compaction service.
  const presets = ctx.get<{ serviceFor(agent: Agent, name: string): CompactionService | undefined }>('agentPresets')
  const { config } = presets?.serviceFor(agent, 'compaction') ?? ctx.get<CompactionService>('compaction') ?? {}
  const override = config?.modelPolicies?.find(
    ({ provider, model }) => provider === route.provider && model === route.model,
  )
  const ratio = override?.thresholdRatio ?? config?.thresholdRatio ?? DEFAULT_THRESHOLD_RATIO
  const headroomTokens = override?.headroomTokens ?? config?.headroomTokens ?? Infinity
  const budgetTokens = route.contextWindow - (session.requestHeader()?.config.maxTokens ?? 0) - headroomTokens
  const thresholdTokens = Math.min(route.contextWindow * ratio, budgetTokens > 0 ? budgetTokens : Infinity)
  return thresholdTokens - meter.measure(session).totalTokens
}

/** The items of the To-dos panel, which DSH empties at the start of each turn. */
export function listTodos({ ctx, session }: Agent): Todo[] {
  type Projections = { snapshot(session: Session, keys: string[]): { values: { todos?: Todo[] | null } } }
  return ctx.get<Projections>('sessionProjections')?.snapshot(session, ['todos']).values.todos ?? []
}

/** Fills the To-dos panel through DSH's own tool, which adds nothing to the model's context. Requires an open turn. */
export async function writeTodos(agent: Agent, todos: readonly Todo[], signal: AbortSignal): Promise<void> {
  type Tool = { execute(input: object, call: { agent: Agent; signal: AbortSignal }): unknown }
  const tools = agent.ctx.get<{ get(name: string, agent: Agent): Tool | undefined }>('tools')
  await tools?.get('todo_write', agent)?.execute({ todos }, { agent, signal })
}

/** Whether `message` in the inbox of `agent` asks for work, unlike a plugin's notice for the running turn. */
export function isWorkRequest(host: { ctx: Context }, agent: Agent, message: Message): boolean {
  const isQueued = getInbox(agent).nextTurn.some(({ id }) => id === message.id)
  return isQueued || getMessageOrigin(host, agent, message) !== 'plugin'
}

/** Calls `listener` when a goal of a top-level conversation is created or resumed. */
export function onGoalStart(listeners: Listeners, listener: (session: Session) => unknown): void {
  listeners.onSessionEvent(['goal/change'], (session, { data }) => {
    if (isSubagent(session)) return undefined
    return ['create', 'resume'].includes((data as { operation: string }).operation) && listener(session)
  })
}

/** Aborts the running turn with its model request, retry delay and tool calls. The inbox is preserved. */
export function abortTurn(agent: Agent, reason: string): void {
  // `fetch` adds a `stack` to an extensible abort reason, and DSH 0.1 then fails to log `turn/end`.
  agent.cancel(Object.freeze({ kind: 'hook', reason }), { keepInbox: true })
}

/**
 * Starts the work that an aborted or failed turn left waiting in the idle `agent`: its inbox and, with `shouldResumeGoal`,
 * the goal that DSH disarmed. The model reads `notice` first.
 */
export async function resumeWork(agent: Agent, notice: Message, shouldResumeGoal: boolean): Promise<void> {
  const inbox = getInbox(agent)
  const hasWork = [...inbox.nextStep, ...inbox.nextTurn].some((message) => isWorkRequest(agent, agent, message))
  if (!hasWork && !shouldResumeGoal) return
  // At index 0, because the last message that a turn claims selects its task.
  inbox.splice('next-step', 0, 0, [notice])
  const goals = agent.ctx.get<GoalService>('goals')
  const goal = shouldResumeGoal ? goals?.get(agent) : undefined
  if (goal?.phase === 'active' && goal.activation !== 'armed')
    goals?.resume(agent, { id: goal.id, revision: goal.revision })
  if (!hasWork) return
  // Only a new message starts DSH's driver. Maintenance defers that start until `trigger` has been removed again.
  await agent.runMaintenance(async () => {
    const trigger = { ...notice, id: crypto.randomUUID() }
    agent.followup(trigger)
    inbox.remove(trigger.id)
  })
}
