import type { EndpointPayload, EndpointResponse, EndpointSchemas } from '../host/endpoints.ts'
import { getErrorMessage, isRecord } from '../utils/index.ts'
import type { ClientConnection } from './dsh.ts'

/** The `payload` argument, which is optional if the endpoint's schema accepts `undefined`. */
export type PayloadArguments<E extends EndpointSchemas[string]> =
  undefined extends EndpointPayload<E> ? [payload?: EndpointPayload<E>] : [payload: EndpointPayload<E>]

/** Calls the endpoints `E` of one plugin in DSH's process. */
export interface RpcClient<E extends EndpointSchemas> {
  /** Rejects with `PluginAbsentError` if DSH has no route for the plugin. */
  sendRequest<Name extends keyof E & string>(
    name: Name,
    ...payload: PayloadArguments<E[Name]>
  ): Promise<EndpointResponse<E[Name]>>
  /** Ignores the response. The request is delivered even if the page is closing. */
  sendBeacon<Name extends keyof E & string>(name: Name, payload: EndpointPayload<E[Name]>): Promise<unknown>
}

/** The plugin is not installed, is disabled, or is between two config loads. */
export class PluginAbsentError extends Error {}

/** DSH's transport gives the status only in its message. A POST without a route gets 405 on 0.1 and 404 on 0.2. */
const MISSING_ROUTE_PATTERN = /: HTTP 40[45]$/

/** The client for `serveEndpoints`. */
export function createRpcClient<E extends EndpointSchemas>(
  pluginId: string,
  connection: ClientConnection,
  getLocale?: () => string,
): RpcClient<E> {
  const routeName = `dsh-bridle-${pluginId}`
  // DSH 0.2 may be served under a path prefix, so its routes are relative to the page.
  const baseUrl = connection.api ? '/' : ''
  const createEnvelope = (endpoint: string, payload: unknown = {}) =>
    connection.api
      ? { channel: routeName, method: endpoint, payload }
      : { channel: 'api', method: routeName, payload: { endpoint, payload } }
  const addLocale = (input: unknown = {}) => (isRecord(input) ? { ...input, pageLocale: getLocale?.() } : input)
  return {
    async sendRequest(name, ...[input]) {
      const { channel, method, payload } = createEnvelope(name, addLocale(input))
      const result = await connection.rpc.call(`/${channel}`, method, payload).catch((error: unknown) => {
        if (!MISSING_ROUTE_PATTERN.test(getErrorMessage(error))) throw error
        throw new PluginAbsentError(`${pluginId} is not loaded`, { cause: error })
      })
      if (!result.ok) throw new Error(result.error.message)
      return result.value as EndpointResponse<E[typeof name]>
    },
    sendBeacon(name, input) {
      // `connection.rpc.call` does not set `keepalive`, so the browser would cancel it when the page closes.
      const { channel, method, payload } = createEnvelope(name, input)
      return fetch(`${baseUrl}${channel}/${method}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ type: 'client-request', rpcId: name, method, payload }),
        keepalive: true,
      })
    },
  }
}
