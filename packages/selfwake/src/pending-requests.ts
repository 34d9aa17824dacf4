import { type Host, onQuestionChange, onTurnEvent, type Session } from '@dsh-bridle/core/host'
import type { Settings } from './settings.ts'
import type { PendingRequest } from './types.ts'

const requestsBySession = new WeakMap<Session, Map<string, PendingRequest>>()

function addPendingRequest(session: Session, id: string, kind: PendingRequest['kind']): void {
  const startTime = performance.now()
  const request: PendingRequest = { kind, sessionId: session.id, getElapsedMs: () => performance.now() - startTime }
  requestsBySession.set(session, (requestsBySession.get(session) ?? new Map()).set(id, request))
}

function removeApprovals(session: Session): void {
  const requests = requestsBySession.get(session)
  for (const [id, { kind }] of requests ?? []) if (kind === 'approval') requests?.delete(id)
}

export function listPendingRequests(host: Host<Settings>): PendingRequest[] {
  return host.listAgents().flatMap(({ session }) => [...(requestsBySession.get(session)?.values() ?? [])])
}

/** Tracks the unanswered approvals and questions of each session. */
export function trackPendingRequests(host: Host<Settings>): void {
  onTurnEvent(host, ['approvalAsked', 'approvalDecided', 'end'], (session, event) => {
    if (event.kind === 'approvalAsked') addPendingRequest(session, event.id, 'approval')
    else if (event.kind === 'approvalDecided') requestsBySession.get(session)?.delete(event.id)
    else removeApprovals(session)
  })
  onQuestionChange(host, (session, id, isPending) => {
    if (isPending) addPendingRequest(session, id, 'question')
    else requestsBySession.get(session)?.delete(id)
  })
}
