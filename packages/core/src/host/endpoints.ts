// The RPC contract between a plugin and DSH's page. Clients import only types, so zod stays out of their bundles.
import * as z from 'zod/mini'
import type { SaveResult, SettingsFormData } from './form.ts'

export interface EndpointSchema<Payload extends z.ZodMiniType = z.ZodMiniType, Response = unknown> {
  payload: Payload
  /** Carries the type only; it has no value at run time. */
  response?: Response
}

export type EndpointSchemas = Record<string, EndpointSchema>

export type EndpointPayload<E extends EndpointSchema> = z.input<E['payload']>

export type EndpointResponse<E> = E extends EndpointSchema<z.ZodMiniType, infer Response> ? Response : never

export type EndpointHandlers<E extends EndpointSchemas> = {
  [Name in keyof E]: (
    payload: z.output<E[Name]['payload']>,
  ) => EndpointResponse<E[Name]> | Promise<EndpointResponse<E[Name]>>
}

const EMPTY_PAYLOAD = z.optional(z.object({}))

/** Declares an endpoint: `defineEndpoint(payload).returns<Response>()`. `Response` must be serializable as JSON. */
export function defineEndpoint<Payload extends z.ZodMiniType = typeof EMPTY_PAYLOAD>(payload?: Payload) {
  return { returns: <Response>() => ({ payload: payload ?? EMPTY_PAYLOAD }) as EndpointSchema<Payload, Response> }
}

const localeReportSchema = z.object({
  locale: z.optional(z.string()),
  timeZone: z.optional(z.string()),
  /** Identifies the browser tab. */
  page: z.optional(z.string()),
  trigger: z.optional(z.enum(['load', 'input', 'close'])),
})

export type LocaleReport = z.infer<typeof localeReportSchema>

const presenceReportSchema = z.object({
  /** Identifies the browser tab. */
  page: z.string(),
  /** A sequence number, because a closing tab's last two reports can arrive in either order. */
  count: z.int(),
  state: z.enum(['closed', 'hidden', 'visible']),
  /** The displayed conversation. `idleMs` is the time since the last input in the page, if it has had any. */
  view: z.optional(z.object({ conversation: z.string(), hasFocus: z.boolean(), idleMs: z.optional(z.number()) })),
})

export type PresenceReport = z.infer<typeof presenceReportSchema>

const fieldEditSchema = z.object({ input: z.optional(z.unknown()), baseValue: z.optional(z.unknown()) })

/** The endpoints that `Host` serves for every plugin. */
export const COMMON_ENDPOINTS = {
  hello: defineEndpoint(localeReportSchema).returns<void>(),
  presence: defineEndpoint(presenceReportSchema).returns<void>(),
  settings: defineEndpoint().returns<SettingsFormData>(),
  save: defineEndpoint(z.record(z.string(), fieldEditSchema)).returns<SaveResult>(),
}

export type CommonEndpoints = typeof COMMON_ENDPOINTS
