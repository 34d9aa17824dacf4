// A task is all the work that one prompt starts: its turns, subagents and goal rounds, and the turns that its jobs start.
// A turn that a schedule or a plugin starts is a task of its own, with the jobs and subagents that it starts.
import { BoundedMap, getNestedValue } from '../utils/index.ts'
import type { Agent, Context, Message, Session } from './dsh.ts'
import type { Listeners } from './listeners.ts'
import { isFromPlugin, isSubagent } from './messages.ts'

/** In order of precedence: a turn that starts with several messages has the origin that is listed first. */
const TURN_ORIGINS = [
  'human',
  /** A prompt in an unattended profile. */
  'script',
  /** A subagent's prompt, or a later message from its parent. */
  'parent',
  /** The first round after the user resumed a goal. */
  'goal-resume',
  'goal-round',
  'schedule',
  /** A subagent's message or completion. */
  'subagent',
  'job',
  'plugin',
] as const

export type TurnOrigin = (typeof TURN_ORIGINS)[number]

/** Compared by identity: key a `WeakMap` on it. Each plugin has its own instances, and they outlive a config reload. */
export interface Task {
  /** The session id of the top-level conversation. */
  readonly conversationId: string
  /** Milliseconds since the epoch. */
  readonly startedAt: number
  /** `prompt` includes a goal that the user created or resumed. */
  readonly origin: 'prompt' | 'schedule' | 'plugin'
}

export interface TurnInfo {
  readonly number: number
  readonly origin: TurnOrigin
  /** Whether a human message started the turn or joined it in a later step. */
  readonly hasHumanMessage: boolean
}

interface TaskHost extends Pick<Listeners, 'ctx' | 'on' | 'onSessionEvent'> {
  getAgent(sessionId: string): Agent | undefined
}

/** The source kinds of a prompt, of a late answer to a timed question (0.2), and of the retry control (0.2). */
const PROMPT_SOURCE_KINDS = new Set(['user', 'user-question-reply', 'retry'])
/** `agent-message` (0.2) is sent in both directions; the others are 0.1's, apart from `subagent-settled`. */
const AGENT_SOURCE_KINDS = new Set(['agent-message', 'coordinator', 'subagent-report', 'subagent-settled'])
/** Provided by the profile `headless`, and by `sdk` and `sdk-minimal`. */
const UNATTENDED_SERVICES = ['headlessStartup', 'sdkAppStartup']

const MAX_OWNER_COUNT = 1000
/** A job's notice starts with "background job <id>". */
const JOB_ID_PATTERN = /\bjob (\S+)/

const tasks = new WeakMap<Session, Task>()
/** Each conversation's latest task with the origin `prompt`, and the task of each job and subagent started since. */
const promptTasks = new WeakMap<Session, { task: Task; owners: BoundedMap<Task, string> }>()
const turns = new WeakMap<Session, TurnInfo>()
/** The turns whose first step has started, so that `origin` is final. */
const startedTurnNumbers = new WeakMap<Session, number>()
/** The user's goal operation that no goal round has followed yet. */
const pendingGoalOperations = new WeakMap<Session, 'create' | 'resume'>()

/** Whether a script drives this DSH process. The result is valid only after start-up; see `onStartupComplete`. */
export function isUnattended(host: { ctx: Context }): boolean {
  return UNATTENDED_SERVICES.some((name) => host.ctx.get(name) !== undefined)
}

/** Whether `message` is a request to its agent: from a human, a script or a parent. A retry's `content` is empty. */
export function isPrompt(message: Message): boolean {
  return PROMPT_SOURCE_KINDS.has(message.source.kind)
}

export function getMessageOrigin(host: { ctx: Context }, { session }: Agent, message: Message): TurnOrigin {
  const { source } = message
  if (isPrompt(message)) {
    if (isSubagent(session)) return 'parent'
    return isUnattended(host) ? 'script' : 'human'
  }
  if (AGENT_SOURCE_KINDS.has(source.kind)) {
    return isSubagent(session) && source.senderSessionId === session.header.parentSession ? 'parent' : 'subagent'
  }
  if (source.kind === 'goal') return pendingGoalOperations.get(session) === 'resume' ? 'goal-resume' : 'goal-round'
  if (isFromPlugin('schedule', source)) return 'schedule'
  return isFromPlugin('tool-jobs', source) ? 'job' : 'plugin'
}

/** Whether a person wrote `message`. DSH gives a script's prompt and a subagent's prompt the same source. */
export function isHumanMessage(host: { ctx: Context }, agent: Agent, message: Message): boolean {
  return getMessageOrigin(host, agent, message) === 'human'
}

function startTask(session: Session, origin: Task['origin'] = 'prompt'): Task {
  const task = { conversationId: session.id, startedAt: Date.now(), origin }
  tasks.set(session, task)
  if (origin === 'prompt') promptTasks.set(session, { task, owners: new BoundedMap(MAX_OWNER_COUNT) })
  return task
}

/** Assigns a subagent to its parent's current task. Returns `undefined` if `session` has no live parent. */
function inheritTask(host: TaskHost, session: Session): Task | undefined {
  const { parentSession } = session.header
  const parent = parentSession && isSubagent(session) ? host.getAgent(parentSession) : undefined
  if (!parent) return undefined
  const task = getTask(host, parent)
  tasks.set(session, task)
  promptTasks.get(parent.session)?.owners.set(session.id, task)
  return task
}

/**
 * The task that `agent` works for. A subagent keeps the task that started it, even after the conversation has started
 * another, until its parent sends it a message. Work that predates `trackTasks` gets a task at the first call.
 */
export function getTask(host: TaskHost, { session }: Agent): Task {
  return tasks.get(session) ?? inheritTask(host, session) ?? startTask(session)
}

/** The running or latest turn of `session`; `undefined` if it has claimed no message since `trackTasks`. */
export function getTurnInfo(session: Session): TurnInfo | undefined {
  return turns.get(session)
}

const isPromptTurn = (session: Session) => ['human', 'script'].includes(turns.get(session)?.origin ?? '')

/** Assigns a top-level turn that no prompt started to a task. DSH claims the message that woke the agent last. */
function selectTask(session: Session, { source, content }: Message, origin: TurnOrigin): void {
  const promptTask = promptTasks.get(session)
  if (!promptTask) startTask(session)
  if (origin === 'schedule' || origin === 'plugin') startTask(session, origin)
  else if (promptTask) {
    const senderId = origin === 'job' ? JOB_ID_PATTERN.exec(content[0]?.text ?? '')?.[1] : source.senderSessionId
    tasks.set(session, promptTask.owners.get(senderId ?? '') ?? promptTask.task)
  }
}

function recordClaim(session: Session, turnNumber: number, origin: TurnOrigin): void {
  const latestTurn = turns.get(session)
  const turn = latestTurn?.number === turnNumber ? latestTurn : { number: turnNumber, origin, hasHumanMessage: false }
  const replacesOrigin =
    startedTurnNumbers.get(session) !== turnNumber && TURN_ORIGINS.indexOf(origin) < TURN_ORIGINS.indexOf(turn.origin)
  turns.set(session, {
    number: turnNumber,
    origin: replacesOrigin ? origin : turn.origin,
    hasHumanMessage: turn.hasHumanMessage || origin === 'human',
  })
}

/**
 * Maintains `getTask` and `getTurnInfo`; both are current by `agent/pre-step`. A task starts when a top-level agent
 * claims a prompt, or the first round of a goal that the user created or resumed. A job's or a subagent's
 * turn continues the task that started it, or the user's task if they have written since.
 */
export function trackTasks(host: TaskHost): void {
  host.on('agent/inbox/inserted', ({ agent, message }) => {
    if (getMessageOrigin(host, agent, message) === 'parent') inheritTask(host, agent.session)
  })

  host.on('agent/inbox/claimed', ({ agent, message, turn }) => {
    const { session } = agent
    const origin = getMessageOrigin(host, agent, message)
    recordClaim(session, turn, origin)
    const startsGoal = message.source.kind === 'goal' && pendingGoalOperations.delete(session)
    if (startsGoal || origin === 'human' || origin === 'script') startTask(session)
    else if (!isSubagent(session) && startedTurnNumbers.get(session) !== turn && !isPromptTurn(session))
      selectTask(session, message, origin)
  })

  host.on('tools/result', ({ agent }, { value }) => {
    const jobId = getNestedValue(value, 'jobId')
    if (agent && typeof jobId === 'string') promptTasks.get(agent.session)?.owners.set(jobId, getTask(host, agent))
  })

  host.onSessionEvent(['turn/start', 'step/start', 'goal/change'], (session, { type, data }) => {
    if (type === 'turn/start' && turns.get(session)?.number !== (data as { turn: number }).turn) turns.delete(session)
    if (type === 'step/start') startedTurnNumbers.set(session, (data as { turn: number }).turn)
    if (type !== 'goal/change') return
    const { operation } = data as { operation: string }
    // DSH resumes a goal only on human input. A goal that is created during a turn belongs to that turn's task.
    if (operation === 'resume' || (operation === 'create' && host.getAgent(session.id)?.status !== 'running')) {
      pendingGoalOperations.set(session, operation)
    }
  })
}
