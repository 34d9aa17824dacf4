import {
  type Agent,
  getEntryScope,
  getPathInside,
  getTask,
  type Host,
  type WorkspaceLocation,
  writeBytesBack,
} from '@dsh-bridle/core/host'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import type { BackupStore } from '../backups/store.ts'
import type { Backup, BackupReason, NewBackup } from '../backups/types.ts'
import { getCompiledRules } from '../check-call.ts'
import { createFileEntry } from '../journal.ts'
import { decodeText } from '../original-files.ts'
import type { EditGuardSettings } from '../settings.ts'
import { STRINGS } from '../strings.ts'
import type { EditViolation, ViolationVerdict } from '../violations.ts'
import { checkDiskChange, type DiskVerdict, findPlaceholderAuthor, isCapturedOutput } from './classify-change.ts'
import type { ActiveCall, TrackedConversation } from './conversation.ts'
import type { FileReader, FileSnapshot } from './file-reader.ts'
import type { ObservedChange } from './file-tracker.ts'
import { recoveryLog } from './recovery-log.ts'
import { findRenamedPaths } from './renames.ts'

/** A program's change that loses this many lines is backed up even if it is neither flagged nor the task's first. */
const MIN_BACKED_UP_LOST_LINE_COUNT = 3
/** Bounds the journal entries of one call. */
const MAX_ENTRY_COUNT = 30

export interface TrackingContext {
  readonly agent: Agent
  readonly conversation: TrackedConversation
  readonly location: WorkspaceLocation
  readonly reader: FileReader
}

/** A flagged change, for the model's notice. */
export interface ChangeOutcome {
  /** `applied`: the call's text showed the change. `observed`: only the disk did. */
  readonly kind: 'overridden' | 'applied' | 'observed' | 'reverted'
  /** The display path. */
  readonly path: string
  readonly verdict: ViolationVerdict
  /** The earlier version, or the rejected one if `kind` is `reverted`. */
  readonly backup?: Backup | undefined
  /** The version that a revert replaced. */
  readonly rejectedVersion?: FileSnapshot | undefined
}

export interface BackupRequest {
  readonly snapshot: FileSnapshot
  readonly reason: BackupReason
  readonly lostLineCount?: number | undefined
}

interface ChangeDecision {
  readonly backupRequest?: BackupRequest | undefined
  readonly outcome?: ChangeOutcome | undefined
}

export const getDisplayPath = ({ root }: WorkspaceLocation, path: string) => getPathInside(root, path) ?? path

/** Backs up, reverts and journals the changes that a `FileTracker` finds. */
export class ChangeHandler {
  readonly #host: Host<EditGuardSettings>
  readonly #store: BackupStore
  #hasReportedStoreError = false

  constructor(host: Host<EditGuardSettings>, store: BackupStore) {
    this.#host = host
    this.#store = store
  }

  /** Rejects with the store's error. */
  async saveBackups(context: TrackingContext, requests: readonly BackupRequest[]): Promise<Backup[]> {
    if (requests.length === 0) return []
    return this.#reportStoreError(this.#store.saveBackups(this.#createNewBackups(context, requests)))
  }

  #createNewBackups({ agent, location }: TrackingContext, requests: readonly BackupRequest[]): NewBackup[] {
    const { workspace, conversation } = getEntryScope(this.#host, agent)
    const scope = { workspace, conversation, isRemote: location.isLocal ? undefined : true }
    return requests.map(({ snapshot: { path, bytes, mode }, ...request }) => ({
      source: path,
      bytes,
      mode,
      ...request,
      ...scope,
    }))
  }

  /** Settles as `save` does. An error is reported once, until a save succeeds again. */
  async #reportStoreError<Result>(save: Promise<Result>): Promise<Result> {
    try {
      const result = await save
      this.#hasReportedStoreError = false
      return result
    } catch (error) {
      if (!this.#hasReportedStoreError)
        this.#host.reportError('backup', STRINGS[this.#host.language].storeFailed(getErrorMessage(error)))
      this.#hasReportedStoreError = true
      throw error
    }
  }

  /** Saves `request` after the call, if the recovery log can stand in for it until then. Returns whether it can. */
  #deferBackup(context: TrackingContext, request: BackupRequest): boolean {
    const releaseRecord = recoveryLog.deferBackup(request.snapshot, request.lostLineCount)
    if (!releaseRecord) return false
    const [newBackup] = this.#createNewBackups(context, [request]) as [NewBackup]
    this.#reportStoreError(this.#store.deferBackup(newBackup)).then(releaseRecord, releaseRecord)
    return true
  }

  /** `finishedCall` is the call that has just run, or `undefined` for changes between calls. */
  async handleChanges(
    context: TrackingContext,
    changes: readonly ObservedChange[],
    finishedCall?: ActiveCall,
  ): Promise<ChangeOutcome[]> {
    if (changes.length === 0) return []
    const { agent, conversation, location } = context
    const task = getTask(this.#host, agent)
    if (conversation.activeCalls.size === 0 && !conversation.hasBackgroundWork) {
      // The user's version is the new baseline, so the agent's next change backs it up.
      for (const { path } of changes) conversation.setTaskStartSize(task, path, undefined)
      return []
    }
    const isCheckout = [...conversation.activeCalls].some(({ footprint }) => footprint.isCheckout)
    if (finishedCall && !isCheckout)
      for (const { path, after } of changes)
        if (after && getPathInside(location.root, path)) conversation.recordWrite(path)

    const decisions: ChangeDecision[] = []
    const renamedPaths = await findRenamedPaths(changes, finishedCall?.namedPaths ?? [], context.reader)
    for (const change of changes) {
      const { path, before } = change
      const isRenamed = before && renamedPaths.has(path)
      if (!isRenamed) decisions.push(await this.#decideChange(context, change, finishedCall, isCheckout))
      else if (!this.#host.settings.backupsEnabled) decisions.push({})
      else decisions.push({ backupRequest: { snapshot: before, reason: 'routine', lostLineCount: 0 } })
    }
    const backups = await this.#saveRequestedBackups(context, decisions, finishedCall)

    const outcomes: ChangeOutcome[] = []
    for (const [index, { path, before, after }] of changes.entries()) {
      const { backupRequest, outcome } = decisions[index] ?? {}
      const backup = backupRequest && backups.get(backupRequest.snapshot)
      if (before && !after && backup) conversation.deletedFileBackups.set(path, backup.path)
      if (outcome) outcomes.push({ ...outcome, backup })
      const isRewrite = after && finishedCall && !isCheckout && conversation.deniedPaths.get(path)
      if (!isRewrite || outcome?.kind === 'reverted') continue
      conversation.deniedPaths.set(path, false)
      if (!outcome) this.#host.recordEntry(agent, createFileEntry('rewrite', { path: getDisplayPath(location, path) }))
    }
    for (const outcome of outcomes.slice(0, MAX_ENTRY_COUNT)) this.#recordOutcome(agent, outcome)
    return outcomes
  }

  async #decideChange(
    context: TrackingContext,
    { path: realPath, before, after }: ObservedChange,
    finishedCall: ActiveCall | undefined,
    isCheckout: boolean,
  ): Promise<ChangeDecision> {
    const { agent, conversation, location } = context
    const { options, matchesIgnoreGlob } = await getCompiledRules(this.#host.settings)
    const path = getDisplayPath(location, realPath)
    if (matchesIgnoreGlob(path, realPath)) return {}
    const task = getTask(this.#host, agent)
    const taskStartSize = conversation.getTaskStartSize(task, realPath)
    const resetBaseline = () => conversation.setTaskStartSize(task, realPath, after && decodeText(after.bytes))

    const isOfFile = ({ file }: EditViolation) => file?.realPath === realPath
    const overridden = finishedCall?.overrideOutcome && finishedCall.checkResult.report?.violations.find(isOfFile)
    const predicted = overridden ?? finishedCall?.checkResult.notices?.find(isOfFile)
    const predictedOutcome =
      predicted && ({ kind: overridden ? 'overridden' : 'applied', path, verdict: predicted.verdict } as const)
    const replacesOutput = before !== undefined && conversation.capturedOutputs.has(before)
    if (after && finishedCall && (!before || replacesOutput) && isCapturedOutput(after, finishedCall))
      conversation.capturedOutputs.add(after)
    if (!before) return { outcome: predictedOutcome }

    // The rules have seen a file tool's change already, unless DSH was expected to reject it.
    const isChecked = overridden !== undefined || (finishedCall?.isFullyChecked && after !== undefined)
    const getOtherFileTexts = () => conversation.createHistory(task).getOtherFileTexts(realPath)
    const { violation, lostLineCount, isBinary }: DiskVerdict = isChecked
      ? { lostLineCount: predicted?.verdict.lostLineCount ?? 0 }
      : checkDiskChange(path, before, after, options, { taskStartSize, getOtherFileTexts })

    const isAuthored = findPlaceholderAuthor(
      violation,
      realPath,
      [...conversation.activeCalls],
      conversation.authoredTexts,
    )
    if (
      finishedCall &&
      violation &&
      after &&
      isAuthored &&
      !isCheckout &&
      (await this.#revertFile(context, before, after))
    ) {
      conversation.deniedPaths.set(realPath, true)
      return {
        backupRequest: { snapshot: after, reason: 'rejected', lostLineCount },
        outcome: { kind: 'reverted', path, verdict: violation, rejectedVersion: after },
      }
    }

    // After a checkout in the same call, `before` is not the version that the agent's placeholder replaced.
    const isFromCheckout = isCheckout && !isAuthored
    const isFlagged = predicted !== undefined || (violation !== undefined && !isFromCheckout)
    if (isFlagged || isCheckout) resetBaseline()
    else if (!taskStartSize) conversation.setTaskStartSize(task, realPath, decodeText(before.bytes))
    const isAccident = !isFromCheckout && !replacesOutput && violation?.isProbablyAccident
    const outcome =
      predictedOutcome ?? (isAccident ? ({ kind: 'observed', path, verdict: violation } as const) : undefined)
    if (!isFlagged && !this.#host.settings.backupsEnabled) return {}
    const isFlaggedLoss = isFlagged && (lostLineCount > 0 || (predicted?.verdict ?? violation)?.rule === 'too-large')
    const isLoss = isFlaggedLoss || finishedCall?.reservedBackups.has(before) || (!after && !isCheckout)
    const isUnflaggedLoss = isCheckout || isBinary || lostLineCount >= MIN_BACKED_UP_LOST_LINE_COUNT
    if (taskStartSize && !isFlagged && !isLoss && !isUnflaggedLoss) return {}
    const backupRequest = {
      snapshot: before,
      reason: isLoss ? 'loss' : 'routine',
      lostLineCount: isChecked && !predicted ? undefined : lostLineCount,
    } as const
    // No message names such a backup, so the call does not wait for it.
    const isDeferrable = !isLoss && !outcome && after !== undefined
    return isDeferrable && this.#deferBackup(context, backupRequest) ? {} : { backupRequest, outcome }
  }

  /** Returns false if the file has changed again or cannot be written; the change then stands, with a backup. */
  async #revertFile(context: TrackingContext, before: FileSnapshot, after: FileSnapshot): Promise<boolean> {
    const { conversation, reader } = context
    const current = await reader.readSnapshot(after.path)
    if (!current || Buffer.compare(current.bytes, after.bytes) !== 0) return false
    try {
      await writeSnapshot(context, before)
    } catch {
      return false
    }
    await conversation.tracker.findChanges(reader, [after.path])
    return true
  }

  /** Reuses each reserved backup that is accurate. A store error leaves the result incomplete. */
  async #saveRequestedBackups(
    context: TrackingContext,
    decisions: readonly ChangeDecision[],
    finishedCall: ActiveCall | undefined,
  ): Promise<Map<FileSnapshot, Backup>> {
    const backups = new Map<FileSnapshot, Backup>()
    const requests = decisions.flatMap(({ backupRequest }) => backupRequest ?? [])
    const reservedBackups = finishedCall?.reservedBackups ?? new Map<FileSnapshot, Backup>()
    const newRequests = requests.filter(({ snapshot, lostLineCount }) => {
      const reservedBackup = reservedBackups.get(snapshot)
      return !reservedBackup || reservedBackup.lostLineCount !== lostLineCount
    })
    // Routine backups are saved separately, so that they cannot make the store reject the others.
    for (const group of Map.groupBy(newRequests, ({ reason }) => reason === 'routine').values()) {
      const savedBackups = await this.saveBackups(context, group).catch(() => [])
      for (const [index, backup] of savedBackups.entries())
        backups.set((group[index] as BackupRequest).snapshot, backup)
    }
    for (const { snapshot } of requests) {
      const reservedBackup = reservedBackups.get(snapshot)
      if (!reservedBackup || backups.has(snapshot)) continue
      backups.set(snapshot, reservedBackup)
      reservedBackups.delete(snapshot)
    }
    return backups
  }

  /** The guard records an `overridden` outcome, with the rest of its call's report. */
  #recordOutcome(agent: Agent, { kind, path, verdict, backup }: ChangeOutcome): void {
    if (kind === 'overridden') return
    const { lostLineCount, isProbablyAccident, ruleId } = verdict
    const standingKind = isProbablyAccident && lostLineCount > 0 ? 'loss' : 'notice'
    const fields = { path, lostLineCount, backupId: backup?.id }
    this.#host.recordEntry(agent, createFileEntry(kind === 'reverted' ? 'revert' : standingKind, fields, ruleId))
  }
}

/** Rejects if `path` is outside the workspace. */
export function writeSnapshot(
  { agent, location }: TrackingContext,
  { path, bytes, mode }: FileSnapshot,
): Promise<void> {
  const remoteAgent = location.isLocal ? undefined : agent
  return writeBytesBack({ root: location.root, path, replacesLink: true, bytes, mode, remoteAgent })
}
