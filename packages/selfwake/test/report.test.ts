import { createTimeZone } from '@dsh-bridle/core/gates'
import { Journal } from '@dsh-bridle/core/storage'
import { DAY, HOUR, MINUTE } from '@dsh-bridle/core/utils'
import { expect, test } from 'vitest'
import { createReport } from '../src/report/create.ts'
import { formatReport } from '../src/report/format.ts'
import { markReportRead, readReport } from '../src/report/service.ts'
import { createTempDirectory } from '../../core/test/storage/helpers.ts'

const NOW = Date.UTC(2027, 0, 8, 8)

const createEntry = (ageMs, kind, fields, envelope = {}) => ({
  version: 1,
  id: crypto.randomUUID(),
  timestamp: NOW - ageMs,
  plugin: 'selfwake',
  conversation: 'a',
  workspace: '/shop',
  kind,
  fields,
  ...envelope,
})

const createTask = (ageMs, outcome = 'completed', taskId = crypto.randomUUID()) => [
  createEntry(ageMs + HOUR, 'task-start', { taskId, title: 'Export' }),
  createEntry(ageMs, 'task-end', { taskId, outcome, isUserAway: true, tokenCount: 1000, errorCode: 'QUOTA' }),
]
const createView = (ageMs, isFromReport = false) => createEntry(ageMs, 'view', { viewedAt: NOW - ageMs, isFromReport })
const createRequest = (ageMs) =>
  createEntry(ageMs, 'pending-start', { pendingId: 'p', kind: 'approval', taskId: 't', tokenCount: 400 })
const createRequestEnd = (ageMs, isInterrupted) => createEntry(ageMs, 'pending-end', { pendingId: 'p', isInterrupted })

const buildReport = (entries, hasEarlierEntries = false) =>
  createReport(
    entries.toSorted((first, second) => second.timestamp - first.timestamp),
    { now: NOW, language: 'en', hasEarlierEntries },
  )

test.for([
  ['an unread alert of any age', createTask(20 * DAY), ['finished'], 1],
  ['an old alert that was read today', [...createTask(3 * DAY), createView(HOUR)], ['finished'], 0],
  ['an alert that was read two days ago', [...createTask(3 * DAY), createView(2 * DAY), createView(HOUR)], [], 0],
  ['a task that the user watched', [...createTask(HOUR), createView(HOUR - MINUTE)], [], 0],
  ['a failure that the user watched', [...createTask(HOUR, 'failed'), createView(HOUR - MINUTE)], ['failure'], 0],
  ['a task that was read in the report at once', [...createTask(MINUTE), createView(0, true)], ['finished'], 0],
  ['a request that still waits', [createRequest(3 * DAY), createView(2 * DAY)], ['approval'], 0],
  ['an answered request', [createRequest(2 * HOUR), createRequestEnd(HOUR, false)], [], 0],
  ['an interrupted request', [createRequest(2 * HOUR), createRequestEnd(HOUR, true)], ['approval'], 1],
  [
    'an interrupted request in a continued conversation',
    [createRequest(4 * HOUR), createRequestEnd(3 * HOUR, true), ...createTask(0)],
    ['finished'],
    1,
  ],
])('the rows and the unread count for %s', ([, entries, expectedKinds, expectedUnreadCount]) => {
  const { conversations, unreadCount } = buildReport(entries)
  expect(conversations.flatMap(({ rows }) => rows.map(({ kind }) => kind))).toEqual(expectedKinds)
  expect(unreadCount).toBe(expectedUnreadCount)
})

test('tokens count each task once, including those without a row', () => {
  const earlierTasks = [5, 7, 9, 11].flatMap((hours) => createTask(hours * HOUR))
  const waitingEntries = [...earlierTasks, createRequest(MINUTE)]
  expect(buildReport(waitingEntries).conversations[0]).toMatchObject({ tokenCount: 4400, omittedCount: 1 })
  expect(buildReport([...waitingEntries, ...createTask(0, 'failed', 't')]).tokenCount).toBe(5000)
})

test('the report is truncated only if its oldest alert is still listed', () => {
  expect(buildReport(createTask(HOUR), true).isTruncated).toBe(true)
  expect(buildReport([...createTask(3 * DAY), createView(2 * DAY), ...createTask(HOUR)], true).isTruncated).toBe(false)
})

test('the text has a section per category, and the commands for a loss', () => {
  const lossFields = { path: 'src/cart.js', lostLineCount: 60, backupId: 7 }
  const loss = createEntry(HOUR, 'loss', lossFields, { plugin: 'block-placeholder-edits', conversation: 'b' })
  expect(
    formatReport(buildReport([...createTask(5 * HOUR, 'failed'), loss]), createTimeZone('UTC')).split('\n'),
  ).toEqual([
    'While you were away · 02:00 – 07:00 · 2 conversations · 1,000 tokens',
    '',
    'Failed',
    '  shop · Export · 1,000 tokens  ━━━●············',
    '    03:00 Failed: QUOTA.',
    '',
    'Code may be lost',
    '  shop · b  ···············●',
    '    07:00 Likely loss of code: 60 lines.',
    '      src/cart.js',
    '      /placeholders diff 7 · /placeholders restore 7',
  ])
})

test('an exited process leaves a crash, and an alert after the read stays unread', async () => {
  let time = Date.now() - HOUR
  const journal = new Journal(createTempDirectory(), { getTime: () => time })
  const append = (kind, fields) => journal.append({ plugin: 'selfwake', conversation: 'a', kind, fields })
  const read = (isRunning) => readReport(journal, { pid: 1, processId: '', isProcessRunning: () => isRunning }, 'en')
  append('task-start', { taskId: 't', pid: 2 })
  expect((await read(true)).conversations).toEqual([])
  expect((await read(false)).conversations[0].rows).toMatchObject([{ kind: 'crash' }])

  append('task-end', { taskId: 't', outcome: 'failed' })
  time += 2 * MINUTE
  append('task-end', { taskId: 'u', outcome: 'failed' })
  markReportRead(journal, await read(true), time - MINUTE)
  expect((await read(true)).conversations[0].rows.map(({ isUnread }) => isUnread)).toEqual([true, false])
})
