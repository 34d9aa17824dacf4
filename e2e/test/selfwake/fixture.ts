import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isFromPlugin } from '@dsh-bridle/core/host'
import { createSandbox, waitUntil } from '../../harness/index.ts'

/** Causes one wake, 0.6 s after each human message. Only a pending request is notified as an alert. */
const SHORT_INTERVAL_CONFIG = {
  tickSeconds: 0.1,
  intervalMinutes: 0.01,
  minIdleMinutes: 0.01,
  maxUnanswered: 1,
  quietEndHour: 0,
  dailyMax: 0,
  notifyScript: 'notify.sh',
  mutedAlerts: ['finished', 'failure', 'crash'],
}

export const isWakeRequest = (request) => /selfwake plugin|selfwake 插件/.test(request.newInput)

const readLines = (path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [])

/** Creates a sandbox with selfwake. The default `state` skips all wakes until the first human message. */
export async function createWakeFixture(config = {}, { state = { unanswered: 99 }, otherPlugins, ...options } = {}) {
  const sandbox = await createSandbox({
    plugins: { ...otherPlugins, selfwake: { ...SHORT_INTERVAL_CONFIG, ...config } },
    ...options,
  })
  const notificationsPath = join(sandbox.root, 'notifications')
  const script = `#!/bin/sh\nprintf '%s\\t%s\\n' "$2" "$(printf %s "$4" | tr '\\n' '|')" >> '${notificationsPath}'\n`
  writeFileSync(join(sandbox.home, 'notify.sh'), script, { mode: 0o755 })
  if (state) sandbox.writeHomeFile('selfwake/state.json', JSON.stringify(state))

  const readLog = (pattern = /./) =>
    readLines(join(sandbox.home, 'selfwake/selfwake.log'))
      .map((line) => line.replace(/^\S+ /, ''))
      .filter((line) => pattern.test(line))
  const fixture = {
    sandbox,
    readLog,
    readState: () => JSON.parse(readFileSync(join(sandbox.home, 'selfwake/state.json'), 'utf8')),
    /** Returns each notification's title and body, with `|` for a newline. */
    readNotifications: () => readLines(notificationsPath).map((line) => line.split('\t')),
    getWakeRequests: () => sandbox.model.requests.filter(isWakeRequest),
    /** Returns the session id of each wake. */
    getWokenSessionIds: () =>
      sandbox
        .readEvents('user/message')
        .filter(({ data }) => isFromPlugin('selfwake', data.source))
        .map(({ session }) => session),
    waitForLogLine: (pattern, count = 1) =>
      waitUntil(`the log has ${count} of ${pattern}`, () => readLog(pattern)[count - 1]),
    readOutcomes: () => readLog(/^wake /).map((line) => /^wake (\w+)/.exec(line)[1]),
    updateConfig: (overrides) =>
      sandbox.configurePlugins({ ...otherPlugins, selfwake: { ...SHORT_INTERVAL_CONFIG, ...config, ...overrides } }),
    /** Starts `dsh web` and opens a conversation. */
    async startSession() {
      const web = await sandbox.startWeb()
      return { web, sessionId: await web.createSession() }
    },
    /** Resolves after `checkedAt` has changed `count` times. */
    async waitForTicks(count = 8) {
      for (let index = 0; index < count; index++) {
        const { checkedAt } = fixture.readState()
        await waitUntil('the next tick', () => fixture.readState().checkedAt !== checkedAt)
      }
    },
  }
  return fixture
}

/** Returns a `script` that resolves to `reply` when `release` is called. */
export function createDeferredReply(reply) {
  const { promise, resolve } = Promise.withResolvers()
  return { script: () => promise, release: () => resolve(reply) }
}
