import * as z from 'zod/mini'
import type { Context } from './dsh.ts'
import type { EndpointHandlers, EndpointSchemas } from './endpoints.ts'
import { formatErrorMessage } from './error-reporter.ts'
import { runWithRequestLocale } from './request-locale.ts'

/** Receives the payload as the page sent it. */
export type RawEndpointHandler = (payload: unknown) => unknown

interface ConnectionService {
  rpc: {
    handle(
      channel: string,
      handler: (endpoint: string, payload: unknown) => Promise<unknown>,
      options: { authority: 'loopback' },
    ): unknown
  }
  /** DSH 0.2 only. */
  fetch?: {
    register(route: {
      path: string
      methods: ['POST']
      requestBody: 'buffered'
      fetch(request: Request): Promise<Response>
    }): unknown
  }
}

/** The caller's error, so it is not reported as an internal error. */
class InvalidPayloadError extends Error {}

const requestBodySchema = z.object({
  rpcId: z.string(),
  payload: z.object({ endpoint: z.string(), payload: z.optional(z.unknown()) }),
})

function formatIssue(issue: z.core.$ZodIssue): string {
  const path = ['payload', ...issue.path.map(String)].join('.')
  if (issue.code === 'invalid_type') return `${path}: expected ${issue.expected}`
  if (issue.code === 'invalid_value') return `${path}: expected one of ${issue.values.join(', ')}`
  return `${path}: ${issue.code}`
}

/** Wraps each of `handlers` in the validation of its payload against `schemas`. */
export function bindEndpoints<E extends EndpointSchemas>(schemas: E, handlers: EndpointHandlers<E>) {
  return Object.entries(schemas).map(([name, schema]): [string, RawEndpointHandler] => [
    name,
    (payload) => {
      const result = schema.payload.safeParse(payload)
      if (result.success) return (handlers[name] as RawEndpointHandler)(result.data)
      throw new InvalidPayloadError(`invalid request to ${name}: ${result.error.issues.map(formatIssue).join('; ')}`)
    },
  ])
}

const createFailure = (error: unknown) => ({
  ok: false,
  error: { code: 'internal', message: formatErrorMessage(error), details: {} },
})

/** Serves `endpoints` over DSH's RPC, which checks the caller's origin and, on 0.2, its login cookie. */
export function serveEndpoints(
  ctx: Context,
  pluginId: string,
  endpoints: ReadonlyMap<string, RawEndpointHandler>,
  onError: (error: unknown) => void,
): void {
  const handleRequest = async (name: string, payload: unknown) => {
    const handler = endpoints.get(name)
    if (!handler) return createFailure(`${pluginId} has no endpoint ${name}`)
    try {
      return { ok: true, value: (await runWithRequestLocale(payload, handler)) ?? null }
    } catch (error) {
      if (!(error instanceof InvalidPayloadError)) onError(error)
      return createFailure(error)
    }
  }
  const connection = ctx.get<ConnectionService>('connection')
  if (!connection?.fetch) {
    connection?.rpc.handle(`/dsh-bridle-${pluginId}`, handleRequest, { authority: 'loopback' })
    return
  }
  // On 0.2 `rpc.handle` throws for every plugin, so one route under DSH's own channel carries all the endpoints.
  connection.fetch.register({
    path: `/api/dsh-bridle-${pluginId}`,
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      const body = requestBodySchema.safeParse(await request.json().catch(() => undefined)).data
      if (!body) return new Response('expected a JSON body with rpcId and payload.endpoint', { status: 400 })
      const result = await handleRequest(body.payload.endpoint, body.payload.payload)
      return Response.json({ type: 'server-response', rpcId: body.rpcId, result })
    },
  })
}
