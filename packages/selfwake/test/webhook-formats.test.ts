// Pure functions only: no request is sent to any URL in this file.
import { formatValidationError, resolveSettings } from '@dsh-bridle/core/settings'
import { expect, test } from 'vitest'
import { MAX_TITLE_LENGTH } from '../src/channels/channel.ts'
import { getRedirectUrl, selectProxyEnv } from '../src/channels/http.ts'
import { createWebhookRequest } from '../src/channels/webhook.ts'
import { WEBHOOK_FORMATS } from '../src/channels/webhook-formats.ts'
import { parseWebhookUrl } from '../src/channels/webhook-url.ts'
import { schema } from '../src/settings.ts'

const NOW = 1_800_000_000_123
const createRequest = (format, title, body, suffix = '') =>
  createWebhookRequest(parseWebhookUrl(`http://127.0.0.1/hook?chat_id=-7${suffix}`, format), title, body, NOW)
const createJson = (format, title, body, suffix) => JSON.parse(createRequest(format, title, body, suffix).body)

test.for([
  ['https://ntfy.sh/topic', 'ntfy'],
  ['https://user:password@ntfy.example.com/topic', 'ntfy'],
  ['https://api.day.app/key/', 'bark'],
  ['https://sctapi.ftqq.com/SCT1.send', 'serverchan'],
  ['https://12.push.ft07.com/send/sctp12t.send', 'serverchan'],
  ['https://open.feishu.cn/open-apis/bot/v2/hook/key', 'feishu'],
  ['https://open.larksuite.com/open-apis/bot/v2/hook/key', 'feishu'],
  ['https://oapi.dingtalk.com/robot/send?access_token=key#secret=SEC1', 'dingtalk'],
  ['https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=key', 'wecom'],
  ['https://hooks.slack.com/services/T1/B1/key', 'slack'],
  ['https://discord.com/api/webhooks/1/key', 'discord'],
  ['https://canary.discordapp.com/api/v10/webhooks/1/key', 'discord'],
  ['https://api.telegram.org/bot1:key/sendMessage?chat_id=1', 'telegram'],
  ['https://example.com/push#format=Bark', 'bark'],
  ['https://example.com/ntfy.sh/topic?next=hooks.slack.com/services/', 'json'],
  ['https://discord.com.example.com/api/webhooks/1/key', 'json'],
  ['https://hooks.slack.com/triggers/T1/key', 'json'],
])('%s is valid and has the format %s', ([url, expected]) => {
  expect(resolveSettings(schema, { patch: { webhookUrl: url } }).errors).toEqual([])
  expect(parseWebhookUrl(url)).toMatchObject({ formatName: expected, id: expect.stringMatching(/^[a-z]+-[\da-f]{6}$/) })
})

test('#format= overrides webhookFormat, which overrides detection', () => {
  expect(parseWebhookUrl('https://ntfy.sh/topic', 'json').formatName).toBe('json')
  expect(parseWebhookUrl('https://ntfy.sh/topic#format=slack', 'json').formatName).toBe('slack')
})

test('json, ntfy and Bark get the text unchanged', () => {
  const [title, body] = ['【PC】 a&b', '*x* <b> @all\n100%+']
  expect(createJson('json', title, body)).toEqual({ title, body })
  const ntfy = createRequest('ntfy', title, body, '&priority=high&markdown=yes')
  expect([Object.fromEntries(ntfy.url.searchParams), ntfy.body]).toEqual([
    { chat_id: '-7', priority: 'high', title },
    body,
  ])
  const bark = createWebhookRequest(parseWebhookUrl('https://api.day.app/key/示例?sound=bell'), title, body, NOW)
  expect(bark.url.href).toBe('https://api.day.app/key?sound=bell')
  expect(Object.fromEntries(new URLSearchParams(bark.body))).toEqual({ title, body })
})

const MARKUP = '<at user_id="all"> <@U1> @all a@b.c [x](y) *z*\n1. ```'
const PLAIN_TEXT = 'T\n<\u200Bat user_id="all"> <\u200B@\u200BU1> @\u200Ball a@b.c [x]\u200B(y) *z*\n1. ```'

test.for([
  ['feishu', { msg_type: 'text', content: { text: PLAIN_TEXT } }],
  ['dingtalk', { msgtype: 'text', text: { content: PLAIN_TEXT } }],
  ['wecom', { msgtype: 'text', text: { content: PLAIN_TEXT } }],
  ['telegram', { chat_id: '-7', text: PLAIN_TEXT, link_preview_options: { is_disabled: true } }],
  [
    'slack',
    { text: expect.stringMatching(/^T\n&lt;[^<>]+$/), mrkdwn: false, unfurl_links: false, unfurl_media: false },
  ],
  ['discord', { content: `\`\`\`\nT\n${MARKUP.slice(0, -3)}'''\n\`\`\``, allowed_mentions: { parse: [] }, flags: 4 }],
  [
    'serverchan',
    {
      title: 'T',
      desp: '&lt;at user\\_id="all"&gt; &lt;@U1&gt; @all a@b.c \\[x\\](y) \\*z\\*  \n1\\. \\`\\`\\`',
      short: MARKUP.replace('\n', ' '),
    },
  ],
])('%s gets no mention and no markup', ([format, expected]) => {
  expect(createJson(format, 'T', MARKUP)).toEqual(expected)
})

// The expected signatures are from `openssl dgst -sha256 -hmac`.
test('Feishu and DingTalk requests are signed, and omit the secret', () => {
  expect(createJson('feishu', 'T', 'B', '#secret=SEC+1')).toMatchObject({
    timestamp: '1800000000',
    sign: 'P/wsJMXT1nqElPFOZquCjf8riWSJIzw6gR6ailb4l6o=',
  })
  const { url } = createRequest('dingtalk', 'T', 'B', '#secret=SEC+1')
  expect(Object.fromEntries(url.searchParams)).toEqual({
    chat_id: '-7',
    timestamp: `${NOW}`,
    sign: 'B8ziV+teUY9kzfwHeO97Sbta7yZ4Yhm1yhAMkQVKoCM=',
  })
  expect(url.hash).toBe('')
})

test.for([
  ['ntfy', 4095, ({ body }) => Buffer.byteLength(body)],
  ['serverchan', 32, ({ body }) => JSON.parse(body).title.length],
  ['serverchan', 32_000, ({ body }) => Buffer.byteLength(JSON.parse(body).desp)],
  ['feishu', 20_000, ({ body }) => Buffer.byteLength(body)],
  ['dingtalk', 20_000, ({ body }) => Buffer.byteLength(body)],
  ['wecom', 2048, ({ body }) => Buffer.byteLength(JSON.parse(body).text.content)],
  ['discord', 2000, ({ body }) => JSON.parse(body).content.length],
  ['telegram', 4096, ({ body }) => JSON.parse(body).text.length],
])('the longest %s message is within the limit of %i', ([format, limit, measureSize]) => {
  for (const unit of ['a', '中', '"', '&', '<a', '`']) {
    const body = unit.repeat(WEBHOOK_FORMATS[format].maxBodyBytes / Buffer.byteLength(unit))
    expect(measureSize(createRequest(format, '中'.repeat(MAX_TITLE_LENGTH), body)), unit).toBeLessThanOrEqual(limit)
  }
})

test.for([
  [{ webhookUrl: 'private' }, /not a URL/],
  [{ webhookUrl: ['https://example.com/a', 'ntfy.sh/private'] }, /as item 2 \(not a URL/],
  [{ webhookUrl: 'https://example.com/private,https://example.com/b' }, /several URLs as a list/],
  [{ webhookUrl: 'https://example.com/a#private' }, /only format= and secret=/],
  [{ webhookUrl: 'https://example.com/private#format=teams' }, /must be one of json, ntfy/],
  [{ webhookUrl: 'https://api.telegram.org/bot1:private/sendMessage' }, /requires \?chat_id=/],
  [{ webhookUrl: { ntfy: 'private' } }, /found "\*\*\*"/],
  [{ webhookURL: 'private' }, /did you mean webhookUrl/],
  [{ push: 'push.example.com/private' }, /unknown key/],
  [{ webhookFormat: 'https://example.com/private' }, /allowed: auto, json/],
  [{ 'webhookUrl:https://example.com/private': null }, /unknown key/],
  ['webhookUrl：https://example.com/private', /ASCII colon/],
])('the diagnostic of %j names the cause and not the URL', ([patch, cause]) => {
  const [text] = resolveSettings(schema, { patch }).errors.map(formatValidationError)
  expect(text.en).toMatch(cause)
  expect(text.en + text.zh).not.toContain('private')
})

test.for([
  [301, 'https://example.com/hook', 'https://u:p@example.com/hook?key=1'],
  [302, '/hook/', 'http://u:p@example.com/hook/?key=1'],
  [308, '/new?key=2', 'http://u:p@example.com/new?key=2'],
  [302, '/login', undefined],
  [303, '/hook', undefined],
  [307, 'https://example.org/hook', undefined],
  [307, 'http://example.com:8080/hook', undefined],
  [307, undefined, undefined],
])('a %i to %s is repeated at %s', ([status, location, expected]) => {
  expect(getRedirectUrl(new URL('http://u:p@example.com/hook?key=1'), status, location)?.href).toBe(expected)
})

test('a redirect from https to http is not followed', () => {
  expect(getRedirectUrl(new URL('https://example.com/hook'), 308, 'http://example.com/hook')).toBeUndefined()
})

test.for([
  ['example.com', { HTTPS_PROXY: 'http://a', NO_PROXY: 'b' }, { https_proxy: 'http://a', no_proxy: 'b' }],
  ['example.com', { ALL_PROXY: 'http://a' }, { http_proxy: 'http://a', https_proxy: 'http://a' }],
  [
    'example.com',
    { all_proxy: 'socks5://a', http_proxy: 'http://b' },
    { http_proxy: 'http://b', https_proxy: 'http://b' },
  ],
  ['127.0.0.1', { HTTPS_PROXY: 'http://a' }, {}],
  ['localhost', { HTTPS_PROXY: 'http://a' }, {}],
])('the proxy for %s with %j', ([host, env, expected]) => {
  expect(selectProxyEnv(new URL(`https://${host}/`), env)).toEqual(expected)
})
