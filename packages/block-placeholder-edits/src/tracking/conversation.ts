import { basename } from 'node:path'
import type { CallFootprint } from '@dsh-bridle/core/calls'
import type { Task, ToolCall, WorkspaceLocation } from '@dsh-bridle/core/host'
import { measureText, type TextSize } from '@dsh-bridle/core/placeholders'
import { isPathInside } from '@dsh-bridle/core/storage'
import { BoundedMap } from '@dsh-bridle/core/utils'
import type { Backup } from '../backups/types.ts'
import type { CallCheckResult, EditHistory } from '../check-call.ts'
import { decodeText } from '../original-files.ts'
import type { EditViolation } from '../violations.ts'
import { AuthoredTexts } from './authorship.ts'
import type { FileReader, FileSnapshot } from './file-reader.ts'
import { FileTracker } from './file-tracker.ts'
import { TRACKING_LIMITS } from './limits.ts'
import { recoveryLog } from './recovery-log.ts'

const MAX_MOVE_TARGET_COUNT = 50
const MAX_MOVE_TARGET_BYTES = 2_000_000
const MAX_REMEMBERED_PATH_COUNT = 10_000
/** A safety copy does not make the original's code "moved". */
const SAFETY_COPY_PATTERN = /(?:[._-](?:bak|backup|orig|old|copy|save|tmp|temp)\b|~$)/i

/** A call between the start and the end of `tools/execute`. */
export interface ActiveCall {
  readonly call: ToolCall
  footprint: CallFootprint
  readonly checkResult: CallCheckResult
  /** The rules have seen every change that the call can make. */
  readonly isFullyChecked: boolean
  /** The user or a retry confirmed `checkResult.report`. */
  readonly overrideOutcome?: 'confirmed' | 'approved' | undefined
  /** The real paths that the call names. */
  readonly namedPaths: readonly string[]
  /** The backups saved before the call, of the files that it is known to destroy. */
  readonly reservedBackups: Map<FileSnapshot, Backup>
}

/** The tracking state that a conversation shares with its subagents. */
export class TrackedConversation {
  readonly tracker: FileTracker
  readonly authoredTexts = new AuthoredTexts()
  readonly activeCalls = new Set<ActiveCall>()
  /** Whether the conversation was denied on a path and has not written it since. */
  readonly deniedPaths = new BoundedMap<boolean, string>(MAX_REMEMBERED_PATH_COUNT)
  /** The backup path of each file that the conversation deleted. */
  readonly deletedFileBackups = new BoundedMap<string, string>(MAX_REMEMBERED_PATH_COUNT)
  /** The versions that are a program's captured output; see `isCapturedOutput`. */
  readonly capturedOutputs = new WeakSet<FileSnapshot>()
  /** Once true, a change between calls may be the agent's. */
  hasBackgroundWork = false
  /** What the latest background command may discard; held until the next task. */
  backgroundHold: { readonly task: Task; readonly paths: readonly string[] } | undefined
  logsSnapshots = true
  /** The paths that were read, each with its base directory. They are resolved before the next call that may write. */
  readonly #pendingNames = new Map<string, readonly [name: string, directory: string]>()
  /** Least recently written first. */
  readonly #writtenPaths = new Set<string>()
  readonly #taskStartSizes = new WeakMap<Task, BoundedMap<TextSize | null, string>>()
  readonly #releasedSnapshots = new Set<FileSnapshot>()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(
    { root, isLocal }: WorkspaceLocation,
    scope: { workspace: string | undefined; conversation: string | undefined },
  ) {
    this.tracker = new FileTracker({
      onHold: (snapshot) => {
        this.#releasedSnapshots.delete(snapshot)
        if (isLocal && this.logsSnapshots && isPathInside(root, snapshot.path))
          recoveryLog.holdSnapshot(snapshot, scope)
      },
      onRelease: (snapshot) => this.#releasedSnapshots.add(snapshot),
    })
  }

  /** Serializes the concurrent calls of subagents. A replaced snapshot stays in the log until its backup is saved. */
  runExclusively<Result>(operation: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(operation).finally(() => this.flushReleasedSnapshots())
    this.#queue = result.catch(() => {})
    return result
  }

  flushReleasedSnapshots(): void {
    for (const snapshot of this.#releasedSnapshots) recoveryLog.releaseSnapshot(snapshot)
    this.#releasedSnapshots.clear()
  }

  queueNames(names: readonly string[], directory: string): void {
    for (const name of names) this.#pendingNames.set(`${directory}\0${name}`, [name, directory])
    for (const key of this.#pendingNames.keys()) {
      if (this.#pendingNames.size <= TRACKING_LIMITS.trackedFileCount) break
      this.#pendingNames.delete(key)
    }
  }

  async resolveQueuedNames(reader: FileReader): Promise<string[]> {
    const names = [...this.#pendingNames.values()]
    this.#pendingNames.clear()
    return (await Promise.all(names.map(([name, directory]) => reader.resolvePaths(name, directory)))).flat()
  }

  /** `undefined` unless `task` has changed the file since anyone else did. */
  getTaskStartSize(task: Task, path: string): TextSize | undefined {
    return this.#taskStartSizes.get(task)?.get(path) ?? undefined
  }

  setTaskStartSize(task: Task, path: string, text: string | undefined): void {
    const sizes = this.#taskStartSizes.get(task) ?? new BoundedMap(MAX_REMEMBERED_PATH_COUNT)
    this.#taskStartSizes.set(task, sizes)
    sizes.set(path, text === undefined ? null : measureText(text))
  }

  replaceBackgroundHold(hold: TrackedConversation['backgroundHold']): void {
    this.tracker.holdFiles(hold?.paths ?? [])
    this.tracker.releaseFiles(this.backgroundHold?.paths ?? [])
    this.backgroundHold = hold
  }

  /** Tracks the denied files, and returns those that the conversation has deleted, each with its backup. */
  recordDenial(violations: readonly EditViolation[], directory: string): { path: string; backupPath: string }[] {
    return violations.flatMap(({ path, file }) => {
      if (!file) return []
      this.deniedPaths.set(file.realPath, true)
      this.queueNames([file.realPath], directory)
      const backupPath = file.stats ? undefined : this.deletedFileBackups.get(file.realPath)
      return backupPath ? { path, backupPath } : []
    })
  }

  recordWrite(path: string): void {
    if (SAFETY_COPY_PATTERN.test(basename(path))) return
    this.#writtenPaths.delete(path)
    this.#writtenPaths.add(path)
    const [oldestPath = ''] = this.#writtenPaths
    if (this.#writtenPaths.size > MAX_MOVE_TARGET_COUNT) this.#writtenPaths.delete(oldestPath)
  }

  createHistory(task: Task): EditHistory {
    return {
      getTaskStartSize: (path) => this.getTaskStartSize(task, path),
      getOtherFileTexts: (path) => {
        let remainingBytes = MAX_MOVE_TARGET_BYTES
        return [...this.#writtenPaths].toReversed().flatMap((writtenPath) => {
          const bytes = writtenPath === path ? undefined : this.tracker.getSnapshot(writtenPath)?.bytes
          if (!bytes || bytes.length > remainingBytes) return []
          remainingBytes -= bytes.length
          return decodeText(bytes)
        })
      },
    }
  }
}
