import type { Context } from './dsh.ts'

interface ListService<Snapshot> {
  list: { getSnapshot(): Snapshot }
}

interface SessionService extends ListService<{ byId: Record<string, unknown> }> {
  /** DSH 0.1 only. */
  open?(id: string): void
}

/** Displays the conversation `id`. Returns false if it is archived or not in DSH's list. */
export function openConversation(ctx: Context, id: string): boolean {
  const sessions = ctx.get<SessionService>('sessions')
  const workspaces = ctx.get<ListService<{ archivedSessionIds?: readonly string[] }>>('workspaces')
  if (!sessions?.list.getSnapshot().byId[id] || workspaces?.list.getSnapshot().archivedSessionIds?.includes(id))
    return false
  const navigation = ctx.get<{ openSession?(id: string): void }>('uiWorkspace')
  if (navigation?.openSession) navigation.openSession(id)
  else sessions.open?.(id)
  return true
}
