import type { Workspace, WorkspaceFile } from '@dsh-bridle/core/host'
import type { OriginalFile } from '@dsh-bridle/core/calls'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** The maximum total size of the files read for one call, and the maximum size of a backup. */
export const MAX_READ_BYTES = 32_000_000

export interface LoadedFile extends OriginalFile {
  readonly source: WorkspaceFile
}

/**
 * Decodes as UTF-8, or as UTF-16 after that byte order mark. For GBK and other legacy encodings, this preserves the
 * ASCII code and the line breaks, which the rules compare.
 */
export const decodeText = (bytes: Uint8Array) => legacyHookDecode(bytes)

/** Returns `undefined` if `file` was deleted, exceeds `MAX_READ_BYTES` or is unreadable. */
async function readText(file: WorkspaceFile): Promise<string | undefined> {
  const bytes = await file.readBytes(MAX_READ_BYTES).catch(() => undefined)
  return bytes && decodeText(bytes)
}

/** Loads the files at `paths`. A file for which `shouldSkip` is true is returned without `text`. */
export async function loadOriginalFiles(
  paths: readonly string[],
  workspace: Workspace,
  shouldSkip: (file: WorkspaceFile) => boolean,
): Promise<Map<string, LoadedFile>> {
  const filesByPath = new Map<string, LoadedFile>()
  const filesByKey = new Map<string, LoadedFile>()
  let remainingBytes = MAX_READ_BYTES
  for (const path of paths) {
    const source = await workspace.findFile(path)
    if (!source) continue
    let file = filesByKey.get(source.key)
    if (!file) {
      const { stats } = source
      const shouldRead = stats && stats.size <= remainingBytes && !shouldSkip(source)
      if (shouldRead) remainingBytes -= stats.size
      file = { source, exists: stats !== undefined, text: shouldRead ? await readText(source) : undefined }
      filesByKey.set(source.key, file)
    }
    filesByPath.set(path, file)
  }
  return filesByPath
}
