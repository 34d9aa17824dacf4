import { parseCall } from '../calls/index.ts'
import { LoopDetector } from './detector.ts'
import type { LoopLimits, LoopViolation } from './verdict.ts'

export interface RecordedCall {
  tool: string
  args: unknown
  result: string
  isError?: boolean
  /** Consecutive calls with the same id came in one model message. A call without one has a message of its own. */
  messageId?: string | number | null
  /** The context was compacted before this call. */
  compacted?: boolean
}

export interface TurnReplayResult {
  /** The index of the first denied call, or -1. */
  stop: number
  denial?: LoopViolation
  /** The reminders before it, each with the index of the call that it followed. */
  reminders: (LoopViolation & { index: number })[]
}

/** Runs a recorded turn through the rules, up to the first denial. */
export async function replayTurn(calls: readonly RecordedCall[], limits: LoopLimits): Promise<TurnReplayResult> {
  const detector = new LoopDetector()
  const reminders: TurnReplayResult['reminders'] = []
  for (const [index, { tool, args, result, isError = false, messageId, compacted }] of calls.entries()) {
    if (compacted) detector.recordCompaction()
    if (messageId == null || messageId !== calls[index - 1]?.messageId) detector.startMessage()
    const verdict = detector.checkCall(await parseCall(tool, args), limits)
    if (verdict.kind === 'deny') return { stop: index, denial: verdict.violation, reminders }
    const reminder = verdict.finish({ text: result, isError })
    if (reminder) reminders.push({ ...reminder, index })
  }
  return { stop: -1, reminders }
}
