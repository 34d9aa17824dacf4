// Decides whether a wake is sent, and where. No function here changes its arguments.
import type { DeliveryState } from './alert-schedule.ts'
import type { Alert } from './alerts.ts'
import { findClosedGate, type Gate, type GateContext } from './gates.ts'
import { getMaxTickGapMs } from './monitoring.ts'
import {
  type ConversationState,
  type FallbackReason,
  findFallbackReason,
  type RouteContext,
  type RouteSettings,
} from './route.ts'
import type { WakeState } from './state.ts'

export type SkipReason =
  | { reason: Gate | 'settings' | 'disabled' | 'declined' | 'alertUnsent' | 'elsewhere' | 'busy' }
  | { reason: 'storage'; cause: string }
  | { reason: 'nowhere'; fallbackReason: FallbackReason }

export type SkipVerdict = { kind: 'skip' } & SkipReason
export type DeliveryRoute = { kind: 'conversation' } | { kind: 'notification'; fallbackReason: FallbackReason }
export type WakeVerdict = DeliveryRoute | SkipVerdict

export type TrackedAlert = Alert & { deliveryState: DeliveryState }

/** Read-only facts about one DSH process. */
export interface ProcessFacts {
  readonly pid: number
  readonly settings: RouteSettings & { enabled: boolean; notify: boolean; tickSeconds: number }
  readonly hasInvalidSettings: boolean
  readonly page: { presence: RouteContext['presence'] }
  isProcessRunning(pid: number): boolean
  getConversationState(id: string): ConversationState
  hasUserInput(id: string): boolean
  getTokenHeadroom(id: string): number
}

/** The lease of `facts.pid` on the conversation, valid for two maximum tick gaps. */
export function createLease(facts: ProcessFacts, now: number): NonNullable<WakeState['holder']> {
  return { pid: facts.pid, until: now + 2 * getMaxTickGapMs(facts.settings.tickSeconds) }
}

/** Returns the lease holder at `now`. After start-up or sleep, the current holder gets one tick gap to renew. */
export function resolveHolder({ state, now, monitoringStartTime }: GateContext, facts: ProcessFacts) {
  const { holder, conversation } = state
  if (holder && holder.pid !== facts.pid) {
    const expiresAt = Math.max(holder.until, monitoringStartTime + getMaxTickGapMs(facts.settings.tickSeconds))
    if (now < expiresAt && facts.isProcessRunning(holder.pid)) return holder
  }
  return conversation && facts.getConversationState(conversation.id) !== 'none' ? createLease(facts, now) : null
}

export function findDisabledVerdict(facts: ProcessFacts): SkipVerdict | undefined {
  if (facts.hasInvalidSettings) return { kind: 'skip', reason: 'settings' }
  return facts.settings.enabled ? undefined : { kind: 'skip', reason: 'disabled' }
}

/** The route to conversation `id`. A busy conversation blocks every route. The default `history` is a manual wake's. */
export function chooseRoute(
  facts: ProcessFacts,
  id: string | undefined,
  history: Pick<RouteContext, 'conversationIdleMs' | 'failures'> = { conversationIdleMs: 0, failures: 0 },
): WakeVerdict {
  const conversation = id === undefined ? 'none' : facts.getConversationState(id)
  if (conversation === 'busy') return { kind: 'skip', reason: 'busy' }
  const isReady = id !== undefined && conversation === 'ready'
  const hasUserInput = isReady && facts.hasUserInput(id)
  const tokenHeadroom = isReady ? facts.getTokenHeadroom(id) : Infinity
  const fallbackReason = findFallbackReason(
    { ...history, conversation, presence: facts.page.presence, hasUserInput, tokenHeadroom },
    facts.settings,
  )
  if (fallbackReason === undefined) return { kind: 'conversation' }
  return facts.settings.notify
    ? { kind: 'notification', fallbackReason }
    : { kind: 'skip', reason: 'nowhere', fallbackReason }
}

/** The route that a scheduled wake would take, ignoring the gates. */
export function chooseScheduledRoute(context: GateContext, facts: ProcessFacts): WakeVerdict {
  const { conversation, failures } = context.state
  const holder = resolveHolder(context, facts)
  if (holder && holder.pid !== facts.pid) return { kind: 'skip', reason: 'elsewhere' }
  const conversationIdleMs = context.now - (conversation?.usedAt ?? context.now)
  return chooseRoute(facts, conversation?.id, { conversationIdleMs, failures })
}

export function hasUnsentAlert(alerts: readonly TrackedAlert[]): boolean {
  return alerts.some(({ deliveryState }) => deliveryState === 'unsent')
}

/** Whether the model declined a wake and no alert has occurred since. `alerts` are newest first. */
function isDeclineInEffect({ decline }: WakeState, [latestAlert]: readonly Alert[]): boolean {
  return decline !== null && (latestAlert === undefined || latestAlert.id === decline.latestAlertId)
}

/** The verdict on a scheduled wake. `alerts` are those of all conversations, newest first. */
export function evaluateWake(context: GateContext, facts: ProcessFacts, alerts: readonly TrackedAlert[]): WakeVerdict {
  const disabledVerdict = findDisabledVerdict(facts)
  if (disabledVerdict) return disabledVerdict
  const gate = findClosedGate(context)
  if (gate !== 'paused' && isDeclineInEffect(context.state, alerts)) return { kind: 'skip', reason: 'declined' }
  if (gate) return { kind: 'skip', reason: gate }
  return hasUnsentAlert(alerts) ? { kind: 'skip', reason: 'alertUnsent' } : chooseScheduledRoute(context, facts)
}
