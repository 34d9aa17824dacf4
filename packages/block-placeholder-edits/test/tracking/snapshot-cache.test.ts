import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { LOCAL_READER } from '../../src/tracking/file-reader.ts'
import { TRACKING_LIMITS } from '../../src/tracking/limits.ts'
import { SnapshotCache } from '../../src/tracking/snapshot-cache.ts'
import { createLines } from '../backups/helpers.ts'
import { GuardHarness } from './harness.ts'

const HARMLESS_BULK_COMMAND = "find . -name '*.none' | xargs rm -f"

/** Returns a harness after one bulk command, with the clock far enough ahead that file versions are trusted. */
async function createHarness() {
  vi.setSystemTime(Date.now() + 60_000)
  onTestFinished(() => vi.useRealTimers())
  const harness = new GuardHarness()
  for (const name of ['a.js', 'b.js']) harness.writeFile(name, createLines(8, name))
  // A tracked file keeps the recovery log open.
  harness.writeFile('notes.txt', 'first\n')
  await harness.callBash('touch notes.txt')
  await harness.callBash(HARMLESS_BULK_COMMAND)
  return harness
}

const describeBackups = async ({ store }) =>
  (await store.listBackups()).map(({ source, path }) => [basename(source), readFileSync(path, 'utf8')]).sort()

test.for(['callBash', 'killDuringBash'])(
  "a second bulk command reads only the file that the user changed, and backs up each file's latest version: %s",
  async (method) => {
    const harness = await createHarness()
    harness.writeFile('b.js', createLines(9, 'user'))
    const readSnapshot = vi.spyOn(LOCAL_READER, 'readSnapshot')
    await harness.callBash(HARMLESS_BULK_COMMAND)
    const readNames = readSnapshot.mock.calls.map(([path]) => basename(path)).filter((name) => name.endsWith('.js'))
    readSnapshot.mockRestore()
    expect(readNames).toEqual(['b.js'])

    await harness[method]("ls | grep 'js$' | xargs rm")
    expect(await describeBackups(harness)).toEqual([
      ['a.js', createLines(8, 'a.js')],
      ['b.js', createLines(9, 'user')],
    ])
    await harness.releaseSnapshots()
  },
)

test("a kill during a later call does not report the user's change to a cached file as a loss", async () => {
  const harness = await createHarness()
  harness.writeFile('a.js', 'rewritten\n')
  await harness.killDuringBash('touch notes.txt')
  expect(await describeBackups(harness)).toEqual([])
})

test('the cache drops its oldest snapshots past its limit', () => {
  const cache = new SnapshotCache()
  const bytes = new Uint8Array(TRACKING_LIMITS.cachedBytes * 0.4)
  for (const path of 'abc') cache.addSnapshot({ path, bytes })
  expect([...'abc'].map((path) => cache.takeSnapshot(path)?.path)).toEqual([undefined, 'b', 'c'])
  expect(cache.byteCount).toBe(0)
})
