import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { createFixture, createLines } from '../backups/helpers.ts'
import { GuardHarness } from './harness.ts'

const ORIGINAL_TEXT = createLines(8)

function createHarness() {
  const harness = new GuardHarness()
  for (const name of ['a.txt', 'b.txt']) harness.writeFile(name, ORIGINAL_TEXT)
  return harness
}

const describeBackups = async ({ store }) =>
  (await store.listBackups()).map(({ source, reason, path }) => [basename(source), reason, readFileSync(path, 'utf8')])

test('a call does not wait for a routine backup, and a later backup does not overtake it', async () => {
  const harness = createHarness()
  await harness.callBash('echo more >> a.txt')
  expect(existsSync(join(harness.store.directory, 'index.jsonl'))).toBe(false)
  await harness.callBash('rm b.txt')
  expect(await describeBackups(harness)).toEqual([
    ['b.txt', 'loss', ORIGINAL_TEXT],
    ['a.txt', 'routine', ORIGINAL_TEXT],
  ])
  await harness.releaseSnapshots()
})

test('the next start saves a routine backup that a kill prevented, and no other held file', async () => {
  const harness = createHarness()
  await harness.killDuringBash('cat b.txt >> a.txt', { isAfterHooks: true })
  expect(await describeBackups(harness)).toEqual([['a.txt', 'routine', ORIGINAL_TEXT]])
})

test('a routine backup that was saved before a kill is not saved again', async () => {
  const harness = createHarness()
  await harness.callBash('echo more >> a.txt')
  await harness.store.flush()
  await harness.killDuringBash('touch c.txt', { isAfterHooks: true })
  expect(await describeBackups(harness)).toEqual([['a.txt', 'routine', ORIGINAL_TEXT]])
})

test('an idle store saves its deferred backups after a second, where another process finds them', async ({
  onTestFinished,
}) => {
  const { store, createStore, getPath } = createFixture()
  vi.useFakeTimers({ toFake: ['setTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  const saves = ['a', 'b'].map((name) =>
    store.deferBackup({ source: getPath(name), bytes: Buffer.from(name), reason: 'routine' }),
  )
  expect(await createStore().listBackups()).toEqual([])
  vi.advanceTimersByTime(1000)
  await Promise.all(saves)
  expect((await createStore().listBackups()).map(({ source }) => basename(source))).toEqual(['b', 'a'])
})
