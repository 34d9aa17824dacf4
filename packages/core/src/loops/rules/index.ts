import { argumentDepthLimit } from './argument-depth-limit.ts'
import { identicalResult } from './identical-result.ts'
import { noProgress } from './no-progress.ts'
import { parallelDuplicate } from './parallel-duplicate.ts'
import { repeatLimit } from './repeat-limit.ts'
import { repeatedFailure } from './repeated-failure.ts'
import { repeatedRewrite } from './repeated-rewrite.ts'
import { responseCluster } from './response-cluster.ts'
import type { LoopRule } from './rule.ts'
import { stalledJob } from './stalled-job.ts'
import { turnCallLimit } from './turn-call-limit.ts'

/** The rules for a program's inner calls, whose results the model never sees. The first match wins. */
export const PROGRAM_RULES: readonly LoopRule[] = [
  turnCallLimit,
  argumentDepthLimit,
  parallelDuplicate,
  identicalResult,
  repeatLimit,
]

/** The rules for the model's own calls. */
export const MODEL_RULES: readonly LoopRule[] = [
  ...PROGRAM_RULES,
  stalledJob,
  repeatedFailure,
  repeatedRewrite,
  noProgress,
  responseCluster,
]
