import { type ChildProcess, execFile, spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { stripVTControlCharacters } from 'node:util'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { getErrorCode, getErrorMessage, getHeadAndTail, SECOND, truncateText } from '@dsh-bridle/core/utils'
import { resolveHomePath } from '../files.ts'
import type { NotificationResult, NotifierError } from '../journal-format.ts'
import type { Settings } from '../settings.ts'
import { type Channel, SEND_TIMEOUT_SECONDS } from './channel.ts'
import { createInvocation, getWindowsProgramPath, type NotifierInvocation, resolveShebang } from './invocation.ts'

/** The environment variables that DSH withholds from its own child processes. */
const SECRET_NAME_PATTERN = /KEY|PASSWORD|SECRET|TOKEN/i
const MAX_STDERR_LENGTH = 400
const MAX_LAST_LINE_LENGTH = 250
/** For each end of stderr. Masking precedes truncation to `MAX_STDERR_LENGTH`, since a truncated secret may match no pattern. */
const MAX_CAPTURED_STDERR_LENGTH = 16_384
/** How long a failed notifier's background child may keep stderr open. */
const STDERR_CLOSE_TIMEOUT_MS = 2 * SECOND

/** One line with the start of `stderr` and its last line, where a Python traceback states the cause. */
function summarizeStderr(stderr: string): string {
  const lines = maskSecrets(stripVTControlCharacters(stderr))
    .trim()
    .split(/[\r\n]+/)
  const lastLine = truncateText(lines.pop()?.trim() ?? '', MAX_LAST_LINE_LENGTH)
  const start = truncateText(lines.join(' ').replace(/\s+/g, ' '), MAX_STDERR_LENGTH - lastLine.length - 1)
  return `${start} ${lastLine}`.trim()
}

function createSpawnError({ program, interpreter = program }: NotifierInvocation, error: unknown): NotifierError {
  const code = getErrorCode(error)
  if (code === 'ENOENT') return { kind: 'not-found', program: interpreter }
  if (code === 'EACCES') return { kind: 'not-executable', program }
  return { kind: 'spawn-error', program, message: getErrorMessage(error) }
}

function killProcessTree(child: ChildProcess): void {
  if (child.pid === undefined) return
  const killChild = () => child.kill('SIGKILL')
  try {
    if (process.platform !== 'win32') process.kill(-child.pid, 'SIGKILL')
    else
      execFile(
        getWindowsProgramPath('taskkill.exe'),
        ['/T', '/F', '/PID', `${child.pid}`],
        { windowsHide: true },
        killChild,
      )
  } catch {
    killChild()
  }
}

/** Spawns `invocation` without a shell, and kills it and its descendants after `timeoutSeconds`. Never rejects. */
export function runNotifier(
  invocation: NotifierInvocation,
  timeoutSeconds = SEND_TIMEOUT_SECONDS,
): Promise<NotificationResult> {
  const { program, args, env, cwd } = invocation
  const inheritedVariables = Object.entries(process.env).filter(([name]) => !SECRET_NAME_PATTERN.test(name))
  let timer: NodeJS.Timeout | undefined
  let stderrStream: Socket | null = null
  return new Promise<NotificationResult>((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: { ...Object.fromEntries(inheritedVariables), ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
      // Creates the process group that `killProcessTree` signals.
      detached: process.platform !== 'win32',
      windowsHide: true,
    })
    child.on('error', reject)
    timer = setTimeout(() => {
      killProcessTree(child)
      resolve({ isSent: false, error: { kind: 'timeout', program, timeoutSeconds } })
    }, timeoutSeconds * SECOND).unref()
    let capturedStderr = ''
    stderrStream = child.stderr as Socket | null
    stderrStream?.setEncoding('utf8').on('error', reject)
    stderrStream?.on('data', (chunk: string) => {
      capturedStderr = getHeadAndTail(capturedStderr + chunk, MAX_CAPTURED_STDERR_LENGTH)
    })
    child.on('exit', (code, signal) => {
      // Success does not wait for `close`: a background child of the script may hold the pipe open.
      if (code === 0) return resolve({ isSent: true })
      const reportFailure = () => {
        const stderr = summarizeStderr(capturedStderr)
        resolve({ isSent: false, error: { kind: 'nonzero-exit', program, exitStatus: String(code ?? signal), stderr } })
      }
      clearTimeout(timer)
      timer = setTimeout(reportFailure, STDERR_CLOSE_TIMEOUT_MS).unref()
      child.on('close', reportFailure)
    })
  })
    .catch((error) => ({ isSent: false, error: createSpawnError(invocation, error) }))
    .finally(() => {
      clearTimeout(timer)
      stderrStream?.unref()
    })
}

/** Fits a pool line of `MAX_LINE_LENGTH` in any script, and is far below each platform's limit on arguments. */
const MAX_BODY_BYTES = 6000

/** The channel of `notifyScript`, or of the system's notifier if that is empty. */
export function createNotifierChannel({ notifyScript, includeConversationText }: Settings): Channel {
  const kind = notifyScript ? 'script' : 'system'
  return {
    id: kind,
    kind,
    maxBodyBytes: MAX_BODY_BYTES,
    acceptsConversationText: kind === 'system' || includeConversationText,
    async send(title, body) {
      let invocation = createInvocation(process.platform, resolveHomePath(notifyScript), title, body)
      // Spawning reports why a script cannot be run.
      if (notifyScript && process.platform !== 'win32')
        invocation = await resolveShebang(invocation).catch(() => invocation)
      const result = await runNotifier(invocation)
      // A machine without a notifier, such as a server, does not acquire one.
      return { ...result, isRetryable: kind === 'script' || result.error?.kind !== 'not-found' }
    },
  }
}
