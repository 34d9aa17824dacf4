import { describe, expect, test, vi } from 'vitest'
import { createRpcClient, PluginAbsentError } from '../../src/client/rpc-client.ts'
import { COMMON_ENDPOINTS } from '../../src/host/endpoints.ts'
import { bindEndpoints, serveEndpoints } from '../../src/host/rpc-server.ts'

const REPORT = { page: 'a', count: 0, state: 'hidden' }

/** Connects `createRpcClient` to `serveEndpoints` for the plugin `example`, through a mock of DSH's transport. */
function createConnection(version, handlers) {
  const routes = new Map()
  const onError = vi.fn()
  const service =
    version === '0.1'
      ? { rpc: { handle: (channel, handler) => routes.set(channel, handler) } }
      : { fetch: { register: (route) => routes.set(route.path, route.fetch) } }
  serveEndpoints({ get: () => service }, 'example', new Map(bindEndpoints(COMMON_ENDPOINTS, handlers)), onError)
  async function callRoute(channel, method, payload) {
    const handler = routes.get(version === '0.1' ? channel : `${channel}/${method}`)
    if (!handler) throw new Error(`transport failure for ${channel}/${method}: HTTP ${version === '0.1' ? 405 : 404}`)
    if (version === '0.1') return handler(method, payload)
    const response = await handler(Response.json({ rpcId: '1', payload }))
    return (await response.json()).result
  }
  const connection = { api: version === '0.1' ? {} : undefined, rpc: { call: callRoute } }
  return { onError, connection, client: createRpcClient('example', connection) }
}

describe.each(['0.1', '0.2'])('on DSH %s', (version) => {
  test('a handler receives the parsed payload, and the client its response', async () => {
    const { client } = createConnection(version, { presence: (report) => report, settings: async () => 'form' })
    expect(await client.sendRequest('presence', { ...REPORT, unknownKey: 1 })).toEqual(REPORT)
    expect(await client.sendRequest('settings')).toBe('form')
  })

  test.each([
    ['presence', null, 'payload: expected object'],
    ['presence', {}, 'payload.page: expected string'],
    ['presence', { ...REPORT, state: 'gone' }, 'payload.state: expected one of closed, hidden, visible'],
    ['hello', { locale: 7 }, 'payload.locale: expected string'],
    ['save', { stopAt: 3 }, 'payload.stopAt: expected object'],
  ])('%s rejects the payload %j, with no internal error', async (name, payload, expectedMessage) => {
    const handler = vi.fn()
    const { client, onError } = createConnection(version, { [name]: handler })
    await expect(client.sendRequest(name, payload)).rejects.toThrow(`invalid request to ${name}: ${expectedMessage}`)
    expect([handler.mock.calls, onError.mock.calls]).toEqual([[], []])
  })

  test("a handler's error is reported, and is masked in the response", async () => {
    const error = new Error('API_TOKEN=hunter2hunter2 failed')
    const { client, onError } = createConnection(version, { settings: () => Promise.reject(error) })
    await expect(client.sendRequest('settings')).rejects.toThrow(/^API_TOKEN=(?!.*hunter).* failed$/)
    expect(onError.mock.calls).toEqual([[error]])
  })

  test('only a plugin without a route is absent', async () => {
    const { client, connection } = createConnection(version, {})
    await expect(createRpcClient('other', connection).sendRequest('status')).rejects.toThrow(PluginAbsentError)
    await expect(client.sendRequest('toString')).rejects.toThrow('example has no endpoint toString')
    const transportError = new Error('transport failure for /api/example: HTTP 502')
    connection.rpc.call = () => Promise.reject(transportError)
    await expect(client.sendRequest('settings')).rejects.toBe(transportError)
  })
})
