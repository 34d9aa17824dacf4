import { type Agent, type SlashCommand, type CommandReply, getProvider, getTask } from '@dsh-bridle/core/host'
import { getAgentState, resetEscalation } from './state.ts'
import type { LoopGuard } from './guard.ts'
import { readInterventions } from './journal.ts'
import { formatInterventions } from './report.ts'
import { strings } from './strings.ts'

const MAX_LISTED_COUNT = 10

function formatGuardState(guard: LoopGuard, agent: Agent): string {
  const { state } = guard.strings
  if (guard.isDisabled(agent)) return state.off
  const provider = getProvider(agent)
  if (guard.isProviderWatched(provider)) return state.watched
  const providers = guard.host.settings.providers.join(', ')
  return provider === undefined ? state.formatNoProvider(providers) : state.formatOtherProvider(provider, providers)
}

/** One line, unless the task has spent nothing and has no budget. */
function formatSpending(guard: LoopGuard, agent: Agent): string[] {
  const { settings } = guard.host
  const spending = guard.getSharedState(agent).meter.getSpending()
  const hasBudget = settings.maxTokensPerTask > 0 || settings.maxMinutesPerTask > 0
  return hasBudget || spending.elapsedMs > 0 ? [guard.stopStrings.formatSpending(spending, settings)] : []
}

async function formatReport(guard: LoopGuard, agent: Agent): Promise<string> {
  const { host } = guard
  const interventions = await readInterventions(host, MAX_LISTED_COUNT, agent.session.id)
  const report = formatInterventions(formatGuardState(guard, agent), interventions, host.language, host.pages.timeZone)
  return [report, ...formatSpending(guard, agent)].join('\n')
}

async function runCommand(guard: LoopGuard, agent: Agent, input: string): Promise<CommandReply> {
  const subcommand = input.toLowerCase()
  if (!['', 'status', 'on', 'off'].includes(subcommand)) return { kind: 'error', text: guard.strings.usage }
  const state = getAgentState(agent)
  if (subcommand === (state.isDisabled ? 'on' : 'off')) {
    state.isDisabled = !state.isDisabled
    // `off` releases a turn that is being denied, and `on` starts with an empty history.
    resetEscalation(agent, getTask(guard.host, agent))
    guard.getSharedState(agent).stop = undefined
  }
  return { kind: 'success', text: await formatReport(guard, agent) }
}

export function createCommand(guard: LoopGuard): SlashCommand {
  return {
    name: 'loop-guard',
    description: { en: strings.en.commandDescription, zh: strings.zh.commandDescription },
    hint: '[on|off]',
    run: (agent, input) => runCommand(guard, agent, input),
  }
}
