import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'

export interface ProcessResult {
  /** The exit code, or `null` if a signal ended the process. */
  code: number | null
  stdout: string
  stderr: string
}

const MAX_STDERR_LENGTH = 4000

/** The processes that have been spawned and not disposed, including those that have exited. */
const trackedProcesses = new Set<SpawnedProcess>()

/** Returns the status and the last `MAX_STDERR_LENGTH` characters of stderr of each tracked process. */
export function formatProcessDiagnostics(): string[] {
  return [...trackedProcesses].map(({ child, isAlive, stderr }) => {
    const status = isAlive ? 'running' : `exited with ${child.exitCode ?? child.signalCode}`
    return `stderr of ${child.spawnargs.join(' ')} (${status}):\n${stderr.slice(-MAX_STDERR_LENGTH) || '(empty)'}`
  })
}

/** A child process that accumulates its output in `stdout` and `stderr`. */
export class SpawnedProcess {
  stdout = ''
  stderr = ''
  readonly child: ChildProcess
  readonly finished: Promise<ProcessResult>

  constructor(
    command: string,
    args: string[],
    options: { cwd: string; env: NodeJS.ProcessEnv },
    stdin: 'ignore' | 'pipe' = 'ignore',
  ) {
    this.child = spawn(command, args, { ...options, stdio: [stdin, 'pipe', 'pipe'] })
    this.child.stdout?.setEncoding('utf8').on('data', (text) => (this.stdout += text))
    this.child.stderr?.setEncoding('utf8').on('data', (text) => (this.stderr += text))
    this.finished = once(this.child, 'close').then(([code]) => ({ code, stdout: this.stdout, stderr: this.stderr }))
    trackedProcesses.add(this)
  }

  get isAlive(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null
  }

  /** `signal` defaults to SIGKILL, because DSH exits with code 0 on SIGTERM, as it does on success. */
  async stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (!this.isAlive) return
    this.child.kill(signal)
    await once(this.child, 'exit')
  }

  /** Kills the process and removes it from `formatProcessDiagnostics`. */
  async dispose(): Promise<void> {
    trackedProcesses.delete(this)
    await this.stop()
  }
}
