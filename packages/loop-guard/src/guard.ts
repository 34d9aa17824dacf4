import {
  type Agent,
  getProvider,
  getTask,
  type Host,
  matchesProvider,
  getRootAgent,
  type Message,
  type ToolCall,
} from '@dsh-bridle/core/host'
import { createToolMatcher } from '@dsh-bridle/core/calls'
import { type EscalationEvent, type EscalationStep, reduceEscalation } from '@dsh-bridle/core/loops'
import { getAgentState, getSharedTaskState, type SharedTaskState } from './state.ts'
import { type StopStrings, stopStrings } from './stop-strings.ts'
import { stopAgent } from './stops.ts'
import type { LoopGuardSettings } from './settings.ts'
import type { InterventionKind, Trigger } from './interventions.ts'
import { type LoopGuardStrings, strings } from './strings.ts'

/** Shared by the hooks: which agents and tools are watched, and how interventions are recorded. */
export class LoopGuard {
  readonly host: Host<LoopGuardSettings>
  #ignoreMatcher: { globs: readonly string[]; matches: ReturnType<typeof createToolMatcher> } | undefined

  constructor(host: Host<LoopGuardSettings>) {
    this.host = host
  }

  get strings(): LoopGuardStrings {
    return strings[this.host.language]
  }

  get stopStrings(): StopStrings {
    return stopStrings[this.host.language]
  }

  getSharedState(agent: Agent): SharedTaskState {
    return getSharedTaskState(getTask(this.host, agent))
  }

  /** A subagent inherits `isDisabled` from its top-level conversation. */
  isDisabled(agent: Agent): boolean {
    return getAgentState(getRootAgent(this.host, agent)).isDisabled
  }

  isProviderWatched(provider: string | undefined): boolean {
    const { providers } = this.host.settings
    if (providers.length === 0) return true
    if (provider === undefined) return false
    const isMatch = matchesProvider(this.host, providers, provider)
    // The cause may be an entry that matches nothing, which a headless run must report too.
    if (!isMatch) void this.host.checkConfig()
    return isMatch
  }

  isWatched(agent: Agent): boolean {
    if (this.isDisabled(agent)) return false
    const { turn } = getAgentState(agent)
    const { providers } = this.host.settings
    const provider = getProvider(agent)
    if (turn.providerMatch?.providers !== providers || turn.providerMatch.provider !== provider) {
      turn.providerMatch = { provider, providers, isMatch: this.isProviderWatched(provider) }
    }
    return turn.providerMatch.isMatch
  }

  async isToolIgnored(tool: string): Promise<boolean> {
    const globs = this.host.settings.ignoreTools
    if (this.#ignoreMatcher?.globs !== globs) this.#ignoreMatcher = { globs, matches: createToolMatcher(globs) }
    return (await this.#ignoreMatcher.matches)(tool)
  }

  /** Appends the intervention to the journal. */
  recordIntervention(agent: Agent, kind: InterventionKind, { rule, ...fields }: Trigger, details = {}): void {
    this.host.recordEntry(agent, { kind, rule, fields: { ...fields, ...details } })
  }

  /** Records a reminder and returns its notice. */
  createReminder(agent: Agent, trigger: Trigger): Message {
    this.recordIntervention(agent, 'reminder', trigger)
    return this.host.createNotice(agent, this.strings.formatReminder(trigger), this.strings.formatTrigger(trigger))
  }

  advanceEscalation(agent: Agent, event: EscalationEvent): EscalationStep {
    const { task } = getAgentState(agent)
    const step = reduceEscalation(task.escalation, event, this.host.settings)
    task.escalation = step.state
    return step
  }

  /** Counts a denial of `call`, terminates the turn at `maxDenials`, and returns the text for the model. */
  denyCall(agent: Agent, call: Pick<ToolCall, 'parent'>, trigger: Trigger): string {
    const { action, remainingDenials } = this.advanceEscalation(agent, {
      type: 'denial',
      isInProgram: call.parent !== undefined,
    })
    if (action !== 'none') this.recordIntervention(agent, 'denial', trigger)
    if (action === 'terminate') this.terminateTurn(agent, trigger)
    return this.strings.formatDenial(trigger, remainingDenials)
  }

  /** Ends the turn of a stuck `agent`; see `stopAgent`. */
  terminateTurn(agent: Agent, trigger: Trigger, { hasSummary = true } = {}): void {
    stopAgent(this, agent, trigger, hasSummary)
  }
}
