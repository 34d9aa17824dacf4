import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { startWebhookServer } from '../../../e2e/harness/webhook-server.ts'
import { createInvocation } from '../src/channels/invocation.ts'
import { createNotifierChannel, runNotifier } from '../src/channels/notifier.ts'
import { selftest } from '../src/selftest.ts'
import { schema } from '../src/settings.ts'
import { stringsByLanguage } from '../src/strings/index.ts'
import { createTempDirectory } from '../../core/test/storage/helpers.ts'

const strings = stringsByLanguage.en
const TITLE = '【PC】 DSH'
const BODY = `-u "it's" $(echo a) \`echo b\`\n还在吗; %PATH%`

afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
  vi.useRealTimers()
})

// Windows runs no script by its first line, so a fake program cannot be put on its PATH.
describe.skipIf(process.platform === 'win32')('with a fake program on PATH', () => {
  async function captureInvocation(program, platform, script = '', body = BODY) {
    const directory = createTempDirectory()
    const record = `require('fs').writeFileSync(__dirname + '/got', JSON.stringify({ args: process.argv.slice(2), env: process.env }))`
    writeFileSync(join(directory, program), `#!${process.execPath}\n${record}\n`, { mode: 0o755 })
    vi.stubEnv('PATH', directory)
    expect(await runNotifier({ ...createInvocation(platform, script, TITLE, body), program })).toEqual({ isSent: true })
    return JSON.parse(readFileSync(join(directory, 'got'), 'utf8'))
  }

  test('notify-send gets the text after --, with backslashes and markup escaped', async () => {
    expect((await captureInvocation('notify-send', 'linux')).args).toEqual(['--app-name=DSH', '--', TITLE, BODY])
    const { args } = await captureInvocation('notify-send', 'linux', '', String.raw`C:\new <b>&amp;`)
    expect(args.at(-1)).toBe(String.raw`C:\\new &lt;b>&amp;amp;`)
  })

  test.for([
    ['darwin', 'osascript', true],
    ['linux', 'notify-send', false],
  ])('on %s the self-test runs %s, and names the macOS permission: %s', async ([platform, program, expected]) => {
    await captureInvocation(program, platform)
    vi.spyOn(process, 'platform', 'get').mockReturnValue(platform)
    const lines = await selftest.options['--notify'](schema.defaults, 'en')
    expect(lines[0]).toEqual({ ok: true, text: 'system: A notification was sent.' })
    expect(lines.some(({ text }) => text.includes('Script Editor'))).toBe(expected)
  })

  test('osascript gets the text as arguments of the script', async () => {
    const { args } = await captureInvocation('osascript', 'darwin')
    expect(args.slice(-3)).toEqual(['--', TITLE, BODY])
    expect(args.slice(0, -3).join(' ')).toBe(
      '-e on run argv -e display notification (item 2 of argv) with title (item 1 of argv) -e end run',
    )
  })

  test('the toast gets the text from the environment', async () => {
    const { args, env } = await captureInvocation('powershell', 'win32')
    expect(env).toMatchObject({ SELFWAKE_TITLE: TITLE, SELFWAKE_BODY: BODY })
    expect(args.join()).toContain('CreateTextNode($env:SELFWAKE_BODY)')
    expect(args.join()).not.toMatch(/还在吗|"/)
  })

  test('a script gets -Title and -Body, and no secrets', async () => {
    vi.stubEnv('DEEPSEEK_API_KEY', 'not for scripts')
    const { args, env } = await captureInvocation('mine', 'linux', 'mine')
    expect(args).toEqual(['-Title', TITLE, '-Body', BODY])
    expect(env).toHaveProperty('PATH')
    expect(env).not.toHaveProperty('DEEPSEEK_API_KEY')
  })

  function sendWithScript(source) {
    const notifyScript = join(createTempDirectory(), 'notify')
    writeFileSync(notifyScript, source, { mode: 0o755 })
    return createNotifierChannel({ ...schema.defaults, notifyScript }).send(TITLE, BODY)
  }

  const SHELL_SOURCE = 'if true; then\n  printf "%s|%s|%s" "$1" "$2" "$4" > "$0.out"\nfi\necho "$0.out" >&2\nexit 3\n'
  const PYTHON_SOURCE = `import sys\nwith open(__file__ + '.out', 'w', encoding='utf8') as f: f.write('|'.join(sys.argv[i] for i in (1, 2, 4)))\nsys.exit(__file__ + '.out')\n`

  test.for([
    ['sh with LF', `#!/bin/sh\n${SHELL_SOURCE}`],
    ['sh with CRLF', `#!/bin/sh -e\n${SHELL_SOURCE}`.replaceAll('\n', '\r\n')],
    ['bash with a BOM and CRLF', `\uFEFF#!/usr/bin/env bash\n${SHELL_SOURCE}`.replaceAll('\n', '\r\n')],
    ['Python with CRLF', `#!/usr/bin/env python3\n${PYTHON_SOURCE}`.replaceAll('\n', '\r\n')],
    ['Python with a BOM', `\uFEFF#!/usr/bin/env python3\n${PYTHON_SOURCE}`],
  ])('a script in %s gets its arguments and its own path', async ([, source]) => {
    const { error } = await sendWithScript(source)
    expect(readFileSync(error.stderr, 'utf8')).toBe(`-Title|${TITLE}|${BODY}`)
  })

  test('a missing interpreter is named instead of the script', async () => {
    expect((await sendWithScript('#!/no/such/python\n')).error).toEqual({
      kind: 'not-found',
      program: '/no/such/python',
    })
  })

  test("a timeout kills the script's children", async () => {
    const { origin, server } = await startWebhookServer(() => {})
    const args = ['-c', '"$0" -e "fetch(process.argv[1])" "$1" & wait', process.execPath, origin]
    vi.useFakeTimers({ toFake: ['setTimeout'] })
    const result = runNotifier({ program: '/bin/sh', args })
    const [, response] = await once(server, 'request')
    vi.advanceTimersByTime(20_000)
    await once(response, 'close')
    expect((await result).error.kind).toBe('timeout')
  })

  test('a non-executable script is reported', async () => {
    const script = join(createTempDirectory(), 'notify.sh')
    writeFileSync(script, '#!/bin/sh\n')
    const result = await runNotifier(createInvocation('linux', script, TITLE, BODY))
    expect(strings.formatNotificationResult(result)).toContain('chmod +x')
  })
})

const createNodeInvocation = (code) => ({ program: process.execPath, args: ['-e', code] })

test.for([
  [
    'is missing',
    { program: 'no-such-notifier', args: [] },
    20,
    /^The notification failed: no notifier: no-such-notifier was not found/,
  ],
  [
    'fails',
    createNodeInvocation('console.error("no display"); process.exitCode = 3'),
    20,
    /exited with 3: no display$/,
  ],
  ['hangs', createNodeInvocation('setInterval(() => {}, 1000)'), 0.2, /did not finish within 0.2 s/],
  ['cannot be given its text', createNodeInvocation('\0'), 20, /null bytes/],
])('a notifier that %s reports the cause', async ([, invocation, timeoutSeconds, cause]) => {
  const result = await runNotifier(invocation, timeoutSeconds)
  expect([result.isSent, strings.formatNotificationResult(result)]).toEqual([false, expect.stringMatching(cause)])
})

test.for([0, 235])('a secret at offset %i of stderr is masked before truncation', async (offset) => {
  const stderr = `${'.'.repeat(offset)} ghp_${'a1B2'.repeat(9)} ${'.'.repeat(300)}`
  const { error } = await runNotifier(createNodeInvocation(`console.error('${stderr}'); process.exitCode = 1`))
  expect(error.stderr).toMatch(/^\.* ?\*\*\* \.+…?$/)
  expect(error.stderr.length).toBeLessThanOrEqual(250)
})

test.for([20, 5000])('the first and last lines of a traceback with %i frames are kept', async (frameCount) => {
  const code = String.raw`console.error('Traceback:\n' + '  File "a.py", line 1\n'.repeat(${frameCount}) + 'KeyError: 1\n')`
  const { error } = await runNotifier(createNodeInvocation(`${code}; process.exitCode = 1`))
  expect(error.stderr).toMatch(/^Traceback: File .{300,380}… KeyError: 1$/)
})

test.for(['', 'notify.ps1'])('PowerShell has an absolute path, with the script %j', (script) => {
  vi.stubEnv('SystemRoot', 'D:\\Windows')
  expect(createInvocation('win32', script, TITLE, BODY).program).toBe(
    String.raw`D:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`,
  )
})

const POWERSHELL = process.env.PWSH ?? 'pwsh'

describe.skipIf(spawnSync(POWERSHELL, ['-Version']).error)('with PowerShell installed', () => {
  test.for([
    [
      'Invoke-RestMethod $env:SERVER/ok -NoProxy -Method Post -Body ([Text.Encoding]::UTF8.GetBytes($Body))',
      /was sent/,
    ],
    ['Invoke-RestMethod $env:SERVER/error -NoProxy; Write-Output done', /exited with 1: .*没有权限/],
    ['try { Invoke-RestMethod $env:SERVER/error -NoProxy } catch { Write-Error $_ }', /exited with 1: .*没有权限/],
    ['exit 3', /exited with 3/],
  ])('the result of the script %s', { timeout: 120_000 }, async ([source, expected]) => {
    const { origin, requests } = await startWebhookServer((response, { url }) =>
      response.writeHead(url === '/ok' ? 200 : 403, { 'content-type': 'text/plain; charset=utf-8' }).end('没有权限'),
    )
    vi.stubEnv('SERVER', origin)
    vi.stubEnv('POWERSHELL_TELEMETRY_OPTOUT', '1')
    const script = join(createTempDirectory(), "it's my notifier.ps1")
    writeFileSync(script, `param($Title, $Body)\r\n${source}\r\n`)
    const result = await runNotifier({ ...createInvocation('win32', script, TITLE, BODY), program: POWERSHELL }, 100)
    expect(strings.formatNotificationResult(result)).toMatch(expected)
    expect(requests.filter(({ url }) => url === '/ok').map(({ body }) => body)).toEqual(result.isSent ? [BODY] : [])
  })
})
