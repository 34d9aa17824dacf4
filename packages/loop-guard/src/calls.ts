import {
  type Agent,
  isFromPlugin,
  cancelUntrackedProgram,
  getTermination,
  type PostToolDecision,
  type ToolCall,
  type ToolResult,
} from '@dsh-bridle/core/host'
import { parseCall } from '@dsh-bridle/core/calls'
import { type AllowedCall, areRemindersEnabled } from '@dsh-bridle/core/loops'
import { endCall, startInnerCall, startProgram } from './programs.ts'
import { getAgentState } from './state.ts'
import type { LoopGuard } from './guard.ts'
import { formatCallLabel, getResultText } from './format.ts'

/** A checked call. A denied call also reaches the later hooks, where `denial` keeps it from counting as a result. */
interface LoopCallState {
  denial?: string
  isIgnored?: boolean
  /** Set from the call's start until its result is recorded. */
  running?: { verdict: AllowedCall; startTime: number } | undefined
}

const callStates = new WeakMap<ToolCall, LoopCallState>()

async function checkCall(guard: LoopGuard, agent: Agent, call: ToolCall): Promise<LoopCallState> {
  const parsedCall = guard.isWatched(agent) ? await parseCall(call.name, call.arguments) : undefined
  const isIgnored = await guard.isToolIgnored(call.name)
  const termination = getTermination(agent)
  if (termination) {
    cancelUntrackedProgram(agent, call, termination.reason)
    return { denial: guard.strings.formatTerminationDenial(termination.reason) }
  }
  if (!parsedCall) return {}
  const detector = startInnerCall(agent, call) ?? getAgentState(agent).task.detector
  const verdict = detector[isIgnored ? 'trackIgnoredCall' : 'checkCall'](parsedCall, guard.host.settings)
  if (verdict.kind === 'deny')
    return { denial: guard.denyCall(agent, call, { ...verdict.violation, call: formatCallLabel(call) }) }
  if (parsedCall.toolClass.effect === 'code') startProgram(agent, call, verdict)
  return { running: { verdict, startTime: performance.now() }, isIgnored }
}

/** Counts a call's result, and returns the reminder that is due, if any. An aborted call has no `result`. */
function recordResult(
  guard: LoopGuard,
  agent: Agent,
  call: ToolCall,
  callState: LoopCallState,
  result?: Omit<ToolResult, 'value'>,
) {
  const { running } = callState
  if (!running) return undefined
  callState.running = undefined
  endCall(agent, call)
  const violation = running.verdict.finish(
    result && {
      text: getResultText(result.content),
      isError: result.isError,
      durationMs: performance.now() - running.startTime,
      callId: call.callId,
    },
  )
  return violation && guard.createReminder(agent, { ...violation, call: formatCallLabel(call) })
}

/** Counts a call that has missed a hook. It is too late to deny it, so the model is told in a message. */
async function recordMissedCall(
  guard: LoopGuard,
  agent: Agent,
  call: ToolCall,
  existingState: LoopCallState | undefined,
  result: ToolResult,
) {
  const callState = existingState ?? (await checkCall(guard, agent, call))
  const denialNotice =
    callState.denial && !getTermination(agent) ? guard.host.createNotice(agent, callState.denial) : undefined
  const message = denialNotice ?? recordResult(guard, agent, call, callState, result)
  if (message) agent.inject(message)
}

function removeHostReminder(decision: PostToolDecision): PostToolDecision {
  const additionalContexts = decision.additionalContexts?.filter(
    ({ source }) => !isFromPlugin('repeat-tool-reminder', source),
  )
  return additionalContexts ? { ...decision, additionalContexts } : decision
}

/** Both hooks are prepended, so they see the calls that other plugins deny and the reminders that those add. */
export function registerCallHooks(guard: LoopGuard): void {
  const { host } = guard

  host.registerHook(
    'tools/pre-execute',
    async (call, next) => {
      if (!call.agent) return next()
      const callState = await checkCall(guard, call.agent, call)
      callStates.set(call, callState)
      return callState.denial ? { kind: 'deny', reason: callState.denial } : next()
    },
    { prepend: true },
  )

  host.registerHook(
    'tools/post-execute',
    async (call, result, next) => {
      const innerDecision = await next()
      const callState = callStates.get(call)
      if (!call.agent || !callState) return innerDecision
      const replacesHostReminder =
        callState.denial !== undefined || (callState.isIgnored === false && areRemindersEnabled(host.settings))
      const decision = replacesHostReminder ? removeHostReminder(innerDecision) : innerDecision
      const visibleResult = decision.kind === 'block' ? { isError: true, content: decision.feedback } : result
      const reminder = recordResult(guard, call.agent, call, callState, visibleResult)
      return reminder
        ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), reminder] }
        : decision
    },
    { prepend: true },
  )

  // Some calls miss a hook: a direct call in Code Mode, or one that an outer listener denied or failed on.
  host.on('tools/result', (call, result) => {
    const callState = callStates.get(call)
    if (!call.agent || (callState && !callState.running)) return
    if (call.signal.aborted) return void (callState && recordResult(guard, call.agent, call, callState))
    return recordMissedCall(guard, call.agent, call, callState, result)
  })
}
