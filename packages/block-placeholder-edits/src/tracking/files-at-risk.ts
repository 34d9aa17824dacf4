import { tmpdir } from 'node:os'
import { basename, dirname, join, matchesGlob } from 'node:path'
import type { DiscardScope } from '@dsh-bridle/core/calls'
import type { WorkspaceLocation } from '@dsh-bridle/core/host'
import { isPathInside } from '@dsh-bridle/core/storage'
import { MAX_READ_BYTES } from '../original-files.ts'
import { DirectoryWalker, toRelativePath, type WalkedFile } from './directory-walker.ts'
import { expandGlob, getRealPath } from './file-reader.ts'
import { findRepositoryRoot, loadGitIndex } from './git-index.ts'
import { TRACKING_LIMITS } from './limits.ts'

/** With more files than this, those that git can restore are not held unless the command deletes them. */
const MAX_COMMITTED_FILE_COUNT = 1000

export type RiskLimitName = 'risk-files' | 'risk-bytes' | 'risk-file-bytes' | 'risk-entries'

export interface FilesAtRisk {
  /** The files to hold during the call. */
  readonly paths: readonly string[]
  /** Those that the call is known to destroy. Empty past a limit. */
  readonly certainPaths: readonly string[]
  readonly exceededLimit?: { readonly limit: RiskLimitName; readonly max: number } | undefined
}

interface RiskedFile extends WalkedFile {
  readonly isCertain: boolean
  readonly isCommitted: boolean
}

function getScopePaths({ path, selection }: DiscardScope, { root, directory }: WorkspaceLocation): string[] {
  if (path === undefined) return isPathInside(root, directory) ? [root] : [directory, root]
  return expandGlob(path, directory).flatMap((match) => {
    if (selection !== 'all') return findRepositoryRoot(getRealPath(match) ?? match) ?? []
    // `rm link` removes the link alone, while `rm -r link/` descends into its target.
    if (/\/\.?$/.test(path)) return getRealPath(match) ?? []
    const parent = getRealPath(dirname(match))
    return parent ? join(parent, basename(match)) : []
  })
}

function findExceededLimit(files: readonly RiskedFile[]): FilesAtRisk['exceededLimit'] {
  const { riskFileCount, riskBytes } = TRACKING_LIMITS
  if (files.length > riskFileCount) return { limit: 'risk-files', max: riskFileCount }
  if (files.reduce((total, { stats }) => total + stats.size, 0) > riskBytes)
    return { limit: 'risk-bytes', max: riskBytes }
  if (files.some(({ stats }) => stats.size > MAX_READ_BYTES)) return { limit: 'risk-file-bytes', max: MAX_READ_BYTES }
  return undefined
}

/** Selects what fits in `maxBytes`: first what git cannot restore, then dotfiles such as `.env`, then the newest. */
function selectByPriority(files: readonly RiskedFile[], maxBytes: number): RiskedFile[] {
  const getRank = ({ isCommitted, isGitIgnored, path }: RiskedFile) =>
    isCommitted ? 2 : Number(isGitIgnored && !basename(path).startsWith('.'))
  let remainingBytes = maxBytes
  return files
    .filter(({ isCommitted }) => !isCommitted || files.length <= MAX_COMMITTED_FILE_COUNT)
    .toSorted((first, second) => getRank(first) - getRank(second) || second.stats.mtimeMs - first.stats.mtimeMs)
    .filter(({ stats: { size } }) => size <= Math.min(remainingBytes, MAX_READ_BYTES) && (remainingBytes -= size) >= 0)
    .slice(0, TRACKING_LIMITS.riskFileCount)
}

/** Lists the local files in `scopes`, less those that `.gitignore` or `isIgnored` excludes. */
export async function findFilesAtRisk(
  scopes: readonly DiscardScope[],
  location: WorkspaceLocation,
  isIgnored: (path: string) => boolean,
): Promise<FilesAtRisk> {
  const walker = new DirectoryWalker(location.root)
  const files = new Map<string, RiskedFile>()
  const indexes = new Map<string, ReturnType<typeof loadGitIndex>>()
  const visitedKeys = new Set<string>()
  const temporaryDirectory = getRealPath(tmpdir()) ?? tmpdir()
  let isIncomplete = false

  for (const scope of scopes.toSorted((first, second) => Number(second.isCertain) - Number(first.isCertain))) {
    const { selection, isShallow = false, namePatterns } = scope
    for (const path of getScopePaths(scope, location)) {
      const key = JSON.stringify({ ...scope, path })
      if (visitedKeys.has(key)) continue
      visitedKeys.add(key)
      const isScratch = isPathInside(temporaryDirectory, path) && !isPathInside(location.root, path)
      const isCertain = scope.isCertain && (!isScratch || isPathInside(path, location.root))
      const isDeletion = isCertain && selection === 'all'
      const walkedFiles = await walker.listFiles(path, { isShallow, includesGitDirectory: isDeletion })
      // The size of a repository is not what a git command or a name filter puts at risk.
      isIncomplete ||= isDeletion && !namePatterns && walker.isExhausted
      const needsStatus = selection !== 'all' || (!isDeletion && walkedFiles.length > MAX_COMMITTED_FILE_COUNT)
      const repository = needsStatus ? findRepositoryRoot(path) : undefined
      if (repository && !indexes.has(repository)) indexes.set(repository, loadGitIndex(repository))

      for (const file of walkedFiles) {
        if (files.get(file.path)?.isCertain || isIgnored(file.path)) continue
        if (namePatterns?.some((pattern) => matchesGlob(`x${basename(file.path)}`, `x${pattern}`)) === false) continue
        const status = repository && indexes.get(repository)?.(toRelativePath(repository, file.path), file.stats)
        if (status && selection !== 'all' && (status === 'untracked') !== (selection === 'git-untracked')) continue
        const isCommitted = status === 'committed'
        const isKnownLoss = isCertain && !file.isGitIgnored && (isDeletion || (status !== undefined && !isCommitted))
        files.set(file.path, { ...file, isCommitted, isCertain: isKnownLoss })
      }
    }
  }

  const certainFiles = [...files.values()].filter(({ isCertain }) => isCertain)
  const exceededLimit: FilesAtRisk['exceededLimit'] =
    findExceededLimit(certainFiles) ??
    (isIncomplete ? { limit: 'risk-entries', max: TRACKING_LIMITS.entryCount } : undefined)
  const certainPaths = exceededLimit ? [] : certainFiles.map(({ path }) => path)
  const otherFiles = exceededLimit
    ? selectByPriority([...files.values()], TRACKING_LIMITS.riskBytes)
    : selectByPriority(
        [...files.values()].filter(({ isCertain }) => !isCertain),
        TRACKING_LIMITS.speculativeBytes,
      )
  return { paths: [...certainPaths, ...otherFiles.map(({ path }) => path)], certainPaths, exceededLimit }
}
