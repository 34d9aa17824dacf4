import { statSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Context } from '@deepseek-ai/cordis'
import type { Agent, PreToolDecision, StreamChunk } from '@dsh-bridle/core/host'
import { REPOSITORY_ROOT } from '../../e2e/harness/files.ts'

const BUILTIN_REMINDER_PATH =
  'e2e/host/node_modules/.pnpm/node_modules/@deepseek-ai/dsh-repeat-tool-reminder/lib/index.js'

/** The event API of cordis, without the event types that only DSH's packages declare. */
interface EventBus {
  provide(name: string, service: unknown): void
  plugin(plugin: unknown, config: object): PromiseLike<unknown>
  emit(event: string, ...args: unknown[]): void
  waterfall<T>(event: string, ...args: [...unknown[], () => T]): T
}

export const getEntryPath = (plugin: string) =>
  join(REPOSITORY_ROOT, plugin === 'repeat-tool-reminder' ? BUILTIN_REMINDER_PATH : `packages/${plugin}/index.js`)

/** Loads built plugins into real cordis and dispatches DSH's events to them. Files are in memory; no tool runs. */
export class BenchmarkHarness {
  readonly files = new Map<string, Uint8Array>()
  readonly #bus = new Context() as unknown as EventBus
  #root = '/workspace'
  #agent = this.#createAgent()
  #step = 0

  static async loadPlugins(...plugins: string[]): Promise<BenchmarkHarness> {
    const harness = new BenchmarkHarness()
    harness.#bus.provide('agents', { get: () => harness.#agent, list: () => [harness.#agent] })
    harness.#bus.provide('fs', {
      resolve: async (path: string) => ({
        targetKey: relative('/workspace', resolve('/workspace', path)),
        displayPath: resolve('/workspace', path),
      }),
      processPath: ({ displayPath }: { displayPath: string }) => displayPath,
      stat: async ({ targetKey }: { targetKey: string }) => {
        if (harness.#root !== '/workspace') {
          const { dev, ino } = statSync(harness.#root, { bigint: true })
          return { type: 'directory', version: `${dev}:${ino}:` }
        }
        const size = harness.files.get(targetKey)?.length
        return size === undefined ? undefined : { type: 'file', size, version: '1' }
      },
      readBytes: async ({ targetKey }: { targetKey: string }) => harness.files.get(targetKey),
    })
    for (const plugin of plugins) {
      const pluginModule = await import(pathToFileURL(getEntryPath(plugin)).href)
      await harness.#bus.plugin(pluginModule.default ?? pluginModule, {})
    }
    harness.resetAgent()
    return harness
  }

  #createAgent(): Agent {
    const session = {
      id: 'bench',
      header: { version: 0, cwd: this.#root },
      requestContext: () => ({ provider: 'bench', model: 'bench' }),
    }
    return { id: 'bench', session, status: 'running', ctx: this.#bus, steer() {}, inject() {} } as unknown as Agent
  }

  /** Starts a conversation in the real `directory`, for which the `fs` service only proves that it is local. */
  useLocalWorkspace(directory: string): void {
    this.#root = directory
    this.resetAgent()
  }

  /** Replaces the agent, so that the plugins' state for the old one can be garbage-collected. */
  resetAgent(): void {
    this.#bus.emit('agent/disposed', { agent: this.#agent })
    this.#agent = this.#createAgent()
    this.#step = 0
    this.#bus.emit('agent/created', { agent: this.#agent })
  }

  /** One step with one tool call. Returns whether the call was allowed. */
  async callTool(name: string, args: unknown, text = 'Done.'): Promise<boolean> {
    const [bus, agent, step] = [this.#bus, this.#agent, ++this.#step]
    const call = {
      token: step,
      callId: `${step}`,
      rootCallId: `${step}`,
      name,
      arguments: args,
      agent,
      signal: NEVER_ABORTED,
    }
    const result = { isError: false, content: [{ type: 'text', text }] }
    await bus.waterfall('agent/pre-step', { agent, messages: [], turn: 1, step, signal: NEVER_ABORTED }, async () => ({
      kind: 'enter',
      messages: [],
    }))
    const { kind } = await bus.waterfall<Promise<PreToolDecision>>('tools/pre-execute', call, async () => ({
      kind: 'allow',
    }))
    if (kind === 'allow') await bus.waterfall('tools/execute', call, async () => result)
    await bus.waterfall('tools/post-execute', call, result, async () => ({ kind: 'accept' }))
    bus.emit('tools/result', call, result)
    return kind === 'allow'
  }

  /** Streams `text` in chunks of 20 characters. Returns the character count received, and the maximum buffered. */
  async streamReply(text: string): Promise<{ receivedLength: number; maxBufferedLength: number }> {
    let [sentLength, receivedLength, maxBufferedLength] = [0, 0, 0]
    async function* generateChunks(): AsyncIterable<StreamChunk> {
      while (sentLength < text.length)
        yield {
          type: 'text-delta',
          index: 0,
          text: text.slice(sentLength, (sentLength = Math.min(sentLength + 20, text.length))),
        }
    }
    for await (const chunk of this.#bus.waterfall('llm/stream', { sessionId: 'bench', messages: [] }, generateChunks)) {
      if (chunk.type !== 'text-delta') break
      receivedLength += chunk.text.length
      maxBufferedLength = Math.max(maxBufferedLength, sentLength - receivedLength)
    }
    return { receivedLength, maxBufferedLength }
  }
}

const NEVER_ABORTED = new AbortController().signal
