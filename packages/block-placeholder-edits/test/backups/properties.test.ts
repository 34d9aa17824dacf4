import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { HOUR } from '@dsh-bridle/core/utils'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { createFixture, createLines } from './helpers.ts'

/** Simulates a kill: once `remainingCount` reaches 0, a write is torn in half, and every later mutation fails. */
const killSwitch = vi.hoisted(() => ({ remainingCount: Infinity }))

vi.mock('node:fs/promises', async (importOriginal) => {
  const fs = await importOriginal()
  const wrapMutation =
    (name, isWrite) =>
    async (path, data, ...rest) => {
      const remainingCount = killSwitch.remainingCount--
      if (remainingCount > 0) return fs[name](path, data, ...rest)
      if (remainingCount === 0 && isWrite) await fs[name](path, data.slice(0, data.length >> 1), ...rest)
      throw new Error('killed')
    }
  return {
    ...fs,
    ...Object.fromEntries(['mkdir', 'chmod', 'rm'].map((name) => [name, wrapMutation(name, false)])),
    ...Object.fromEntries(['writeFile', 'appendFile'].map((name) => [name, wrapMutation(name, true)])),
  }
})

// The store writes synchronously. The test's own writes to the workspace are never killed.
vi.mock('node:fs', async (importOriginal) => {
  const fs = await importOriginal()
  const wrapWrite =
    (name) =>
    (path, data, ...rest) => {
      const remainingCount = /[\\/]backups[\\/]/.test(path) ? killSwitch.remainingCount-- : Infinity
      if (remainingCount > 0) return fs[name](path, data, ...rest)
      if (remainingCount === 0) fs[name](path, data.slice(0, data.length >> 1), ...rest)
      throw new Error('killed')
    }
  return { ...fs, writeFileSync: wrapWrite('writeFileSync'), appendFileSync: wrapWrite('appendFileSync') }
})

const FILE_NAMES = ['a.js', 'src/b.js', 'src/deep/c.js']

const operationArbitrary = fc.record({
  kind: fc.constantFrom(
    'write',
    'write',
    'delete',
    'restore-id',
    'restore-path',
    'restore-directory',
    'purge',
    'prune',
  ),
  name: fc.constantFrom(...FILE_NAMES),
  reason: fc.constantFrom('routine', 'loss'),
  seed: fc.nat(5),
  killAfterCount: fc.option(fc.nat(6), { nil: Infinity, freq: 2 }),
})

test('after any sequence of calls, kills and restores, every version of every file can be restored', async () => {
  let killCount = 0
  const property = fc.asyncProperty(
    fc.array(operationArbitrary, { minLength: 6, maxLength: 16 }),
    async (operations) => {
      const { workspace, store, clock, createStore, getPath, writeFile, readText, runCommand } = createFixture()
      const readVersion = (name) => (existsSync(getPath(name)) ? readText(name) : undefined)
      /** Every content that each file has had on disk since its last purge. */
      const versions = new Map(FILE_NAMES.map((name) => [name, new Set([name])]))
      const allContents = new Set([undefined, ...FILE_NAMES])
      const sourcesById = new Map()
      for (const name of FILE_NAMES) writeFile(name, name)

      async function runOperation({ kind, name, reason, seed }) {
        if (kind === 'prune') return createStore().pruneBackups()
        if (kind === 'purge') {
          versions.get(name).clear()
          return runCommand(`purge ${name}`)
        }
        const target = { 'restore-id': seed + 1, 'restore-path': name, 'restore-directory': 'src' }[kind]
        if (target) return runCommand(`restore ${target}`)
        // A call runs only after its backup has been saved.
        const source = getPath(name)
        if (existsSync(source))
          await createStore().saveBackup({ source, bytes: readFileSync(source), reason, workspace })
        allContents.add(createLines(seed))
        return kind === 'write' ? writeFile(name, createLines(seed)) : rmSync(source, { force: true })
      }

      for (const operation of operations) {
        clock.now += HOUR
        killSwitch.remainingCount = operation.killAfterCount
        await runOperation(operation).catch((error) => expect(error.message).toBe('killed'))
        if (killSwitch.remainingCount < 0) killCount++
        killSwitch.remainingCount = Infinity
        for (const name of FILE_NAMES) {
          expect(allContents, 'no file is half-written').toContain(readVersion(name))
          if (readVersion(name) !== undefined) versions.get(name).add(readVersion(name))
        }
        for (const { id, source, digest } of await store.listBackups()) {
          expect(sourcesById.get(id) ?? source + digest, 'an id never changes its meaning').toBe(source + digest)
          sourcesById.set(id, source + digest)
        }
      }

      await store.pruneBackups()
      const backups = await store.listBackups()
      const objectDirectory = `${store.directory}/objects`
      expect(new Set(existsSync(objectDirectory) ? readdirSync(objectDirectory) : [])).toEqual(
        new Set(backups.map(({ digest }) => digest)),
      )
      for (const name of FILE_NAMES) {
        const reachableVersions = new Set([readVersion(name)])
        for (const { id } of backups.filter(({ source }) => source === getPath(name))) {
          expect(await runCommand(`restore ${id}`)).toMatchObject({ kind: 'success' })
          reachableVersions.add(readVersion(name))
        }
        expect([...versions.get(name).difference(reachableVersions)]).toEqual([])
      }
    },
  )
  await fc.assert(property, { seed: 14, numRuns: 40 })
  expect(killCount).toBeGreaterThan(20)
})
