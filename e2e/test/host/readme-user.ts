// Runs the README's shell commands in a new clone, as a user would.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { expect } from 'vitest'
import { HOSTS } from '../../harness/hosts.ts'
import { REPOSITORY_ROOT, createSandbox } from '../../harness/index.ts'

/** Returns the commands in a README's `sh` blocks and inline code, without comments. */
export function readCommands(fileName = 'README.md') {
  const text = readFileSync(join(REPOSITORY_ROOT, fileName), 'utf8')
  const blockLines = text.matchAll(/^```sh\n(.*?)^```/gms).flatMap(([, block]) => block.split('\n'))
  const inlineCommands = text.matchAll(/`(dsh plugin --[^`]+)`/g).map(([, command]) => command)
  return [...blockLines, ...inlineCommands].map((line) => line.replace(/(?:^|\s+)# .*/, '')).filter(Boolean)
}

/** Returns the only README command that contains `text`. */
export function findCommand(text) {
  const matches = readCommands().filter((command) => command.includes(text))
  expect(matches, `README commands that contain "${text}"`).toHaveLength(1)
  return matches[0]
}

/** Commits a copy of the work tree, with its uncommitted changes, in `directory`. */
function createClone(directory) {
  const runGit = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' })
  for (const file of runGit(REPOSITORY_ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split(
    '\0',
  )) {
    const source = join(REPOSITORY_ROOT, file)
    if (existsSync(source) && lstatSync(source).isFile()) cpSync(source, join(directory, file))
  }
  runGit(directory, 'init', '--quiet')
  runGit(directory, 'add', '.')
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid']
  runGit(directory, ...identity, 'commit', '--quiet', '--no-gpg-sign', '-m', 'Test')
}

const quoteShellWord = (word) => `'${word.replaceAll("'", `'\\''`)}'`

/** `nodeExecutable` is the `node` of DSH 0.1, of pnpm's builds and of the self-test. */
export async function createUser(nodeExecutable = process.execPath) {
  const sandbox = await createSandbox({ fastStartup: false })
  sandbox.nodeExecutable = nodeExecutable
  const checkout = join(sandbox.root, 'checkout')
  const store = join(sandbox.root, 'store')
  const binDirectory = join(sandbox.root, 'bin')
  createClone(checkout)
  mkdirSync(binDirectory)
  const dshCommand = HOSTS[sandbox.host].getCommand(nodeExecutable).map(quoteShellWord).join(' ')
  writeFileSync(join(binDirectory, 'dsh'), `#!/bin/sh\nexec ${dshCommand} "$@"\n`, { mode: 0o755 })
  mkdirSync(sandbox.home, { recursive: true })
  symlinkSync(sandbox.home, join(sandbox.root, '.dsh'))

  async function runShell(script, cwd, env) {
    const { code, stdout, stderr } = await sandbox.spawnProcess('bash', ['-ec', script], cwd, env).finished
    expect(code, `${script}\n${stdout}${stderr}`).toBe(0)
    return stdout
  }

  // `DSH_HOME` starts unset. The README's export sees the sandbox as `HOME`; pnpm needs the real one for its config.
  const exportHome = `unset DSH_HOME; HOME=${quoteShellWord(sandbox.root)} eval ${quoteShellWord(findCommand('export '))}`
  const PATH = [binDirectory, dirname(nodeExecutable), sandbox.env.PATH].join(delimiter)
  return {
    sandbox,
    checkout,
    /** A pnpm store that starts empty. */
    store,
    /** Runs one of the repository's scripts, which require Node 26. */
    runScript: (command) => runShell(command, checkout),
    runCommand: (command) =>
      runShell(`${exportHome}\n${command}`, existsSync(checkout) ? checkout : sandbox.root, {
        PATH,
        pnpm_config_store_dir: store,
      }),
  }
}
