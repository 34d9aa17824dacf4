import { LOOP_CAUSES } from '@dsh-bridle/core/loops'
import type { JournalEntry } from '@dsh-bridle/core/storage'
import * as z from 'zod/mini'

const triggerSchema = z.object({
  rule: z.enum([
    'identical-result',
    'parallel-duplicate',
    'stalled-job',
    'repeat-limit',
    'no-progress',
    'response-cluster',
    'repeated-failure',
    'repeated-rewrite',
    'turn-call-limit',
    'argument-depth-limit',
    'goal-no-progress',
    'identical-subagents',
    'schedule-terminations',
    'token-budget',
    'token-budget-low',
    'time-budget',
    'time-budget-low',
    'output-repetition',
  ]),
  /** The number of calls, goal rounds or repetitions; for `argument-depth-limit`, the limit. */
  count: z.number(),
  /** The call's label, masked and truncated. */
  call: z.optional(z.string()),
  /** What the repeated calls have in common. */
  cause: z.optional(z.enum(LOOP_CAUSES)),
  /** For `no-progress`, the tools that were called. */
  tools: z.optional(z.array(z.string())),
  /** For `output-repetition`, the repeated text, masked and truncated; empty for white space. */
  phrase: z.optional(z.string()),
})

const interventionSchema = z.object({
  /** Milliseconds since the epoch. */
  timestamp: z.number(),
  kind: z.enum(['reminder', 'denial', 'cut', 'termination']),
  isSubagent: z.optional(z.boolean()),
  workspace: z.optional(z.string()),
  conversation: z.optional(z.string()),
  trigger: triggerSchema,
})

/** The rule that fired, and the journal entry's `fields`. It quotes the model, so it must be shown as text. */
export type Trigger = z.infer<typeof triggerSchema>
export type Intervention = z.infer<typeof interventionSchema>
export type InterventionKind = Intervention['kind']

/** Skips an entry whose `kind`, `rule` or `fields` are not valid in this release, and ignores unknown fields. */
export function parseInterventions(entries: readonly JournalEntry[]): Intervention[] {
  return entries.flatMap(
    (entry) => interventionSchema.safeParse({ ...entry, trigger: { ...entry.fields, rule: entry.rule } }).data ?? [],
  )
}
