import { MAX_ARGUMENT_DEPTH } from '../../calls/index.ts'
import type { LoopRule } from './rule.ts'

/** The arguments nest too deeply for the call to be compared with others. */
export const argumentDepthLimit: LoopRule = {
  id: 'argument-depth-limit',
  findDenial: ({ call }) => call.exceedsMaxDepth && { evidence: [], count: MAX_ARGUMENT_DEPTH },
}
