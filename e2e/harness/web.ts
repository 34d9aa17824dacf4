import { randomUUID } from 'node:crypto'
import type { HostVersion } from './hosts.ts'
import type { SpawnedProcess } from './process.ts'
import type { RecordedEvent } from './recorder.ts'
import { waitUntil } from './wait.ts'

/** The members of a sandbox that `WebClient` uses. */
interface SandboxView {
  host: HostVersion
  workspace: string
  readEvents(type?: string): RecordedEvent[]
}

/** A client of the HTTP API of one `dsh web` process. */
export class WebClient {
  /** The URL that DSH prints. On 0.2 it includes the login token. */
  readonly url: string
  readonly process: SpawnedProcess
  readonly #sandbox: SandboxView
  readonly #isLegacyApi: boolean
  #cookie = ''

  private constructor(sandbox: SandboxView, process: SpawnedProcess, url: string) {
    this.#sandbox = sandbox
    this.process = process
    this.url = url
    this.#isLegacyApi = sandbox.host === '0.1'
  }

  static async connect(sandbox: SandboxView, process: SpawnedProcess): Promise<WebClient> {
    const waitWhileAlive = <T>(description: string, getValue: () => T | Promise<T>) =>
      waitUntil(description, () => {
        if (!process.isAlive) throw new Error(`dsh web exited during startup:\n${process.stdout}${process.stderr}`)
        return getValue()
      })
    const url = await waitWhileAlive(
      'dsh web prints its URL',
      () => /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/.exec(process.stdout)?.[0],
    )
    const web = new WebClient(sandbox, process, url)
    await waitWhileAlive('dsh web responds', () => web.#logIn().catch(() => undefined))
    return web
  }

  async #logIn(): Promise<unknown> {
    const response = await fetch(this.url, { redirect: 'manual' })
    await response.arrayBuffer()
    this.#cookie ||= response.headers
      .getSetCookie()
      .map((cookie) => cookie.split(';')[0])
      .join('; ')
    return this.#isLegacyApi ? this.callApi('session.list') : this.callRemote('session/list', { _request: {} })
  }

  async #postRequest<T>(channel: string, method: string, payload: unknown): Promise<T> {
    const response = await fetch(new URL(`/${channel}/${method}`, this.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: this.#cookie },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`)
    const { result } = (await response.json()) as { result: { ok: boolean; value: T; error?: unknown } }
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  /** Calls one of DSH's own methods, such as `session.cancel`. On 0.2 that is `session/cancel` with `{ request }`. */
  callApi<T>(method: string, request: unknown = {}): Promise<T> {
    return this.#isLegacyApi
      ? this.#postRequest('api', method, request)
      : this.callRemote(method.replace('.', '/'), { request })
  }

  /** Calls one of DSH's methods that take named arguments, such as `commands/execute`. */
  callRemote<T>(method: string, args: object): Promise<T> {
    return this.#postRequest('api', method, { args })
  }

  /** Calls an RPC endpoint of `plugin`, as its settings card does. */
  callEndpoint<T>(plugin: string, endpoint: string, payload: unknown = {}): Promise<T> {
    const channel = `dsh-bridle-${plugin}`
    return this.#isLegacyApi
      ? this.#postRequest(channel, endpoint, payload)
      : this.#postRequest('api', channel, { endpoint, payload })
  }

  /** Simulates one browser tab. The returned function reports its visibility `state` to selfwake. */
  createPresenceReporter(): (state: 'visible' | 'hidden' | 'closed') => Promise<void> {
    const page = randomUUID()
    let count = 0
    return (state) => this.callEndpoint('selfwake', 'presence', { page, count: count++, state })
  }

  /** Opens a blank conversation in the workspace and returns its id. */
  async createSession(options: { agentPreset?: string } = {}): Promise<string> {
    const { workspace } = await this.callApi<{ workspace: { workspaceId: string } }>('workspace.create', {
      path: this.#sandbox.workspace,
    })
    const { sessionId } = await this.callApi<{ sessionId: string }>('session.create', {
      workspaceId: workspace.workspaceId,
      ...options,
    })
    return sessionId
  }

  /** Sends a human message without waiting for the answer. */
  async sendMessage(sessionId: string, text: string, promptOptions: object = {}): Promise<void> {
    const identity = this.#isLegacyApi ? { sessionId } : { sessionId, requestId: randomUUID() }
    await this.callApi('session.prompt', {
      ...identity,
      mode: 'queue',
      content: [{ type: 'text', text }],
      ...promptOptions,
    })
  }

  /** Sends a human message and returns the conversation's next `turn/end` event. */
  async runTurn(sessionId: string, text: string, promptOptions?: object): Promise<RecordedEvent> {
    const getTurnEnds = () => this.#sandbox.readEvents('turn/end').filter(({ session }) => session === sessionId)
    const turnCount = getTurnEnds().length
    await this.sendMessage(sessionId, text, promptOptions)
    return waitUntil('the turn ends', () => getTurnEnds()[turnCount])
  }

  /** Runs a slash command as the page does. */
  async runCommand(sessionId: string, line: string): Promise<{ kind: string; text: string }> {
    const execution = await this.callRemote<{ result: { kind: string; text: string } } | undefined>(
      'commands/execute',
      {
        agentId: sessionId,
        line,
        [this.#isLegacyApi ? 'images' : 'submittedAttachments']: [],
      },
    )
    if (!execution) throw new Error(`DSH does not know the command ${line}`)
    return execution.result
  }
}
