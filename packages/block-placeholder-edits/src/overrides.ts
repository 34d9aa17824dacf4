import { EMPTY_FOOTPRINT } from '@dsh-bridle/core/calls'
import {
  type Agent,
  canRequestApproval,
  createWorkspace,
  type Host,
  requestApproval,
  type ToolCall,
} from '@dsh-bridle/core/host'
import { computeDigest, type ViolationReport } from './check-call.ts'
import { createJournalEntries } from './journal.ts'
import { formatRevertPrompt } from './messages.ts'
import type { EditGuardSettings } from './settings.ts'
import { type CallTracker, ReservationError } from './tracking/call-tracker.ts'
import { type ChangeOutcome, type TrackingContext, writeSnapshot } from './tracking/change-handler.ts'
import type { ActiveCall } from './tracking/conversation.ts'
import { createViolation } from './violations.ts'

/** Journals the override of `report`, with the backups among `outcomes`. */
export function recordOverride(
  host: Host<EditGuardSettings>,
  agent: Agent,
  report: ViolationReport,
  outcome: 'confirmed' | 'approved',
  outcomes: readonly ChangeOutcome[],
): void {
  const losses = outcomes.flatMap(({ path, verdict: { lostLineCount }, backup }) =>
    backup && lostLineCount > 0 ? { path, lostLineCount, backupId: backup.id, backupPath: backup.path } : [],
  )
  for (const entry of createJournalEntries(report, outcome, losses)) host.recordEntry(agent, entry)
}

/** In `mode: ask`, lets the user take back the versions that were reverted. Returns the call's final outcomes. */
export async function offerRejectedVersions(
  host: Host<EditGuardSettings>,
  callTracker: CallTracker,
  context: TrackingContext,
  call: ToolCall,
  outcomes: ChangeOutcome[],
): Promise<ChangeOutcome[]> {
  const reverts = outcomes.filter(({ kind }) => kind === 'reverted')
  if (reverts.length === 0 || host.settings.mode !== 'ask' || !canRequestApproval(host, call.agent)) return outcomes
  if (!(await requestApproval(host, call, (language) => formatRevertPrompt(reverts, language)))) return outcomes

  const versions = reverts.flatMap(({ rejectedVersion }) => rejectedVersion ?? [])
  const namedPaths = versions.map(({ path }) => path)
  const files = await Promise.all(namedPaths.map(createWorkspace(host, call).findFile))
  const violations = reverts.map(({ path, verdict }, index) => createViolation(path, verdict, files[index], true))
  const report = { violations, digest: computeDigest(call) }
  // The write is tracked like an approved call, so that it backs up what it replaces.
  const activeCall: ActiveCall = {
    call,
    namedPaths,
    footprint: EMPTY_FOOTPRINT,
    checkResult: { report },
    isFullyChecked: true,
    overrideOutcome: 'approved',
    reservedBackups: new Map(),
  }
  const finalOutcomes = outcomes.filter(({ kind }) => kind !== 'reverted')
  const writeVersions = async () => {
    for (const version of versions) await writeSnapshot(context, version)
    return false
  }
  try {
    await callTracker.trackCall(
      context,
      activeCall,
      { namedPaths, paths: [], certainPaths: [] },
      finalOutcomes,
      writeVersions,
    )
  } catch (error) {
    if (error instanceof ReservationError) return outcomes
    throw error
  }
  recordOverride(host, context.agent, report, 'approved', finalOutcomes)
  return finalOutcomes
}
