import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { DAY, HOUR } from '@dsh-bridle/core/utils'
import { expect, test } from 'vitest'
import { BackupStoreFullError } from '../../src/backups/store.ts'
import { createFixture, START_TIME } from './helpers.ts'

/** With `SMALL_STORE`, four such backups fit. */
const createLargeText = (seed) => String(seed).padEnd(20_000, '.')
const SMALL_STORE = { maxBackupMegabytes: 0.1 }

test('reading and pruning an empty store creates nothing', async () => {
  const { store, home } = createFixture()
  await store.pruneBackups()
  expect([await store.listBackups(), existsSync(home)]).toEqual([[], false])
})

test('equal bytes are stored once, privately, in format 2', async () => {
  const { store, saveText, listObjectNames, getPath, workspace } = createFixture()
  const first = await saveText('a.js', 'one', { mode: 0o755, conversation: 'c', lostLineCount: 1 })
  const second = await saveText('b.js', 'one')
  expect([first.id, second.id, second.path]).toEqual([1, 2, first.path])
  expect(listObjectNames()).toEqual(['7692c3ad3540bb803c020b3aee66cd88'])
  expect([statSync(first.path).mode & 0o777, statSync(store.directory).mode & 0o777]).toEqual([0o600, 0o700])
  const lines = readFileSync(join(store.directory, 'index.jsonl'), 'utf8').split('\n')
  expect(lines.slice(0, 2).map((line) => JSON.parse(line))).toEqual([
    { version: 2, generation: expect.any(String), nextId: 1 },
    {
      id: 1,
      timestamp: START_TIME,
      source: getPath('a.js'),
      reason: 'loss',
      mode: 0o755,
      lostLineCount: 1,
      workspace,
      conversation: 'c',
      digest: listObjectNames()[0],
      byteCount: 3,
    },
  ])
})

test('ids are unique across concurrent stores, and are not reused after a deletion', async () => {
  const { store, createStore, saveText } = createFixture()
  const backups = await Promise.all(
    [store, createStore(), store, createStore()].map((instance, index) =>
      instance.saveBackup({ source: '/a', bytes: Buffer.from(`${index}`), reason: 'routine' }),
    ),
  )
  expect(backups.map(({ id }) => id).toSorted()).toEqual([1, 2, 3, 4])
  await createStore().deleteBackups(backups)
  expect(await store.listBackups()).toEqual([])
  expect((await saveText('a', 'text')).id).toBe(5)
})

test('backups expire by age, and their count is unlimited', async () => {
  const { store, clock, saveText, listIds, listObjectNames } = createFixture()
  await saveText('.env', 'secret')
  clock.now += 13 * DAY
  await store.saveBackups(
    Array.from({ length: 120 }, (_, index) => ({
      source: `/${index}`,
      bytes: Buffer.from(`${index}`),
      reason: 'routine',
    })),
  )
  expect(await listIds()).toHaveLength(121)
  clock.now += 2 * DAY
  await store.pruneBackups()
  expect([(await listIds()).at(-1), listObjectNames().length]).toEqual([2, 120])
})

test.for([
  [
    'routine backups before losses',
    [
      ['a', 'loss'],
      ['a', 'routine'],
      ['a', 'loss'],
      ['a', 'loss'],
    ],
    [5, 4, 3, 1],
  ],
  [
    'from the largest conversation',
    [
      ['a', 'routine'],
      ['b', 'routine'],
      ['b', 'routine'],
      ['b', 'routine'],
    ],
    [5, 4, 3, 1],
  ],
  [
    'the oldest loss',
    [
      ['a', 'loss'],
      ['a', 'loss'],
      ['a', 'loss'],
      ['a', 'loss'],
    ],
    [5, 4, 3, 2],
  ],
])('a full store evicts %s', async ([, saves, expectedIds]) => {
  const { clock, saveText, listIds, listObjectNames } = createFixture(SMALL_STORE)
  for (const [index, [conversation, reason]] of saves.entries())
    await saveText('file', createLargeText(index), { conversation, reason })
  clock.now += 2 * DAY
  await saveText('file', createLargeText('new'), { conversation: 'b' })
  expect([await listIds(), listObjectNames().length]).toEqual([expectedIds, 4])
})

test("a burst fails instead of evicting another conversation's recent loss, and a restore still works", async () => {
  const { clock, saveText, listIds, writeFile, runCommand, readText } = createFixture(SMALL_STORE)
  await saveText('.env', createLargeText('env'), { conversation: 'a' })
  clock.now += 23 * HOUR
  for (const index of [1, 2, 3]) await saveText('file', createLargeText(index), { conversation: 'b' })
  const error = await saveText('file', createLargeText(4), { conversation: 'b' }).catch((reason) => reason)
  expect(error).toBeInstanceOf(BackupStoreFullError)
  expect(error.message).toContain('maxBackupMegabytes (0.1)')
  expect(await listIds()).toEqual([4, 3, 2, 1])
  writeFile('.env', createLargeText('damaged'))
  await runCommand('restore .env')
  expect(readText('.env')).toBe(createLargeText('env'))
})

test('half-written objects and index lines are ignored, then cleaned up', async () => {
  const { store, createStore, saveText, listIds, listObjectNames } = createFixture()
  const { digest } = await saveText('a', 'one')
  appendFileSync(join(store.directory, 'index.jsonl'), '\n{"id":2,"timest')
  for (const name of ['.killed.tmp', '0'.repeat(32)]) writeFileSync(join(store.directory, 'objects', name), 'part')
  expect(await listIds()).toEqual([1])
  await createStore().saveBackup({ source: '/b', bytes: Buffer.from('one'), reason: 'routine' })
  expect([await listIds(), listObjectNames()]).toEqual([[2, 1], [digest]])
})

test('a corrupt backup is not restored, and the next save of its bytes repairs it', async () => {
  const { saveText, writeFile, runCommand, readText } = createFixture()
  writeFile('a', 'current')
  writeFileSync((await saveText('a', 'one')).path, '')
  expect(await runCommand('restore 1')).toMatchObject({ kind: 'error', text: expect.stringContaining('is corrupt') })
  expect(readText('a')).toBe('current')
  await saveText('b', 'one')
  await runCommand('restore 1')
  expect(readText('a')).toBe('one')
})

test('an index of a later format is left unchanged', async () => {
  const { store, createStore, saveText, listObjectNames } = createFixture()
  await saveText('a', 'one')
  writeFileSync(join(store.directory, 'index.jsonl'), '{"version":3,"generation":"g","nextId":2}')
  await expect(createStore().pruneBackups()).rejects.toThrow('has format 3')
  expect(listObjectNames()).toHaveLength(1)
})

test('backups of release 0.1.0 stay listed, restorable and at their paths, until they are purged', async () => {
  const { home, workspace, store, clock, saveText, runCommand, readText } = createFixture({ maxBackupMegabytes: 0.002 })
  const copies = join(home, 'block-placeholder-edits', 'copies')
  cpSync(join(import.meta.dirname, 'fixtures/copies'), copies, { recursive: true })
  const backups = await store.listBackups()
  expect(backups.map(({ source }) => source).toSorted()).toEqual(['/workspace/Makefile', '/workspace/src/notes.txt'])
  for (const { path } of backups) {
    const metadataPath = join(path, '../source.json')
    writeFileSync(metadataPath, readFileSync(metadataPath, 'utf8').replace('/workspace', workspace))
  }
  const incompleteDirectory = join(copies, '0123456789abcdef')
  mkdirSync(incompleteDirectory)
  utimesSync(incompleteDirectory, 0, 0)
  clock.now = Date.now() + 400 * DAY
  await saveText('other', '')
  expect([incompleteDirectory, ...backups.map(({ path }) => path)].map(existsSync)).toEqual([false, true, true])

  const [, id] = /#(\d+) .* Makefile {2}deleted, 2 lines lost/.exec((await runCommand('')).text)
  await runCommand(`restore ${id}`)
  await runCommand('restore src/notes.txt')
  expect([readText('Makefile'), readText('src/notes.txt')]).toEqual(['all:\n\ttrue\n', 'first\nsecond\n'])
  await runCommand('purge Makefile')
  expect(backups.filter(({ path }) => existsSync(path))).toMatchObject([{ source: '/workspace/src/notes.txt' }])
})
