import type { ErrorHandler } from './catch-errors.ts'
import type { ModelRequest, StreamChunk } from './dsh.ts'

/** Receives each chunk before DSH does. A returned array replaces `chunk` and the rest of the model's stream. */
export type ChunkWatcher = (chunk: StreamChunk) => StreamChunk[] | undefined

/** Returns `undefined` to pass `request` through, chunks to respond without a model call, or a `ChunkWatcher`. */
export type StreamListener = (request: ModelRequest) => StreamChunk[] | ChunkWatcher | undefined

async function* createChunkStream(chunks: StreamChunk[]): AsyncGenerator<StreamChunk> {
  yield* chunks
}

/**
 * Passes each chunk to `watchers`, from the last to the first. A replacement reaches only those before its author.
 * This is no async generator, which would cost several more microtasks per chunk.
 */
function watchStream(stream: AsyncIterable<StreamChunk>, watchers: ChunkWatcher[], onError: ErrorHandler) {
  let chunks = stream[Symbol.asyncIterator]()
  async function replaceStream(replacementChunks: StreamChunk[], watcherIndex: number) {
    const modelChunks = chunks
    watchers.length = watcherIndex
    chunks = createChunkStream(replacementChunks)
    await modelChunks.return?.()
    return iterator.next()
  }
  function inspectChunk(result: IteratorResult<StreamChunk>) {
    if (result.done) return result
    for (let index = watchers.length - 1; index >= 0; index--) {
      try {
        const replacementChunks = watchers[index]?.(result.value)
        if (replacementChunks) return replaceStream(replacementChunks, index)
      } catch (error) {
        watchers.splice(index, 1)
        onError(error)
      }
    }
    return result
  }
  const iterator: AsyncIterableIterator<StreamChunk> = {
    [Symbol.asyncIterator]: () => iterator,
    next: () => chunks.next().then(inspectChunk),
    return: async () => (await chunks.return?.()) ?? { done: true, value: undefined },
  }
  return iterator
}

/**
 * Returns one `llm/stream` listener that runs `listeners`, outermost first. A listener or watcher that throws is
 * reported to `onError`, and leaves the stream unchanged.
 */
export function composeStreamListeners(listeners: readonly StreamListener[], onError: ErrorHandler) {
  return (request: ModelRequest, next: () => AsyncIterable<StreamChunk>): AsyncIterable<StreamChunk> => {
    const watchers: ChunkWatcher[] = []
    let localChunks: StreamChunk[] | undefined
    for (const listener of listeners) {
      try {
        const action = listener(request)
        if (typeof action === 'function') watchers.push(action)
        else localChunks = action
      } catch (error) {
        onError(error)
      }
      if (localChunks) break
    }
    const stream = localChunks ? createChunkStream(localChunks) : next()
    return watchers.length > 0 ? watchStream(stream, watchers, onError) : stream
  }
}
