import { readdirSync, type Stats } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { getDshHome } from '@dsh-bridle/core/host'
import { isPathInside } from '@dsh-bridle/core/storage'
import ignore, { type Ignore } from 'ignore'
import { getStats, readLocalSnapshot, tryFileOperation } from './file-reader.ts'
import { TRACKING_LIMITS } from './limits.ts'

/** Tools recreate these, so they are excluded even without a `.gitignore`. */
const GENERATED_DIRECTORY_NAMES = new Set(['node_modules', '__pycache__'])
const GENERATED_DIRECTORY_MARKERS = new Set(['pyvenv.cfg', 'CACHEDIR.TAG'])
const ENTRIES_PER_YIELD = 2000

export interface WalkedFile {
  readonly path: string
  readonly stats: Stats
  readonly isGitIgnored: boolean
}

/** The `.gitignore` of `directory`, then those of its ancestors. */
interface IgnoreChain {
  readonly directory: string
  readonly rules: Ignore
  readonly parent: IgnoreChain | undefined
}

export const toRelativePath = (directory: string, path: string) =>
  path.slice(directory.endsWith(sep) ? directory.length : directory.length + 1).replaceAll(sep, '/')

function isGitIgnored(chain: IgnoreChain | undefined, path: string, isDirectory: boolean): boolean {
  if (!chain) return false
  const { ignored, unignored } = chain.rules.test(toRelativePath(chain.directory, path) + (isDirectory ? '/' : ''))
  return ignored || (!unignored && isGitIgnored(chain.parent, path, isDirectory))
}

const isExcludedDirectory = (chain: IgnoreChain | undefined, path: string) =>
  GENERATED_DIRECTORY_NAMES.has(basename(path)) || isGitIgnored(chain, path, true)

function extendChain(parent: IgnoreChain | undefined, directory: string): IgnoreChain | undefined {
  const bytes = readLocalSnapshot(join(directory, '.gitignore'))?.bytes
  if (!bytes) return parent
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(new TextDecoder().decode(bytes))
  return { directory, rules, parent }
}

/** Lists the files at risk under a path, within one command's entry limit. It follows no symbolic link. */
export class DirectoryWalker {
  readonly #root: string
  readonly #dshHome = getDshHome()
  /** `null` marks an excluded directory. */
  readonly #chains = new Map<string, IgnoreChain | undefined | null>()
  #entryCount = 0

  /** A `.gitignore` above the workspace `root` does not apply inside it. */
  constructor(root: string) {
    this.#root = root
  }

  get isExhausted(): boolean {
    return this.#entryCount > TRACKING_LIMITS.entryCount
  }

  async listFiles(path: string, options: { isShallow: boolean; includesGitDirectory: boolean }): Promise<WalkedFile[]> {
    const files: WalkedFile[] = []
    const rootChain = path === this.#root ? undefined : this.#getChain(dirname(path))
    const queue = rootChain === null ? [] : [{ path, chain: rootChain }]
    // Breadth first, so that the limit cuts off the deepest files.
    for (const entry of queue) {
      if (++this.#entryCount % ENTRIES_PER_YIELD === 0) await setImmediate()
      if (this.isExhausted) break
      const stats = getStats(entry.path)
      if (stats?.isFile()) {
        const isIgnored = isGitIgnored(entry.chain, entry.path, false)
        if (!isIgnored || stats.size <= TRACKING_LIMITS.ignoredFileBytes)
          files.push({ path: entry.path, stats, isGitIgnored: isIgnored })
      }
      if (!stats?.isDirectory() || options.isShallow || entry.path === this.#dshHome) continue
      const isGitDirectory = basename(entry.path) === '.git'
      if (isGitDirectory ? !options.includesGitDirectory : isExcludedDirectory(entry.chain, entry.path)) continue
      const names = tryFileOperation(() => readdirSync(entry.path)) ?? []
      if (entry.path !== this.#root && names.some((name) => GENERATED_DIRECTORY_MARKERS.has(name))) continue
      const inheritedChain = isGitDirectory || entry.path === this.#root ? undefined : entry.chain
      const chain = names.includes('.gitignore') ? extendChain(inheritedChain, entry.path) : inheritedChain
      for (const name of names) queue.push({ path: join(entry.path, name), chain })
    }
    return files
  }

  #getChain(directory: string): IgnoreChain | undefined | null {
    if (this.#chains.has(directory)) return this.#chains.get(directory)
    const isNested = directory !== this.#root && isPathInside(this.#root, directory)
    const parent = isNested ? this.#getChain(dirname(directory)) : undefined
    const isExcluded = parent === null || (isNested && isExcludedDirectory(parent, directory))
    const chain = isExcluded ? null : extendChain(parent, directory)
    this.#chains.set(directory, chain)
    return chain
  }
}
