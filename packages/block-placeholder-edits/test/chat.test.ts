import { expect, test } from 'vitest'
import { createChatItems } from '../src/chat.ts'

const createEntry = (kind, fields = {}, turn = 1) => ({ kind, turn, fields: { path: 'a.js', ...fields } })
const createItems = (entries, restoreEntries = []) =>
  createChatItems(
    entries.map((entry, index) => ({ id: String(index), ...entry })),
    restoreEntries,
    'en',
  )

const DENIAL = createEntry('denial', { outcome: 'denied' })
const LOSS_FIELDS = { lostLineCount: 44, backupId: 7 }

test.for([
  ['a denial', [DENIAL], [['write denied, never redone', 'warn']]],
  ['two denials', [DENIAL, DENIAL], [['write denied 2 times, never redone', 'warn']]],
  ['a rewrite', [DENIAL, createEntry('rewrite')], [['write denied, then written in full', 'good']]],
  [
    'a later rewrite',
    [DENIAL, createEntry('rewrite', {}, 2)],
    [['write denied, written in full in a later turn', 'good']],
  ],
  [
    'a rewrite of another file',
    [DENIAL, createEntry('rewrite', { path: 'b.js' })],
    [['write denied, never redone', 'warn']],
  ],
  [
    'a denial after a rewrite',
    [DENIAL, createEntry('rewrite'), DENIAL],
    [
      ['write denied, then written in full', 'good'],
      ['write denied, never redone', 'warn'],
    ],
  ],
  ['a rejection', [createEntry('denial', { outcome: 'rejected' })], [['write rejected by you, never redone', 'warn']]],
  [
    'a retry',
    [DENIAL, createEntry('override', { outcome: 'confirmed', ...LOSS_FIELDS })],
    [['write denied, confirmed by a retry, 44 lines lost', 'bad', 7]],
  ],
  [
    'an approval',
    [createEntry('override', { outcome: 'approved', ...LOSS_FIELDS })],
    [['approved by you, 44 lines lost', 'bad', 7]],
  ],
  [
    'a loss after a denial',
    [DENIAL, createEntry('loss', LOSS_FIELDS)],
    [['write denied, then changed, 44 lines lost', 'bad', 7]],
  ],
  [
    'a loss in a later turn',
    [DENIAL, createEntry('loss', LOSS_FIELDS, 2)],
    [
      ['write denied, changed later', 'neutral'],
      ['44 lines lost', 'bad', 7],
    ],
  ],
  ['a failed backup', [createEntry('loss', { lostLineCount: 44 })], [['44 lines lost, no backup', 'bad']]],
  ['a revert', [createEntry('revert', LOSS_FIELDS)], [['write reverted, never redone', 'warn', 7]]],
  ['a notice', [createEntry('notice', LOSS_FIELDS)], [['44 lines changed or removed', 'neutral', 7]]],
  ['other and invalid entries', [createEntry('restore-notice'), createEntry('loss', { path: 1 })], []],
])('the row of %s', ([, entries, expected]) => {
  expect(createItems(entries).map(({ text, tone, backup }) => [text, tone, backup?.backupId])).toEqual(
    expected.map(([text, tone, backupId]) => [`\`a.js\`: ${text}`, tone, backupId]),
  )
})

test('a loss is restored until the restore is undone', () => {
  const createRestore = (backupId) => ({ fields: { paths: ['a.js'], backupIds: [backupId] } })
  const getText = (...restoreEntries) => createItems([createEntry('loss', LOSS_FIELDS)], restoreEntries)[0].text
  expect(getText(createRestore(7))).toBe('`a.js`: 44 lines lost, restored by you')
  expect(getText(createRestore(8), createRestore(7))).toBe('`a.js`: 44 lines lost')
})

test('restoring a reverted version accepts it', () => {
  const [{ text }] = createItems(
    [createEntry('revert', LOSS_FIELDS)],
    [{ fields: { paths: ['a.js'], backupIds: [7] } }],
  )
  expect(text).toBe('`a.js`: write reverted, then accepted by you')
})
