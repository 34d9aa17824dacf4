// What a parent learns from its subagents, and the rule `identical-subagents` for a workflow's children.
import { getArgument, isFanOutScript, isOrchestrationTool, parseCall } from '@dsh-bridle/core/calls'
import { type Agent, getTermination, isSubagent, type Message, type ToolCall } from '@dsh-bridle/core/host'
import { SubagentSeries } from '@dsh-bridle/core/loops'
import { BoundedMap, hashText } from '@dsh-bridle/core/utils'
import { getResultText } from './format.ts'
import type { LoopGuard } from './guard.ts'
import type { Trigger } from './interventions.ts'
import { getAgentState } from './state.ts'
import { skipTurn } from './stops.ts'

/** The number of distinct prompts that are remembered for one workflow. */
const MAX_SERIES_COUNT = 16

/** A call of a tool that starts subagents from a script, and whose result may omit what they say. */
interface Orchestration {
  call: ToolCall
  /** Absent if the script starts a fixed set of children together. */
  seriesByPrompt?: BoundedMap<SubagentSeries>
  /** The last message of the latest child that was stopped. */
  stopMessage?: string
}

/** Each agent's latest orchestration. It is kept after the call's result, since a workflow may run as a job. */
const orchestrations = new WeakMap<Agent, Orchestration>()
const seriesByChild = new WeakMap<Agent, SubagentSeries>()

function getParent(guard: LoopGuard, { session }: Agent): Agent | undefined {
  const { parentSession } = session.header
  return parentSession && isSubagent(session) ? guard.host.getAgent(parentSession) : undefined
}

/** Call before a subagent's first step. Denies a workflow's child if its predecessors with that prompt made no progress. */
export function checkSubagentStart(guard: LoopGuard, child: Agent, prompt: Message): void {
  const parent = getParent(guard, child)
  const orchestration = parent && orchestrations.get(parent)
  if (!parent || !orchestration?.seriesByPrompt || !guard.isWatched(parent)) return
  const promptHash = hashText(getResultText(prompt.content))
  const series = orchestration.seriesByPrompt.get(promptHash) ?? new SubagentSeries()
  orchestration.seriesByPrompt.set(promptHash, series)
  const count = series.startSubagent(guard.host.settings)
  if (count === undefined) return void seriesByChild.set(child, series)
  const trigger: Trigger = { rule: 'identical-subagents', count }
  const reason = getTermination(parent)?.reason
  orchestration.stopMessage = reason ?? guard.denyCall(parent, { parent: orchestration.call }, trigger)
  skipTurn(child, orchestration.stopMessage)
}

/** A subagent reports in a message, not in its call's result. A report that says something new is progress. */
export async function recordSubagentReport(guard: LoopGuard, agent: Agent, message: Message): Promise<void> {
  // The first block is DSH's header with the child's random id.
  const text = getResultText(message.content.slice(message.content.length > 1 ? 1 : 0))
  const { reports, detector } = getAgentState(agent).task
  const isNew = reports.isNew(text)
  reports.add(text)
  if (!isNew) return
  const verdict = detector.trackIgnoredCall(
    await parseCall('subagent-report', { id: hashText(text) }),
    guard.host.settings,
  )
  if (verdict.kind === 'allow') verdict.finish({ text, isError: false })
}

export function registerSubagentHooks(guard: LoopGuard): void {
  const { host } = guard

  host.registerHook('tools/execute', async (call, next) => {
    if (!call.agent || !isOrchestrationTool(call.name)) return next()
    const isChecked =
      !isFanOutScript(String(getArgument(call.arguments, 'script'))) && !(await guard.isToolIgnored(call.name))
    orchestrations.set(call.agent, { call, seriesByPrompt: isChecked ? new BoundedMap(MAX_SERIES_COUNT) : undefined })
    return next()
  })

  host.registerHook('tools/post-execute', async (call, result, next) => {
    const { agent } = call
    const series = agent && seriesByChild.get(agent)
    series?.recordCall(await parseCall(call.name, call.arguments), {
      text: getResultText(result.content),
      isError: result.isError,
    })
    const decision = await next()
    const orchestration = agent && orchestrations.get(agent)
    if (!agent || orchestration?.call.callId !== call.callId || !orchestration.stopMessage || getTermination(agent))
      return decision
    const notice = host.createNotice(agent, guard.stopStrings.formatChildStop(orchestration.stopMessage))
    return { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), notice] }
  })

  host.onSessionEvent(['turn/end'], (session) => {
    const child = isSubagent(session) ? host.getAgent(session.id) : undefined
    if (!child) return
    const { reply, finalMessage } = getAgentState(child).turn
    seriesByChild.get(child)?.endSubagent(reply, host.settings)
    seriesByChild.delete(child)
    const parent = getParent(guard, child)
    const orchestration = parent && orchestrations.get(parent)
    if (orchestration && finalMessage) orchestration.stopMessage = finalMessage
  })
}
