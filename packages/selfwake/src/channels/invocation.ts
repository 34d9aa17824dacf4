import { access, constants, open } from 'node:fs/promises'
import { win32 } from 'node:path'
import { readTextFile } from '../files.ts'

export interface NotifierInvocation {
  program: string
  args: string[]
  env?: Record<string, string>
  cwd?: string
  /** The program in a script's `#!` line. The system reports its absence as the script's. */
  interpreter?: string
}

const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run']

/** Windows shows toasts only for a registered application; this is PowerShell's own. */
const POWERSHELL_APP_ID = String.raw`{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe`

const TOAST_SCRIPT = [
  "$ErrorActionPreference = 'Stop'",
  '$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
  '$xml = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)',
  "$fields = $xml.GetElementsByTagName('text')",
  '$null = $fields.Item(0).AppendChild($xml.CreateTextNode($env:SELFWAKE_TITLE))',
  '$null = $fields.Item(1).AppendChild($xml.CreateTextNode($env:SELFWAKE_BODY))',
  `$manager::CreateToastNotifier('${POWERSHELL_APP_ID}').Show([Windows.UI.Notifications.ToastNotification]::new($xml))`,
].join('; ')

/** notify-send interprets backslash escapes in `body`, and the notification daemon then parses it as markup. */
const escapeNotifySendBody = (body: string) =>
  body.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;')

/** With `-File`, PowerShell continues after a failed cmdlet or program and exits with 0. */
const POWERSHELL_SCRIPT_WRAPPER = [
  "$ErrorActionPreference = 'Stop'",
  'try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}',
  'try { & $env:SELFWAKE_SCRIPT -Title $env:SELFWAKE_TITLE -Body $env:SELFWAKE_BODY } catch { [Console]::Error.WriteLine($_.ToString()); exit 1 }',
  'exit $LASTEXITCODE',
].join('; ')

/** An absolute path, since Windows searches the working directory, which the agent can write to, before `PATH`. */
export const getWindowsProgramPath = (relativePath: string) =>
  win32.join(process.env.SystemRoot || 'C:\\Windows', 'System32', relativePath)

/** Passes `title` and `body` as arguments or environment variables, never interpolated into a command or script. */
export function createInvocation(
  platform: NodeJS.Platform,
  script: string,
  title: string,
  body: string,
): NotifierInvocation {
  if (platform === 'win32') {
    const command = script
      ? ['-ExecutionPolicy', 'Bypass', '-Command', POWERSHELL_SCRIPT_WRAPPER]
      : ['-Command', TOAST_SCRIPT]
    return {
      program: getWindowsProgramPath('WindowsPowerShell/v1.0/powershell.exe'),
      args: ['-NoProfile', '-NonInteractive', ...command],
      env: { SELFWAKE_SCRIPT: script, SELFWAKE_TITLE: title, SELFWAKE_BODY: body },
    }
  }
  if (script) return { program: script, args: ['-Title', title, '-Body', body] }
  // `cwd` keeps a relative `PATH` entry from resolving to the workspace.
  if (platform === 'darwin') {
    return { program: 'osascript', args: [...APPLESCRIPT.flatMap((line) => ['-e', line]), '--', title, body], cwd: '/' }
  }
  return { program: 'notify-send', args: ['--app-name=DSH', '--', title, escapeNotifySendBody(body)], cwd: '/' }
}

const MAX_SHEBANG_BYTES = 512
const SHELL_PROGRAM = /(?:^|\/)(?:a|ba|da|k|z)?sh$/

async function readFileStart(path: string): Promise<string> {
  const file = await open(path)
  const { buffer, bytesRead } = await file.read(Buffer.alloc(MAX_SHEBANG_BYTES)).finally(() => file.close())
  return buffer.toString('utf8', 0, bytesRead)
}

/**
 * Invokes the interpreter of a POSIX script directly if the script has CRLF line endings or a byte order mark, with which
 * the kernel misreads its `#!` line. Rejects if the script cannot be read or executed.
 */
export async function resolveShebang(invocation: NotifierInvocation): Promise<NotifierInvocation> {
  const { program: script, args } = invocation
  await access(script, constants.X_OK)
  const [shebang = '', commandLine = ''] = /^\uFEFF?#!([^\n]*)/.exec(await readFileStart(script)) ?? []
  const words = commandLine.trim().split(/\s+/)
  const [interpreter, ...options] = words
  if (!interpreter) return invocation
  if (shebang.startsWith('#') && !shebang.endsWith('\r')) return { ...invocation, interpreter }
  if (!words.some((word) => SHELL_PROGRAM.test(word)))
    return { program: interpreter, args: [...options, script, ...args] }
  // A shell also misreads every other line. The source may hold credentials, so it is not passed as an argument.
  const env = { SELFWAKE_SOURCE: (await readTextFile(script)).replaceAll('\r\n', '\n') }
  return { program: interpreter, args: [...options, '-c', 'eval "$SELFWAKE_SOURCE"', script, ...args], env }
}
