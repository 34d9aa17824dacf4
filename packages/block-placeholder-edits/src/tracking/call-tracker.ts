import { type CallFootprint, collectStrings, toBackgroundFootprint } from '@dsh-bridle/core/calls'
import {
  type Agent,
  createWorkspace,
  getEntryScope,
  getRootAgent,
  getTask,
  getWorkspaceLocation,
  type Host,
  type Session,
} from '@dsh-bridle/core/host'
import { isPathInside } from '@dsh-bridle/core/storage'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import type { BackupStore } from '../backups/store.ts'
import { getCompiledRules } from '../check-call.ts'
import type { EditGuardSettings } from '../settings.ts'
import { ChangeHandler, type ChangeOutcome, getDisplayPath, type TrackingContext } from './change-handler.ts'
import { countNonBlankLines } from './classify-change.ts'
import { type ActiveCall, TrackedConversation } from './conversation.ts'
import { createServiceReader, getStats, LOCAL_READER } from './file-reader.ts'
import type { FilesAtRisk } from './files-at-risk.ts'
import { TRACKING_LIMITS } from './limits.ts'
import { recoveryLog } from './recovery-log.ts'
import { expandScripts } from './scripts.ts'

/** The files that a bulk command changes stay tracked only up to this count, so that they do not evict all others. */
const MAX_RETAINED_CHANGE_COUNT = 200
const NEVER_ABORTED = new AbortController().signal

/** The files to hold for a call. */
export interface CallPlan extends FilesAtRisk {
  /** Real paths, existing or not. */
  readonly namedPaths: readonly string[]
}

/** The store could not save `path` before a call that is known to destroy it. */
export class ReservationError extends Error {
  readonly path: string

  constructor(path: string, cause: unknown) {
    super(getErrorMessage(cause), { cause })
    this.path = path
  }
}

/** Cached, since each `import()` runs the module resolver again. */
let filesAtRiskModule: typeof import('./files-at-risk.ts') | undefined

/** By top-level session. Module scope preserves it across a config reload. */
const conversations = new WeakMap<Session, TrackedConversation>()

/** Holds the bytes of a conversation's files around each call that may write. */
export class CallTracker {
  readonly #host: Host<EditGuardSettings>
  readonly #store: BackupStore
  readonly #changeHandler: ChangeHandler

  constructor(host: Host<EditGuardSettings>, store: BackupStore) {
    this.#host = host
    this.#store = store
    this.#changeHandler = new ChangeHandler(host, store)
  }

  async getContext(agent: Agent): Promise<TrackingContext | undefined> {
    const host = this.#host
    const rootAgent = getRootAgent(host, agent)
    const location = await getWorkspaceLocation(host, agent, rootAgent)
    if (!location) return undefined
    let conversation = conversations.get(rootAgent.session)
    if (!conversation) {
      const scope = getEntryScope(host, agent)
      conversation = new TrackedConversation(location, { workspace: scope.workspace, conversation: scope.conversation })
      conversations.set(rootAgent.session, conversation)
    }
    conversation.logsSnapshots = host.settings.backupsEnabled
    // The call's own signal would prevent the check after a cancelled call.
    const reader = location.isLocal
      ? LOCAL_READER
      : createServiceReader(createWorkspace(host, { agent, signal: NEVER_ABORTED }))
    return { agent, conversation, location, reader }
  }

  async planCall({ location, reader }: TrackingContext, footprint: CallFootprint): Promise<CallPlan> {
    const { matchesIgnoreGlob } = await getCompiledRules(this.#host.settings)
    const isIgnored = (path: string) =>
      this.#host.settings.ignore.length > 0 && matchesIgnoreGlob(getDisplayPath(location, path), path)
    const { namedPaths: names, scopes } = location.isLocal
      ? await expandScripts(footprint, location.directory)
      : footprint
    const resolvedPaths = await Promise.all(names.map((name) => reader.resolvePaths(name, location.directory)))
    const namedPaths = limitPaths(
      [...new Set(resolvedPaths.flat())].filter((path) => !isIgnored(path)),
      location.isLocal,
    )
    if (scopes.length === 0 || !location.isLocal) return { namedPaths, paths: [], certainPaths: [] }
    const { findFilesAtRisk } = (filesAtRiskModule ??= await import('./files-at-risk.ts'))
    const { backupsEnabled } = this.#host.settings
    const effectiveScopes = backupsEnabled ? scopes : scopes.map((scope) => ({ ...scope, isCertain: false }))
    return { namedPaths, ...(await findFilesAtRisk(effectiveScopes, location, isIgnored)) }
  }

  /** Returns the flagged changes that a background process has made since the last check. */
  async checkBackgroundWork(agent: Agent): Promise<ChangeOutcome[]> {
    const knownConversation = conversations.get(getRootAgent(this.#host, agent).session)
    const isDue = knownConversation?.hasBackgroundWork && knownConversation.activeCalls.size === 0
    const context = isDue ? await this.getContext(agent) : undefined
    if (!context) return []
    const { conversation, reader } = context
    conversation.tracker.startCall()
    try {
      return await conversation.runExclusively(async () => {
        const outcomes = await this.#changeHandler.handleChanges(
          context,
          await conversation.tracker.findChanges(reader),
        )
        if (conversation.backgroundHold?.task !== getTask(this.#host, agent))
          conversation.replaceBackgroundHold(undefined)
        return outcomes
      })
    } finally {
      conversation.tracker.endCall()
    }
  }

  /**
   * Runs `execute` between two checks of the files, and appends the flagged changes to `outcomes`. `execute` returns
   * whether its process is still running. Rejects with `ReservationError`, without running it, if a known loss cannot
   * be backed up.
   */
  async trackCall(
    context: TrackingContext,
    activeCall: ActiveCall,
    plan: CallPlan,
    outcomes: ChangeOutcome[],
    execute: () => Promise<boolean>,
  ): Promise<void> {
    const {
      conversation,
      conversation: { tracker },
    } = context
    const heldPaths = [...plan.namedPaths, ...plan.paths]
    tracker.startCall()
    tracker.holdFiles(heldPaths)
    try {
      await conversation.runExclusively(async () => {
        outcomes.push(...(await this.#prepareCall(context, activeCall, plan)))
        conversation.activeCalls.add(activeCall)
      })
      recoveryLog.startCall(this.#store)
      try {
        if (await execute()) activeCall.footprint = toBackgroundFootprint(activeCall.footprint)
      } finally {
        const finish = async () => void outcomes.push(...(await this.#finishCall(context, activeCall, plan)))
        await conversation.runExclusively(finish).finally(() => recoveryLog.endCall())
      }
    } finally {
      conversation.activeCalls.delete(activeCall)
      tracker.releaseFiles(heldPaths)
      tracker.endCall()
      conversation.flushReleasedSnapshots()
    }
  }

  /** A file tool changes only the files that it names; any other call may change each tracked file. */
  #findChanges({ conversation, reader }: TrackingContext, activeCall: ActiveCall) {
    if (!activeCall.footprint.mayWrite) return conversation.tracker.findChanges(reader, activeCall.namedPaths)
    const concurrentWrites = [...conversation.activeCalls].filter(({ footprint }) => !footprint.mayWrite)
    const excludedPaths = new Set(concurrentWrites.flatMap(({ namedPaths }) => namedPaths))
    return conversation.tracker.findChanges(reader, undefined, excludedPaths)
  }

  async #prepareCall(context: TrackingContext, activeCall: ActiveCall, plan: CallPlan): Promise<ChangeOutcome[]> {
    const {
      conversation,
      conversation: { tracker },
      location,
      reader,
    } = context
    const { footprint, checkResult, overrideOutcome } = activeCall
    const readPaths = footprint.mayWrite
      ? limitPaths(await conversation.resolveQueuedNames(reader), location.isLocal)
      : []
    tracker.holdFiles(readPaths)
    const changes = await this.#findChanges(context, activeCall)
    tracker.markLoaded(plan.namedPaths)
    tracker.retainFiles([...readPaths, ...plan.namedPaths])
    tracker.releaseFiles(readPaths)
    const outcomes = await this.#changeHandler.handleChanges(context, changes)

    const violations = [...((overrideOutcome && checkResult.report?.violations) || []), ...(checkResult.notices ?? [])]
    const lostLineCounts = new Map<string, number | undefined>(plan.certainPaths.map((path) => [path, undefined]))
    for (const { fileToBackUp, verdict } of violations)
      if (fileToBackUp && (verdict.response !== 'notice' || verdict.isProbablyAccident))
        lostLineCounts.set(fileToBackUp.realPath, verdict.lostLineCount)
    const requests = [...lostLineCounts].flatMap(([path, lostLineCount]) => {
      const snapshot = tracker.getSnapshot(path)
      return snapshot?.bytes.length
        ? { snapshot, reason: 'loss' as const, lostLineCount: lostLineCount ?? countNonBlankLines(snapshot) }
        : []
    })
    const backups = await this.#changeHandler.saveBackups(context, requests).catch((error) => {
      throw new ReservationError(getDisplayPath(location, requests[0]?.snapshot.path ?? ''), error)
    })
    for (const [index, backup] of backups.entries())
      if (requests[index]) activeCall.reservedBackups.set(requests[index].snapshot, backup)
    return outcomes
  }

  async #finishCall(context: TrackingContext, activeCall: ActiveCall, plan: CallPlan): Promise<ChangeOutcome[]> {
    const {
      agent,
      conversation,
      conversation: { tracker, authoredTexts },
    } = context
    const { call, footprint, reservedBackups } = activeCall
    authoredTexts.addText(footprint.backgroundText, plan.namedPaths, true)
    const changes = await this.#findChanges(context, activeCall)
    const outcomes = await this.#changeHandler.handleChanges(context, changes, activeCall)
    conversation.activeCalls.delete(activeCall)

    const changedPaths = changes.map(({ path }) => path)
    tracker.retainFiles(changedPaths.length <= MAX_RETAINED_CHANGE_COUNT ? changedPaths : plan.namedPaths)
    // A file that the host cannot see, such as one in the sandbox's own /tmp, may have received the text too.
    const unseenPaths = plan.namedPaths.filter(
      (path) => !tracker.getSnapshot(path) && !isPathInside(context.location.root, path),
    )
    const suppliedText = footprint.mayWrite ? footprint.suppliedText : collectStrings(call.arguments).join('\n')
    const writtenPaths = [...changedPaths.slice(0, MAX_RETAINED_CHANGE_COUNT), ...unseenPaths]
    if (writtenPaths.length > 0) authoredTexts.addText(suppliedText, writtenPaths, false)

    if (footprint.startsBackgroundWork) {
      conversation.hasBackgroundWork = true
      if (plan.paths.length > 0)
        conversation.replaceBackgroundHold({ task: getTask(this.#host, agent), paths: plan.paths })
    } else if (reservedBackups.size > 0) {
      // These files are intact, or have a more accurate backup by now.
      await this.#store
        .deleteBackups([...reservedBackups.values()])
        .catch((error) => this.#host.reportError('backup', error))
    }
    return outcomes
  }
}

/** Keeps the first of `paths` that fit in the tracking limits. */
function limitPaths(paths: readonly string[], isLocal: boolean): string[] {
  let remainingBytes: number = TRACKING_LIMITS.trackedBytes
  const isWithinLimit = (path: string) => {
    const size = (isLocal && getStats(path)?.size) || 0
    return size <= remainingBytes && (remainingBytes -= size) >= 0
  }
  return paths.filter(isWithinLimit).slice(0, TRACKING_LIMITS.trackedFileCount)
}
