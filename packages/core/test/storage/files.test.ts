import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { selectExpired, withFileLock, writeFileAtomically } from '../../src/storage/index.ts'
import { createTempDirectory, runScript } from './helpers.ts'

vi.setConfig({ testTimeout: 120_000 })

function createFile(content: string) {
  const directory = createTempDirectory()
  const path = join(directory, 'file')
  fs.writeFileSync(path, content)
  return { directory, path }
}

test('writeFileAtomically replaces a file with mode 0600', async () => {
  const { directory, path } = createFile('old')
  await writeFileAtomically(path, 'new')
  expect([fs.readFileSync(path, 'utf8'), fs.statSync(path).mode & 0o777]).toEqual(['new', 0o600])
  expect(fs.readdirSync(directory)).toEqual(['file'])
})

test('isUserFile preserves a symbolic link and the mode of its target', async () => {
  const { directory, path } = createFile('old')
  const linkPath = join(directory, 'link')
  fs.chmodSync(path, 0o664)
  fs.symlinkSync(path, linkPath)
  await writeFileAtomically(linkPath, 'new', { isUserFile: true })
  expect([fs.readFileSync(path, 'utf8'), fs.statSync(path).mode & 0o777]).toEqual(['new', 0o664])
  expect(fs.readlinkSync(linkPath)).toBe(path)
})

test('a short write rejects, keeps the old content and leaves no temporary file', async () => {
  const { directory, path } = createFile('old')
  const source = `await storage.writeFileAtomically(path, 'x'.repeat(9000)).catch((error) => console.log(error.code))`
  expect((await runScript(source, path, 4)).stdout).toBe('EFBIG')
  expect([fs.readFileSync(path, 'utf8'), fs.readdirSync(directory)]).toEqual(['old', ['file']])
})

test('an error in beforeRename keeps the old content and releases the lock', async () => {
  const { directory, path } = createFile('old')
  const beforeRename = () => expect.fail('aborted')
  await expect(withFileLock(path, () => writeFileAtomically(path, 'new', { beforeRename }))).rejects.toThrow('aborted')
  expect([fs.readFileSync(path, 'utf8'), fs.readdirSync(directory)]).toEqual(['old', ['file']])
})

test('withFileLock serializes the updates of two processes', async () => {
  const { path } = createFile('0')
  const source = `const { readFile } = await import('node:fs/promises')
    for (let index = 0; index < 25; index++)
      await storage.withFileLock(path, async () =>
        storage.writeFileAtomically(path, String(Number(await readFile(path, 'utf8')) + 1)))`
  await Promise.all([runScript(source, path), runScript(source, path)])
  expect(fs.readFileSync(path, 'utf8')).toBe('50')
})

test.for([
  ['a steady clock', 0],
  ['a clock set back by a day', 86_400],
] as const)('the lock of a killed owner is taken over with %s', async ([, rollbackSeconds]) => {
  const { path } = createFile('')
  await runScript(`await storage.withFileLock(path, () => process.kill(process.pid, 'SIGKILL'))`, path)
  const mtime = fs.statSync(`${path}.lock`).mtimeMs / 1000 + rollbackSeconds
  fs.utimesSync(`${path}.lock`, mtime, mtime)
  expect(await withFileLock(path, () => 'acquired')).toBe('acquired')
})

test('assertLockHeld throws after another process removes the lock', async () => {
  const { path } = createFile('')
  await withFileLock(path, async (assertLockHeld) => {
    assertLockHeld()
    fs.rmdirSync(`${path}.lock`)
    await vi.waitFor(() => expect(assertLockHeld).toThrow(), { timeout: 60_000 })
  })
})

test('locking and writing add no process listener and replace no built-in function', async () => {
  const source = `const { default: fs } = await import('node:fs')
    const getState = () => [process.emit, process.reallyExit, process.cwd, fs.close,
      ...['exit', 'SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => process.listenerCount(name))]
    const initialState = getState()
    const compareState = () => console.log(getState().every((value, index) => value === initialState[index]))
    await storage.withFileLock(path, () => storage.writeFileAtomically(path, '', { beforeRename: compareState }))
    console.log(process.listenerCount('SIGINT') + process.listenerCount('SIGTERM'))`
  expect((await runScript(source, createFile('').path)).stdout).toBe('true\n0')
})

test.for([
  [{}, []],
  [{ maxCount: 3, maxBytes: 30, maxAgeMs: 9 }, []],
  [{ maxCount: 1 }, [2, 1]],
  [{ maxBytes: 29 }, [1]],
  [{ maxAgeMs: 8 }, [1]],
] as const)('selectExpired with %j selects the timestamps %j', ([policy, expected]) => {
  const items = [2, 3, 1].map((timestamp) => ({ timestamp, bytes: 10 }))
  expect(selectExpired(items, policy, 10).map(({ timestamp }) => timestamp)).toEqual(expected)
})
