import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createReplyScript, REPOSITORY_ROOT } from '../../harness/index.ts'
import { startWebhookServer } from '../../harness/webhook-server.ts'
import { createWakeFixture } from './fixture.ts'

test('an alert and the self-test reach each webhook, and no output has a URL', async () => {
  const { origin, requests } = await startWebhookServer((response, { url }) =>
    response.end(JSON.stringify({ errcode: 310000, errmsg: `sign not match: ${url}` })),
  )
  const webhookUrl = [`${origin}/private-a`, `${origin}/private-b#format=dingtalk&secret=private-c`]
  const config = { webhookUrl, mutedAlerts: [], minIdleMinutes: 20, alertDelayMinutes: 0.01, tickSeconds: 60 }
  const fixture = await createWakeFixture(config, { script: createReplyScript({ status: 402 }) })
  const { sandbox } = fixture
  const readJsonPosts = () => requests.filter(({ url }) => url === '/private-a').map(({ body }) => JSON.parse(body))
  const { web, sessionId } = await fixture.startSession()
  await web.runTurn(sessionId, 'Hello.')
  await fixture.waitForLogLine(/^alert .*via json-\w+\. A notification was sent/)
  await fixture.waitForLogLine(/^alert .*via dingtalk-\w+\. .*sign not match/)
  expect(readJsonPosts()).toEqual([
    {
      title: '[PC] DSH: a task failed',
      body: expect.stringMatching(/^workspace · Test\n.* out of credit, HTTP 402.*$/),
    },
  ])
  const status = (await web.runCommand(await web.createSession(), '/selfwake')).text
  expect(status).toMatch(/via dingtalk-\w+\. The notification failed: .*\(HTTP 200\).*310000/)
  await web.process.stop('SIGKILL')

  const entryPath = join(REPOSITORY_ROOT, 'packages/selfwake/index.js')
  const { code, stdout } = await sandbox.spawnProcess(process.execPath, [entryPath, '--selftest', '--notify']).finished
  expect(code).toBe(1)
  expect(stdout).toContain('webhookUrl: ["***","***"]')
  expect(stdout).toMatch(/✓ script: .*\n {2}✓ json-\w+: .*\n {2}✗ dingtalk-\w+: .*sign not match/)
  expect(readJsonPosts()).toHaveLength(2)

  const journal = globSync(join(sandbox.home, 'dsh-bridle/journal/**/*.jsonl')).map((path) =>
    readFileSync(path, 'utf8'),
  )
  expect(journal.join('')).toContain('sign not match')
  expect([status, stdout, ...fixture.readLog(), ...journal].join('\n')).not.toContain('private-')
})
