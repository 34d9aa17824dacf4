import { appendFileSync } from 'node:fs'
import type { Context, Session, SessionEvent } from '@dsh-bridle/core/host'

/** A session log event, with its session's id and whether that session is a subagent's. */
export interface RecordedEvent {
  type: string
  time: number
  data: Record<string, unknown>
  session: string
  subagent: boolean
}

/** A DSH plugin that copies each logged event, except stream chunks, to `file` as JSON Lines. */
export function apply(ctx: Context, { file }: { file: string }): void {
  ctx.on('session/event', (session: Session, event: SessionEvent) => {
    if (event.type === 'assistant/chunk') return
    const subagent = session.header.origin === 'subagent'
    appendFileSync(file, `${JSON.stringify({ ...event, session: session.id, subagent })}\n`)
  })
}
