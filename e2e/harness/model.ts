import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setImmediate } from 'node:timers/promises'
import {
  ANTHROPIC_MESSAGES,
  type BlockHeader,
  CHAT_COMPLETIONS,
  type WireUsage,
  type WireFormat,
  type WireMessage,
} from './wire-formats.ts'

/** A request that the scripted model server received. */
export interface ReceivedRequest {
  /** Zero-based index in `requests`, which excludes title requests. */
  index: number
  messages: WireMessage[]
  /** Names of the tools in the request's tool list. */
  tools: string[]
  /** The text after the last assistant message: tool results, notices and user messages. */
  newInput: string
  body: Record<string, unknown>
  /** True if DSH closed the connection before the end of the reply. */
  isAborted: boolean
}

export interface ScriptedCall {
  name: string
  /** A string is sent verbatim, so it can be malformed JSON. */
  args?: unknown
  /** The arguments' JSON text in chunks, in place of `args`. */
  argumentChunks?: TextChunks
}

/** An iterable is streamed chunk by chunk, until it ends or DSH closes the connection. */
type TextChunks = string | Iterable<string> | AsyncIterable<string>

export interface ModelReply {
  reasoning?: TextChunks
  text?: TextChunks
  calls?: ScriptedCall[]
  /** If set, the request fails with this HTTP status. */
  status?: number
  /** The token usage to report; none by default. */
  usage?: WireUsage
}

export type ReplyScript = (request: ReceivedRequest) => ModelReply | Promise<ModelReply>

export interface ScriptedModel {
  url: string
  requests: ReceivedRequest[]
  /** May be replaced between turns. */
  script: ReplyScript
  close(): Promise<void>
}

export const createToolReply = (name: string, args: unknown): ModelReply => ({ calls: [{ name, args }] })

export const createBashReply = (command: string): ModelReply =>
  createToolReply('bash', { command, description: 'Run a command' })

/** Returns a script that answers with `replies` in order, then with the text "Done." */
export function createReplyScript(...replies: (ModelReply | ReplyScript)[]): ReplyScript {
  let replyIndex = 0
  return (request) => {
    const reply = replies[replyIndex++] ?? { text: 'Done.' }
    return typeof reply === 'function' ? reply(request) : reply
  }
}

async function sendReply(
  response: ServerResponse,
  format: WireFormat,
  reply: ModelReply,
  index: number,
): Promise<void> {
  if (reply.status) {
    response.writeHead(reply.status, { 'content-type': 'application/json' })
    response.end(JSON.stringify({ error: { message: 'scripted failure' } }))
    return
  }
  const { reasoning, text, calls = [], usage } = reply
  const blocks: [BlockHeader, TextChunks | undefined][] = [
    [{ type: 'reasoning' }, reasoning],
    [{ type: 'text' }, text],
    ...calls.map(({ name, args, argumentChunks }, callIndex): [BlockHeader, TextChunks] => [
      { type: 'call', id: `call_${index}_${callIndex}`, name },
      argumentChunks ?? (typeof args === 'string' ? args : JSON.stringify(args)),
    ]),
  ]
  const encoder = format.createEncoder()
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.write(encoder.startReply(usage))
  for (const [header, chunks] of blocks) {
    if (chunks === undefined) continue
    response.write(encoder.startBlock(header))
    for await (const chunk of typeof chunks === 'string' ? [chunks] : chunks) {
      if (response.destroyed) return
      response.write(encoder.appendText(chunk))
      await setImmediate()
    }
    response.write(encoder.endBlock())
  }
  response.end(encoder.endReply(calls.length > 0, usage))
}

/** The start of the system prompt with which DSH asks for a conversation's title. */
const TITLE_PROMPT = 'Create a concise title'

/** Starts a model server on loopback that answers from `script`, in the wire format that the request's path names. */
export async function startModel(script: ReplyScript): Promise<ScriptedModel> {
  const server = createServer(async (incoming, response) => {
    try {
      const format = incoming.url?.includes('/messages') ? ANTHROPIC_MESSAGES : CHAT_COMPLETIONS
      const body = (await json(incoming)) as Record<string, unknown>
      const { messages, tools } = format.parseRequest(body)
      if (messages[0]?.content?.startsWith(TITLE_PROMPT)) return await sendReply(response, format, { text: 'Test' }, -1)
      const request: ReceivedRequest = {
        index: model.requests.length,
        messages,
        tools,
        newInput: messages
          .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1 || 1)
          .map(({ content }) => content)
          .join('\n'),
        body,
        isAborted: false,
      }
      model.requests.push(request)
      response.on('close', () => {
        request.isAborted = !response.writableEnded
      })
      // vLLM rejects `"tools": []`.
      const hasEmptyToolList = Array.isArray(body.tools) && tools.length === 0
      await sendReply(response, format, hasEmptyToolList ? { status: 400 } : await model.script(request), request.index)
    } catch (error) {
      if (!response.destroyed) console.error('ReplyScript threw an error:', error)
      response.destroy()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    script,
    async close() {
      server.closeAllConnections()
      await once(server.close(), 'close')
    },
  }
  return model
}
