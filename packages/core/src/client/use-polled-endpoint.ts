import { useCallback, useEffect, useRef, useState } from 'react'
import type { EndpointResponse, EndpointSchemas } from '../host/endpoints.ts'
import { getErrorMessage } from '../utils/index.ts'
import { type PayloadArguments, PluginAbsentError, type RpcClient } from './rpc-client.ts'

const POLL_INTERVAL_MS = 2000

export interface PolledEndpoint<Response> {
  /** The last successful response, which is retained while requests fail. */
  response?: Response
  /** Set if the last request failed. */
  errorMessage?: string
  /** The last request failed with `PluginAbsentError`. */
  isAbsent?: boolean
  /** Resolves to the new response, or to `undefined` if the request failed. */
  refresh(): Promise<Response | undefined>
}

/** Requests the endpoint `name` on mount, then every `POLL_INTERVAL_MS` while `isPolling` and the page is visible. */
export function usePolledEndpoint<E extends EndpointSchemas, Name extends keyof E & string>(
  client: RpcClient<E>,
  name: Name,
  isPolling: boolean,
  ...payload: PayloadArguments<E[Name]>
): PolledEndpoint<EndpointResponse<E[Name]>> {
  const [state, setState] = useState<Omit<PolledEndpoint<EndpointResponse<E[Name]>>, 'refresh'>>({})
  const lastSentId = useRef(0)
  const lastSettledId = useRef(0)
  // Compared by value, because callers create `payload` at each render.
  const payloadJson = JSON.stringify(payload.filter((value) => value !== undefined))

  const refresh = useCallback(async () => {
    const requestId = ++lastSentId.current
    const update = await client.sendRequest(name, ...(JSON.parse(payloadJson) as typeof payload)).then(
      (response) => ({ response, errorMessage: undefined, isAbsent: false }),
      (error) => ({ errorMessage: getErrorMessage(error), isAbsent: error instanceof PluginAbsentError }),
    )
    // A late response to a request from before a save must not replace a newer one.
    if (requestId > lastSettledId.current) {
      lastSettledId.current = requestId
      setState((previous) => ({ ...previous, ...update }))
    }
    return 'response' in update ? update.response : undefined
  }, [client, name, payloadJson])

  useEffect(() => {
    void refresh()
    if (!isPolling) return undefined
    const timer = setInterval(() => {
      if (!document.hidden && lastSettledId.current === lastSentId.current) void refresh()
    }, POLL_INTERVAL_MS)
    return () => clearInterval(timer)
  }, [refresh, isPolling])

  return { ...state, refresh }
}
