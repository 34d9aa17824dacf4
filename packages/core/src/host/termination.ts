// A turn is terminated by answering its next model request locally. `agent.cancel` is only the fallback: it shows the
// user no reason, and queued messages do not run after it.
import { classifyTool, isOrchestrationTool } from '../calls/index.ts'
import { maskSecrets } from '../storage/index.ts'
import { endWithError, endWithText } from './chunks.ts'
import type { Agent, Message, StreamChunk, ToolCall } from './dsh.ts'
import { type EditorHost, isServingEditor, showInEditor } from './editor.ts'
import { InterruptRegistry, trackCalls } from './interruption.ts'
import type { Listeners } from './listeners.ts'
import { isSubagent } from './messages.ts'
import { isPrompt } from './tasks.ts'

/** After this many final messages, another plugin is extending the turn, so it is cancelled. */
const MAX_FINAL_MESSAGE_COUNT = 2

export interface TerminationOptions {
  reason: string
  /** Ends the turn as an error with this code. A subagent ends normally, since its parent receives only text. */
  errorCode?: string
  /** Returns the last message of a turn that ends normally. */
  formatFinalMessage(reason: string): string
  /** Returns the error's message; `reason` by default. */
  formatError?(reason: string): string
  /** What the page shows for the notices that precede the summary and the last message, in place of `reason`. */
  noticeLabels?: { summary: string; final: string }
  /** Gives the model one more request, with `prompt`. `formatFailure` returns the reason if that request fails. */
  summary?: { prompt: string; formatFailure(errorMessage: string): string }
}

export interface Termination extends TerminationOptions {
  /** `pending`: the next step is the summary. `summary`: it is running. `final`: requests are answered locally. */
  stage: 'pending' | 'summary' | 'final'
  hasRequestedSummary: boolean
  hasSummaryFailed: boolean
  finalMessageCount: number
}

interface TerminationHost extends EditorHost {
  createNotice(agent: Agent, text: string, summary?: string): Message
}

const terminations = new WeakMap<Agent, Termination>()
/** The running calls whose code makes further calls or starts subagents. */
const programs = new InterruptRegistry()

/**
 * Terminates the running turn of `agent` and aborts its programs, which could otherwise catch denials indefinitely.
 * It requires `enforceTerminations`. The caller denies tool calls while `getTermination` returns a value.
 */
export function terminateTurn(agent: Agent, options: TerminationOptions): void {
  terminations.set(agent, {
    ...options,
    stage: options.summary ? 'pending' : 'final',
    hasRequestedSummary: false,
    hasSummaryFailed: false,
    finalMessageCount: 0,
  })
  programs.interruptAgent(agent, options.reason)
}

export function getTermination(agent: Agent): Readonly<Termination> | undefined {
  return terminations.get(agent)
}

/** Lets the turn continue. A new turn or a prompt also clears the termination. */
export function clearTermination(agent: Agent): void {
  terminations.delete(agent)
}

function cancelTurn(agent: Agent, reason: string): void {
  agent.cancel({ kind: 'hook', reason }, { keepInbox: true })
}

/** Cancels the turn if `call` is from a program that started before the plugin loaded, and so has no controller. */
export function cancelUntrackedProgram(agent: Agent, call: ToolCall, reason: string): void {
  if (call.parent !== undefined && !programs.hasAgent(agent)) cancelTurn(agent, reason)
}

/** Returns the summary prompt at the first call, and `undefined` after that. */
function consumeSummaryNotice(host: TerminationHost, agent: Agent, termination: Termination): Message | undefined {
  if (termination.hasRequestedSummary || !termination.summary) return undefined
  termination.hasRequestedSummary = true
  return host.createNotice(agent, termination.summary.prompt, termination.noticeLabels?.summary)
}

/** Advances `stage` at each step, and gives a stopping turn the steps that its termination still needs. */
function registerStepHooks(host: TerminationHost, listeners: Listeners): void {
  listeners.registerHook('agent/pre-step', async ({ agent, messages, step }, next) => {
    if (step === 1 || messages.some(isPrompt)) clearTermination(agent)
    const decision = await next()
    const termination = terminations.get(agent)
    if (!termination || decision.kind !== 'enter') return decision
    termination.stage = termination.stage === 'pending' ? 'summary' : 'final'
    const notice = consumeSummaryNotice(host, agent, termination)
    return notice ? { ...decision, messages: [...decision.messages, notice] } : decision
  })

  listeners.on('agent/turn-stopping', ({ agent }) => {
    const termination = terminations.get(agent)
    if (termination?.finalMessageCount !== 0) return
    const { reason, summary, noticeLabels } = termination
    // The model has read `reason` in the summary prompt, if there was one.
    const finalText = (summary && noticeLabels?.final) ?? reason
    agent.steer(
      consumeSummaryNotice(host, agent, termination) ?? host.createNotice(agent, finalText, noticeLabels?.final),
    )
  })
}

/**
 * Keeps a failed summary request from replacing the turn's error. DSH may recover once, by a retry or a compaction;
 * otherwise the step is retried in stage `final`. The termination's own error is never retried, which a provider with
 * the retry policy `always` would do indefinitely.
 */
function registerRequestErrorHook(listeners: Listeners): void {
  listeners.registerHook(
    'agent/request-error',
    async ({ agent, failure }, next) => {
      const termination = terminations.get(agent)
      if (termination?.errorCode === failure.code) return undefined
      if (termination?.stage !== 'summary' || !termination.summary) return next()
      const recovery = termination.hasSummaryFailed ? undefined : await next()
      termination.hasSummaryFailed = true
      if (recovery) return recovery
      termination.stage = 'final'
      termination.reason = termination.summary.formatFailure(failure.message)
      return { kind: 'retry' }
    },
    { prepend: true },
  )
}

function createFinalChunks(host: TerminationHost, agent: Agent, termination: Termination): StreamChunk[] {
  const { reason, errorCode } = termination
  if (++termination.finalMessageCount > MAX_FINAL_MESSAGE_COUNT) cancelTurn(agent, reason)
  if (!errorCode || isSubagent(agent.session)) return endWithText(termination.formatFinalMessage(reason))
  // A headless run prints the error on stderr.
  const message = maskSecrets(termination.formatError?.(reason) ?? reason)
  if (isServingEditor(host)) {
    // An editor shows a failed turn as "Internal error". A cancelled turn ends normally there, and also stops a goal.
    showInEditor(host, agent, message)
    cancelTurn(agent, message)
  }
  return endWithError(errorCode, message)
}

/**
 * Registers the hooks that carry out `terminateTurn`, on the plugin's `Host` or on `AgentListeners`. Register an
 * `agent/turn-stopping` listener that calls `terminateTurn` before this, and such an `agent/pre-step` hook after it.
 */
export function enforceTerminations(host: TerminationHost, listeners: Listeners): void {
  trackCalls(
    listeners,
    programs,
    ({ name }) => classifyTool(name, undefined).effect === 'code' || isOrchestrationTool(name),
  )
  registerStepHooks(host, listeners)
  registerRequestErrorHook(listeners)
  listeners.onStream(({ sessionId, purpose }) => {
    const agent = sessionId && !purpose ? host.getAgent(sessionId) : undefined
    const termination = agent && terminations.get(agent)
    return agent && termination?.stage === 'final' ? createFinalChunks(host, agent, termination) : undefined
  })
}
