import type { FileReader, FileSnapshot } from './file-reader.ts'
import { TRACKING_LIMITS } from './limits.ts'
import { SnapshotCache } from './snapshot-cache.ts'

/** A file that differs from its snapshot. `undefined` means that there was, or is, no readable file. */
export interface ObservedChange {
  readonly path: string
  readonly before: FileSnapshot | undefined
  readonly after: FileSnapshot | undefined
}

export interface SnapshotListener {
  onHold(snapshot: FileSnapshot): void
  onRelease(snapshot: FileSnapshot): void
}

interface TrackedFile {
  readonly path: string
  snapshot: FileSnapshot | undefined
  /** False until the first read, and after the bytes were released to bound memory. */
  isLoaded: boolean
  /** Stays tracked after its last `holdFiles` is released. */
  isRetained: boolean
  holdCount: number
}

const MAX_LOADED_TRACKER_COUNT = 64

/** The trackers that hold bytes, least recently used first. */
const loadedTrackers = new Set<FileTracker>()

/** The snapshots of one conversation's files. Each change is reported once, by the first `findChanges` that sees it. */
export class FileTracker {
  /** Least recently held first. */
  readonly #files = new Map<string, TrackedFile>()
  readonly #listener: SnapshotListener
  #cache = new SnapshotCache()
  #byteCount = 0
  #activeCallCount = 0

  constructor(listener: SnapshotListener) {
    this.#listener = listener
  }

  /** The size of the snapshots in memory, cached ones included. */
  get byteCount(): number {
    return this.#byteCount + this.#cache.byteCount
  }

  getSnapshot(path: string): FileSnapshot | undefined {
    return this.#files.get(path)?.snapshot
  }

  /** Tracks `paths` until `releaseFiles`. Their bytes are read by the next `findChanges`. */
  holdFiles(paths: readonly string[]): void {
    for (const path of paths) {
      const file = this.#files.get(path) ?? {
        path,
        snapshot: undefined,
        isLoaded: false,
        isRetained: false,
        holdCount: 0,
      }
      file.holdCount++
      this.#files.set(path, file)
    }
  }

  /** Keeps those of the held `paths` that exist tracked after `releaseFiles`. */
  retainFiles(paths: readonly string[]): void {
    for (const path of paths) {
      const file = this.#files.get(path)
      if (!file?.snapshot) continue
      file.isRetained = true
      this.#files.delete(path)
      this.#files.set(path, file)
    }
  }

  releaseFiles(paths: readonly string[]): void {
    for (const path of paths) {
      const file = this.#files.get(path)
      if (!file || --file.holdCount > 0 || file.isRetained) continue
      if (file.snapshot) this.#cache.addSnapshot(file.snapshot)
      this.#deleteFile(file)
    }
  }

  /** Until the matching `endCall`, no snapshot is dropped to bound memory. */
  startCall(): void {
    this.#activeCallCount++
    loadedTrackers.delete(this)
    loadedTrackers.add(this)
  }

  endCall(): void {
    if (--this.#activeCallCount > 0) return
    this.#evictFiles()
    let totalBytes = 0
    for (const tracker of loadedTrackers) totalBytes += tracker.byteCount
    for (const tracker of loadedTrackers) {
      if (totalBytes <= TRACKING_LIMITS.processBytes && loadedTrackers.size <= MAX_LOADED_TRACKER_COUNT) break
      if (tracker.#activeCallCount > 0) continue
      totalBytes -= tracker.byteCount
      tracker.#unloadFiles()
    }
  }

  /** Updates the snapshots of `paths`, or of all files but `excludedPaths`, and returns those whose bytes differ. */
  async findChanges(
    reader: FileReader,
    paths?: readonly string[],
    excludedPaths?: ReadonlySet<string>,
  ): Promise<ObservedChange[]> {
    const files = paths ? paths.flatMap((path) => this.#files.get(path) ?? []) : this.#files.values()
    const changes: ObservedChange[] = []
    for (const file of await reader.findStale(files)) {
      const { path, snapshot: before, isLoaded } = file
      if (before && excludedPaths?.has(path)) continue
      const cached = this.#cache.takeSnapshot(path)
      const isCacheValid = cached && (await reader.findStale([{ path, snapshot: cached }])).length === 0
      const after = isCacheValid ? cached : await reader.readSnapshot(path)
      const isEqual = before && after ? Buffer.compare(before.bytes, after.bytes) === 0 : before === after
      if (before && after && isEqual) Object.assign(before, { version: after.version, mode: after.mode })
      else this.#setSnapshot(file, after)
      file.isLoaded = true
      if (isLoaded && !isEqual) changes.push({ path, before, after })
    }
    return changes
  }

  /** Marks the held `paths` that `findChanges` did not find as absent, so that their creation is a change. */
  markLoaded(paths: readonly string[]): void {
    for (const path of paths) {
      const file = this.#files.get(path)
      if (file) file.isLoaded = true
    }
  }

  #setSnapshot(file: TrackedFile, snapshot: FileSnapshot | undefined): void {
    this.#byteCount += (snapshot?.bytes.length ?? 0) - (file.snapshot?.bytes.length ?? 0)
    if (file.snapshot) this.#listener.onRelease(file.snapshot)
    if (snapshot) this.#listener.onHold(snapshot)
    file.snapshot = snapshot
  }

  #deleteFile(file: TrackedFile): void {
    this.#setSnapshot(file, undefined)
    this.#files.delete(file.path)
  }

  #evictFiles(): void {
    const { trackedFileCount, trackedBytes } = TRACKING_LIMITS
    if (this.#files.size <= trackedFileCount && this.#byteCount <= trackedBytes) return
    let [fileCount, byteCount] = [0, 0]
    for (const file of [...this.#files.values()].toReversed()) {
      if (file.holdCount > 0) continue
      const size = file.snapshot?.bytes.length ?? 0
      if (fileCount >= trackedFileCount || byteCount + size > trackedBytes) this.#deleteFile(file)
      else [fileCount, byteCount] = [fileCount + 1, byteCount + size]
    }
  }

  #unloadFiles(): void {
    for (const file of this.#files.values()) {
      this.#setSnapshot(file, undefined)
      file.isLoaded = false
    }
    this.#cache = new SnapshotCache()
    loadedTrackers.delete(this)
  }
}
