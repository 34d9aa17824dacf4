// Terminations: what they say, and how they hold for the rest of a task.
import {
  type Agent,
  countQueuedPrompts,
  getTask,
  getTermination,
  getTurnInfo,
  hasActiveGoal,
  type Host,
  isServingEditor,
  isSubagent,
  isUnattended,
  onTurnEvent,
  printError,
  showInEditor,
  terminateTurn,
} from '@dsh-bridle/core/host'
import { formatQuotation } from './format.ts'
import type { Trigger } from './interventions.ts'
import { id, type LoopGuardSettings } from './settings.ts'
import { getAgentState, type SharedTaskState, type Stop } from './state.ts'
import type { StopStrings } from './stop-strings.ts'
import type { LoopGuardStrings } from './strings.ts'

const ERROR_CODE = 'LOOP_GUARD'
/** After this many terminated firings in a row, a schedule's next firings make no model request. */
const MAX_TERMINATED_FIRING_COUNT = 3
const MAX_LISTED_FILE_COUNT = 10
const MAX_PATH_LENGTH = 200

/** The members of `LoopGuard` that this module uses. */
interface StopContext {
  readonly host: Host<LoopGuardSettings>
  readonly strings: LoopGuardStrings
  readonly stopStrings: StopStrings
  isDisabled(agent: Agent): boolean
  getSharedState(agent: Agent): SharedTaskState
  recordIntervention(agent: Agent, kind: 'termination', trigger: Trigger): void
}

/** The lines that follow the reason. They are computed when the turn ends, since messages queue up until then. */
function formatDetails(guard: StopContext, agent: Agent, stop: Stop): string[] {
  const { stopStrings: strings, host } = guard
  const files = stop.changedFiles.slice(0, MAX_LISTED_FILE_COUNT).map((path) => formatQuotation(path, MAX_PATH_LENGTH))
  const fileLines = files.length > 0 ? [strings.formatChangedFiles(files, stop.changedFiles.length - files.length)] : []
  if (isSubagent(agent.session) || isUnattended(host) || isServingEditor(host)) return fileLines
  const queuedCount = countQueuedPrompts(agent)
  return [
    ...fileLines,
    ...(queuedCount > 0 ? [strings.formatQueuedCount(queuedCount)] : []),
    ...(hasActiveGoal(host, agent) ? [strings.goalResumeHint] : []),
  ]
}

function endTurn(guard: StopContext, agent: Agent, stop: Stop, hasSummary: boolean): void {
  const { strings, stopStrings } = guard
  const { turn } = getAgentState(agent)
  const addDetails = (reason: string) => [reason, ...formatDetails(guard, agent, stop)].join('\n')
  const summary = {
    prompt: strings.formatSummaryPrompt(stop.reason),
    formatFailure: (errorMessage: string) => strings.formatSummaryFailure(stop.reason, errorMessage),
  }
  terminateTurn(agent, {
    reason: stop.reason,
    errorCode: ERROR_CODE,
    summary: hasSummary ? summary : undefined,
    noticeLabels: stopStrings.noticeLabels,
    formatError: addDetails,
    formatFinalMessage: (reason) => (turn.finalMessage = `${turn.reply}\n\n${addDetails(reason)}`.trim()),
  })
}

function createStop(guard: StopContext, agent: Agent, trigger: Trigger, changedFiles: string[] = []): Stop {
  guard.recordIntervention(agent, 'termination', trigger)
  return { reason: guard.strings.formatTermination(trigger), changedFiles, isReported: false }
}

function printSubagentStop(guard: StopContext, agent: Agent, description: string): void {
  const text = guard.stopStrings.formatSubagentStop(agent.session.id, description)
  if (isUnattended(guard.host)) printError(id, text)
  showInEditor(guard.host, agent, `${id}: ${text}`)
}

/** Terminates a stuck agent's turn. This stops a subagent until its parent writes, and a top-level agent's whole task. */
export function stopAgent(guard: StopContext, agent: Agent, trigger: Trigger, hasSummary: boolean): void {
  // These two rules say nothing about the calls that preceded them.
  const isCallLoop = trigger.rule !== 'output-repetition' && trigger.rule !== 'turn-call-limit'
  const stop = createStop(guard, agent, trigger, isCallLoop ? getAgentState(agent).task.detector.getChangedPaths() : [])
  if (isSubagent(agent.session)) {
    getAgentState(agent).task.stop = stop
    printSubagentStop(guard, agent, guard.strings.formatTrigger(trigger))
  } else guard.getSharedState(agent).stop = stop
  endTurn(guard, agent, stop, hasSummary)
}

/** Stops the task of `agent`, unless it is stopped already. `enforceTaskStop` then ends each of its agents' turns. */
export function stopTask(guard: StopContext, agent: Agent, trigger: Trigger): void {
  const task = guard.getSharedState(agent)
  task.stop ??= createStop(guard, agent, trigger)
}

/** Ends the turn with `text` and no model request. The turn's input stays in the history for the next prompt. */
export function skipTurn(agent: Agent, text: string): void {
  terminateTurn(agent, { reason: text, formatFinalMessage: () => text })
}

/** Ends the running turn of `agent` if its task is stopped. Only the top-level agent gets a summary request, once. */
export function enforceTaskStop(guard: StopContext, agent: Agent): void {
  const { task, turn } = getAgentState(agent)
  const stop = task.stop ?? guard.getSharedState(agent).stop
  if (!stop || getTermination(agent) || guard.isDisabled(agent)) return
  if (isSubagent(agent.session)) {
    if (!task.stop) printSubagentStop(guard, agent, guard.stopStrings.taskStopped)
    task.stop = stop
    endTurn(guard, agent, stop, false)
  } else if (!stop.isReported) endTurn(guard, agent, stop, true)
  // The error sets a headless run's exit code, which is that of its last turn, and disarms a goal.
  else if (isUnattended(guard.host) || turn.isGoalRound) endTurn(guard, agent, stop, false)
  // An error would repeat the reason, and leave a prompt that is queued behind this turn waiting.
  else skipTurn(agent, stop.skipMessage ?? guard.stopStrings.resultKept)
}

/** Call before a turn's first step. Counts a schedule's terminated firings, and stops the firing if there were too many. */
export function checkScheduleFiring(guard: StopContext, agent: Agent): void {
  const isFiring = getTask(guard.host, agent).origin === 'schedule' && getTurnInfo(agent.session)?.origin === 'schedule'
  if (!isFiring || guard.isDisabled(agent)) return
  const { schedule } = getAgentState(agent)
  const task = guard.getSharedState(agent)
  schedule.terminatedCount = schedule.latestFiring?.stop ? schedule.terminatedCount + 1 : 0
  schedule.latestFiring = task
  if (schedule.terminatedCount < MAX_TERMINATED_FIRING_COUNT) return
  const trigger: Trigger = { rule: 'schedule-terminations', count: MAX_TERMINATED_FIRING_COUNT }
  if (schedule.terminatedCount === MAX_TERMINATED_FIRING_COUNT) guard.recordIntervention(agent, 'termination', trigger)
  const reason = guard.strings.formatTermination(trigger)
  task.stop = { reason, changedFiles: [], isReported: true, skipMessage: reason }
}

export function registerStopHooks(guard: StopContext): void {
  onTurnEvent(guard.host, ['end'], (session) => {
    const agent = guard.host.getAgent(session.id)
    const stop = agent && getTermination(agent) && guard.getSharedState(agent).stop
    if (stop) stop.isReported = true
  })
}
