import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { INITIAL_STATE } from '@dsh-bridle/core/gates'
import { describe, expect, test } from 'vitest'
import { appendLog, MAX_LOG_BYTES } from '../src/log-file.ts'
import { findNewestFileTime } from '../src/session-times.ts'
import { updateStateFile } from '../src/state-file.ts'
import { stringsByLanguage } from '../src/strings/index.ts'
import { createTempDirectory } from '../../core/test/storage/helpers.ts'

const readFixture = (name) => readFileSync(join(import.meta.dirname, 'fixtures', name), 'utf8')
const readStateText = (directory) => readFileSync(join(directory, 'state.json'), 'utf8')

function createStateDirectory(text) {
  const directory = createTempDirectory()
  writeFileSync(join(directory, 'state.json'), text)
  return directory
}

/** Opens the state and writes it back. */
async function rewriteState(directory) {
  let storedState
  await updateStateFile(directory, stringsByLanguage.en, (stored) => (storedState = stored).state ?? INITIAL_STATE)
  return storedState
}

const spawnCounter = (directory, iterationCount) =>
  spawn(process.execPath, [join(import.meta.dirname, 'counter.ts'), directory, iterationCount], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })

describe('state.json', () => {
  // The fixtures are files that users have. They never change; a new format adds one.
  test.for(['state-v2.json', 'state-v1.json', 'state-dsh-selfwake.json'])(
    '%s is read and rewritten without data loss',
    async (name) => {
      const directory = createStateDirectory(readFixture(name))
      const { version: _version, ...fields } = JSON.parse(readFixture(name))
      expect(await rewriteState(directory)).toMatchObject({ kind: 'state', state: fields })
      expect(JSON.parse(readStateText(directory))).toMatchObject({ ...fields, version: 2 })
    },
  )

  test('version 1 gets the fields of version 2', async () => {
    const { state } = await rewriteState(createStateDirectory(readFixture('state-v1.json')))
    expect(state).toMatchObject({
      decline: null,
      pausedAt: state.checkedAt,
      conversation: { promptedAt: 1798801100000 },
    })
  })

  test('a damaged file is recovered from its replica, unless that is damaged too', async () => {
    const directory = createStateDirectory(readFixture('state-v2.json'))
    const { state } = await rewriteState(directory)
    writeFileSync(join(directory, 'state.json'), '')
    const { recoveredState } = await rewriteState(directory)
    expect(recoveredState).toEqual({ ...state, checkedAt: null, holder: { pid: 4242, until: 0 } })
    for (const name of ['state.json', 'state.json.replica']) writeFileSync(join(directory, name), '')
    expect(await rewriteState(directory)).toMatchObject({ kind: 'damaged', recoveredState: undefined })
  })

  test('the fixture has every key of the format', () => {
    expect(Object.keys(JSON.parse(readFixture('state-v2.json')))).toEqual(['version', ...Object.keys(INITIAL_STATE)])
  })

  test('a file saved again by Notepad opens', async () => {
    const directory = createStateDirectory(`\uFEFF${readFixture('state-dsh-selfwake.json').replaceAll('\n', '\r\n')}`)
    expect((await rewriteState(directory)).state.unanswered).toBe(3)
  })

  test.for([
    '',
    '\0\0\0',
    '{"unanswered": 3',
    'null',
    '[]',
    '{"unanswered": -1}',
    '{"lastFiredAt": 1e300}',
    '{"wakes": [{}]}',
  ])('the damaged file %j is backed up', async (text) => {
    const { kind, backupPath } = await rewriteState(createStateDirectory(text))
    expect([kind, readFileSync(backupPath, 'utf8')]).toEqual(['damaged', text])
  })

  test("a later release's file is rejected and not modified", async () => {
    const directory = createStateDirectory('{"version": 3}')
    await expect(rewriteState(directory)).rejects.toThrow('has format 3, from a later release')
    expect([readdirSync(directory), readStateText(directory)]).toEqual([['state.json'], '{"version": 3}'])
  })

  test.for([
    ['long ago', -60_000],
    ['before the clock was set back', 86_400_000],
  ])('a lock left %s is taken over', async ([, offset]) => {
    const directory = createTempDirectory()
    const time = new Date(Date.now() + offset)
    mkdirSync(join(directory, 'state.json.lock'))
    utimesSync(join(directory, 'state.json.lock'), time, time)
    await rewriteState(directory)
    expect(readdirSync(directory)).toEqual(['state.json', 'state.json.replica'])
  })

  test('three processes lose none of their changes', async () => {
    const directory = createTempDirectory()
    await Promise.all([1, 2, 3].map(() => once(spawnCounter(directory, '40'), 'close')))
    expect(JSON.parse(readStateText(directory)).unanswered).toBe(120)
  })

  test('a kill at any point leaves a valid file with every committed update', async () => {
    const directory = createTempDirectory()
    let committedCount = 0
    for (let round = 0; round < 10; round++) {
      const child = spawnCounter(directory, 'Infinity')
      child.stdout.on('data', (dots) => (committedCount += dots.length))
      await once(child.stdout, 'data')
      await setTimeout(round * 3)
      child.kill('SIGKILL')
      await once(child, 'close')
      rmSync(join(directory, 'state.json.lock'), { recursive: true, force: true })
      expect((await rewriteState(directory)).state.unanswered).toBeGreaterThanOrEqual(committedCount)
    }
  })
})

test('the log keeps one line for each entry, in two bounded files', async () => {
  const directory = createTempDirectory()
  for (let index = 0; index < 70; index++) await appendLog(directory, 'wake', `${index}\r\n${'x'.repeat(10_000)}`)
  expect(readdirSync(directory).sort()).toEqual(['selfwake.log', 'selfwake.log.1'])
  for (const name of readdirSync(directory))
    expect(statSync(join(directory, name)).size).toBeLessThanOrEqual(MAX_LOG_BYTES)
  expect(readFileSync(join(directory, 'selfwake.log'), 'utf8')).toMatch(/\n\d{4}-\S+Z wake 69 x+\n$/)
})

test('the log masks secrets', async () => {
  const directory = createTempDirectory()
  await appendLog(directory, 'pool', 'API_TOKEN=abc123xyz failed')
  expect(readFileSync(join(directory, 'selfwake.log'), 'utf8')).toMatch(/Z pool API_TOKEN=\*\*\* failed\n$/)
})

test('the newest session time is that of a file, in any workspace', async () => {
  const root = createTempDirectory()
  expect([await findNewestFileTime(root), await findNewestFileTime(join(root, 'absent'))]).toEqual([null, null])
  for (const [path, seconds] of [
    ['a/1/log', 1e9],
    ['b/1/log', 1.5e9],
    ['b/2/log', 1.2e9],
  ]) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), '')
    utimesSync(join(root, path), seconds, seconds)
  }
  expect(await findNewestFileTime(root)).toBe(1.5e12)
})
