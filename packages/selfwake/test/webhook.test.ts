import { once } from 'node:events'
import { expect, test } from 'vitest'
import { startWebhookServer } from '../../../e2e/harness/webhook-server.ts'
import { postRequest } from '../src/channels/http.ts'
import { mergeResults, sendNotification } from '../src/channels/index.ts'
import { sendWebhook } from '../src/channels/webhook.ts'
import { parseWebhookUrl } from '../src/channels/webhook-url.ts'
import { schema } from '../src/settings.ts'
import { stringsByLanguage } from '../src/strings/index.ts'

const strings = stringsByLanguage.en
const sendTo = (url, format, timeoutSeconds) =>
  sendWebhook(parseWebhookUrl(url, format), '标题', '正文', timeoutSeconds)

const SENT = { isSent: true }
const RETRYABLE = { isSent: false, isRetryable: true }
const PERMANENT = { isSent: false, isRetryable: false }

test.for([
  ['json', 204, '', SENT],
  ['json', 503, '', RETRYABLE],
  ['json', 413, '', PERMANENT],
  ['ntfy', 200, { id: 'a' }, SENT],
  ['ntfy', 200, '<html>Sign in</html>', RETRYABLE],
  ['bark', 200, { code: 200 }, SENT],
  ['bark', 400, { code: 400, message: 'failed to get device token' }, PERMANENT],
  ['serverchan', 200, { code: 0 }, SENT],
  ['serverchan', 200, { code: 40001 }, RETRYABLE],
  ['feishu', 200, { code: 0 }, SENT],
  ['feishu', 200, { code: 19021 }, RETRYABLE],
  ['feishu', 400, { code: 11232 }, { ...RETRYABLE, retryAfterMs: 60_000 }],
  ['dingtalk', 200, { errcode: 0 }, SENT],
  ['dingtalk', 200, { errcode: 310000 }, RETRYABLE],
  ['dingtalk', 200, { errcode: 410100 }, { ...RETRYABLE, retryAfterMs: 600_000 }],
  ['wecom', 200, { errcode: 0 }, SENT],
  ['wecom', 200, { errcode: 45009 }, { ...RETRYABLE, retryAfterMs: 60_000 }],
  ['slack', 200, 'ok', SENT],
  ['slack', 410, 'channel_is_archived', PERMANENT],
  ['slack', 429, '', { ...RETRYABLE, retryAfterMs: 30_000 }, { 'retry-after': '30' }],
  ['discord', 200, { id: '1' }, SENT],
  ['discord', 429, { retry_after: 1.5 }, { ...RETRYABLE, retryAfterMs: 1500 }],
  ['telegram', 200, { ok: true }, SENT],
  ['telegram', 429, { ok: false, parameters: { retry_after: 9 } }, { ...RETRYABLE, retryAfterMs: 9000 }],
])('the result of a %s response with status %i and body %j', async ([format, status, body, expected, headers]) => {
  const text = typeof body === 'string' ? body : JSON.stringify(body)
  const { origin } = await startWebhookServer((response) => response.writeHead(status, headers).end(text))
  const error = expected.isSent ? undefined : { kind: 'webhook-rejected', status, detail: text }
  expect(await sendTo(origin, format)).toEqual({ ...expected, error })
})

test('a redirect on the same origin repeats the POST with its credentials', async () => {
  const { origin, requests } = await startWebhookServer((response, { url }) =>
    response.writeHead(url === '/hook' ? 301 : 200, { location: '/hook/' }).end(),
  )
  expect(await sendTo(`${origin.replace('//', '//user:p%40ss@')}/hook`)).toEqual(SENT)
  expect(requests[1]).toMatchObject({
    method: 'POST',
    body: '{"title":"标题","body":"正文"}',
    headers: { authorization: `Basic ${btoa('user:p@ss')}`, 'content-length': '34' },
  })
})

test('a redirect to another origin, or a redirect loop, is a failure', async () => {
  const other = await startWebhookServer()
  const { origin, requests } = await startWebhookServer((response, { url }) =>
    response.writeHead(307, { location: url === '/loop' ? url : other.origin }).end(),
  )
  for (const path of ['/away', '/loop'])
    expect((await sendTo(origin + path)).error).toEqual({ kind: 'webhook-redirect', status: 307 })
  expect([requests.length, other.requests.length]).toEqual([5, 0])
})

test.for([
  ['headers', () => {}],
  ['end', (response) => response.write('{')],
])('a response without its %s times out', async ([, respond]) => {
  const { origin } = await startWebhookServer(respond)
  const error = { kind: 'webhook-timeout', timeoutSeconds: 0.2 }
  expect(await sendTo(origin, 'json', 0.2)).toEqual({ ...RETRYABLE, error })
})

test('a closed connection is retryable', async () => {
  const { origin } = await startWebhookServer((response) => response.destroy())
  expect(await sendTo(origin)).toEqual({
    ...RETRYABLE,
    error: { kind: 'webhook-unreachable', detail: 'socket hang up' },
  })
})

test('a response that quotes the URL is masked', async () => {
  const { origin } = await startWebhookServer((response, { url }) =>
    response.writeHead(404).end(`Cannot POST ${url}\nunknown topic 私人频道, send again`),
  )
  const { error } = await sendTo(`${origin}/send/私人频道?id=private`)
  expect(error.detail).toBe('Cannot POST /send/***?id=*** unknown topic ***, send again')
})

test('an http request goes through the proxy', async () => {
  const [target, proxy] = [await startWebhookServer(), await startWebhookServer()]
  const request = { url: new URL('/hook', target.origin), contentType: 'text/plain', body: 'text' }
  await postRequest(request, new AbortController().signal, { http_proxy: proxy.origin })
  expect([proxy.requests, target.requests]).toMatchObject([[{ url: request.url.href, body: 'text' }], []])
})

test('an https request asks the proxy for a tunnel, and can be aborted while it waits', async () => {
  const proxy = await startWebhookServer()
  const url = new URL(proxy.origin.replace('http', 'https'))
  const controller = new AbortController()
  const result = postRequest({ url, contentType: 'text/plain', body: '' }, controller.signal, {
    https_proxy: proxy.origin,
  })
  const [request, socket] = await once(proxy.server, 'connect')
  expect(request.url).toBe(url.host)
  controller.abort()
  await expect(result).rejects.toThrow(/abort/)
  socket.destroy()
})

test.for([
  [{}, ['Finished.']],
  [{ includeConversationText: true }, ['Posted to ***']],
  [{ notify: false }, []],
])('with %j, a webhook that is listed twice gets %j', async ([overrides, expected]) => {
  const { origin, requests } = await startWebhookServer()
  const url = `${origin}/private`
  const settings = { ...schema.defaults, notifyScript: 'missing.sh', webhookUrl: [url, url], ...overrides }
  await sendNotification(settings, strings, { title: 'DSH', body: 'Finished.', conversationText: `Posted to ${url}` })
  expect(requests.map(({ body }) => JSON.parse(body).body)).toEqual(expected)
})

test('a merged result reports a failed webhook, and no absent system notifier beside a working one', () => {
  const absentNotifier = { channelId: 'system', isSent: false, error: { kind: 'not-found', program: 'notify-send' } }
  const failure = { channelId: 'json-1', isSent: false, error: { kind: 'webhook-timeout', timeoutSeconds: 20 } }
  const formatMerged = (...results) => strings.formatNotificationResult(mergeResults(results))
  expect(formatMerged(absentNotifier, { channelId: 'json-1', ...SENT })).toBe('A notification was sent.')
  expect(formatMerged(absentNotifier)).toContain('notify-send was not found')
  expect(formatMerged({ channelId: 'system', ...SENT }, failure)).toMatch(/sent, but one channel failed: the webhook/)
})
