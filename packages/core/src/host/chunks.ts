import type { StreamChunk } from './dsh.ts'

const STOP_CHUNK: StreamChunk = { type: 'finish', reason: { kind: 'stop' } }

/** Ends a model message with `text`, in a new block at `index`. */
export function endWithText(text: string, index = 0): StreamChunk[] {
  return [
    { type: 'block-start', index, blockType: 'text' },
    { type: 'text-delta', index, text },
    { type: 'block-end', index, block: { type: 'text', text } },
    STOP_CHUNK,
  ]
}

type OpenBlock =
  { type: 'text' | 'reasoning'; text: string } | { type: 'tool-call'; id: string; name: string; arguments: string }
type DeltaChunk = Extract<StreamChunk, { type: `${string}-delta` }>

function isValidJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

/** Tracks a streamed message's open blocks, so that it can be ended early. Adapters may keep several open at once. */
export class OpenBlocks {
  readonly #blocks = new Map<number, OpenBlock>()
  #nextIndex = 0

  trackChunk(chunk: StreamChunk): void {
    if (chunk.type === 'block-start') {
      const { index, blockType: type } = chunk
      this.#nextIndex = Math.max(this.#nextIndex, index + 1)
      if (type === 'tool-call') this.#blocks.set(index, { type, id: '', name: '', arguments: '' })
      else if (type === 'text' || type === 'reasoning') this.#blocks.set(index, { type, text: '' })
    } else if (chunk.type === 'block-end') this.#blocks.delete(chunk.index)
    else if (chunk.type !== 'usage' && chunk.type !== 'finish') this.#appendDelta(chunk)
  }

  #appendDelta(chunk: DeltaChunk): void {
    const block = this.#blocks.get(chunk.index)
    if (block?.type === 'tool-call' && chunk.type === 'tool-call-delta') {
      block.id = chunk.id || block.id
      block.name = chunk.name || block.name
      block.arguments += chunk.argumentsDelta
    } else if (block && 'text' in block && 'text' in chunk) block.text += chunk.text
  }

  /**
   * Returns the chunks that end the message, with `retainedText` and `mark` in place of the block at `cutIndex`.
   * DSH requires a block to end with the type that it started with, so a cut or incomplete call stays in the history,
   * with `{}` as its arguments. The caller must deny the calls in `cutCallIds`.
   */
  endMessage(cutIndex: number, retainedText: string, mark: string): { chunks: StreamChunk[]; cutCallIds: string[] } {
    const chunks: StreamChunk[] = []
    const cutCallIds: string[] = []
    for (const [index, block] of this.#blocks) {
      if (block.type !== 'tool-call') {
        if (index === cutIndex) block.text = block.type === 'text' ? `${retainedText}\n${mark}` : retainedText
      } else if (index === cutIndex || !isValidJson(block.arguments)) {
        block.id ||= `call-${index}`
        block.arguments = '{}'
        cutCallIds.push(block.id)
      }
      chunks.push({ type: 'block-end', index, block })
    }
    // Some servers reject a history in which a message has reasoning and no text.
    const isReasoning = this.#blocks.get(cutIndex)?.type === 'reasoning'
    return { chunks: [...chunks, ...(isReasoning ? endWithText(mark, this.#nextIndex) : [STOP_CHUNK])], cutCallIds }
  }

  /** Returns the chunks that end the message where it is, followed by `mark`. The caller must deny all of its calls. */
  interruptMessage(mark: string): StreamChunk[] {
    const blockEnds = this.endMessage(-1, '', mark).chunks.filter(({ type }) => type === 'block-end')
    return [...blockEnds, ...endWithText(mark, this.#nextIndex)]
  }
}

/** Ends the turn with an error that the user sees. Queued messages stay queued, and a goal is disarmed. */
export function endWithError(code: string, message: string): StreamChunk[] {
  return [{ type: 'finish', reason: { kind: 'error', failure: { code, message } } }]
}
