import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { checkChange } from '@dsh-bridle/core/placeholders'
import { REPOSITORY_ROOT } from '../../e2e/harness/files.ts'
import { schema } from '../../packages/block-placeholder-edits/src/settings.ts'
import { sampleHistoryEdits, type WriteCase } from '../corpus.ts'
import { computeMedian, measureDurationMs, collectRuns, computeSum, type ResultTable } from './report.ts'
import { BenchmarkHarness } from './harness.ts'

const GEMINI = { name: '@google/gemini-cli-core', version: '0.61.0' }
const DETECTOR_PATH = 'package/dist/src/tools/omissionPlaceholderDetector.js'
const PASS_COUNT = 5
/** Ranges of the new content's length, in characters. */
const SIZES = { 'under 3 kB': [0, 3000], '3 to 30 kB': [3000, 30_000], 'over 30 kB': [30_000, Infinity] } as const

/** The detector is one file without imports, so the package is fetched and not installed. */
async function loadGeminiDetector(): Promise<(text: string) => string[]> {
  const cwd = join(REPOSITORY_ROOT, '.cache', `gemini-${GEMINI.version}`)
  if (!existsSync(join(cwd, DETECTOR_PATH))) {
    mkdirSync(cwd, { recursive: true })
    const tarball = execFileSync('npm', ['pack', '--silent', `${GEMINI.name}@${GEMINI.version}`], { cwd })
    execFileSync('tar', ['-xzf', tarball.toString().trim(), 'package/package.json', DETECTOR_PATH], { cwd })
  }
  return (await import(pathToFileURL(join(cwd, DETECTOR_PATH)).href)).detectOmissionPlaceholders
}

export async function benchmarkEdits(gitDirs: string[]): Promise<ResultTable[]> {
  const writes = (gitDirs.length > 0 ? gitDirs : [REPOSITORY_ROOT]).flatMap((gitDir) =>
    sampleHistoryEdits(gitDir, 1, '2099-01-01'),
  )
  const [harness, detectOmissions] = [
    await BenchmarkHarness.loadPlugins('block-placeholder-edits'),
    await loadGeminiDetector(),
  ]
  const options = { ...schema.defaults, extraPatterns: [] }
  /** Each does its set-up and returns the function to time. */
  const checks: Record<string, (write: WriteCase) => () => unknown> = {
    'Our check': (write) => () => checkChange({ ...write, isWholeFile: true }, options),
    'The same through all hooks, decoding the file': ({ path, before, after }) => {
      harness.files.clear()
      harness.files.set(path, Buffer.from(before ?? ''))
      return () => harness.callTool('write', { file_path: path, content: after })
    },
    "Gemini CLI's detector": (write) => () => detectOmissions(write.after),
  }
  const passes = await collectRuns(PASS_COUNT, () =>
    collectRuns(Object.keys(checks).length, (checkIndex) => {
      const prepareCheck = Object.values(checks)[checkIndex] as (typeof checks)[string]
      return collectRuns(writes.length, (index) => measureDurationMs(prepareCheck(writes[index] as WriteCase)))
    }),
  )
  const rows = Object.keys(checks).map((Check, checkIndex) => {
    const timings = writes.map(({ after }, index) => ({
      after,
      ms: computeMedian(passes.map((pass) => pass[checkIndex]?.[index] ?? 0)),
    }))
    const bySize = Object.entries(SIZES).map(([name, [minLength, maxLength]]) => [
      name,
      computeMedian(
        timings.filter(({ after }) => after.length >= minLength && after.length < maxLength).map(({ ms }) => ms),
      ),
    ])
    const durations = timings.map(({ ms }) => ms)
    return {
      Check,
      'MB/s': computeSum(writes.map(({ after }) => Buffer.byteLength(after))) / computeSum(durations) / 1000,
      'median ms': computeMedian(durations),
      ...Object.fromEntries(bySize),
      slowest: Math.max(...durations),
    }
  })
  return [{ title: `${writes.length} overwrites from git history, each the median of ${PASS_COUNT} passes`, rows }]
}
