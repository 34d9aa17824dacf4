import { createInterface } from 'node:readline'
import type { SpawnedProcess } from './process.ts'
import { waitUntil } from './wait.ts'

interface AcpMessage {
  id?: number
  method?: string
  params?: { sessionId: string; update?: { sessionUpdate: string; content?: { text?: string } } }
  result?: { sessionId?: string; stopReason?: string }
  error?: { message: string }
}

export interface AcpTurn {
  stopReason: string | undefined
  /** The agent's message chunks, joined. An editor shows them without a click. */
  text: string
  /** For each permission request, the `text` that had arrived before it. */
  textsBeforePermission: string[]
}

const joinMessageText = (messages: AcpMessage[]) =>
  messages
    .map(({ params }) => (params?.update?.sessionUpdate === 'agent_message_chunk' ? params.update.content?.text : ''))
    .join('')

const isPermissionRequest = ({ method }: AcpMessage) => method === 'session/request_permission'

/** An editor's side of the Agent Client Protocol: JSON-RPC on stdio, one message per line. */
export class AcpClient {
  readonly process: SpawnedProcess
  /** The answer to each permission request. */
  permissionOptionId: 'allow-once' | 'reject-once' = 'reject-once'
  readonly #messages: AcpMessage[] = []
  #nextRequestId = 1

  private constructor(spawned: SpawnedProcess) {
    this.process = spawned
    // A line that is not JSON throws, which fails the test run.
    createInterface({ input: spawned.child.stdout as NodeJS.ReadableStream }).on('line', (line) => {
      const message = JSON.parse(line) as AcpMessage
      this.#messages.push(message)
      const outcome = { outcome: 'selected', optionId: this.permissionOptionId }
      if (isPermissionRequest(message)) this.#sendMessage({ id: message.id, result: { outcome } })
    })
  }

  static async connect(spawned: SpawnedProcess): Promise<AcpClient> {
    const client = new AcpClient(spawned)
    await client.#sendRequest('initialize', { protocolVersion: 1, clientCapabilities: {} })
    return client
  }

  #sendMessage(message: object): void {
    this.process.child.stdin?.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  }

  /** Rejects if the response is an error. */
  async #sendRequest(method: string, params: object): Promise<AcpMessage> {
    const id = this.#nextRequestId++
    this.#sendMessage({ id, method, params })
    const response = await waitUntil(`a response to ${method}`, () =>
      this.#messages.find((message) => message.id === id && !message.method),
    )
    if (response.error) throw new Error(`${method} failed: ${response.error.message}`)
    return response
  }

  async createSession(cwd: string): Promise<string> {
    return (await this.#sendRequest('session/new', { cwd, mcpServers: [] })).result?.sessionId ?? ''
  }

  /** Returns what arrived for `sessionId` between the prompt and its response. */
  async runTurn(sessionId: string, text: string): Promise<AcpTurn> {
    const startIndex = this.#messages.length
    const response = await this.#sendRequest('session/prompt', { sessionId, prompt: [{ type: 'text', text }] })
    const messages = this.#messages
      .slice(startIndex, this.#messages.indexOf(response))
      .filter(({ params }) => params?.sessionId === sessionId)
    return {
      stopReason: response.result?.stopReason,
      text: joinMessageText(messages),
      textsBeforePermission: messages.flatMap((message, index) =>
        isPermissionRequest(message) ? joinMessageText(messages.slice(0, index)) : [],
      ),
    }
  }
}
