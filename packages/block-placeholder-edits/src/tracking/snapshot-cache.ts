import type { FileSnapshot } from './file-reader.ts'
import { TRACKING_LIMITS } from './limits.ts'

/** What an entry costs besides its bytes, so that the limit also bounds their number. */
const ENTRY_BYTES = 500

/** The snapshots of files that are no longer tracked, so that the next bulk command reads only what has changed. */
export class SnapshotCache {
  byteCount = 0
  /** By path, oldest first. */
  readonly #snapshots = new Map<string, FileSnapshot>()

  addSnapshot(snapshot: FileSnapshot): void {
    this.takeSnapshot(snapshot.path)
    this.#snapshots.set(snapshot.path, snapshot)
    this.byteCount += snapshot.bytes.length + ENTRY_BYTES
    if (this.byteCount <= TRACKING_LIMITS.cachedBytes) return
    for (const path of this.#snapshots.keys()) {
      this.takeSnapshot(path)
      if (this.byteCount <= TRACKING_LIMITS.cachedBytes) break
    }
  }

  /** Removes and returns the snapshot of `path`, which may be stale. */
  takeSnapshot(path: string): FileSnapshot | undefined {
    const snapshot = this.#snapshots.get(path)
    if (snapshot) this.byteCount -= snapshot.bytes.length + ENTRY_BYTES
    this.#snapshots.delete(path)
    return snapshot
  }
}
