import { type Agent, type ChunkWatcher, getTermination, OpenBlocks } from '@dsh-bridle/core/host'
import { MAX_CONFIRMED_SIZE, type Repetition, RepetitionDetector } from '@dsh-bridle/core/repetition'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { formatQuotation } from './format.ts'
import type { LoopGuard } from './guard.ts'
import type { Trigger } from './interventions.ts'
import { getAgentState } from './state.ts'

const MAX_PHRASE_LENGTH = 81
/** A subagent's summary is passed on up to this length. */
const MAX_REPLY_LENGTH = 20_000
/** The journal holds this many characters from the end of the retained text. */
const MAX_JOURNAL_TEXT_LENGTH = 1000
const BLOCK_KINDS = { 'text-delta': 'text', 'reasoning-delta': 'reasoning', 'tool-call-delta': 'arguments' } as const

/** Gives the model one retry, through a steering message. A cut of that retry terminates the turn. */
function handleCut(guard: LoopGuard, agent: Agent, repetition: Repetition, wasRetry: boolean): void {
  const { turn } = getAgentState(agent)
  const { strings } = guard
  const phrase = formatQuotation(repetition.phrase, MAX_PHRASE_LENGTH)
  const trigger: Trigger = { rule: 'output-repetition', count: repetition.repeatCount, phrase }
  guard.recordIntervention(agent, 'cut', trigger, {
    blockKind: repetition.blockKind,
    signal: repetition.rule,
    // Masking comes first: a truncated secret may not match.
    retainedText: maskSecrets(repetition.retainedText).slice(-MAX_JOURNAL_TEXT_LENGTH).toWellFormed(),
  })
  if (getTermination(agent)) return
  turn.isRetrying = true
  turn.isCutConfirmable = repetition.isConfirmable
  if (wasRetry) return guard.terminateTurn(agent, trigger, { hasSummary: false })
  const hint = repetition.isConfirmable ? `\n${strings.formatConfirmationHint(MAX_CONFIRMED_SIZE)}` : ''
  agent.steer(guard.host.createNotice(agent, strings.formatRetryPrompt(trigger) + hint))
}

function createChunkWatcher(guard: LoopGuard, agent: Agent): ChunkWatcher {
  const { turn, request } = getAgentState(agent)
  const isCuttingEnabled = guard.host.settings.cutRepeatingText
  const detectors = new Map<number, RepetitionDetector>()
  const openBlocks = new OpenBlocks()
  const wasRetry = turn.isRetrying
  const isConfirmed = wasRetry && turn.isCutConfirmable
  turn.reply = ''
  return (chunk) => {
    if (chunk.type === 'finish' && chunk.reason.kind !== 'error') turn.isRetrying = false
    if (chunk.type === 'text-delta' && turn.reply.length < MAX_REPLY_LENGTH) turn.reply += chunk.text
    if (!isCuttingEnabled) return undefined
    openBlocks.trackChunk(chunk)
    if (chunk.type !== 'text-delta' && chunk.type !== 'reasoning-delta' && chunk.type !== 'tool-call-delta')
      return undefined
    let detector = detectors.get(chunk.index)
    if (!detector) {
      detector = new RepetitionDetector({ blockKind: BLOCK_KINDS[chunk.type], request, isConfirmed })
      detectors.set(chunk.index, detector)
    }
    const repetition = detector.push(chunk.type === 'tool-call-delta' ? chunk.argumentsDelta : chunk.text)
    if (!repetition) return undefined

    handleCut(guard, agent, repetition, wasRetry)
    const { cutMark } = guard.strings
    if (chunk.type === 'text-delta') turn.reply = `${repetition.retainedText}\n${cutMark}`
    const { chunks, cutCallIds } = openBlocks.endMessage(chunk.index, repetition.retainedText, cutMark)
    turn.cutCallIds = cutCallIds
    return chunks
  }
}

export function registerStreamHooks(guard: LoopGuard): void {
  guard.host.onStream(({ sessionId, purpose }) => {
    const agent = sessionId && !purpose ? guard.host.getAgent(sessionId) : undefined
    if (!agent || getTermination(agent)?.stage === 'final') return undefined
    // Some servers reuse call ids in each message.
    getAgentState(agent).turn.cutCallIds = []
    return guard.isWatched(agent) ? createChunkWatcher(guard, agent) : undefined
  })

  guard.host.registerHook(
    'tools/pre-execute',
    ({ agent, callId }, next) =>
      agent && getAgentState(agent).turn.cutCallIds.includes(callId)
        ? { kind: 'deny', reason: guard.strings.cutCallDenial }
        : next(),
    { prepend: true },
  )
}
