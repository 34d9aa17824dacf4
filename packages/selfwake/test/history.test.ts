import { readFileSync } from 'node:fs'
import { Journal } from '@dsh-bridle/core/storage'
import { DAY } from '@dsh-bridle/core/utils'
import { expect, test } from 'vitest'
import { runCommand } from '../src/command.ts'
import { createHistory } from '../src/history.ts'
import { schema } from '../src/settings.ts'
import { decodeState } from '../src/state-format.ts'
import { createStatus } from '../src/status.ts'
import { FakeProcess } from './simulation/process.ts'
import { createTempDirectory } from '../../core/test/storage/helpers.ts'

const NOW = Date.parse('2027-06-01T12:00Z')
const NOTIFIER_FAILURE = {
  isSent: false,
  error: { kind: 'nonzero-exit', program: 'notify.sh', exitStatus: '3', stderr: 'no display' },
}

/** Creates a process whose journal is a real one in `homeDirectory`. */
function createProcess(homeDirectory, overrides = {}) {
  const clock = { wall: NOW }
  const journal = new Journal(homeDirectory, { getTime: () => clock.wall })
  return new FakeProcess({
    clock,
    settings: { ...schema.defaults, timeZone: 'UTC', minIdleMinutes: 0 },
    live: new Set(['a']),
    recordEntry: (conversation, entry) => journal.append({ ...entry, conversation, plugin: 'selfwake' }),
    readEntries: (since) => journal.readEntries({ since }),
    ...overrides,
  })
}

const getStatus = async (dsh) => createStatus(await dsh.scheduler.getSnapshot(), dsh.strings)
const sendWake = async (dsh, conversationId) => (await dsh.scheduler.sendManualWake(conversationId)).delivery

test.for([
  ['a reply', 'a', {}, 'The model spoke in the conversation.'],
  ['a notification', 'unloaded', {}, 'Sent as a notification.'],
  [
    'a model failure',
    'a',
    { runWakeTurn: async () => ({ outcome: 'failed', code: 'AUTH' }) },
    "The model's turn failed (AUTH). The provider rejected the API key. A notification was sent.",
  ],
  [
    'a notifier failure',
    'a',
    { page: { presence: 'closed' }, sendNotification: async () => [NOTIFIER_FAILURE] },
    "DSH's page is closed. The notification failed: notify.sh exited with 3: no display",
  ],
  [
    'a failed unread-reply notification',
    'a',
    { page: { presence: 'hidden' }, sendNotification: async () => [NOTIFIER_FAILURE] },
    'The model spoke in the conversation. The notification failed: notify.sh exited with 3: no display',
  ],
])('%s is listed once, and by a new process without state.json', async ([, conversationId, overrides, text]) => {
  const homeDirectory = createTempDirectory()
  const dsh = createProcess(homeDirectory, overrides)
  await sendWake(dsh, conversationId)
  for (const reader of [dsh, createProcess(homeDirectory)]) {
    expect((await getStatus(reader)).wakes).toMatchObject([{ at: NOW, manual: true, text }])
  }
})

test("the wakes of a released state.json are listed with the journal's", async () => {
  const { state } = decodeState(readFileSync(new URL('fixtures/state-v1.json', import.meta.url), 'utf8'))
  const dsh = createProcess(createTempDirectory())
  dsh.disk.state = state
  dsh.clock.wall = state.checkedAt
  await sendWake(dsh, 'a')
  const { wakes } = await getStatus(dsh)
  expect(wakes).toMatchObject([
    ...state.wakes.map(({ at, outcome, manual }) => ({ at, outcome, manual })),
    { at: state.checkedAt, outcome: 'spoken' },
  ])
  expect(wakes[4].text).toBe('The model failed; a notification was sent instead.')
})

test('an orphaned wake gets one entry, even if state writes fail first', async () => {
  const dsh = createProcess(createTempDirectory(), { isProcessRunning: () => false })
  const wakes = [{ id: 'w', at: NOW, pid: 2, manual: false, outcome: 'sending', notified: false }]
  dsh.disk.state = decodeState(JSON.stringify({ unanswered: 7, wakes })).state
  dsh.runTransaction = async (update) => {
    if (update({ kind: 'state', state: dsh.disk.state })) throw new Error('ENOSPC')
  }
  await dsh.scheduler.runTick()
  delete dsh.runTransaction
  await dsh.scheduler.runTick()
  await dsh.scheduler.runTick()
  expect(await dsh.readEntries(0)).toMatchObject([{ fields: { wakeId: 'w', outcome: 'interrupted' } }])
})

test('the status and the command replies mask secrets', async () => {
  const message = 'API_TOKEN=abc123xyz'
  const dsh = createProcess(createTempDirectory(), {
    loadPool: async () => ({ lines: ['line'], isBuiltIn: true, errorMessage: message }),
    runTransaction: () => Promise.reject(new Error(message)),
  })
  for (const input of ['', 'now', 'pause 1h']) {
    const { text } = await runCommand(dsh.scheduler, dsh.strings, input)
    expect(text).toContain('API_TOKEN=***')
    expect(text).not.toContain('abc123xyz')
  }
})

const createEntry = (overrides, kind = 'wake') => ({
  kind,
  timestamp: NOW,
  fields: { wakeId: 'w', startedAt: NOW, isManual: false, outcome: 'spoken', ...overrides },
})

test.for([
  ['unknown optional values', [createEntry({ fallbackReason: 'new', errorCode: 1, extra: 1 })], ['spoken']],
  ['an unknown kind and invalid fields', [createEntry({}, 'report'), createEntry({ startedAt: 'now' })], []],
  ['a spurious interrupted entry', [createEntry({ outcome: 'interrupted' }), createEntry()], ['spoken']],
  ['a wake exactly 24 hours old', [createEntry({ startedAt: NOW - DAY })], ['spoken']],
  ['an older wake', [createEntry({ startedAt: NOW - DAY - 1 })], []],
  ['a future wake', [createEntry({ startedAt: NOW + 1 })], []],
])('a journal with %s', ([, entries, expectedOutcomes]) => {
  expect(createHistory(entries, [], NOW).wakes.map(({ outcome }) => outcome)).toEqual(expectedOutcomes)
})

test('after a clock rollback, a wake is listed at its corrected time', async () => {
  const dsh = createProcess(createTempDirectory())
  await sendWake(dsh, 'a')
  dsh.clock.wall -= 3 * DAY
  expect((await getStatus(dsh)).wakes).toMatchObject([{ at: NOW - 3 * DAY, outcome: 'spoken' }])
})
