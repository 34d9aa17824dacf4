import { expect, test } from 'vitest'
import { createChatItems } from '../src/chat.ts'

const createEntry = (kind, fields = {}, envelope = {}) => ({
  timestamp: 0,
  turn: 1,
  kind,
  rule: 'identical-result',
  fields: { count: 3, call: 'read a.txt', ...fields },
  ...envelope,
})
const createCut = (blockKind) =>
  createEntry('cut', { blockKind, retainedText: 'Step 1.' }, { rule: 'output-repetition' })
const createItems = (entries, language = 'en') =>
  createChatItems(
    entries.map((entry, index) => ({ id: String(index), ...entry })),
    language,
  )

const REMINDER = createEntry('reminder')
const DENIAL = createEntry('denial')

test.for([
  [
    'an escalation',
    [REMINDER, DENIAL, DENIAL, createEntry('termination')],
    ['Sent 1 reminder, denied 2 calls, then stopped the turn.'],
  ],
  ['two calls', [REMINDER, createEntry('denial', { call: 'read b.txt' })], ['Sent 1 reminder.', 'Denied 1 call.']],
  ['two turns', [REMINDER, { ...REMINDER, turn: 2 }], ['Sent 1 reminder.', 'Sent 1 reminder.']],
  [
    'a cluster',
    ['a', 'b'].map((call) => createEntry('denial', { call }, { rule: 'response-cluster' })),
    ['Denied 2 calls.'],
  ],
  [
    'a subagent',
    [REMINDER, createEntry('termination', {}, { isSubagent: true })],
    ['Sent 1 reminder.', 'Stopped a subagent.'],
  ],
  ['an internal error', [createEntry('internal-error')], []],
])('the row of %s', ([, entries, expected]) => {
  expect(createItems(entries).map(({ text }) => text)).toEqual(expected)
})

test('a cut quotes the retained text, but not discarded arguments', () => {
  expect(
    createItems([createCut('text'), createCut('arguments')]).map(({ text, quotation }) => [text, quotation]),
  ).toEqual([
    ['Cut the message. This text was kept:', 'Step 1.'],
    ['Cut the message. Its tool call did not run.', undefined],
  ])
})

test('the reason is that of the latest entry, in the requested language', () => {
  expect(createItems([REMINDER, createEntry('denial', { count: 4 })], 'zh')).toMatchObject([
    { reason: '`read a.txt` 已 4 次得到相同的结果。', text: '已提醒 1 次，已拒绝 1 次调用。' },
  ])
})
