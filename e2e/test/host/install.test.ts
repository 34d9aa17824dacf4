import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { HOST, PLUGINS } from '../../harness/index.ts'
import { verifyCommandLines } from './command-line.ts'
import { createUser, findCommand, readCommands } from './readme-user.ts'

const COMMANDS = ['/loop-guard', '/placeholders', '/selfwake']
const PACKAGE_NAMES = PLUGINS.map((plugin) => `@dsh-bridle/${plugin}`)

/** Runs the README command that contains `text`, which shows loop-guard, once for each plugin. */
async function runForEachPlugin(user, text) {
  const outputs = []
  for (const plugin of PLUGINS) outputs.push(await user.runCommand(findCommand(text).replaceAll('loop-guard', plugin)))
  return outputs
}

async function verifyInstallAndRemoval(user) {
  const { sandbox } = user
  const profile = join(sandbox.home, 'profiles/web')
  for (const report of await runForEachPlugin(user, '--selftest')) expect(report).toContain('Settings in profile web')
  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  expect((await web.runTurn(sessionId, 'Hello')).data.reason.kind).toBe('completed')
  for (const command of COMMANDS) expect((await web.runCommand(sessionId, command)).kind).toBe('success')
  expect(web.process.stderr).toBe('')
  await web.process.stop('SIGTERM')

  await runForEachPlugin(user, 'remove @dsh-bridle/')
  expect(readFileSync(join(profile, 'package.json'), 'utf8')).not.toContain('dsh-bridle')
  expect(PACKAGE_NAMES.filter((name) => existsSync(join(profile, 'node_modules', name)))).toEqual([])
  const webWithoutPlugins = await sandbox.startWeb()
  expect((await webWithoutPlugins.runTurn(sessionId, 'Still there?')).data.reason.kind).toBe('completed')
  for (const command of COMMANDS)
    await expect(webWithoutPlugins.runCommand(sessionId, command)).rejects.toThrow('does not know')
}

test('both READMEs give the same commands', () => {
  expect(readCommands('README.zh.md')).toEqual(readCommands('README.md'))
})

test('each plugin installs from its directory, into each profile that the README names', async () => {
  const user = await createUser()
  await user.runScript(findCommand('npm run build'))
  const addCommand = findCommand('add ./packages/')
  await user.runCommand(addCommand)
  for (const profile of HOST === '0.1' ? ['headless'] : ['headless', 'acp', 'sdk', 'sdk-minimal']) {
    await user.runCommand(addCommand.replace('--profile web', `--profile ${profile}`))
    const config = await user.runCommand(`dsh --profile ${profile} --dump-config`)
    for (const name of PACKAGE_NAMES) expect(config, profile).toContain(name)
  }
  await verifyInstallAndRemoval(user)
})

describe.for([
  { major: 26, nodeExecutable: process.execPath },
  { major: 24, nodeExecutable: process.env.NODE_24 },
])('under Node $major', ({ major, nodeExecutable }) => {
  async function createNodeUser(skip) {
    skip(!nodeExecutable, 'NODE_24 is not set; "npm test" sets it if micromamba is installed')
    const user = await createUser(nodeExecutable)
    expect(await user.runCommand('node --version')).toContain(major === 24 ? 'v24.' : process.version)
    return user
  }

  test('each plugin installs from its tarball and runs after the checkout is deleted', async ({ skip }) => {
    const user = await createNodeUser(skip)
    await user.runScript(findCommand('npm run pack'))
    const tarballs = readdirSync(join(user.checkout, 'release'))
    expect(tarballs.map((name) => name.replace(/-[\d.]+tgz$/, ''))).toEqual(
      PLUGINS.map((plugin) => `dsh-bridle-${plugin}`).sort(),
    )
    for (const tarball of tarballs)
      expect(readFileSync(join(user.checkout, 'release', tarball)).length).toBeLessThan(350_000)
    await runForEachPlugin(user, 'add ./release/')
    rmSync(user.checkout, { recursive: true })

    for (const name of PACKAGE_NAMES) {
      const directory = join(user.sandbox.home, 'profiles/web/node_modules', name)
      const { scripts = {}, dependencies = {} } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))
      expect({ scripts, dependencies }).toEqual({ scripts: {}, dependencies: {} })
      const files = readdirSync(directory, { recursive: true })
      expect(files).toEqual(expect.arrayContaining(['README.md', 'LICENSE', 'THIRD_PARTY_LICENSES.txt']))
      expect(files.filter((file) => file.endsWith('.map'))).toEqual([])
    }
    await verifyCommandLines(user.sandbox)
    await verifyInstallAndRemoval(user)
  })

  test('each plugin installs from git without downloading DSH, and runs after the checkout is deleted', async ({
    skip,
  }) => {
    const user = await createNodeUser(skip)
    await runForEachPlugin(user, 'git+file://')
    rmSync(user.checkout, { recursive: true })

    // The store began empty, so its index names every package that the three builds fetched.
    const index = readdirSync(user.store, { recursive: true })
      .filter((file) => /index\.db(?:-wal)?$/.test(file))
      .map((file) => readFileSync(join(user.store, file), 'latin1'))
      .join()
    expect(/\ttsup@\d/.test(index)).toBe(true)
    expect(index.match(/\t@deepseek-ai\/dsh[\w-]*@\d/g)).toBeNull()
    await verifyInstallAndRemoval(user)
  }, 900_000)
})

test('an unbuilt directory reports the build command, and DSH still starts', async () => {
  const { sandbox, checkout, runCommand } = await createUser()
  await runCommand(findCommand('add ./packages/'))
  const web = await sandbox.startWeb()
  for (const name of PLUGINS) {
    const expectedMessage = `[${name}] not built: run "npm run build"`
    const selftest = sandbox.spawnProcess(
      process.execPath,
      ['index.js', '--selftest'],
      join(checkout, 'packages', name),
    )
    expect(await selftest.finished).toMatchObject({ code: 1, stderr: expect.stringContaining(expectedMessage) })
    expect(web.process.stderr).toContain(expectedMessage)
  }
})
