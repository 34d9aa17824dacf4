import { INITIAL_STATE, WAKE_OUTCOMES, type WakeState } from '@dsh-bridle/core/gates'
import * as z from 'zod/mini'

/** Incremented only when an older release would misread the file. Every earlier version must remain readable. */
const STATE_VERSION = 2

/** Within the range of `Date`, even after adding the maximum pause. */
const timestampSchema = z.number().check(z.gte(-1e15), z.lte(1e15))
const countSchema = z.int().check(z.gte(0))
const pidSchema = z.int().check(z.gte(1))

/** dsh-selfwake's file is a subset with three keys and no `version`. Unknown keys are preserved. */
const stateSchema = z.partial(
  z.looseObject({
    version: z.literal([1, STATE_VERSION]),
    lastFiredAt: z.nullable(timestampSchema),
    unanswered: countSchema,
    lastLine: z.pipe(
      z.nullable(z.string()),
      z.transform((line) => line ?? ''),
    ),
    lastActiveAt: z.nullable(timestampSchema),
    conversation: z.nullable(
      z.looseObject({ id: z.string(), usedAt: timestampSchema, promptedAt: z.optional(timestampSchema) }),
    ),
    holder: z.nullable(z.looseObject({ pid: pidSchema, until: timestampSchema })),
    failures: countSchema,
    decline: z.nullable(z.looseObject({ latestAlertId: z.nullable(z.string()) })),
    pausedAt: z.nullable(timestampSchema),
    pausedUntil: z.nullable(timestampSchema),
    browserTimeZone: z.nullable(z.string()),
    checkedAt: z.nullable(timestampSchema),
    wakes: z.array(
      z.looseObject({
        id: z.string(),
        at: timestampSchema,
        pid: pidSchema,
        manual: z.boolean(),
        outcome: z.enum(WAKE_OUTCOMES),
        notified: z.boolean(),
        answered: z.optional(z.boolean()),
      }),
    ),
  }),
)

const newerVersionSchema = z.object({ version: z.int().check(z.gt(STATE_VERSION)) })

export type DecodedState =
  { kind: 'state'; state: WakeState } | { kind: 'newer'; version: number } | { kind: 'damaged' }

/** Version 1 has no `promptedAt` and no `pausedAt`, so each gets the latest time that it can have had. */
function migrateState({ version: _version, conversation = null, ...fields }: z.infer<typeof stateSchema>): WakeState {
  const state = { ...INITIAL_STATE, ...fields }
  const { pausedAt, pausedUntil, checkedAt } = state
  return {
    ...state,
    conversation: conversation && { ...conversation, promptedAt: conversation.promptedAt ?? conversation.usedAt },
    pausedAt: pausedAt ?? (pausedUntil && Math.min(pausedUntil, checkedAt ?? pausedUntil)),
  }
}

export function decodeState(text: string): DecodedState {
  let json: unknown
  try {
    json = JSON.parse(text)
  } catch {
    return { kind: 'damaged' }
  }
  const current = z.safeParse(stateSchema, json)
  if (current.success) return { kind: 'state', state: migrateState(current.data) }
  const later = z.safeParse(newerVersionSchema, json)
  return later.success ? { kind: 'newer', version: later.data.version } : { kind: 'damaged' }
}

export function encodeState(state: WakeState): string {
  return `${JSON.stringify({ version: STATE_VERSION, ...state }, null, 2)}\n`
}

/** Omits the two times that change at each tick, so that an idle tick does not rewrite the replica. */
export function encodeReplica(state: WakeState): string {
  return encodeState({ ...state, checkedAt: null, holder: state.holder && { ...state.holder, until: 0 } })
}
