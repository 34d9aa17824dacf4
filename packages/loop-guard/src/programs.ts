// Code Mode. The model never sees a program's inner calls, so each program has a detector of its own for them.
import type { Agent, ToolCall } from '@dsh-bridle/core/host'
import type { AllowedCall, LoopDetector } from '@dsh-bridle/core/loops'

/** A gap this long between two calls of a program is a sleep in its code. */
const MIN_SLEEP_GAP_MS = 500

interface RunningProgram {
  readonly verdict: AllowedCall
  /** When its latest inner call ended; unset while one runs. */
  idleStartTime?: number | undefined
}

/** Each agent's running programs, by call id. */
const runningPrograms = new WeakMap<Agent, Map<string, RunningProgram>>()

function findProgram(agent: Agent, call: ToolCall): RunningProgram | undefined {
  return call.parent === undefined ? undefined : runningPrograms.get(agent)?.get(call.rootCallId)
}

export function startProgram(agent: Agent, call: ToolCall, verdict: AllowedCall): void {
  runningPrograms.set(agent, (runningPrograms.get(agent) ?? new Map()).set(call.callId, { verdict }))
}

/** Returns the detector of the program that makes `call`, or `undefined` if `call` is the model's own. */
export function startInnerCall(agent: Agent, call: ToolCall): LoopDetector | undefined {
  const program = findProgram(agent, call)
  if (!program) return undefined
  const detector = program.verdict.getInnerDetector()
  const gapMs = program.idleStartTime === undefined ? 0 : performance.now() - program.idleStartTime
  if (gapMs >= MIN_SLEEP_GAP_MS) detector.recordWait(gapMs)
  program.idleStartTime = undefined
  return detector
}

/** Records the end of a program, or of one of its inner calls. */
export function endCall(agent: Agent, call: ToolCall): void {
  runningPrograms.get(agent)?.delete(call.callId)
  const program = findProgram(agent, call)
  if (program) program.idleStartTime = performance.now()
}
