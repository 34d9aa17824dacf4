import { type Agent, clearTermination, type Task } from '@dsh-bridle/core/host'
import { GoalTracker, INITIAL_ESCALATION, LoopDetector, TextHistory } from '@dsh-bridle/core/loops'
import type { Trigger } from './interventions.ts'
import { SpendingMeter } from './spending.ts'

export interface Stop {
  readonly reason: string
  readonly changedFiles: readonly string[]
  /** Whether a top-level turn has ended with `reason`. */
  isReported: boolean
  /** The only message of a later turn, in place of the default one. */
  readonly skipMessage?: string
}

/** The state that all agents of one task share. */
export class SharedTaskState {
  readonly meter = new SpendingMeter()
  readonly runningAgents = new Set<Agent>()
  /** Cancels the timer of `maxMinutesPerTask`. */
  cancelTimer: (() => void) | undefined
  stop: Stop | undefined
}

/** One agent's history in one task. */
export class TaskState {
  readonly detector = new LoopDetector()
  readonly goal = new GoalTracker()
  /** The subagents' reports. */
  readonly reports = new TextHistory()
  readonly remindedBudgets = new Set<Trigger['rule']>()
  escalation = INITIAL_ESCALATION
  /** Set for a subagent only. A top-level agent's stop is in `SharedTaskState`. */
  stop: Stop | undefined
  /** The reminder that the goal's next round starts with. */
  goalReminder: Trigger | undefined
}

export class TurnState {
  readonly number: number
  isGoalRound = false
  /** Whether the model's latest message was cut, so that this one is its retry. */
  isRetrying = false
  /** Whether that cut may have hit real data, which the retry can confirm. */
  isCutConfirmable = false
  /** The ids of the latest message's cut calls, which must not run. */
  cutCallIds: readonly string[] = []
  /** The start of the model's latest text. */
  reply = ''
  /** The last message of a subagent's terminated turn. */
  finalMessage: string | undefined
  /** Caches the match against `providers`, which can read the profile from disk. */
  providerMatch: { provider: string | undefined; providers: readonly string[]; isMatch: boolean } | undefined

  constructor(number: number) {
    this.number = number
  }
}

/** One agent's state. It is stored at module level, so it outlives a config reload. */
class LoopAgentState {
  isDisabled = false
  /** The state for the running or latest turn's task. */
  task = new TaskState()
  readonly taskStates = new WeakMap<Task, TaskState>()
  /** The task whose clock this agent keeps running. */
  runningTask: SharedTaskState | undefined
  /** The latest firing since the user wrote, and the number of terminated firings in a row before it. */
  schedule: { latestFiring?: SharedTaskState; terminatedCount: number } = { terminatedCount: 0 }
  turn = new TurnState(0)
  /** The user's latest message, which may ask for repetition. */
  request = ''
}

const agentStates = new WeakMap<Agent, LoopAgentState>()

const sharedStates = new WeakMap<Task, SharedTaskState>()

export function getSharedTaskState(task: Task): SharedTaskState {
  const state = sharedStates.get(task) ?? new SharedTaskState()
  sharedStates.set(task, state)
  return state
}

export function getAgentState(agent: Agent): LoopAgentState {
  const state = agentStates.get(agent) ?? new LoopAgentState()
  agentStates.set(agent, state)
  return state
}

/** Clears the call history, the escalation, `isRetrying` and any termination of `agent`. */
export function resetEscalation(agent: Agent, task: Task): void {
  const state = getAgentState(agent)
  state.task = new TaskState()
  state.taskStates.set(task, state.task)
  state.schedule = { terminatedCount: 0 }
  state.turn.isRetrying = false
  clearTermination(agent)
}
