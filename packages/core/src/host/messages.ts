import { truncateText } from '../utils/index.ts'
import type { Agent, Message, MessageSource, Session } from './dsh.ts'

const MAX_SUMMARY_LENGTH = 120

/** From log format 4 on, DSH rejects the kind `plugin`; before it, any other kind makes the log unopenable later. */
const FIRST_FORMAT_WITH_NAMED_KINDS = 4

/** The only builder of messages. DSH's log migrations check these keys exactly, so add none. */
export function createNotice(plugin: string, agent: Agent, text: string, summary = text): Message {
  const kind =
    agent.session.header.version >= FIRST_FORMAT_WITH_NAMED_KINDS
      ? { kind: `plugin:${plugin}` }
      : { kind: 'plugin', plugin }
  const [firstLine = ''] = summary.split('\n', 1)
  return {
    id: crypto.randomUUID(),
    role: 'user',
    // A lone surrogate in `text` makes some model servers reject every later request.
    content: [{ type: 'text', text: text.toWellFormed() }],
    source: { ...kind, form: 'notice', summary: truncateText(firstLine, MAX_SUMMARY_LENGTH).toWellFormed() },
  }
}

/** Whether `source` names `plugin`, in either log format. In format 4, DSH's own plugins omit `plugin:`. */
export function isFromPlugin(plugin: string, source: MessageSource): boolean {
  return source.kind === 'plugin' ? source.plugin === plugin : [plugin, `plugin:${plugin}`].includes(source.kind)
}

/** Checks `origin`, because a session that the user forked also has a `parentSession`. */
export function isSubagent(session: Session): boolean {
  return session.header.origin === 'subagent'
}
