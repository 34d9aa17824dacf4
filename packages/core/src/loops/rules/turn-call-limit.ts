import { reachesLimit } from '../weights.ts'
import type { LoopRule } from './rule.ts'

/** The turn has made `maxCallsPerTurn` calls. */
export const turnCallLimit: LoopRule = {
  id: 'turn-call-limit',
  findDenial: ({ turnCallCount }, { maxCallsPerTurn }) =>
    reachesLimit(turnCallCount, maxCallsPerTurn) && { evidence: [], count: turnCallCount },
}
