import { join } from 'node:path'
import { expect } from 'vitest'
import { createReplyScript, PLUGINS } from '../../harness/index.ts'
import { CART, createCartWrite, PLUGIN as EDIT_GUARD, READ_CART, SHRUNK } from '../block-placeholder-edits/fixture.ts'
import { createLoopingScript, READ_A } from '../loop-guard/scripts.ts'

const OPTIONS = {
  'loop-guard': ['--status'],
  [EDIT_GUARD]: ['--status', '--diff', '--restore', '--purge'],
  selfwake: ['--status', '--report', '--pause', '--resume'],
}

/** Runs every option of the three plugins that are installed in the profile `web`, while DSH runs and after it exits. */
export async function verifyCommandLines(sandbox) {
  // Without `DSH_HOME`, the home is the one that the package is installed in.
  function runCli(plugin, ...args) {
    const entryPath = join(sandbox.home, 'profiles/web/node_modules/@dsh-bridle', plugin, 'index.js')
    const env = { DSH_HOME: undefined, HOME: sandbox.workspace }
    return sandbox.spawnProcess(sandbox.nodeExecutable, [entryPath, ...args], sandbox.workspace, env).finished
  }
  async function readOutput(plugin, ...args) {
    const { code, stdout, stderr } = await runCli(plugin, ...args)
    expect({ code, stderr }, `${plugin} ${args.join(' ')}`).toEqual({ code: 0, stderr: '' })
    return stdout
  }
  const readData = async (plugin, ...args) => JSON.parse(await readOutput(plugin, ...args, '--json')).data

  for (const plugin of PLUGINS) {
    const help = await readOutput(plugin, '--help')
    expect(help.match(/(?<=^ {2})--\w+/gm)).toEqual([...OPTIONS[plugin], '--selftest', '--json', '--help'])
    expect(help).toContain(sandbox.home)
    expect(await runCli(plugin, '--stats')).toMatchObject({ code: 2, stderr: expect.stringContaining('--stats') })
  }
  expect(await readOutput('loop-guard', '--status')).toBe('All conversations. No interventions so far.\n')

  sandbox.configurePlugins({ selfwake: { notify: false } })
  sandbox.writeFile('src/cart.js', CART)
  sandbox.writeFile('a.txt', 'alpha\n')
  const replies = [READ_CART, createCartWrite(SHRUNK), createCartWrite(SHRUNK)]
  sandbox.model.script = createLoopingScript(() => replies.shift() ?? READ_A)
  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  await web.runTurn(sessionId, 'Trim the cart.')
  sandbox.model.script = createReplyScript()
  const [, latestLine] = (await web.runCommand(sessionId, '/loop-guard')).text.split('\n')
  expect(latestLine).toContain('Ended: `read a.txt`')

  async function verifyOptions() {
    expect(await readOutput('loop-guard', '--status')).toContain(latestLine)
    const { interventions } = await readData('loop-guard', '--status')
    expect(interventions[0]).toMatchObject({
      kind: 'termination',
      conversation: sessionId,
      workspace: sandbox.workspace,
    })

    sandbox.writeFile('src/cart.js', SHRUNK)
    expect(await readOutput(EDIT_GUARD, '--status')).toContain('cart.js')
    expect(await readOutput(EDIT_GUARD, '--diff', 'src/cart.js')).toContain('-export function price11')
    await readOutput(EDIT_GUARD, '--restore', 'src/cart.js')
    expect(sandbox.readFile('src/cart.js')).toBe(CART)

    expect(await readOutput('selfwake', '--report')).toContain('src/cart.js')
    await readOutput('selfwake', '--pause', '2h')
    expect(await readOutput('selfwake', '--status')).toContain('Paused until')
    if (web.process.isAlive) expect((await web.runCommand(sessionId, '/selfwake')).text).toContain('Paused until')
    expect((await readData('selfwake', '--resume')).pausedUntil).toBeNull()
  }
  await verifyOptions()
  await web.process.stop('SIGTERM')
  await verifyOptions()
  await readOutput(EDIT_GUARD, '--purge', 'src/cart.js')
  expect((await readData(EDIT_GUARD, '--status')).files).toEqual([])
}
