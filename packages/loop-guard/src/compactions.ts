import type { Host, Session } from '@dsh-bridle/core/host'
import { getNestedValue } from '@dsh-bridle/core/utils'
import type { LoopGuardSettings } from './settings.ts'
import { getAgentState } from './state.ts'

/** Tells each detector which results have left the model's context, since reading those again is no repeat. */
export function trackCompactions(host: Host<LoopGuardSettings>): void {
  // DSH logs `compaction/prune`, then the shortened `tool/result` that replaces the original.
  const pruningSessions = new WeakSet<Session>()
  host.onSessionEvent(['compaction/prune', 'compaction/summary', 'tool/result'], (session, { type, data }) => {
    if (type === 'compaction/prune') return void pruningSessions.add(session)
    const isPruned = type === 'tool/result' && pruningSessions.delete(session)
    const agent = isPruned || type === 'compaction/summary' ? host.getAgent(session.id) : undefined
    const callId = isPruned ? String(getNestedValue(data, 'message', 'source', 'callId')) : undefined
    if (agent) getAgentState(agent).task.detector.recordCompaction(callId)
  })
}
