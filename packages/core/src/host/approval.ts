import type { Language } from '../settings/index.ts'
import type { Agent, Context, PreToolDecision, Session, ToolCall } from './dsh.ts'
import { type EditorHost, showInEditor } from './editor.ts'
import { isSubagent } from './messages.ts'

interface LocalizedHost {
  language: Language
  settings: { language: Language | 'auto' }
}

interface ApprovalService {
  overrideOf?(session: Session): string | undefined
  config?: { policy?: string }
  request(request: object): Promise<string>
}

/**
 * Whether DSH would prompt for an `ask` decision. Under the policy `never` (full access, subagents) it reports that the
 * user rejected the call. `true` does not guarantee a response: a headless run may have no approval listener.
 */
export function canRequestApproval(host: { ctx: Context }, agent: Agent | undefined): boolean {
  const approval = host.ctx.get<ApprovalService>('approval')
  if (!approval || !agent || isSubagent(agent.session)) return false
  return (approval.overrideOf?.(agent.session) ?? approval.config?.policy) !== 'never'
}

/**
 * An `ask` whose prompt gives our reason, followed by that of an `ask` in `downstreamDecision`. With `language: auto`, DSH 0.2's
 * page selects the translation.
 */
export function createAskDecision(
  host: LocalizedHost,
  formatReason: (language: Language) => string,
  downstreamDecision: PreToolDecision,
): Extract<PreToolDecision, { kind: 'ask' }> {
  const { reason, displayReason } = downstreamDecision.kind === 'ask' ? downstreamDecision : {}
  const joinReasons = (language: Language, otherReason: string | undefined) =>
    otherReason ? `${formatReason(language)} ${otherReason}` : formatReason(language)
  const formatDisplayReason = (locale: Language) =>
    joinReasons(
      host.settings.language === 'auto' ? locale : host.language,
      displayReason?.[locale] ?? displayReason?.en ?? reason,
    )
  return {
    ...downstreamDecision,
    kind: 'ask',
    reason: joinReasons(host.language, reason),
    displayReason: { en: formatDisplayReason('en'), zh: formatDisplayReason('zh') },
  }
}

/** Prompts the user during `call`, as DSH's tools do for a sandbox escalation. Returns whether the user approved. */
export async function requestApproval(
  host: LocalizedHost & EditorHost,
  { agent, name, callId, signal }: ToolCall,
  formatReason: (language: Language) => string,
): Promise<boolean> {
  const { reason, displayReason } = createAskDecision(host, formatReason, { kind: 'allow' })
  if (agent) showInEditor(host, agent, formatReason(host.language))
  const request = { agent, toolName: name, callId, reason, displayReason, signal }
  return (await host.ctx.get<ApprovalService>('approval')?.request(request)) === 'allowed-once'
}
