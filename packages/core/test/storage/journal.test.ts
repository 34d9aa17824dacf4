import { once } from 'node:events'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { Journal, type JournalOptions, type JournalQuery } from '../../src/storage/index.ts'
import { DAY } from '../../src/utils/index.ts'
import { createTempDirectory, runScript, spawnScript } from './helpers.ts'

vi.setConfig({ testTimeout: 120_000 })

const START_TIME = Date.parse('2027-01-08T12:00:00Z')

function createJournal(options: JournalOptions = {}) {
  const home = createTempDirectory()
  const clock = { now: START_TIME }
  const journal = new Journal(home, { getTime: () => clock.now, ...options })
  return { home, clock, journal, segmentPath: join(journal.directory, '2027-01-08.0.jsonl') }
}

const createEntry = (index: number, overrides = {}) => ({ plugin: 'a', kind: 'x', fields: { index }, ...overrides })

const readIndexes = async (journal: Journal, query?: JournalQuery) =>
  (await journal.readEntries(query)).map(({ fields }) => fields.index)

const createDescendingRange = (length: number) => Array.from({ length }, (_, index) => length - 1 - index)

test('reads format 1', async () => {
  const { journal } = createJournal()
  fs.cpSync(join(import.meta.dirname, 'fixtures/format-1'), journal.directory, { recursive: true })
  expect(await journal.readEntries()).toEqual([
    {
      version: 1,
      id: '5d1c7a52-0b0e-4c57-9d3a-6f2f1f0a0003',
      timestamp: 1799366460000,
      plugin: 'loop-guard',
      kind: 'denial',
      rule: 'exact-repeat',
      workspace: '/home/用户/app',
      conversation: 'session-1',
      turn: 2,
      isSubagent: true,
      fields: { label: 'bash: npm test', count: 5 },
    },
    expect.objectContaining({ plugin: 'selfwake', kind: 'wake', fields: {} }),
  ])
})

test('creates nothing before the first entry, and then only private files', async () => {
  const { home, journal, segmentPath } = createJournal()
  await journal.flush()
  expect([await journal.readEntries(), fs.readdirSync(home)]).toEqual([[], []])
  journal.append(createEntry(0))
  const paths = [dirname(journal.directory), journal.directory, segmentPath]
  expect(paths.map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o700, 0o700, 0o600])
})

test.for<[JournalQuery, number[]]>([
  [{}, [3, 2, 1, 0]],
  [{ plugin: 'b' }, [1]],
  [{ kinds: ['y', 'z'] }, [2]],
  [{ conversation: 'c' }, [3, 0]],
  [{ workspace: '/srv/token=abc' }, [0]],
  [{ since: START_TIME + 2 * DAY }, [3, 2]],
  [{ plugin: 'a', limit: 3 }, [3, 2, 0]],
  [{ limit: 0 }, []],
])('the query %j returns the entries %j after a restart', async ([query, expected]) => {
  const { home, clock, journal } = createJournal()
  const overrides = [
    { conversation: 'c', workspace: '/srv/token=abc' },
    { plugin: 'b' },
    { kind: 'y' },
    { conversation: 'c' },
  ]
  for (const [index, override] of overrides.entries()) {
    journal.append(createEntry(index, override))
    clock.now += DAY
  }
  expect(await readIndexes(new Journal(home), query)).toEqual(expected)
})

test('orders entries by timestamp after a clock rollback', async () => {
  const { clock, journal } = createJournal({ limits: { maxSegmentBytes: 1 } })
  journal.append(createEntry(0))
  clock.now -= 1000
  journal.append(createEntry(1))
  expect(await readIndexes(journal, { limit: 1 })).toEqual([0])
})

test('masks and bounds fields, including cyclic ones', async () => {
  const { journal, segmentPath } = createJournal()
  const cycle: Record<string, unknown> = {}
  cycle.self = cycle
  const large = Array(500).fill('x'.repeat(5000))
  const fields = { commands: ['API_TOKEN=hunter2 make'], password: 'hunter2', tokens: 5, cycle, large }
  journal.append(createEntry(0, { fields }))
  const [entry] = await journal.readEntries()
  expect(entry?.fields).toMatchObject({ commands: ['API_TOKEN=*** make'], password: '***', tokens: 5 })
  expect(entry?.fields.large).toContain(`${'x'.repeat(1023)}…`)
  expect(fs.readFileSync(segmentPath, 'utf8')).not.toContain('hunter2')
  expect(fs.statSync(segmentPath).size).toBeLessThan(20_000)
})

test('a line torn at any byte loses no other entry, and is read once it is complete', async () => {
  const { journal, segmentPath } = createJournal()
  journal.append(createEntry(0, { workspace: '/工作区' }))
  const record = fs.readFileSync(segmentPath)
  for (let length = 0; length < record.length; length++) {
    const tornJournal = new Journal(dirname(dirname(journal.directory)), { getTime: () => START_TIME })
    fs.writeFileSync(segmentPath, record.subarray(0, length))
    expect(await readIndexes(tornJournal)).toEqual([])
    fs.appendFileSync(segmentPath, Buffer.concat([record.subarray(length), record.subarray(0, length)]))
    expect(await tornJournal.readEntries()).toMatchObject([{ workspace: '/工作区' }])
    tornJournal.append(createEntry(1))
    expect(await readIndexes(tornJournal)).toEqual([1, 0])
  }
})

test('returns unknown kinds and properties, and skips but preserves later versions and invalid lines', async () => {
  const { journal, segmentPath } = createJournal()
  const envelope = { version: 1, id: 'id', timestamp: START_TIME }
  const extended = { ...envelope, ...createEntry(0), kind: 'later-kind', laterProperty: true }
  const lines = [extended, { ...extended, version: 2 }, { ...extended, fields: null }, { ...extended, turn: '1' }, null]
  const content = `\uFEFF${lines.map((line) => JSON.stringify(line)).join('\r\n')}\r\n\0\0\0`
  fs.mkdirSync(journal.directory, { recursive: true })
  fs.writeFileSync(segmentPath, content)
  journal.append(createEntry(1))
  expect(await journal.readEntries()).toMatchObject([createEntry(1), extended])
  expect(fs.readFileSync(segmentPath, 'utf8').startsWith(content)).toBe(true)
})

test('parses each entry once across overlapping reads, and notices a deleted directory', async () => {
  const { journal } = createJournal()
  journal.append(createEntry(0))
  const [[cachedEntry], overlappingResult] = await Promise.all([journal.readEntries(), journal.readEntries()])
  journal.append(createEntry(1))
  expect(overlappingResult).toHaveLength(1)
  expect((await journal.readEntries())[1]).toBe(cachedEntry)
  fs.rmSync(journal.directory, { recursive: true })
  journal.append(createEntry(2))
  expect(await readIndexes(journal)).toEqual([2])
})

test('keeps 30 days, and deletes no unrelated file', async () => {
  const { clock, journal } = createJournal()
  fs.mkdirSync(journal.directory, { recursive: true })
  fs.writeFileSync(join(journal.directory, 'notes.txt'), '')
  for (let index = 0; index <= 40; index++, clock.now += DAY) journal.append(createEntry(index))
  expect(await readIndexes(journal)).toEqual(createDescendingRange(41).slice(0, 31))
  expect(fs.readdirSync(journal.directory)).toContain('notes.txt')
})

test('deletes the oldest segments at maxBytes', async () => {
  const { journal } = createJournal({ limits: { maxBytes: 5000, maxSegmentBytes: 500 } })
  for (let index = 0; index < 200; index++) journal.append(createEntry(index))
  const sizes = fs.readdirSync(journal.directory).map((name) => fs.statSync(join(journal.directory, name)).size)
  const indexes = await readIndexes(journal)
  expect(sizes.reduce((total, size) => total + size)).toBeLessThan(5200)
  expect(indexes.length).toBeGreaterThan(25)
  expect(indexes).toEqual(createDescendingRange(200).slice(0, indexes.length))
})

test('two processes append and rotate concurrently without loss', async () => {
  const { home, journal } = createJournal()
  const writers = ['a', 'b'].map((plugin) =>
    spawnScript(
      `const journal = new storage.Journal(path, { limits: { maxSegmentBytes: 20000 } })
      console.log('ready')
      process.stdin.resume().on('end', () => {
        for (let index = 0; index < 1000; index++) journal.append({ plugin: '${plugin}', kind: 'x', fields: { index } })
      })`,
      home,
    ),
  )
  await Promise.all(writers.map(({ child }) => once(child.stdout, 'data')))
  for (const { child } of writers) child.stdin.end()
  await Promise.all(writers.map(({ exited }) => exited))
  for (const plugin of ['a', 'b']) expect(await readIndexes(journal, { plugin })).toEqual(createDescendingRange(1000))
})

test('an entry survives a SIGKILL directly after append', async () => {
  const { home, journal } = createJournal()
  const source = `new storage.Journal(path).append(${JSON.stringify(createEntry(0))}); process.kill(process.pid, 'SIGKILL')`
  expect((await runScript(source, home)).signal).toBe('SIGKILL')
  expect(await readIndexes(journal)).toEqual([0])
})

test('on a full disk, append reports the error and keeps the entries until a write succeeds', async () => {
  const { home, journal } = createJournal()
  const source = `const codes = new Set()

    const journal = new storage.Journal(path, { getTime: () => ${START_TIME}, onError: (error) => codes.add(error.code) })
    for (let index = 0; index < 20; index++) journal.append({ plugin: 'a', kind: 'x', fields: { index } })
    console.log([...codes].join(), (await journal.readEntries()).length)
    const { execFileSync } = await import('node:child_process')
    if (process.platform === 'linux') execFileSync('prlimit', ['--pid', String(process.pid), '--fsize=1000000:'])
    await journal.flush()`
  expect(await runScript(source, home, 1)).toMatchObject({ stdout: 'EFBIG 20', exitCode: 0 })
  if (process.platform === 'linux') expect(await readIndexes(journal)).toEqual(createDescendingRange(20))
})

test('keeps the newest 1,000 entries while the directory cannot be created, even if onError throws', async () => {
  const { home, journal } = createJournal({ onError: () => expect.fail('handler error') })
  fs.writeFileSync(dirname(journal.directory), '')
  for (let index = 0; index < 1005; index++) journal.append(createEntry(index))
  fs.rmSync(dirname(journal.directory))
  await journal.flush()
  expect(await readIndexes(new Journal(home))).toEqual(createDescendingRange(1005).slice(0, 1000))
})
