import { spawn } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { HOSTS } from '../../harness/hosts.ts'
import { HOST, waitUntil } from '../../harness/index.ts'
import { createWakeFixture } from './fixture.ts'

const PROFILE_BUNDLES = {
  sdk: ['@deepseek-ai/dsh-base', '@deepseek-ai/dsh-sdk-app'],
  'sdk-minimal': ['@deepseek-ai/dsh-sdk-minimal'],
}

/** Starts `profile` with selfwake, and returns a function that sends it a JSON-RPC request, as the Python SDK does. */
function startSdkServer(sandbox, profile) {
  const directory = join(sandbox.home, 'profiles', profile)
  cpSync(join(sandbox.home, 'profiles/headless'), directory, { recursive: true })
  const manifest = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))
  manifest.dsh.profile.bundles = [...PROFILE_BUNDLES[profile], '@dsh-bridle/selfwake']
  sandbox.writeHomeFile(`profiles/${profile}/package.json`, JSON.stringify(manifest))

  const [program] = HOSTS[HOST].getCommand(process.execPath)
  const server = spawn(program, sandbox.createProfileArguments(profile), { cwd: sandbox.workspace, env: sandbox.env })
  onTestFinished(() => void server.kill('SIGKILL'))
  let stdout = ''
  server.stdout.setEncoding('utf8').on('data', (text) => (stdout += text))
  server.stderr.resume()
  const readMessages = () =>
    stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  return async (method, params) => {
    const requestId = crypto.randomUUID()
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: requestId, method, params })}\n`)
    const response = await waitUntil(`${method} has a response`, () =>
      readMessages().find(({ id }) => id === requestId),
    )
    expect(response.error).toBeUndefined()
  }
}

test.runIf(HOST === '0.2').for(Object.keys(PROFILE_BUNDLES))(
  'a script on the profile %s is not user activity, and gets no wake',
  async (profile) => {
    const fixture = await createWakeFixture()
    const { sandbox } = fixture
    const initialState = fixture.readState()
    const sendRequest = startSdkServer(sandbox, profile)
    await sendRequest('initialize', {
      cwd: sandbox.workspace,
      provider: 'deepseek-official',
      model: 'deepseek-v4-flash',
    })
    await sendRequest('session/prompt', { sessionId: 'script', contentBlocks: [{ type: 'text', text: 'Hello.' }] })
    await sendRequest('session/wait', { sessionId: 'script' })
    // An absent wake has no event to wait for. One would be due after 600 ms; load can only delay it.
    await setTimeout(2000)

    expect(sandbox.model.requests.map(({ newInput }) => newInput)).toEqual([expect.stringContaining('Hello.')])
    expect(fixture.readState()).toEqual(initialState)
    expect(fixture.readLog()).toEqual([])
  },
)
