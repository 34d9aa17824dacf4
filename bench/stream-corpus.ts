// Streams source and Markdown files through the repetition detector, and lists every false positive.
//   node bench/stream-corpus.ts DIRECTORY...
import { readFileSync } from 'node:fs'
import { extname } from 'node:path'
import { computeSha1, walkDirectory } from './corpus.ts'
import { detectRepetition } from './replay-streams.ts'

const MIN_FILE_COUNT = 2000
const EXTENSIONS = new Set(
  'md markdown rst c h cc cpp hpp cs css go html java js jsx mjs cjs json kt lua php pl pm py rb rs sh sql swift toml ts tsx vue xml yaml yml'
    .split(' ')
    .map((name) => `.${name}`),
)

const directories = process.argv.slice(2)
if (directories.length === 0) {
  console.error('usage: node bench/stream-corpus.ts DIRECTORY...')
  process.exit(2)
}

const visitedDigests = new Set<string>()
const total = { markdown: 0, chinese: 0, bytes: 0, seconds: 0, cuts: 0 }
for (const path of directories
  .flatMap((directory) => [...walkDirectory(directory)])
  .filter((file) => EXTENSIONS.has(extname(file)))) {
  const text = readFileSync(path, 'utf8')
  const digest = computeSha1(text)
  if (visitedDigests.has(digest)) continue
  visitedDigests.add(digest)
  if (/\.(?:md|markdown)$/.test(path)) total.markdown++
  if (/\p{Script=Han}{4}/u.test(text)) total.chinese++
  for (const kind of ['text', 'write'] as const) {
    const startUsage = process.cpuUsage()
    const repetition = detectRepetition({ kind, text })
    const { user, system } = process.cpuUsage(startUsage)
    if (repetition) {
      total.cuts++
      const line = repetition.retainedText.split('\n').length
      console.log(
        `cut (${kind}, ${repetition.rule}) ${path}:${line}: ${repetition.repeatCount} × ${JSON.stringify(repetition.phrase.slice(0, 80))}`,
      )
      continue
    }
    total.seconds += (user + system) / 1e6
    total.bytes += Buffer.byteLength(text)
  }
}

const megabytes = total.bytes / 1e6
console.log(
  `${visitedDigests.size} distinct files (${total.markdown} Markdown, ${total.chinese} with Chinese), as a reply and as a written file`,
)
console.log(`${megabytes.toFixed(0)} MB at ${(megabytes / total.seconds).toFixed(0)} MB/s of CPU time`)
console.log(`${total.cuts} cuts`)
if (visitedDigests.size < MIN_FILE_COUNT)
  console.error(`Found ${visitedDigests.size} files; at least ${MIN_FILE_COUNT} are required. Pass more directories.`)
process.exitCode = total.cuts > 0 || visitedDigests.size < MIN_FILE_COUNT ? 1 : 0
