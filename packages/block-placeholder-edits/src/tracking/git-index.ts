// Reads `.git/index` (gitformat-index(5)). Running git would execute whatever the workspace's `.git/config` names.
import type { Stats } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { getStats, readLocalSnapshot } from './file-reader.ts'

const HASH_LENGTH = 20
const FLAGS_OFFSET = 40 + HASH_LENGTH
const EXTENDED_FLAG = 0x4000
const STAGE_MASK = 0x3000
const NAME_LENGTH_MASK = 0xfff

interface IndexEntry {
  readonly size: number
  readonly mtimeSeconds: number
  readonly mtimeNanoseconds: number
  readonly isConflicted: boolean
}

/** `modified` includes each file whose equality with a commit the index does not prove. */
export type GitStatus = 'committed' | 'modified' | 'untracked'

export function findRepositoryRoot(directory: string): string | undefined {
  if (getStats(join(directory, '.git'))) return directory
  return dirname(directory) === directory ? undefined : findRepositoryRoot(dirname(directory))
}

const readBuffer = (path: string) => readLocalSnapshot(path)?.bytes as Buffer | undefined

function parseEntries(data: Buffer): { entries: Map<string, IndexEntry>; endOffset: number } {
  const version = data.readUInt32BE(4)
  if (data.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4)
    throw new RangeError(`Unsupported git index version: ${version}`)
  const entries = new Map<string, IndexEntry>()
  let name = ''
  let offset = 12
  for (let remainingCount = data.readUInt32BE(8); remainingCount > 0; remainingCount--) {
    const flags = data.readUInt16BE(offset + FLAGS_OFFSET)
    let nameOffset = offset + FLAGS_OFFSET + (flags & EXTENDED_FLAG ? 4 : 2)
    // Version 4 stores the number of bytes to strip from the previous name, then a suffix.
    let strippedLength = version === 4 ? -1 : name.length
    for (let hasMore = version === 4; hasMore;) {
      const byte = data.readUInt8(nameOffset++)
      strippedLength = (strippedLength + 1) * 128 + (byte & 127)
      hasMore = byte > 127
    }
    const nameEnd = data.indexOf(0, nameOffset)
    name = name.slice(0, name.length - strippedLength) + data.toString('latin1', nameOffset, nameEnd)
    // A SHA-256 repository has longer entries, so the lengths disagree.
    if (name.length === 0 || name.length !== (flags & NAME_LENGTH_MASK))
      throw new RangeError(`Invalid git index entry at offset ${offset}`)
    entries.set(name, {
      size: data.readUInt32BE(offset + 36),
      mtimeSeconds: data.readUInt32BE(offset + 8),
      mtimeNanoseconds: data.readUInt32BE(offset + 12),
      isConflicted: (flags & STAGE_MASK) !== 0,
    })
    offset = version === 4 ? nameEnd + 1 : offset + ((nameEnd - offset + 8) & ~7)
  }
  return { entries, endOffset: offset }
}

/** Returns the directories, each ending in `/`, that have no staged change: `git add` invalidates their `TREE` node. */
function parseUnstagedDirectories(data: Buffer, extensionOffset: number): Set<string> {
  const directories = new Set<string>()
  let offset = extensionOffset
  while (offset + 8 <= data.length - HASH_LENGTH && data.toString('latin1', offset, offset + 4) !== 'TREE')
    offset += 8 + data.readUInt32BE(offset + 4)
  if (offset + 8 > data.length - HASH_LENGTH) return directories
  offset += 8
  function parseNode(parentPath: string): void {
    const nameEnd = data.indexOf(0, offset)
    const lineEnd = data.indexOf('\n', nameEnd)
    if (nameEnd < 0 || lineEnd < 0) throw new RangeError(`Invalid git cache tree at offset ${offset}`)
    const path = `${parentPath}${data.toString('latin1', offset, nameEnd)}/`
    const [entryCount = -1, subtreeCount = 0] = data
      .toString('latin1', nameEnd + 1, lineEnd)
      .split(' ')
      .map(Number)
    offset = lineEnd + 1 + (entryCount < 0 ? 0 : HASH_LENGTH)
    if (entryCount >= 0) directories.add(path.slice(1))
    for (let index = 0; index < subtreeCount; index++) parseNode(path)
  }
  parseNode('')
  return directories
}

/** Returns the status of a `/`-separated path relative to `root`, or `undefined` if the index is missing or unsupported. */
export function loadGitIndex(root: string): ((path: string, stats: Stats) => GitStatus) | undefined {
  // In a linked worktree or a submodule, `.git` is a file that names the directory.
  const linkedDirectory = /^gitdir: (.+)/.exec(readBuffer(join(root, '.git'))?.toString() ?? '')?.[1]
  const data = readBuffer(resolve(root, linkedDirectory ?? '.git', 'index'))
  if (!data) return undefined
  try {
    const { entries, endOffset } = parseEntries(data)
    const unstagedDirectories = parseUnstagedDirectories(data, endOffset)
    return (path, { size, mtimeMs }) => {
      const name = Buffer.from(path).toString('latin1')
      const entry = entries.get(name)
      if (!entry) return 'untracked'
      const hasEqualTime = Math.abs(entry.mtimeSeconds * 1000 + entry.mtimeNanoseconds / 1e6 - mtimeMs) < 0.01
      const isUnstaged = unstagedDirectories.has(name.slice(0, name.lastIndexOf('/') + 1))
      return entry.size === size && hasEqualTime && isUnstaged && !entry.isConflicted ? 'committed' : 'modified'
    }
  } catch (error) {
    if (error instanceof RangeError) return undefined
    throw error
  }
}
