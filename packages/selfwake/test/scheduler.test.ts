import { readFileSync } from 'node:fs'
import { MINUTE } from '@dsh-bridle/core/utils'
import { expect, test } from 'vitest'
import { runCommand } from '../src/command.ts'
import { schema } from '../src/settings.ts'
import { createStatus } from '../src/status.ts'
import { stringsByLanguage } from '../src/strings/index.ts'
import { FakeProcess } from './simulation/process.ts'

/** Creates a process at 12:00 UTC that has just received a human message in conversation `a`. */
async function createProcessAfterMessage(settings = {}, overrides = {}) {
  const clock = { wall: Date.parse('2027-06-01T12:00Z') }
  const dsh = new FakeProcess({ clock, settings: { ...schema.defaults, timeZone: 'UTC', ...settings }, ...overrides })
  dsh.live.add('a')
  await dsh.scheduler.recordUserActivity('message', 'a')
  return dsh
}

async function advanceMinutes(dsh, minutes) {
  for (let remaining = minutes; remaining > 0; remaining--) {
    dsh.clock.wall += MINUTE
    await (await dsh.scheduler.runTick()).delivery
  }
}

const getLogTags = (dsh) => dsh.logLines.map((line) => line.split(':')[0])
const runSlashCommand = (dsh, input) => runCommand(dsh.scheduler, dsh.strings, input)

test('the log has each wake, and the skip reason only when it changes', async () => {
  const dsh = await createProcessAfterMessage({ maxUnanswered: 2 })
  await advanceMinutes(dsh, 120)
  expect(getLogTags(dsh)).toEqual(['silent idle', 'wake spoken', 'silent interval', 'wake spoken', 'silent unanswered'])
})

test('reading the status changes neither the stored state nor the idle time', async () => {
  const dsh = await createProcessAfterMessage()
  await advanceMinutes(dsh, 19)
  const { state } = dsh.disk
  dsh.clock.wall += 600 * MINUTE
  await dsh.scheduler.getSnapshot()
  dsh.clock.wall -= 600 * MINUTE
  expect(dsh.disk.state).toBe(state)
  await advanceMinutes(dsh, 1)
  expect(dsh.wakeTurns).toHaveLength(1)
})

test('the prompt has a bounded list of to-dos, and no text of another conversation', async () => {
  const dsh = await createProcessAfterMessage({ allowTools: true })
  dsh.todos = Array.from({ length: 12 }, (_, index) => ({ content: `Step\n${index}`, status: 'pending' }))
  const alert = { kind: 'stop', conversation: 'b', title: 'Export', lastWords: 'Private.', deliveryState: 'sent' }
  dsh.disk.alerts = [
    { ...alert, timestamp: dsh.clock.wall + MINUTE },
    { ...alert, conversation: 'a', timestamp: dsh.clock.wall - 1 },
  ]
  await advanceMinutes(dsh, 20)
  const [{ text, allowTools }] = dsh.wakeTurns
  expect(text).toContain('Open to-dos (12):\n- Step 0\n')
  expect(text).toContain(
    '- Step 9\nAlerts since the user last wrote:\n- 2027-06-01 12:01 Export: Stopped by loop-guard.\nSay',
  )
  expect([text.includes('Private.'), allowTools]).toEqual([false, true])
})

test('a wake is stored before it is sent', async () => {
  const dsh = await createProcessAfterMessage()
  let stored
  dsh.runWakeTurn = async () => {
    stored = dsh.disk.state
    return { outcome: 'spoken' }
  }
  await advanceMinutes(dsh, 20)
  expect(stored).toMatchObject({ unanswered: 1, lastFiredAt: dsh.clock.wall, wakes: [{ outcome: 'sending' }] })
})

test('a claim that cannot be written sends nothing, and activity in the meantime is not lost', async () => {
  const dsh = await createProcessAfterMessage()
  const { runTransaction } = dsh
  dsh.runTransaction = async (update) => {
    if (update({ kind: 'state', state: dsh.disk.state })) throw new Error('disk full')
  }
  await advanceMinutes(dsh, 60)
  expect((await runSlashCommand(dsh, '')).text).toMatch(/^Silent\. .*disk full/)
  dsh.live.add('b')
  await dsh.scheduler.recordUserActivity('message', 'b')
  dsh.runTransaction = runTransaction
  await advanceMinutes(dsh, 19)
  expect([dsh.wakeTurns, getLogTags(dsh)]).toEqual([[], ['silent storage', 'silent idle']])
  await advanceMinutes(dsh, 1)
  expect(dsh.wakeTurns).toMatchObject([{ id: 'b' }])
})

test('a user who returns while the claim is being written is not woken', async () => {
  const dsh = await createProcessAfterMessage()
  await advanceMinutes(dsh, 19)
  dsh.runTransaction = async (update) => {
    delete dsh.runTransaction
    await dsh.runTransaction(update)
    void dsh.scheduler.recordUserActivity('message', 'a')
  }
  await advanceMinutes(dsh, 1)
  expect(dsh.wakeTurns).toEqual([])
  expect(dsh.disk.state).toMatchObject({ unanswered: 0, wakes: [{ outcome: 'dropped' }] })
})

test.for([{ kind: 'missing' }, { kind: 'damaged', backupPath: 'copy' }])(
  'a state that is $kind at every read causes no burst of wakes',
  async (stored) => {
    const dsh = await createProcessAfterMessage()
    dsh.runTransaction = async (update) => void update(stored)
    await advanceMinutes(dsh, 65)
    expect(dsh.wakeTurns).toHaveLength(stored.kind === 'missing' ? 3 : 0)
  },
)

test('a holder that is alive but has stopped ticking loses its lease', async () => {
  const holder = await createProcessAfterMessage()
  const other = new FakeProcess({ pid: 2, clock: holder.clock, disk: holder.disk, settings: holder.settings })
  await advanceMinutes(other, 20)
  expect(other.notifications).toHaveLength(1)
})

test('with notify off, neither a failure nor a hidden page sends a notification', async () => {
  const dsh = await createProcessAfterMessage({ notify: false })
  dsh.page.presence = 'hidden'
  await advanceMinutes(dsh, 20)
  dsh.runWakeTurn = async () => ({ outcome: 'failed', code: 'AUTH' })
  await advanceMinutes(dsh, 120)
  expect(getLogTags(dsh).filter((tag) => tag !== 'silent interval')).toEqual([
    'silent idle',
    'wake spoken',
    ...Array(3).fill('wake failed'),
    'silent nowhere',
  ])
  expect(dsh.notifications).toEqual([])
})

test('a slow fallback notification blocks further model calls until the failure is counted', async () => {
  const dsh = await createProcessAfterMessage({ intervalMinutes: 1 }, { sendNotification: () => new Promise(() => {}) })
  let calls = 0
  dsh.runWakeTurn = async () => ({ outcome: 'failed', code: `AUTH${++calls}` })
  for (let minute = 0; minute < 30; minute++) {
    dsh.clock.wall += MINUTE
    await dsh.scheduler.runTick()
  }
  expect(calls).toBe(1)
})

test('a notifier that fails is logged as failed', async () => {
  const dsh = await createProcessAfterMessage(
    { delivery: 'notification' },
    { sendNotification: async () => [{ isSent: false, error: { kind: 'not-found', program: 'notify-send' } }] },
  )
  await advanceMinutes(dsh, 20)
  expect(dsh.logLines.at(-1)).toMatch(/^wake failed: .*The notification failed: no notifier: notify-send was not found/)
  expect(await runSlashCommand(dsh, 'now')).toMatchObject({ kind: 'error' })
})

test("the status is JSON, with the last 24 hours' wakes", async () => {
  const dsh = await createProcessAfterMessage({ maxUnanswered: 2 })
  await advanceMinutes(dsh, 24 * 60 + 30)
  const status = createStatus(await dsh.scheduler.getSnapshot(), dsh.strings)
  expect(JSON.parse(JSON.stringify(status))).toStrictEqual(status)
  expect(status).toMatchObject({
    silent: true,
    next: { at: null },
    quietHours: { start: 0, end: 7 },
    gates: [true, true, false, true].map((open) => ({ open })),
    wakes: [{ at: Date.parse('2027-06-01T12:40Z'), outcome: 'spoken', manual: false }],
  })
})

test.for([
  ['PAUSE 1h30m', 'success', 'Paused until 2027-06-01 13:30.'],
  ['pause２小时', 'success', 'Paused until 2027-06-01 14:00.'],
  ['resume', 'success', 'Not paused. Earliest next wake: 2027-06-01 12:20.'],
  ['pause', 'error', 'Give a length with its unit'],
  ['pause 2', 'error', 'Give a length with its unit'],
  ['pause 366d', 'error', 'up to 365d'],
  ['off', 'error', 'Usage:'],
])('/selfwake %s', async ([input, kind, text]) => {
  expect(await runSlashCommand(await createProcessAfterMessage(), input)).toEqual({
    kind,
    text: expect.stringContaining(text),
  })
})

test('/selfwake now does not interrupt a running turn', async () => {
  const dsh = await createProcessAfterMessage()
  dsh.busy.add('a')
  expect(await runSlashCommand(dsh, 'now')).toEqual({
    kind: 'error',
    text: expect.stringContaining('The agent is working'),
  })
})

test.for([
  ['en', 'README.md'],
  ['zh', 'README.zh.md'],
])('the manual (%s) shows the exact text that the model sees', async ([language, name]) => {
  const strings = stringsByLanguage[language]
  const dsh = await createProcessAfterMessage({}, { strings })
  await advanceMinutes(dsh, 20)
  const manual = readFileSync(new URL(`../${name}`, import.meta.url), 'utf8')
  for (const text of [dsh.wakeTurns[0].text, strings.noTools, strings.stepLimit(4)]) expect(manual).toContain(text)
})
