// DSH's ACP bridge forwards only the model's messages and tool calls. It drops notices and an approval's reason, and has
// no service for sending an update, so a plugin's text is written to the bridge's stdout as an ACP notification.
import { getRootAgent } from './conversations.ts'
import type { Agent, Context } from './dsh.ts'

export interface EditorHost {
  readonly ctx: Context
  getAgent(sessionId: string): Agent | undefined
}

/** Markdown's inline syntax. An underscore inside a word has no meaning. */
const MARKDOWN_SYNTAX = /[\\`*[\]<&~]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu

/** Whether this DSH process serves an editor over the Agent Client Protocol on stdio. */
export function isServingEditor(host: { ctx: Context }): boolean {
  return host.ctx.get('acpAppStartup') !== undefined
}

/** Editors render Markdown and may join adjacent chunks, so each line becomes a paragraph of literal text. */
export function formatEditorText(text: string): string {
  return `\n\n${text.replace(MARKDOWN_SYNTAX, '\\$&').replaceAll('\n', '\n\n')}\n\n`.toWellFormed()
}

/**
 * Shows `text` in the editor's view of the top-level conversation of `agent`; does nothing in other profiles. Neither the
 * model nor the conversation's log receives it. The bridge also writes one whole line at a time, so frames cannot mix.
 */
export function showInEditor(host: EditorHost, agent: Agent, text: string): void {
  if (!isServingEditor(host) || !process.stdout.writable) return
  const content = { type: 'text', text: formatEditorText(text) }
  const params = {
    sessionId: getRootAgent(host, agent).session.id,
    update: { sessionUpdate: 'agent_message_chunk', messageId: crypto.randomUUID(), content },
  }
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params })}\n`)
}
