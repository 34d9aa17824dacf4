// The two streaming protocols of the scripted model: OpenAI's chat completions and Anthropic's messages.

/** A message in the chat-completions shape, to which both protocols are normalized. */
export interface WireMessage {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content: string | null
  reasoning_content?: string
  tool_calls?: unknown[]
}

export interface WireUsage {
  inputTokens: number
  outputTokens: number
}

export type BlockHeader = { type: 'reasoning' | 'text' } | { type: 'call'; id: string; name: string }

/** Encodes one reply. Each method returns the server-sent events to write. */
interface ReplyEncoder {
  startReply(usage: WireUsage | undefined): string
  startBlock(header: BlockHeader): string
  appendText(text: string): string
  endBlock(): string
  endReply(hasCalls: boolean, usage: WireUsage | undefined): string
}

export interface WireFormat {
  parseRequest(body: Record<string, unknown>): { messages: WireMessage[]; tools: string[] }
  createEncoder(): ReplyEncoder
}

export const CHAT_COMPLETIONS: WireFormat = {
  parseRequest(body) {
    const { messages, tools = [] } = body as {
      messages: (Omit<WireMessage, 'content'> & { content: string | null | MessageBlock[] })[]
      tools?: { function: { name: string } }[]
    }
    return {
      messages: messages.map((message) => ({ ...message, content: message.content && joinText(message.content) })),
      tools: tools.map((tool) => tool.function.name),
    }
  },
  createEncoder() {
    let blockType: BlockHeader['type'] = 'text'
    let callIndex = -1
    const encodeEvent = (delta: object, finish_reason: string | null = null, usage?: object) =>
      `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`
    return {
      startReply: () => '',
      startBlock(header) {
        blockType = header.type
        if (header.type !== 'call') return ''
        const call = { index: ++callIndex, id: header.id, type: 'function' }
        return encodeEvent({ tool_calls: [{ ...call, function: { name: header.name, arguments: '' } }] })
      },
      appendText(text) {
        if (blockType === 'call')
          return encodeEvent({ tool_calls: [{ index: callIndex, function: { arguments: text } }] })
        return encodeEvent({ [blockType === 'text' ? 'content' : 'reasoning_content']: text })
      },
      endBlock: () => '',
      endReply(hasCalls, usage) {
        const tokens = usage && { prompt_tokens: usage.inputTokens, completion_tokens: usage.outputTokens }
        return `${encodeEvent({}, hasCalls ? 'tool_calls' : 'stop', tokens)}data: [DONE]\n\n`
      },
    }
  },
}

interface MessageBlock {
  type: string
  text?: string
  thinking?: string
  content?: string | MessageBlock[]
}

function joinText(content: string | MessageBlock[] = ''): string {
  return typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('')
}

function normalizeMessage(role: WireMessage['role'], content: string | MessageBlock[]): WireMessage[] {
  if (typeof content === 'string') return [{ role, content }]
  if (role === 'assistant') {
    const reasoning_content = content.map(({ thinking = '' }) => thinking).join('')
    const tool_calls = content.filter(({ type }) => type === 'tool_use')
    return [{ role, content: joinText(content), reasoning_content, tool_calls }]
  }
  return content.map((block) =>
    block.type === 'tool_result'
      ? { role: 'tool', content: joinText(block.content) }
      : { role, content: block.text ?? '' },
  )
}

const DELTA_FIELDS = {
  text: ['text_delta', 'text'],
  reasoning: ['thinking_delta', 'thinking'],
  call: ['input_json_delta', 'partial_json'],
} as const

export const ANTHROPIC_MESSAGES: WireFormat = {
  parseRequest(body) {
    const {
      system,
      messages,
      tools = [],
    } = body as {
      system?: string | MessageBlock[]
      messages: { role: WireMessage['role']; content: string | MessageBlock[] }[]
      tools?: { name: string }[]
    }
    return {
      messages: [
        { role: 'system', content: joinText(system) },
        ...messages.flatMap(({ role, content }) => normalizeMessage(role, content)),
      ],
      tools: tools.map(({ name }) => name),
    }
  },
  createEncoder() {
    let blockType: BlockHeader['type'] = 'text'
    let index = -1
    const encodeEvent = (type: string, fields: object = {}) =>
      `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`
    return {
      startReply(usage) {
        const tokens = { input_tokens: usage?.inputTokens ?? 0, output_tokens: 0 }
        return encodeEvent('message_start', {
          message: { id: crypto.randomUUID(), role: 'assistant', content: [], usage: tokens },
        })
      },
      startBlock(header) {
        blockType = header.type
        const content_block =
          header.type === 'call'
            ? { type: 'tool_use', id: header.id, name: header.name, input: {} }
            : header.type === 'text'
              ? { type: 'text', text: '' }
              : { type: 'thinking', thinking: '' }
        return encodeEvent('content_block_start', { index: ++index, content_block })
      },
      appendText(text) {
        const [type, field] = DELTA_FIELDS[blockType]
        return encodeEvent('content_block_delta', { index, delta: { type, [field]: text } })
      },
      endBlock: () => encodeEvent('content_block_stop', { index }),
      endReply(hasCalls, usage) {
        const delta = { stop_reason: hasCalls ? 'tool_use' : 'end_turn' }
        return (
          encodeEvent('message_delta', { delta, usage: { output_tokens: usage?.outputTokens ?? 0 } }) +
          encodeEvent('message_stop')
        )
      },
    }
  },
}
