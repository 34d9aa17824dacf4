import { FALLBACK_REASONS, WAKE_OUTCOMES } from '@dsh-bridle/core/gates'
import * as z from 'zod/mini'

/** An unrecognized value, as from a later release, parses as undefined instead of invalidating the entry. */
const createTolerantSchema = <Schema extends z.ZodMiniType>(schema: Schema) =>
  // oxlint-disable-next-line promise/valid-params -- `z.catch` is not `Promise.prototype.catch`.
  z.optional(z.catch(z.optional(schema), undefined))

const notifierErrorSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['not-found', 'not-executable']), program: z.string() }),
  z.object({ kind: z.literal('timeout'), program: z.string(), timeoutSeconds: z.number() }),
  z.object({ kind: z.literal('nonzero-exit'), program: z.string(), exitStatus: z.string(), stderr: z.string() }),
  z.object({ kind: z.literal('spawn-error'), program: z.string(), message: z.string() }),
  z.object({ kind: z.literal('webhook-rejected'), status: z.number(), detail: z.string() }),
  z.object({ kind: z.literal('webhook-redirect'), status: z.number() }),
  z.object({ kind: z.literal('webhook-timeout'), timeoutSeconds: z.number() }),
  z.object({ kind: z.literal('webhook-unreachable'), detail: z.string() }),
])

export type NotifierError = z.infer<typeof notifierErrorSchema>

/** `error` is absent if this release cannot parse it. With `isSent`, it is the failure of another channel. */
export interface NotificationResult {
  isSent: boolean
  error?: NotifierError | undefined
}

export const wakeFieldsSchema = z.object({
  /** Equal to `wakes[].id` in `state.json`. */
  wakeId: z.string(),
  /** The time of the claim. The entry's `timestamp` is the time of the outcome. */
  startedAt: z.number(),
  isManual: z.boolean(),
  outcome: z.enum(WAKE_OUTCOMES),
  fallbackReason: createTolerantSchema(z.enum(FALLBACK_REASONS)),
  /** DSH's error code for a failed model turn. */
  errorCode: createTolerantSchema(z.string()),
  httpStatus: createTolerantSchema(z.number()),
})

export const notificationResultSchema = z.object({
  isSent: z.boolean(),
  error: createTolerantSchema(notifierErrorSchema),
})

export const notificationFieldsSchema = z.extend(notificationResultSchema, {
  trigger: z.enum(['wake', 'unread-reply']),
  wakeId: createTolerantSchema(z.string()),
})

export type WakeFields = z.infer<typeof wakeFieldsSchema>
export type NotificationFields = z.infer<typeof notificationFieldsSchema>

/** The entries that selfwake writes. Their kinds and field names are a stored format. */
export type SelfwakeEntry = { kind: 'wake'; fields: WakeFields } | { kind: 'notification'; fields: NotificationFields }

export interface DeliveryResult extends Pick<WakeFields, 'outcome' | 'fallbackReason' | 'errorCode' | 'httpStatus'> {
  notification?: NotificationResult | undefined
}
