// npm run bench [-- [--only NAME]... [--runs COUNT] [GIT_DIR...]]. `--runs` applies to `host` and `wall`.
// Overwrites come from the given repositories, else from this one.
import { mkdtempSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { benchmarkPathologicalInput } from './speed/pathological-input.ts'
import { benchmarkCalls } from './speed/calls.ts'
import { benchmarkEdits } from './speed/edits.ts'
import { benchmarkHost } from './speed/host.ts'
import { benchmarkInterfaces } from './speed/interfaces.ts'
import { benchmarkLoad } from './speed/load.ts'
import { printTable, type ResultTable } from './speed/report.ts'
import { benchmarkSelfwakeReport } from './speed/selfwake-report.ts'
import { benchmarkSelfwake } from './speed/selfwake.ts'
import { benchmarkTracking } from './speed/tracking.ts'
import { benchmarkWallTime } from './speed/wall-time.ts'

const { values, positionals } = parseArgs({
  options: { only: { type: 'string', multiple: true }, runs: { type: 'string' } },
  allowPositionals: true,
})

const runCount = values.runs === undefined ? undefined : Number(values.runs)
const benchmarks: Record<string, () => Promise<ResultTable[]>> = {
  load: benchmarkLoad,
  calls: benchmarkCalls,
  edits: () => benchmarkEdits(positionals),
  tracking: benchmarkTracking,
  awkward: benchmarkPathologicalInput,
  selfwake: benchmarkSelfwake,
  report: benchmarkSelfwakeReport,
  interfaces: benchmarkInterfaces,
  host: () => benchmarkHost(runCount),
  wall: () => benchmarkWallTime(runCount),
}

const selectedNames = values.only ?? Object.keys(benchmarks)
if (selectedNames.some((name) => !(name in benchmarks))) {
  console.error(`--only takes one of: ${Object.keys(benchmarks).join(', ')}`)
  process.exit(2)
}

if (values.runs !== undefined && !/^[1-9]\d*$/.test(values.runs)) {
  console.error(`--runs takes a positive integer, not "${values.runs}"`)
  process.exit(2)
}

// The plugins that run in this process must not write their journal entries and backups to the user's DSH home.
const home = mkdtempSync(join(tmpdir(), 'bridle-bench-'))
process.env.DSH_HOME = home
process.on('exit', () => rmSync(home, { recursive: true, force: true }))

console.log(`Node ${process.versions.node} on ${process.platform}, ${cpus().length} × ${cpus()[0]?.model}`)
for (const name of selectedNames) (await benchmarks[name]?.())?.forEach(printTable)
