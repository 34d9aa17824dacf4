import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { BenchmarkHarness } from './harness.ts'
import { collectRuns, computeMedian, measureDurationMs, type ResultRow, type ResultTable } from './report.ts'
import { sampleText } from './samples.ts'

const TRACKED_FILE_COUNT = 200
const REPOSITORY_SIZES = [1000, 50_000]
const RUN_COUNT = 600
const SNAPSHOT_RUN_COUNT = 9
const COMMAND = { command: 'npm test', description: 'Run the tests' }

async function measureRepository(directory: string, fileCount: number): Promise<ResultRow> {
  const workspace = join(directory, 'workspace')
  const text = sampleText('code', 2000, 0)
  const paths = Array.from({ length: fileCount }, (_, index) => join(workspace, `src/d${index % 100}/f${index}.js`))
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, text)
  }
  writeFileSync(join(workspace, 'package.json'), JSON.stringify({ scripts: { test: 'vitest run' } }))
  // Both git and the plugin read a file again while its timestamp is recent.
  await setTimeout(1100)

  const env = { ...process.env, GIT_DIR: join(directory, 'shadow'), GIT_WORK_TREE: workspace }
  const runGit = (...args: string[]) => execFileSync('git', args, { env, cwd: workspace, stdio: 'ignore' })
  const takeSnapshot = () => [runGit('add', '-A'), runGit('write-tree')]
  runGit('init')
  takeSnapshot()
  const snapshotMs = computeMedian(await collectRuns(SNAPSHOT_RUN_COUNT, () => measureDurationMs(takeSnapshot)))

  const [harness, emptyHarness] = [
    await BenchmarkHarness.loadPlugins('block-placeholder-edits'),
    await BenchmarkHarness.loadPlugins(),
  ]
  harness.useLocalWorkspace(workspace)
  const trackedPaths = paths.slice(0, TRACKED_FILE_COUNT)
  for (const file_path of trackedPaths) await harness.callTool('read', { file_path })
  const statFiles = () => trackedPaths.forEach((path) => statSync(path))
  const runs = await collectRuns(RUN_COUNT, async (index) => {
    const args = { ...COMMAND, command: `${COMMAND.command} -- -t case${index}` }
    const dispatchMs = await measureDurationMs(() => emptyHarness.callTool('bash', args))
    return {
      guardMs: (await measureDurationMs(() => harness.callTool('bash', args))) - dispatchMs,
      statMs: await measureDurationMs(() => [statFiles(), statFiles()]),
    }
  })
  const guardMs = computeMedian(runs.map((run) => run.guardMs))
  const statMs = computeMedian(runs.map((run) => run.statMs))
  return {
    'Files in the repository': fileCount,
    'Edit guard, ms': guardMs,
    'Bare stat before and after, ms': statMs,
    'Times the bare stat': guardMs / statMs,
    'One git snapshot, ms': snapshotMs,
    'Times faster than git': snapshotMs / guardMs,
  }
}

export async function benchmarkTracking(): Promise<ResultTable[]> {
  const rows = []
  for (const fileCount of REPOSITORY_SIZES) {
    const directory = realpathSync(mkdtempSync(join(tmpdir(), 'bridle-tracking-')))
    try {
      rows.push(await measureRepository(directory, fileCount))
    } finally {
      rmSync(directory, { recursive: true, force: true })
    }
  }
  return [
    {
      title: `A command that changes none of ${TRACKED_FILE_COUNT} tracked files; the median of ${RUN_COUNT} runs`,
      rows,
    },
  ]
}
