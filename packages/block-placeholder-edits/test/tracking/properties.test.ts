import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { BackupStore } from '../../src/backups/store.ts'
import { createLines } from '../backups/helpers.ts'
import { GuardHarness } from './harness.ts'

const FILE_NAMES = ['a.js', 'src/b.js', 'src/deep/c.js']

/** Each command either deletes a file or replaces all of its lines, so each version that it removes needs a backup. */
const COMMANDS = {
  overwrite: (name, step) => `mkdir -p src/deep; seq -f 'step${step} %g' 8 > ${name}`,
  substitute: (name, step) => `sed -i 's/.* /step${step} /' ${name} || true`,
  truncate: (name) => `truncate -cs 0 ${name}`,
  delete: (name) => `rm -f ${name}`,
  deleteDirectory: () => 'rm -rf src',
  deleteByPipe: () => "find . -name '*.js' | xargs rm -f",
}

const operationArbitrary = fc.record({
  kind: fc.constantFrom(...Object.keys(COMMANDS), 'overwrite', 'save', 'save', 'restore', 'restore'),
  name: fc.constantFrom(...FILE_NAMES),
  backupIndex: fc.nat(9),
  isKilled: fc.nat(3).map((value) => value === 1),
})

/** Returns the number of kills, restores and covered versions over all runs. Rejects if a version is lost. */
async function checkRestorability() {
  const counts = { killCount: 0, restoreCount: 0, versionCount: 0 }
  const operationsArbitrary = fc.array(operationArbitrary, { minLength: 6, maxLength: 10 })
  const property = fc.asyncProperty(operationsArbitrary, async (operations) => {
    const harness = new GuardHarness()
    for (const name of FILE_NAMES) harness.writeFile(name, createLines(8, name))
    const coveredVersions = []
    for (const [step, { kind, name, backupIndex, isKilled }] of operations.entries()) {
      if (kind === 'save') {
        // The user's own save is not covered, but the version that it writes is.
        harness.writeFile(name, createLines(8, `user${step}`))
        continue
      }
      const filesBefore = harness.readFiles()
      if (kind === 'restore') {
        const backups = await harness.store.listBackups()
        if (backups.length === 0) continue
        await harness.restoreBackup(backups[backupIndex % backups.length])
        counts.restoreCount++
      } else if (isKilled) {
        await harness.killDuringBash(COMMANDS[kind](name, step))
        counts.killCount++
      } else await harness.callBash(COMMANDS[kind](name, step))
      const filesAfter = harness.readFiles()
      coveredVersions.push(...[...filesBefore].filter(([path, text]) => text !== '' && filesAfter.get(path) !== text))
    }
    await harness.releaseSnapshots()
    counts.versionCount += coveredVersions.length
    expect(await harness.findLostVersions(coveredVersions), 'lost versions').toEqual([])
  })
  await fc.assert(property, { seed: 14, numRuns: 20, endOnFailure: true })
  return counts
}

test('after any sequence of tracked calls, kills and restores, each destroyed version can be restored', async () => {
  for (const count of Object.values(await checkRestorability())) expect(count).toBeGreaterThan(10)
})

test.each([
  ['a routine backup', ({ reason }) => reason === 'routine'],
  ['the backup of a loss', ({ reason, lostLineCount }) => reason === 'loss' && lostLineCount !== undefined],
  ['the backup after a kill', ({ reason, lostLineCount }) => reason === 'loss' && lostLineCount === undefined],
  ['the backup before a restore', ({ reason }) => reason === 'replaced'],
])('the property fails if %s is skipped', async (_description, isSkipped) => {
  const { saveBackups } = BackupStore.prototype
  const spy = vi.spyOn(BackupStore.prototype, 'saveBackups').mockImplementation(function (backups) {
    return saveBackups.call(
      this,
      backups.filter((backup) => !isSkipped(backup)),
    )
  })
  onTestFinished(() => spy.mockRestore())
  await expect(checkRestorability()).rejects.toHaveProperty('cause.message', expect.stringContaining('lost versions'))
})
