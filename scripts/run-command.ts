import { type SpawnSyncOptionsWithStringEncoding, spawnSync } from 'node:child_process'
import { dirname } from 'node:path'

export const REPOSITORY = dirname(import.meta.dirname)

interface CommandOptions {
  /** Defaults to file descriptor 2, so that installation output stays out of a command's results. */
  stdout?: 'inherit' | 'pipe' | 2
  cwd?: string
}

/** Runs a command, and exits the process with its status if it fails. Returns its output if `stdout` is `'pipe'`. */
export function runCommand([command = '', ...args]: string[], { stdout = 2, cwd = REPOSITORY }: CommandOptions = {}) {
  const options: SpawnSyncOptionsWithStringEncoding = { cwd, stdio: ['inherit', stdout, 'inherit'], encoding: 'utf8' }
  // On Windows, npm's and pnpm's programs are batch files, which only a shell starts.
  const result =
    process.platform === 'win32'
      ? spawnSync([command, ...args.map((arg) => `"${arg}"`)].join(' '), { ...options, shell: true })
      : spawnSync(command, args, options)
  if (result.error) console.error(`Could not run ${command}: ${result.error.message}`)
  if (result.status !== 0) process.exit(result.status ?? 1)
  return result.stdout
}

/** Whether the command exists and exits with status 0. Its output is discarded. */
export function canRunCommand(command: string, ...args: string[]): boolean {
  return spawnSync(command, args, { stdio: 'ignore' }).status === 0
}
