import { hasUnsentAlert } from '@dsh-bridle/core/gates'
import { HOUR, MINUTE, SECOND } from '@dsh-bridle/core/utils'
import { expect, test } from 'vitest'
import { listAlerts } from '../src/alerts/list.ts'
import { readAlertStatus } from '../src/alerts/status.ts'
import { schema } from '../src/settings.ts'
import { stringsByLanguage } from '../src/strings/index.ts'
import { FakeAlertProcess, FakeHome } from './simulation/alert-process.ts'

const NOON = Date.parse('2027-06-01T12:00Z')
const EDIT_GUARD = 'block-placeholder-edits'

const createProcess = (settings = {}, overrides = {}) =>
  new FakeAlertProcess({ home: new FakeHome(NOON), settings: { ...schema.defaults, ...settings }, ...overrides })

async function advanceTime(dsh, durationMs) {
  for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += 15 * SECOND) {
    dsh.home.now += 15 * SECOND
    await dsh.dispatcher.runTick()
  }
}

const getSendMinutes = (dsh) => dsh.notifications.map(({ timestamp }) => (timestamp - NOON) / MINUTE)

test.for([
  ['a finished task', (task) => task.endTask('completed'), ['finished']],
  ['a task that finished with the user present', (task) => task.endTask('completed', { isUserAway: false }), []],
  ['a cancelled task', (task) => task.endTask('cancelled'), []],
  ['a failure with the user present', (task) => task.endTask('failed', { isUserAway: false }), ['failure']],
  ['an outcome of a later release', (task) => task.endTask('new', { tokenCount: 'many' }), []],
  [
    'a crash that two processes recorded',
    (task) => [task.endTask('interrupted'), task.endTask('interrupted')],
    ['crash'],
  ],
  [
    'a termination and its error',
    (task) => [task.recordGuardEntry('loop-guard', 'termination'), task.endTask('failed')],
    ['stop'],
  ],
  [
    "a subagent's termination",
    (task) => task.recordGuardEntry('loop-guard', 'termination', {}, { isSubagent: true }),
    [],
  ],
  ['a denial', (task) => task.recordGuardEntry('loop-guard', 'denial'), []],
  ['a loss', (task) => task.recordGuardEntry(EDIT_GUARD, 'loss'), ['loss']],
  ['a reverted loss', (task) => task.recordGuardEntry(EDIT_GUARD, 'revert', { lostLineCount: 9 }), []],
  [
    'an override that loses code',
    (task) => task.recordGuardEntry(EDIT_GUARD, 'override', { lostLineCount: 9 }),
    ['loss'],
  ],
  [
    'an approved override',
    (task) => task.recordGuardEntry(EDIT_GUARD, 'override', { lostLineCount: 9, outcome: 'approved' }),
    [],
  ],
])('the alerts of %s', async ([, recordEntries, expectedKinds]) => {
  const dsh = createProcess()
  recordEntries(dsh.startTask('A'))
  expect((await listAlerts(dsh)).map(({ kind }) => kind)).toEqual(expectedKinds)
})

test.for([
  [
    'en',
    'DSH: 2 alerts in 2 conversations',
    '12:05 Finished in 5 min, 12,400 tokens.',
    '12:05 Waiting for your approval.',
  ],
  ['zh', 'DSH：2 个对话有 2 条提醒', '12:05 已完成，用时 5 分钟，消耗 12,400 token。', '12:05 正在等你审批。'],
])('alerts within the delay are one notification, in %s', async ([language, title, finishedLine, approvalLine]) => {
  const dsh = createProcess({}, { strings: stringsByLanguage[language] })
  const [first, second] = [dsh.startTask('A\nB'), dsh.startTask('C')]
  await advanceTime(dsh, 5 * MINUTE)
  first.endTask('completed', { tokenCount: 12_400, lastWords: 'All\n\ndone.' })
  await advanceTime(dsh, 45 * SECOND)
  second.startPending('approval')
  expect(hasUnsentAlert(await listAlerts(dsh))).toBe(true)
  await advanceTime(dsh, HOUR)
  expect(dsh.notifications).toMatchObject([
    {
      title,
      body: `shop · A B\n${finishedLine}\n\nshop · C\n${approvalLine}`,
      conversationText: `shop · A B\n${finishedLine}\n“All done.”\n\nshop · C\n${approvalLine}`,
    },
  ])
  expect(await listAlerts(dsh)).toMatchObject([
    { title: 'C', workspace: '/home/me/shop', isPending: true, deliveryState: 'sent' },
    { title: 'A\nB', isPending: false, deliveryState: 'sent' },
  ])
  expect(hasUnsentAlert(await listAlerts(dsh))).toBe(false)
})

test.for([
  ['the defaults', {}, [1.5]],
  ['a longer delay', { alertDelayMinutes: 10 }, [9.5]],
  ['a delay above minIdleMinutes', { alertDelayMinutes: 60, minIdleMinutes: 5 }, [4.5]],
  ['quiet hours', { quietStartHour: 12, quietEndHour: 13 }, [60]],
  ['a muted kind', { mutedAlerts: ['failure'] }, []],
])('the time of the notification with %s', async ([, settings, expectedMinutes]) => {
  const dsh = createProcess(settings)
  dsh.startTask('A').endTask('failed')
  await advanceTime(dsh, 2 * HOUR)
  expect(getSendMinutes(dsh)).toEqual(expectedMinutes)
})

test.for([
  ['input after the alert', 'finished', { isDisplayed: true, lastInputTime: NOON + 1 }, []],
  ['an unattended page', 'finished', { isDisplayed: true, lastInputTime: NOON - 5 * MINUTE }, [15]],
  ['a page that was hidden before the alert', 'finished', { isDisplayed: false, lastInputTime: NOON - 1 }, [1.5]],
  ['a request that was seen and left unanswered', 'question', { isDisplayed: false, lastInputTime: NOON + 1 }, [1.5]],
])('the time of the notification after %s', async ([, kind, view, expectedMinutes]) => {
  const dsh = createProcess()
  const task = dsh.startTask('A')
  if (kind === 'finished') task.endTask('completed')
  else task.startPending(kind)
  dsh.views.set(task.conversation, view)
  const other = createProcess({}, { home: dsh.home, pid: 2 })
  for (let minute = 0; minute < 30; minute++) {
    await advanceTime(dsh, MINUTE)
    await other.dispatcher.runTick()
  }
  expect(getSendMinutes(dsh)).toEqual(expectedMinutes)
  expect(other.notifications).toEqual([])
})

test('an answered request, a new channel and an unmuted kind send nothing', async () => {
  const dsh = createProcess({ mutedAlerts: ['failure'] })
  const task = dsh.startTask('A')
  task.startPending('approval')
  task.endPending()
  task.endTask('failed')
  dsh.settings = schema.defaults
  dsh.startTask('B').endTask('completed')
  dsh.channels = [{ id: 'script', maxBodyBytes: 6000 }]
  await advanceTime(dsh, HOUR)
  expect(dsh.notifications).toEqual([])
  expect((await listAlerts(dsh)).map(({ deliveryState }) => deliveryState)).toEqual(Array(3).fill('skipped'))
})

test.for([
  ['back-off', {}, [1.5, 2, 3, 5, 9, 17, 33, 63], 'unsent'],
  ['Retry-After', { retryAfterMs: 40 * MINUTE }, [1.5, 41.5], 'unsent'],
  ['a permanent error', { isRetryable: false }, [1.5], 'failed'],
])('the attempts of a failing channel with %s', async ([, failure, expectedMinutes, deliveryState]) => {
  const dsh = createProcess()
  dsh.sendNotification = async (notification, [channelId]) => {
    dsh.notifications.push({ timestamp: dsh.home.now })
    return [
      { channelId, isSent: false, error: { kind: 'timeout', program: 'notify.sh', timeoutSeconds: 20 }, ...failure },
    ]
  }
  dsh.startTask('A').endTask('failed')
  await advanceTime(dsh, 70 * MINUTE)
  expect(getSendMinutes(dsh)).toEqual(expectedMinutes)
  expect(await listAlerts(dsh)).toMatchObject([{ deliveryState }])
  expect((await readAlertStatus(dsh, await dsh.readGateContext())).notes.at(-1)).toContain('did not finish within 20 s')
})

test('a burst is split at the size limit and rate-limited, with no alert dropped', async () => {
  const dsh = createProcess({}, { channels: [{ id: 'small', maxBodyBytes: 200 }] })
  const titles = Array.from({ length: 60 }, (_, index) => `任务${index}`)
  for (const title of titles) dsh.startTask(title).endTask('completed', { lastWords: 'x'.repeat(100) })
  await advanceTime(dsh, 11 * MINUTE)
  expect(dsh.notifications).toHaveLength(10)
  await advanceTime(dsh, HOUR)
  const bodies = dsh.notifications.map(({ body, conversationText = body }) => conversationText)
  expect(bodies.join().match(/任务\d+/g)).toEqual(titles)
  expect(Math.max(...bodies.map((body) => Buffer.byteLength(body)))).toBeLessThanOrEqual(200)
})

test('an alert is sent once after a clock rollback', async () => {
  const dsh = createProcess()
  dsh.startTask('A').endTask('failed')
  dsh.home.now -= 2 * HOUR
  await advanceTime(dsh, 3 * HOUR)
  expect(getSendMinutes(dsh)).toEqual([-119.75])
})
