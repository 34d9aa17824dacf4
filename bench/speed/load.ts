import { execFileSync } from 'node:child_process'
import { mkdtempDisposableSync, readdirSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { REPOSITORY_ROOT } from '../../e2e/harness/files.ts'
import { PLUGINS } from '../../e2e/harness/sandbox.ts'
import { computeMedian, measureDurationMs, collectRuns, type ResultTable } from './report.ts'
import { getEntryPath } from './harness.ts'

const PROCESS_COUNT = 15

// Plain JavaScript in a new process that, like DSH, has cordis and Node's modules loaded already.
const LOAD_SCRIPT = `
  const { Context } = await import('@deepseek-ai/cordis')
  for (const name of ['child_process', 'crypto', 'fs/promises', 'module', 'os']) await import('node:' + name)
  const ctx = new Context()
  await ctx.plugin({ apply() {} })
  const start = performance.now()
  const loaded = await import(process.env.PLUGIN)
  await ctx.plugin(loaded.default ?? loaded, {})
  console.log(performance.now() - start)
  process.exit()`

export async function benchmarkLoad(): Promise<ResultTable[]> {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'bridle-bench-'))
  const home = directory.path
  const runNode = (args: string[], env = {}) =>
    execFileSync(process.execPath, args, { cwd: REPOSITORY_ROOT, env: { ...process.env, DSH_HOME: home, ...env } })
  const measureLoadMs = async (plugin: string) =>
    computeMedian(
      await collectRuns(PROCESS_COUNT, () =>
        Number(
          runNode(['--input-type=module', '-e', LOAD_SCRIPT], { PLUGIN: pathToFileURL(getEntryPath(plugin)).href }),
        ),
      ),
    )
  const measureProcessMs = async (...args: string[]) =>
    computeMedian(await collectRuns(PROCESS_COUNT, () => measureDurationMs(() => runNode(args))))
  const measurePackageKilobytes = (plugin: string) => {
    const outputDirectory = join(home, plugin)
    execFileSync('pnpm', ['pack', '--config.ignore-scripts=true', '--pack-destination', outputDirectory], {
      cwd: join(REPOSITORY_ROOT, 'packages', plugin),
      stdio: 'ignore',
    })
    return statSync(join(outputDirectory, readdirSync(outputDirectory)[0] ?? '')).size / 1000
  }
  const rows = []
  for (const plugin of PLUGINS) {
    rows.push({
      Plugin: plugin,
      'import and apply, ms': await measureLoadMs(plugin),
      'self-test process, ms': await measureProcessMs(getEntryPath(plugin), '--selftest'),
      'packed, kB': measurePackageKilobytes(plugin),
    })
  }
  const baseline = {
    Plugin: "DSH's reminder; an empty process",
    'import and apply, ms': await measureLoadMs('repeat-tool-reminder'),
    'self-test process, ms': await measureProcessMs('-e', ''),
    'packed, kB': '',
  }
  return [{ title: `Loading, median of ${PROCESS_COUNT} new processes`, rows: [...rows, baseline] }]
}
