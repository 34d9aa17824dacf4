// The escalation from denials to the termination of a turn, as a reducer.

export interface EscalationState {
  readonly denialCount: number
  readonly hasDenialInMessage: boolean
}

export type EscalationEvent =
  /** The model has read all results and denials so far. */
  | { type: 'message-start' }
  /** A rule denied a call. `isInProgram`: the call came from a Code Mode program. */
  | { type: 'denial'; isInProgram: boolean }
  | { type: 'turn-end'; hasProgress: boolean }

export interface EscalationStep {
  state: EscalationState
  /** `deny` and `terminate` increment `denialCount`; a denial that does not increment it has the action `none`. */
  action: 'none' | 'deny' | 'terminate'
  /** The denials left before termination; `undefined` if `maxDenials` is 0. */
  remainingDenials: number | undefined
}

export const INITIAL_ESCALATION: EscalationState = { denialCount: 0, hasDenialInMessage: false }

function getNextState(state: EscalationState, event: EscalationEvent): EscalationState {
  if (event.type === 'message-start') return { ...state, hasDenialInMessage: false }
  if (event.type === 'turn-end') return event.hasProgress ? INITIAL_ESCALATION : state
  // The denials of one message count once. A program never reads a denial, so each of its denials counts.
  const isCounted = event.isInProgram || !state.hasDenialInMessage
  return { denialCount: state.denialCount + Number(isCounted), hasDenialInMessage: true }
}

/** Denials accumulate across the turns of a task, until a turn makes progress. `maxDenials` 0 never terminates. */
export function reduceEscalation(
  previousState: EscalationState,
  event: EscalationEvent,
  { maxDenials }: { maxDenials: number },
): EscalationStep {
  const state = getNextState(previousState, event)
  const remainingDenials = maxDenials > 0 ? Math.max(0, maxDenials - state.denialCount) : undefined
  if (state.denialCount <= previousState.denialCount) return { state, action: 'none', remainingDenials }
  return { state, action: remainingDenials === 0 ? 'terminate' : 'deny', remainingDenials }
}
