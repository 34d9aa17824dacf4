import { execFileSync } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createServiceReader, LOCAL_READER } from '../src/tracking/file-reader.ts'
import { FileTracker } from '../src/tracking/file-tracker.ts'
import { findFilesAtRisk } from '../src/tracking/files-at-risk.ts'
import { TRACKING_LIMITS } from '../src/tracking/limits.ts'
import { findRenamedPaths } from '../src/tracking/renames.ts'

function createWorkspace(script) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'bridle-')))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const git = 'git() { command git -c user.name=Test -c user.email=test@example.com "$@"; }'
  execFileSync('bash', ['-ec', `${git}\n${script}`], {
    cwd: root,
    env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' },
  })
  return root
}

async function listFilesAtRisk(root, scope) {
  const scopes = [{ path: '.', selection: 'all', isCertain: true, ...scope }]
  const { paths, certainPaths, exceededLimit } = await findFilesAtRisk(scopes, { root, directory: root }, () => false)
  const toNames = (list) => list.map((path) => relative(root, path)).sort()
  return { held: toNames(paths), certain: toNames(certainPaths), exceededLimit }
}

const createTracker = () => new FileTracker({ onHold() {}, onRelease() {} })

async function loadFiles(tracker, reader, paths) {
  tracker.startCall()
  tracker.holdFiles(paths)
  await tracker.findChanges(reader)
  tracker.retainFiles(paths)
  tracker.releaseFiles(paths)
  tracker.endCall()
}

test.each([2, 4])('a git command puts only uncommitted files at risk, with index version %i', async (version) => {
  const root =
    createWorkspace(`git init -q --template=; mkdir -p a/深 b; for f in a/one a/two a/深/文件 b/staged; do echo 1 > $f; done
    git add .; git commit -qm first; echo 22 > a/two; echo 2 > b/staged; git add b; echo 1 > new
    git update-index --index-version ${version}`)
  expect((await listFilesAtRisk(root, { selection: 'git-tracked' })).certain).toEqual(['a/two', 'b/staged'])
  expect((await listFilesAtRisk(root, { selection: 'git-untracked' })).certain).toEqual(['new'])
  writeFileSync(join(root, '.git/index'), 'DIRC\0\0\0\x02\xff\xff')
  expect(await listFilesAtRisk(root, { selection: 'git-tracked' })).toMatchObject({ held: { length: 5 }, certain: [] })
})

test('a deletion skips ignored directories, large ignored files and links, and honours nested negations', async () => {
  const root =
    createWorkspace(`printf '\\xef\\xbb\\xbfdist/\\r\\n*.bin\\r\\n.env\\r\\n' > .gitignore; mkdir -p app/{dist,node_modules} other
    cd app; echo '!kept.bin' > .gitignore; touch .env main.js dist/a.js node_modules/a.js ../other/a.js
    head -c 70000 /dev/zero | tee kept.bin > large.bin; ln -s ../other link`)
  expect(await listFilesAtRisk(root, { path: 'app' })).toMatchObject({
    held: ['app/.env', 'app/.gitignore', 'app/kept.bin', 'app/main.js'],
    certain: ['app/.gitignore', 'app/kept.bin', 'app/main.js'],
  })
  expect((await listFilesAtRisk(root, { path: 'app/link/' })).held).toEqual(['other/a.js'])
})

test('the file limit applies to a deletion, but not to a reset of committed files', async () => {
  const root = createWorkspace(
    'git init -q --template=; mkdir a; (cd a; seq 5001 | xargs touch); git add .; git commit -qm first; echo 1 > a/7',
  )
  expect((await listFilesAtRisk(root, { path: 'a' })).exceededLimit).toEqual({ limit: 'risk-files', max: 5000 })
  expect(await listFilesAtRisk(root, { selection: 'git-tracked' })).toEqual({ held: ['a/7'], certain: ['a/7'] })
})

test('a write of equal size directly after the read is found, and a write of equal bytes is not', async () => {
  const path = join(createWorkspace(''), 'a')
  const tracker = createTracker()
  writeFileSync(path, '0')
  await loadFiles(tracker, LOCAL_READER, [path])
  for (const [text, changeCount] of [
    ['1', 1],
    ['2', 1],
    ['2', 0],
    ['3', 1],
  ]) {
    writeFileSync(path, text)
    expect(await tracker.findChanges(LOCAL_READER)).toHaveLength(changeCount)
  }
})

test("a remote file's change is found through the file service, and the held bytes are bounded", async () => {
  let bytes = new Uint8Array(10_000_000)
  const reader = createServiceReader({
    findFile: async () => ({ stats: { version: String(bytes.length) }, readBytes: async () => bytes }),
  })
  const trackers = [createTracker(), createTracker(), createTracker()]
  for (const tracker of trackers) await loadFiles(tracker, reader, [...'abcdefghij'])
  expect(trackers.map(({ byteCount }) => byteCount)).toEqual([0, 60_000_000, 60_000_000])
  expect(TRACKING_LIMITS).toMatchObject({ trackedBytes: 64_000_000, processBytes: 128_000_000 })
  bytes = new Uint8Array(1)
  expect((await trackers[2].findChanges(reader)).map(({ path }) => path)).toEqual([...'efghij'])
})

test('the files of a moved directory count as renamed, unless their bytes differ', async () => {
  const root = createWorkspace('mkdir -p new/old; echo 1 > new/a; echo 1 > new/old/b; echo 2 > new/c')
  const changes = [...'abc'].map((name) => ({ before: { path: join(root, 'old', name), bytes: Buffer.from('1\n') } }))
  const renamedPaths = await findRenamedPaths(changes, [join(root, 'old'), join(root, 'new')], LOCAL_READER)
  expect([...renamedPaths]).toEqual([join(root, 'old/a'), join(root, 'old/b')])
})
