import { cpSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PLUGINS, REPOSITORY_ROOT, createSandbox } from '../../harness/index.ts'

const listModificationTimes = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.parentPath.includes('node_modules'))
    .map(({ parentPath, name }) => [parentPath, name, statSync(join(parentPath, name)).mtimeMs])

test.each(PLUGINS)(
  "%s's self-test works through a symlink, validates the user's config and changes nothing",
  async (plugin) => {
    const sandbox = await createSandbox({ plugins: { [plugin]: { language: 'EN' } } })
    const link = join(sandbox.root, 'link.js')
    symlinkSync(join(REPOSITORY_ROOT, 'packages', plugin, 'index.js'), link)
    const runSelftest = () => sandbox.spawnProcess(process.execPath, [link, '--selftest']).finished

    const before = listModificationTimes(sandbox.home)
    const result = await runSelftest()
    expect(result).toMatchObject({ code: 0, stderr: '' })
    expect(result.stdout).toMatch(/built-in cases\n {2}✓ /)
    expect(result.stdout).toContain('language: "en"  (from cordis.patch.yml:1)')
    expect(listModificationTimes(sandbox.home)).toEqual(before)
    expect(sandbox.model.requests).toEqual([])

    sandbox.configurePlugins({ [plugin]: { language: 'fr' } })
    expect(await runSelftest()).toMatchObject({ code: 1, stdout: expect.stringContaining('found "fr"') })
  },
)

test('the self-test checks and names the home that it is installed in, unless DSH_HOME is set', async () => {
  const sandbox = await createSandbox({ plugins: { 'loop-guard': { warnAt: 'four' } } })
  const installation = join(sandbox.home, 'profiles/web/node_modules/@dsh-bridle/loop-guard')
  const checkout = join(REPOSITORY_ROOT, 'packages/loop-guard')
  const env = { DSH_HOME: undefined, HOME: sandbox.root, INSTALLATION: installation, CHECKOUT: checkout }
  const expectReport = async (script, code, home) =>
    expect(await sandbox.spawnProcess('bash', ['-c', script], sandbox.root, env).finished, script).toMatchObject({
      code,
      stdout: expect.stringContaining(`DSH home checked: ${home}`),
    })
  const installedHome = `${sandbox.home} (where this plugin is installed)`

  await expectReport('node "$INSTALLATION/index.js" --selftest', 1, installedHome)
  await expectReport('cd "$INSTALLATION" && node index.js --selftest', 1, installedHome)
  await expectReport('cd home/profiles/web && node node_modules/@dsh-bridle/loop-guard --selftest', 1, installedHome)
  await expectReport('DSH_HOME=" " node "$INSTALLATION/index.js" --selftest', 1, installedHome)
  await expectReport(
    'DSH_HOME=other node "$INSTALLATION/index.js" --selftest',
    0,
    `${sandbox.root}/other (from DSH_HOME)`,
  )
  await expectReport('node "$CHECKOUT/index.js" --selftest', 0, `${sandbox.root}/.dsh (the default; set DSH_HOME`)

  // A tarball or git installation is a copy, which a symlink may point to.
  rmSync(installation)
  for (const name of ['index.js', 'package.json', 'dist'])
    cpSync(join(checkout, name), join(installation, name), { recursive: true })
  await expectReport('ln -s "$INSTALLATION/index.js" link.js && node link.js --selftest', 1, installedHome)
})
