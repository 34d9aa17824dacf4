import { type CallFootprint, classifyTool, getCallFootprint } from '@dsh-bridle/core/calls'
import {
  type Agent,
  canRequestApproval,
  createAskDecision,
  createShellEnvironment,
  createWorkspace,
  getTask,
  type Host,
  isMovedToBackground,
  isRejectedAsUnread,
  type Message,
  type PostToolDecision,
  type PreToolDecision,
  ShellResetError,
  showInEditor,
  type ToolCall,
  type ToolResult,
  updateShellDirectory,
} from '@dsh-bridle/core/host'
import type { BackupStore } from './backups/store.ts'
import { type CallCheckResult, checkCall, computeDigest, type ViolationReport } from './check-call.ts'
import { createJournalEntries } from './journal.ts'
import { formatApprovalPrompt, formatDenialMessage, formatEditorNotice, formatOutcomeNotice } from './messages.ts'
import { offerRejectedVersions, recordOverride } from './overrides.ts'
import { RetryTracker } from './retries.ts'
import { runSummary } from './run-summary.ts'
import type { EditGuardSettings } from './settings.ts'
import { STRINGS } from './strings.ts'
import { type CallPlan, CallTracker, ReservationError } from './tracking/call-tracker.ts'
import { type ChangeOutcome, type TrackingContext } from './tracking/change-handler.ts'
import type { ActiveCall } from './tracking/conversation.ts'
import { createLimitVerdict, createViolation, isNonOverridable } from './violations.ts'

/** The maximum number of denials reported after one `run_code` program. */
const MAX_UNREPORTED_DENIAL_COUNT = 10

interface AgentEditState {
  readonly retries: RetryTracker
  /** Denials thrown into a running `run_code` program, which may catch them, by retry key. */
  readonly unreportedDenials: Map<string, { text: string; isOverridable: boolean }>
  /** The calls with a pending approval request, by `callId`. */
  readonly pendingApprovals: Map<string, EditCallState>
}

/** The state of a call between `tools/pre-execute` and `tools/post-execute`. */
interface EditCallState {
  readonly footprint: CallFootprint
  checkResult: CallCheckResult
  /** The rules have seen every change that the call can make. */
  isFullyChecked: boolean
  /** Set if the call may write and its conversation has a workspace. */
  readonly tracking?: { readonly context: TrackingContext; readonly plan: CallPlan } | undefined
  /** The call waits for the user, so the files at risk may change before it runs. */
  isPlanStale?: boolean
  /** DSH's outcome of the approval request. */
  approvalOutcome?: string
  /** Set when the call is executed. */
  outcomes?: ChangeOutcome[]
}

// Module scope preserves both maps across a config reload.
const agentStates = new WeakMap<Agent, AgentEditState>()
const callStates = new WeakMap<ToolCall, EditCallState>()

function getAgentState(agent: Agent | undefined): AgentEditState {
  const existingState = agent && agentStates.get(agent)
  const state = existingState ?? {
    retries: new RetryTracker(),
    unreportedDenials: new Map(),
    pendingApprovals: new Map(),
  }
  if (agent && !existingState) agentStates.set(agent, state)
  return state
}

const createErrorContent = (text: string) => [{ type: 'text', text: `Error: ${text}` }]
const getOverrideOutcome = ({ approvalOutcome }: EditCallState) =>
  approvalOutcome === undefined ? 'confirmed' : 'approved'

/** Checks a call, handles its override by retry or approval, and tells the model what tracking found. */
export class EditGuard {
  readonly #host: Host<EditGuardSettings>
  readonly #callTracker: CallTracker

  constructor(host: Host<EditGuardSettings>, backupStore: BackupStore) {
    this.#host = host
    this.#callTracker = new CallTracker(host, backupStore)
  }

  onStepStart(agent: Agent): void {
    agentStates.get(agent)?.retries.advanceStep()
  }

  /** Backs up what background processes have changed, and returns the notices for `agent`. */
  async checkBackgroundWork(agent: Agent): Promise<Message[]> {
    return this.#reportOutcomes(agent, await this.#callTracker.checkBackgroundWork(agent)).map((text) =>
      this.#host.createNotice(agent, text),
    )
  }

  /** `otherDecision` is the decision of the other plugins; their denial takes precedence. */
  async onPreExecute(call: ToolCall, otherDecision: PreToolDecision): Promise<PreToolDecision> {
    if (otherDecision.kind !== 'allow' && otherDecision.kind !== 'ask') return otherDecision
    const host = this.#host
    let callState: EditCallState
    try {
      callState = await this.#analyzeCall(call)
    } catch (error) {
      // The command assumes the exited shell's working directory, so DSH would not have executed it either.
      if (error instanceof ShellResetError) return { kind: 'deny', reason: error.message }
      throw error
    }
    callStates.set(call, callState)
    callState.isPlanStale = otherDecision.kind === 'ask'
    const { report } = callState.checkResult
    if (!report) return otherDecision

    const state = getAgentState(call.agent)
    if (this.#isOverridable(call, report) && state.retries.isRetryAllowed(this.#getRetryKey(report)))
      return otherDecision
    if (host.settings.mode === 'deny' || !canRequestApproval(host, call.agent))
      return { kind: 'deny', reason: this.#denyCall(call, callState, report) }
    const file = callState.footprint.mayWrite ? undefined : report.violations[0]?.file
    if (file && call.name !== 'apply_patch' && (await isRejectedAsUnread(host, call, file))) {
      // There is nothing to approve. If the write happens after all, tracking checks it on disk.
      Object.assign(callState, { checkResult: {}, isFullyChecked: false })
      return otherDecision
    }
    callState.isPlanStale = true
    state.pendingApprovals.set(call.callId, callState)
    if (call.agent) showInEditor(host, call.agent, formatApprovalPrompt(report, host.language))
    return createAskDecision(host, (language) => formatApprovalPrompt(report, language), otherDecision)
  }

  async #analyzeCall(call: ToolCall): Promise<EditCallState> {
    const host = this.#host
    const { agent, name } = call
    const workspace = createWorkspace(host, call)
    const shell = createShellEnvironment(host, call, workspace)
    const footprint = await getCallFootprint(name, call.arguments, shell)
    const isFileTool = classifyTool(name, call.arguments).effect === 'changes'
    const mayWrite = footprint.mayWrite || isFileTool
    const context =
      agent && (mayWrite || footprint.namedPaths.length > 0) ? await this.#callTracker.getContext(agent) : undefined
    if (!mayWrite) {
      context?.conversation.queueNames(footprint.namedPaths, context.location.directory)
      return { footprint, checkResult: {}, isFullyChecked: true }
    }

    const history = context?.conversation.createHistory(getTask(host, context.agent))
    let checkResult = await checkCall(call, workspace, host.settings, shell, history)
    if (!context) return { footprint, checkResult, isFullyChecked: isFileTool }
    const violations = [...(checkResult.report?.violations ?? []), ...(checkResult.notices ?? [])]
    const violatedPaths = violations.flatMap(({ file }) => file?.realPath ?? [])
    const fullFootprint = { ...footprint, namedPaths: [...violatedPaths, ...footprint.namedPaths] }
    const plan = await this.#callTracker.planCall(context, fullFootprint)
    if (plan.exceededLimit) {
      const { limit, max } = plan.exceededLimit
      const { violations: deniedViolations = [], digest = computeDigest(call) } = checkResult.report ?? {}
      const violation = createViolation(name, createLimitVerdict(limit, max), undefined, true)
      checkResult = { ...checkResult, report: { violations: [...deniedViolations, violation], digest } }
    }
    return { footprint: fullFootprint, checkResult, isFullyChecked: isFileTool, tracking: { context, plan } }
  }

  onApprovalOutcome(agent: Agent, callId: string | undefined, approvalOutcome: string): void {
    const callState = agentStates.get(agent)?.pendingApprovals.get(callId ?? '')
    if (callState) callState.approvalOutcome ??= approvalOutcome
  }

  /** Runs `execute`, the tool itself, with tracking. Cancels `call` if a known loss cannot be backed up. */
  async onExecute(call: ToolCall, execute: () => Promise<ToolResult>): Promise<ToolResult> {
    const callState = callStates.get(call)
    if (!callState?.tracking) return execute()
    const {
      footprint,
      checkResult,
      isFullyChecked,
      tracking: { context },
    } = callState
    const plan = callState.isPlanStale ? await this.#callTracker.planCall(context, footprint) : callState.tracking.plan
    const activeCall: ActiveCall = {
      call,
      footprint,
      checkResult,
      isFullyChecked,
      overrideOutcome: checkResult.report && getOverrideOutcome(callState),
      namedPaths: plan.namedPaths,
      reservedBackups: new Map(),
    }
    callState.outcomes = []
    try {
      await this.#callTracker.trackCall(context, activeCall, plan, callState.outcomes, async () =>
        isMovedToBackground(await execute()),
      )
    } catch (error) {
      if (!(error instanceof ReservationError)) throw error
      const message = STRINGS[this.#host.language].backupFailed(error.path, error.message)
      return { isError: true, content: createErrorContent(message), error: { message } }
    }
    // `registerHook` runs the downstream listeners once, so this returns the same result.
    return execute()
  }

  /** Adds the denial reason and the tracking and denial notices to `decision`. */
  async onPostExecute(call: ToolCall, result: ToolResult, decision: PostToolDecision): Promise<PostToolDecision> {
    const { agent } = call
    const callState = callStates.get(call)
    callStates.delete(call)
    if (!agent) return decision
    if (classifyTool(call.name, call.arguments).effect === 'shell')
      updateShellDirectory(call, result, callState?.footprint.mayChangeDirectory ?? true)
    const state = getAgentState(agent)
    state.pendingApprovals.delete(call.callId)

    const finalDecision = callState ? this.#restoreDenialReason(call, callState, decision) : decision
    if (callState) this.#completeOverride(agent, callState, result)
    const { tracking, outcomes = [] } = callState ?? {}
    const finalOutcomes = tracking
      ? await offerRejectedVersions(this.#host, this.#callTracker, tracking.context, call, outcomes)
      : outcomes
    const texts = [
      ...this.#reportOutcomes(agent, finalOutcomes),
      ...(call.parent === undefined ? drainUnreportedDenials(state, result) : []),
    ]
    if (texts.length === 0) return finalDecision
    const notices = texts.map((text) => this.#host.createNotice(agent, text))
    return { ...finalDecision, additionalContexts: [...(finalDecision.additionalContexts ?? []), ...notices] }
  }

  #reportOutcomes(agent: Agent, outcomes: readonly ChangeOutcome[]): string[] {
    runSummary.addOutcomes(this.#host, outcomes)
    const text = outcomes.length > 0 && formatOutcomeNotice(outcomes, this.#host.language)
    if (text) showInEditor(this.#host, agent, formatEditorNotice(outcomes, this.#host.language))
    return text ? [text] : []
  }

  /** Restores the denial reason, which DSH discards when an approval request is rejected or unavailable. */
  #restoreDenialReason(call: ToolCall, callState: EditCallState, decision: PostToolDecision): PostToolDecision {
    const {
      checkResult: { report },
      approvalOutcome,
    } = callState
    if (!report || (approvalOutcome !== 'rejected' && approvalOutcome !== 'unavailable') || decision.kind !== 'accept')
      return decision
    const feedback = createErrorContent(this.#denyCall(call, callState, report, approvalOutcome === 'rejected'))
    return { kind: 'block', feedback, additionalContexts: decision.additionalContexts ?? [] }
  }

  /** A command that fails may still have written. */
  #completeOverride(agent: Agent, callState: EditCallState, result: ToolResult): void {
    const {
      checkResult: { report },
      outcomes,
    } = callState
    if (!report || !outcomes || (result.isError && !outcomes.some(({ kind }) => kind === 'overridden'))) return
    getAgentState(agent).retries.consumeRetry(this.#getRetryKey(report))
    recordOverride(this.#host, agent, report, getOverrideOutcome(callState), outcomes)
  }

  /** A retry that was offered in one mode does not confirm in the other. */
  #getRetryKey({ digest }: ViolationReport): string {
    return `${this.#host.settings.mode}:${digest}`
  }

  #isOverridable(call: ToolCall, { violations }: ViolationReport): boolean {
    return this.#host.settings.allowIdenticalRetry && call.agent !== undefined && !violations.some(isNonOverridable)
  }

  #denyCall(call: ToolCall, { tracking }: EditCallState, report: ViolationReport, isRejectedByUser = false): string {
    const isOverridable = !isRejectedByUser && this.#isOverridable(call, report)
    const isCommand = classifyTool(call.name, call.arguments).effect === 'shell'
    const deletedFiles = tracking?.context.conversation.recordDenial(
      report.violations,
      tracking.context.location.directory,
    )
    const text = formatDenialMessage(
      report,
      { isOverridable, isRejectedByUser, isCommand, deletedFiles },
      this.#host.language,
    )
    const { retries, unreportedDenials } = getAgentState(call.agent)
    if (call.parent !== undefined) {
      if (unreportedDenials.size < MAX_UNREPORTED_DENIAL_COUNT)
        unreportedDenials.set(this.#getRetryKey(report), { text, isOverridable })
    } else if (isOverridable) retries.allowRetry(this.#getRetryKey(report))
    const outcome = isRejectedByUser ? 'rejected' : 'denied'
    for (const entry of createJournalEntries(report, outcome)) this.#host.recordEntry(call.agent, entry)
    return text
  }
}

/** Returns the denials that a `run_code` program omitted from `result`. A retry is allowed only after this report. */
function drainUnreportedDenials({ unreportedDenials, retries }: AgentEditState, result: ToolResult): string[] {
  const denials = [...unreportedDenials]
  unreportedDenials.clear()
  for (const [retryKey, { isOverridable }] of denials) if (isOverridable) retries.allowRetry(retryKey)
  const isInResult = (text: string) => result.content.some((block) => block.text?.includes(text))
  return denials.map(([, { text }]) => text).filter((text) => !isInResult(text))
}
