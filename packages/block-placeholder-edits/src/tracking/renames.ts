import { basename, join, sep } from 'node:path'
import { computeDigest } from '../backups/store.ts'
import type { FileReader } from './file-reader.ts'
import type { ObservedChange } from './file-tracker.ts'

/** Each named path is tried as the destination of each other, so only a short command is searched. */
const MAX_NAMED_PATH_COUNT = 8

/** Returns the deleted paths whose bytes are now in a new file, or below another of the call's `namedPaths`. */
export async function findRenamedPaths(
  changes: readonly ObservedChange[],
  namedPaths: readonly string[],
  reader: FileReader,
): Promise<Set<string>> {
  const renamedPaths = new Set<string>()
  const deletedFiles = changes.flatMap(({ before, after }) => (before && !after ? before : []))
  if (deletedFiles.length === 0) return renamedPaths
  const createdDigests = new Set(
    changes.flatMap(({ before, after }) => (!before && after ? computeDigest(after.bytes) : [])),
  )
  const searchedPaths = namedPaths.length <= MAX_NAMED_PATH_COUNT ? namedPaths : []
  for (const { path, bytes } of deletedFiles) {
    if (createdDigests.size > 0 && createdDigests.has(computeDigest(bytes))) renamedPaths.add(path)
    const source = searchedPaths.find((namedPath) => `${path}${sep}`.startsWith(namedPath + sep))
    if (source === undefined) continue
    const suffix = path.slice(source.length)
    for (const destination of searchedPaths.filter((namedPath) => namedPath !== source)) {
      for (const candidate of [destination + suffix, join(destination, basename(source)) + suffix]) {
        const snapshot = await reader.readSnapshot(candidate)
        if (snapshot && Buffer.compare(snapshot.bytes, bytes) === 0) renamedPaths.add(path)
      }
    }
  }
  return renamedPaths
}
