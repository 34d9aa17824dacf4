// Checks real, benign changes with default settings, and lists every denial except those of the rule `shrink`.
//   node bench/corpus-edits.ts history [--sample N] GIT_DIR...   1,000 edits made before 2022 from each repository
//   node bench/corpus-edits.ts files [--sample N] DIRECTORY...   5,000 source files in all, written as new files
// Samples 1, 2, ... do not overlap, and each is the same on every run.
import { parseArgs } from 'node:util'
import { checkCallInMemory } from '../packages/block-placeholder-edits/src/dry-run.ts'
import { sampleHistoryEdits, sampleNewFiles } from './corpus.ts'

/** Commits before this date predate coding agents. */
const CUTOFF_DATE = '2022-01-01'
const MAX_DENIAL_COUNT = 2

const { values, positionals } = parseArgs({
  options: { sample: { type: 'string', default: '1' } },
  allowPositionals: true,
})
const [kind, ...directories] = positionals
const sample = Number(values.sample)
if ((kind !== 'history' && kind !== 'files') || directories.length === 0 || !Number.isInteger(sample) || sample < 1) {
  console.error('usage: node bench/corpus-edits.ts history|files [--sample N] DIRECTORY...')
  process.exit(2)
}

const cases =
  kind === 'files'
    ? sampleNewFiles(directories, sample)
    : directories.flatMap((gitDir) => sampleHistoryEdits(gitDir, sample, CUTOFF_DATE))
const counts = { pass: 0, placeholder: 0, 'cut-off': 0, shrink: 0, 'silent-loss': 0, 'too-large': 0 }
for (const { id, path, before, after } of cases) {
  const files = before === undefined ? {} : { [path]: before }
  const verdict = (await checkCallInMemory('write', { file_path: path, content: after }, files)).report?.violations[0]
    ?.verdict
  counts[verdict?.rule ?? 'pass']++
  if (verdict && verdict.rule !== 'shrink')
    console.log(id, JSON.stringify({ ...verdict, loss: undefined }).slice(0, 300))
}
console.log(`${cases.length} changes:`, counts)
const denialCount = cases.length - counts.pass - counts.shrink
process.exitCode = cases.length === 0 || denialCount > MAX_DENIAL_COUNT ? 1 : 0
