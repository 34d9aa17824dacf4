// Benchmark corpora: edits from git history, and source files from directories.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const EDITS_PER_REPOSITORY = 1000
const FILE_COUNT = 5000
const MAX_FILE_BYTES = 500_000
const SOURCE_PATTERN =
  /\.(?:[cm]?[jt]sx?|py|[ch]|[ch]pp|cc|go|rs|java|rb|php|lua|sh|p[lm]|css|html|vue|sql|json|ya?ml|toml|md)$/
const GENERATED_PATTERN = /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum)$|\.(?:lock|map|min\.js|min\.css)$/

/** A whole-file write. `before` is `undefined` for a new file. */
export interface WriteCase {
  id: string
  path: string
  before: string | undefined
  after: string
}

export const computeSha1 = (text: string) => createHash('sha1').update(text).digest('hex')
const decodeText = (bytes: Buffer) =>
  bytes.length > MAX_FILE_BYTES || bytes.includes(0) ? undefined : bytes.toString()

/** Orders `items` by key hash, and returns batch `sampleNumber` (from 1) of `caseCount` loadable cases. */
function sampleCases<T>(
  items: Map<string, T>,
  caseCount: number,
  sampleNumber: number,
  loadCase: (item: T) => WriteCase | undefined,
): WriteCase[] {
  const shuffled = [...items]
    .map(([name, item]) => ({ key: computeSha1(name), item }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
  const cases: WriteCase[] = []
  let usableCount = 0
  for (const { item } of shuffled) {
    const loaded = loadCase(item)
    if (loaded && ++usableCount > caseCount * (sampleNumber - 1) && cases.push(loaded) === caseCount) break
  }
  return cases
}

/** Samples `EDITS_PER_REPOSITORY` file modifications in `gitDir` before `cutoffDate`, excluding those of bots. */
export function sampleHistoryEdits(gitDir: string, sampleNumber: number, cutoffDate: string): WriteCase[] {
  const runGit = (...args: string[]) =>
    execFileSync('git', ['-C', gitDir, '-c', 'core.quotePath=false', ...args], { maxBuffer: 2 ** 30 })
  const logFilters = ['--no-merges', '--no-renames', '--diff-filter=M', `--until=${cutoffDate}T00:00:00Z`]
  const edits = new Map<string, { commit: string; path: string; blobs: string[] }>()
  for (const entry of runGit('log', ...logFilters, '--raw', '--no-abbrev', '--format=%x00%H %an')
    .toString()
    .split('\0')) {
    const [header = '', ...files] = entry.split('\n')
    const commit = header.slice(0, 40)
    for (const file of /\[bot\]|dependabot|renovate|greenkeeper/i.test(header) ? [] : files) {
      const [modes = '', path = ''] = file.split('\t')
      const blobs = modes.split(' ').slice(2, 4)
      if (/^:100\d+ 100/.test(modes) && blobs[0] !== blobs[1] && !GENERATED_PATTERN.test(path)) {
        edits.set(commit + path, { commit, path, blobs })
      }
    }
  }
  const storedObjects = new Set(
    runGit('cat-file', '--batch-all-objects', '--batch-check=%(objectname)').toString().split('\n'),
  )
  return sampleCases(edits, EDITS_PER_REPOSITORY, sampleNumber, ({ commit, path, blobs }) => {
    const [before, after] = blobs.map((blob) =>
      storedObjects.has(blob) ? decodeText(runGit('cat-file', 'blob', blob)) : undefined,
    )
    if (before === undefined || after === undefined) return undefined
    return { id: `${commit.slice(0, 10)}:${path}`, path, before, after }
  })
}

/** Yields every file under `directory`, without following symbolic links. */
export function* walkDirectory(directory: string): Generator<string> {
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name)
    if (entry.isDirectory()) yield* walkDirectory(path)
    else if (entry.isFile()) yield path
  }
}

/** Samples `FILE_COUNT` source files with distinct content from `directories`. */
export function sampleNewFiles(directories: string[], sampleNumber: number): WriteCase[] {
  const allPaths = directories.flatMap((directory) => [...walkDirectory(directory)])
  const paths = new Map(
    allPaths.filter((path) => SOURCE_PATTERN.test(path) && !GENERATED_PATTERN.test(path)).map((path) => [path, path]),
  )
  const visitedDigests = new Set<string>()
  return sampleCases(paths, FILE_COUNT, sampleNumber, (path) => {
    const after = decodeText(readFileSync(path))
    if (!after || visitedDigests.size === visitedDigests.add(computeSha1(after)).size) return undefined
    return { id: path, path, before: undefined, after }
  })
}
