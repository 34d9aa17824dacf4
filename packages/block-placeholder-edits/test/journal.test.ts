import { join } from 'node:path'
import { Journal } from '@dsh-bridle/core/storage'
import { expect, test } from 'vitest'
import { checkCallInMemory } from '../src/dry-run.ts'
import { createFileEntry, createJournalEntries, readDenials } from '../src/journal.ts'
import { id } from '../src/settings.ts'
import { formatStatus } from '../src/status-format.ts'
import { STATUS_STRINGS } from '../src/status-strings.ts'
import { CART, createShellArguments, createWriteArguments, ELIDED, files, SHRUNK } from './cart.ts'
import { createTempDirectory } from '../../core/test/storage/helpers.ts'

const START_TIME = Date.UTC(2027, 0, 1)
const WORKSPACE = join('/', 'app')

const getWriteReport = async (content) =>
  (await checkCallInMemory('write', createWriteArguments(content), files)).report

/** The journal's clock advances by one minute per appended entry. */
function createJournal() {
  let minuteCount = 0
  const journal = new Journal(createTempDirectory(), { getTime: () => START_TIME + 60_000 * minuteCount++ })
  const recordOutcome = (report, outcome, { workspace = WORKSPACE, backups = [] } = {}) => {
    for (const entry of createJournalEntries(report, outcome, backups))
      journal.append({ ...entry, plugin: id, workspace })
  }
  return { journal, recordOutcome }
}

async function formatDenials(journal, timeZone) {
  const status = {
    changedFileCount: 0,
    omittedRowCount: 0,
    files: [],
    rejectedVersions: [],
    denials: await readDenials(journal),
  }
  return formatStatus(status, { strings: STATUS_STRINGS.en, timeZone, formatCommand: String }).split('\n')
}

test.for([
  [
    'placeholder',
    'write',
    createWriteArguments(ELIDED),
    { path: 'src/cart.js', line: 6, text: '// ... existing code ...' },
  ],
  ['truncation', 'write', createWriteArguments(CART.slice(0, -30)), { path: 'src/cart.js', line: expect.any(Number) }],
  ['shrink', 'write', createWriteArguments(SHRUNK), { path: 'src/cart.js' }],
  ['size-limit', 'bash', createShellArguments('echo > f;'.repeat(1001)), { path: 'bash' }],
])('a denial is stored with the rule id %s', async ([rule, tool, args, expectedFields]) => {
  const { report } = await checkCallInMemory(tool, args, files)
  expect(createJournalEntries(report, 'denied')).toEqual([
    { kind: 'denial', rule, fields: { ...expectedFields, outcome: 'denied', changeId: report.digest.slice(0, 16) } },
  ])
})

test('/placeholders lists the newest first, with one row and the latest outcome per change', async () => {
  const { journal, recordOutcome } = createJournal()
  const [elided, shrunk, emptied] = await Promise.all([ELIDED, SHRUNK, ''].map(getWriteReport))
  recordOutcome(emptied, 'rejected')
  recordOutcome(shrunk, 'denied')
  recordOutcome(elided, 'denied')
  recordOutcome(elided, 'denied')
  recordOutcome(shrunk, 'confirmed')
  journal.append({ ...createFileEntry('rewrite', { path: 'src/cart.js' }), plugin: id, workspace: WORKSPACE })
  recordOutcome({ ...elided, digest: 'other' }, 'approved')
  expect(await formatDenials(journal, 'Asia/Shanghai')).toEqual([
    '0 changed files; 3 recent denials.',
    '',
    'Recent denials:',
    '2027-01-01 08:04  src/cart.js  shrink, then confirmed by the model',
    '2027-01-01 08:03  src/cart.js:6  placeholder, 2 times, then written in full  // ... existing code ...',
    '2027-01-01 08:00  src/cart.js  shrink, rejected by you, then written in full',
    '',
    'Approved by you:',
    '2027-01-01 08:06  src/cart.js:6  placeholder  // ... existing code ...',
  ])
})

test('the status has the newest 30 changes, each with its full denial count', async () => {
  const { journal, recordOutcome } = createJournal()
  const report = await getWriteReport(ELIDED)
  for (const index of [99, ...Array(100).keys()]) recordOutcome({ ...report, digest: `${index}` }, 'denied')
  const denials = await readDenials(journal)
  expect(denials.map(({ timestamp }) => (timestamp - START_TIME) / 60_000)).toEqual(
    Array.from({ length: 30 }, (_, index) => 100 - index),
  )
  expect(denials.slice(0, 2).map(({ denialCount }) => denialCount)).toEqual([2, 1])
})

test('a workspace has only its own denials', async () => {
  const { journal, recordOutcome } = createJournal()
  const report = await getWriteReport(SHRUNK)
  recordOutcome(report, 'denied', { workspace: `${WORKSPACE}2` })
  recordOutcome(report, 'approved')
  expect(await readDenials(journal, WORKSPACE)).toMatchObject([{ outcome: 'approved', denialCount: 0 }])
  expect(await readDenials(journal)).toHaveLength(2)
})

test('an unknown rule is shown by its id, and entries with invalid fields or of other plugins are skipped', async () => {
  const { journal } = createJournal()
  const entry = { plugin: id, kind: 'denial', rule: 'later-rule' }
  journal.append({ ...entry, fields: { path: 'a.js', outcome: 'denied', laterField: true } })
  journal.append({ ...entry, fields: { path: 5, outcome: 'denied' } })
  journal.append({ ...entry, plugin: 'loop-guard', fields: { path: 'b.js', outcome: 'denied' } })
  expect((await formatDenials(journal, 'UTC')).slice(3)).toEqual(['2027-01-01 00:00  a.js  later-rule'])
})
