import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { writeBytesBack } from '@dsh-bridle/core/host'
import { expect, test } from 'vitest'
import { createFixture, createLines } from './helpers.ts'

const ROUTINE = { reason: 'routine' }

test('the list has the worst losses first, and omits unchanged files and other workspaces', async () => {
  const { root, saveText, writeFile, runCommand } = createFixture()
  for (const [name, oldText, newText, metadata] of [
    ['small.js', createLines(10), createLines(4)],
    ['edited.js', createLines(90), createLines(90, 'new'), ROUTINE],
    ['deleted.js', createLines(40), undefined, ROUTINE],
    ['untouched.js', 'same', 'same', ROUTINE],
    ['restored.js', 'same', 'same'],
    ['reverted.js', '// ...', 'code', { reason: 'rejected' }],
    ['../workspace2/a.js', 'old', 'new', { workspace: join(root, 'workspace2') }],
  ]) {
    await saveText(name, oldText, metadata)
    if (newText !== undefined) writeFile(name, newText)
  }
  expect((await runCommand('')).text.split('\n')).toEqual([
    '3 changed files; 0 recent denials.',
    '',
    'Changed files:',
    '#3  2027-01-01 00:00  deleted.js  deleted, 40 lines lost',
    '#1  2027-01-01 00:00  small.js  6 lines lost',
    '#2  2027-01-01 00:00  edited.js  90 lines changed or removed',
    '#5  2027-01-01 00:00  restored.js  restored',
    '',
    'Reverted versions:',
    "#6  2027-01-01 00:00  reverted.js  the agent's reverted version",
    '',
    '<diff N> shows what changed, and <restore N> restores that version.',
  ])
  expect(await runCommand('restore 7')).toMatchObject({ kind: 'error' })
})

test('a long list is cut, and a path narrows it', async () => {
  const { saveText, runCommand } = createFixture()
  for (let index = 0; index < 32; index++) await saveText(`${index % 2}/${index}.js`, 'line')
  expect((await runCommand('')).text).toContain('and 2 more; <list PATH> narrows the list')
  expect((await runCommand('list ./1')).data.files).toHaveLength(16)
  expect((await runCommand('list 1/1.js')).text).toMatch(/^Backups of 1\/1\.js:\n#2 .* before a loss {2}\S+objects/)
})

test('a restore recreates directories, the exact bytes and the mode', async () => {
  const { saveText, runCommand, getPath, journal, workspace } = createFixture()
  const bytes = Buffer.from([0xef, 0xbb, 0xbf, 0x0d, 0x0a, 0xff, 0x00])
  await saveText('my dir/b/运行.sh', bytes, { mode: 0o104775 })
  rmSync(workspace, { recursive: true })
  expect((await runCommand('restore "my dir/b/运行.sh"')).text).toBe('Restored my dir/b/运行.sh from backup 1.')
  const path = getPath('my dir/b/运行.sh')
  expect([readFileSync(path), statSync(path).mode & 0o7777]).toEqual([bytes, 0o775])
  expect(await journal.readEntries()).toMatchObject([
    { kind: 'restore', workspace, fields: { paths: ['my dir/b/运行.sh'], backupIds: [1], fileCount: 1 } },
  ])
})

test('a path restores the version before the latest loss, and the reply names the undo', async () => {
  const { saveText, writeFile, runCommand, readText, getPath } = createFixture()
  await saveText('a.js', 'first loss')
  await saveText('a.js', 'second loss', { mode: 0o644 })
  await saveText('a.js', 'later task', ROUTINE)
  await saveText('a.js', '// ...', { reason: 'rejected' })
  writeFile('a.js', 'current')
  chmodSync(getPath('a.js'), 0o700)
  expect((await runCommand('restore a.js')).text).toBe('Restored a.js from backup 2.\nTo undo: <restore 5>')
  expect((await runCommand('restore a.js')).text).toBe('a.js is already identical to backup 2.')
  await runCommand('restore 5')
  expect([readText('a.js'), statSync(getPath('a.js')).mode & 0o777]).toEqual(['current', 0o700])
  await runCommand('RESTORE #４')
  expect(readText('a.js')).toBe('// ...')
})

test('a directory restores its lost files only, and a range undoes that', async () => {
  const { saveText, writeFile, runCommand, readText, getPath } = createFixture()
  const names = ['src/lost1.js', 'src/lost2.js', 'src/edited.js', 'src/reworked.js']
  for (const name of names) {
    await saveText(name, 'old', name.includes('edited') ? ROUTINE : {})
    writeFile(name, 'new')
  }
  await saveText('src/reworked.js', 'reworked', ROUTINE)
  await saveText('src/deep/deleted.js', 'old', ROUTINE)
  await saveText('src2/deleted.js', 'old')
  expect((await runCommand('restore src/')).text.split('\n')).toEqual([
    'Restored 3 files.',
    'src/reworked.js has changed since its loss, and was skipped: <restore 4>',
    'Restored src/deep/deleted.js from backup 6.',
    'Restored src/lost1.js from backup 1.',
    'Restored src/lost2.js from backup 2.',
    'To undo: <restore 8-9>',
  ])
  expect([...names, 'src/deep/deleted.js'].map(readText)).toEqual(['old', 'old', 'new', 'new', 'old'])
  expect(existsSync(getPath('src2'))).toBe(false)
  await runCommand('restore 8-9')
  expect(names.map(readText)).toEqual(['new', 'new', 'new', 'new'])
})

test.for([
  ['a removed line', 'a\nb\n', 'a\n', ['@@ -1,2 +1,1 @@', ' a', '-b']],
  ['a BOM and CRLF', '\uFEFFa\r\nb\r\n', 'a\n', ['@@ -1,2 +1,1 @@', ' a', '-b']],
  ['a secret', 'API_TOKEN=q7Zr2mXv9LpT4wKd\n', undefined, ['@@ -1,1 +1,0 @@', '-API_TOKEN=***']],
  ['a UTF-16 file', Buffer.from('\uFEFFa\r\n你好\r\n', 'utf16le'), 'a\n', ['@@ -1,2 +1,1 @@', ' a', '-你好']],
  ['a GBK file', Buffer.from('a\nb // \xc4\xe3\n', 'latin1'), 'a\n', ['@@ -1,2 +1,1 @@', ' a', '-b // \uFFFD\uFFFD']],
  ['a file with CR line endings', 'a\rb\r', 'a\r', ['@@ -1,2 +1,1 @@', ' a', '-b']],
  ['a binary file', '\0', 'a', []],
  [
    'a long deletion',
    createLines(3000),
    '',
    [...createLines(400, '-line').trim().split('\n'), '… and 2,600 more lines'],
  ],
])('the diff of %s', async ([, oldText, newText, expectedLines]) => {
  const { saveText, writeFile, runCommand } = createFixture()
  await saveText('a', oldText)
  if (newText !== undefined) writeFile('a', newText)
  expect(await runCommand('diff a')).toMatchObject({ kind: 'success', data: { diffLines: expectedLines } })
})

test("purge deletes a file's backups and their bytes, but not those that another file shares", async () => {
  const { saveText, runCommand, listIds, listObjectNames } = createFixture()
  await saveText('.env', 'secret')
  await saveText('.env', 'shared')
  const { digest } = await saveText('other', 'shared')
  expect((await runCommand('purge .env')).text).toBe('Deleted 2 backups of .env.')
  expect([await listIds(), listObjectNames()]).toEqual([[3], [digest]])
})

test.for([
  ['x', 'Usage: <list [PATH]>, <diff N|PATH>'],
  ['constructor', 'Usage:'],
  ['purge', 'Usage: <purge N|PATH>\n1 changed file'],
  ['restore 9', 'There is no backup for 9.'],
  ['restore src/b.js', 'There is no backup for src/b.js.'],
  ['diff src', 'src is not one backup'],
])('the input %j is an error', async ([input, expectedText]) => {
  const { saveText, runCommand, listIds } = createFixture()
  await saveText('src/a.js', 'old')
  expect(await runCommand(input)).toMatchObject({ kind: 'error', text: expect.stringContaining(expectedText) })
  expect(await listIds()).toEqual([1])
})

test('a restore follows no link out of the workspace, and replaces no directory', async () => {
  const { root, saveText, runCommand, getPath, readText } = createFixture()
  const outside = join(root, 'outside')
  mkdirSync(outside)
  writeFileSync(join(outside, 'file'), 'outside')
  symlinkSync(outside, getPath('linked-directory'))
  symlinkSync(join(outside, 'missing'), getPath('dangling'))
  symlinkSync(join(outside, 'file'), getPath('symlink'))
  linkSync(join(outside, 'file'), getPath('hard-link'))
  mkdirSync(getPath('directory'))
  const expectedKinds = {
    'linked-directory/file': 'error',
    'linked-directory/new/file': 'error',
    'dangling/file': 'error',
    directory: 'error',
    symlink: 'success',
    'hard-link': 'success',
  }
  for (const [name, kind] of Object.entries(expectedKinds))
    expect(await runCommand(`restore ${(await saveText(name, 'old')).id}`), name).toMatchObject({ kind })
  expect([readdirSync(outside), readFileSync(join(outside, 'file'), 'utf8')]).toEqual([['file'], 'outside'])
  expect([readText('symlink'), readText('hard-link')]).toEqual(['old', 'old'])
})

test('writeBytesBack follows a link only inside the workspace, whose root may itself be a link', async () => {
  const { root, workspace, writeFile, getPath, readText } = createFixture()
  const rootLink = join(root, 'link')
  writeFile('target', 'inside')
  writeFile('../outside', 'outside')
  symlinkSync(workspace, rootLink)
  symlinkSync('target', getPath('inner'))
  symlinkSync('../outside', getPath('outer'))
  const writeLink = (name) => writeBytesBack({ root: rootLink, path: join(rootLink, name), bytes: Buffer.from('new') })
  await writeLink('inner')
  await expect(writeLink('outer')).rejects.toThrow('outside the workspace')
  expect([readText('target'), readText('outer'), lstatSync(getPath('inner')).isSymbolicLink()]).toEqual([
    'new',
    'outside',
    true,
  ])
})

test('if the store is unwritable, a deleted file is restored and an existing one is not replaced', async () => {
  const { store, saveText, writeFile, runCommand, readText } = createFixture()
  await saveText('src/deleted.js', 'old')
  await saveText('src/changed.js', 'old')
  writeFile('src/changed.js', 'new')
  store.saveBackups = () => Promise.reject(new Error('ENOSPC'))
  const { kind, text } = await runCommand('restore src', { store })
  expect([kind, readText('src/deleted.js'), readText('src/changed.js')]).toEqual(['error', 'old', 'new'])
  expect(text).toContain('src/changed.js was not restored: ENOSPC')
})

test("a remote backup is restored through the agent's fs service, and only if it is text", async () => {
  const { saveText, runCommand, getPath } = createFixture()
  const writes = []
  const services = {
    fs: {
      resolve: async (path) => ({ path: path.endsWith('link') ? '/elsewhere' : path }),
      processPath: ({ path }) => path,
      writeText: async ({ path }, text, _expected, _signal, policy) => void writes.push([path, text, policy]),
    },
    sandboxPolicy: { resolve: ({ session }) => `policy of ${session}` },
  }
  const agent = { session: 'session', ctx: { get: (name) => services[name] } }
  const context = { findRemoteWorkspace: () => ({ agent, workspace: { findFile: async () => ({}) } }) }
  await saveText('text', '\uFEFFa\r\n', { isRemote: true })
  await saveText('binary', Buffer.from([0xff]), { isRemote: true })
  await saveText('link', 'a', { isRemote: true })
  expect((await runCommand('restore 1')).text).toContain('needs an open conversation')
  expect((await runCommand('restore 1-3', context)).text).toMatch(/outside the workspace[^]*not UTF-8[^]*Restored text/)
  expect(writes).toEqual([[getPath('text'), '\uFEFFa\r\n', 'policy of session']])
  expect(existsSync(getPath('text'))).toBe(false)
})
