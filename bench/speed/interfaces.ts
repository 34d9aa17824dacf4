// The latency of what a user asks for: slash commands and the page's endpoints in real `dsh web`, and the command line.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Journal } from '@dsh-bridle/core/storage'
import { DAY } from '@dsh-bridle/core/utils'
import type { HostVersion } from '../../e2e/harness/hosts.ts'
import { PLUGINS, Sandbox } from '../../e2e/harness/sandbox.ts'
import { BackupStore } from '../../packages/block-placeholder-edits/src/backups/store.ts'
import { schema } from '../../packages/block-placeholder-edits/src/settings.ts'
import { getEntryPath } from './harness.ts'
import { ALL_PLUGINS } from './host-workloads.ts'
import { collectRuns, computeMedian, formatNumber, measureDurationMs, type ResultTable } from './report.ts'
import { sampleText } from './samples.ts'
import { writeJournal } from './selfwake-report.ts'

const REPEAT_COUNT = 5
const BACKUPS_PER_FILE = 5
const HOMES = [
  { name: 'small', entryCount: 100, fileCount: 4 },
  { name: 'large', entryCount: 100_000, fileCount: 1000 },
]

/** Writes the journal, and backups of files that have changed since. */
async function populateHome(sandbox: Sandbox, { entryCount, fileCount }: (typeof HOMES)[number]): Promise<void> {
  const { home, workspace } = sandbox
  writeJournal(new Journal(home).directory, { durationMs: 20 * DAY, entriesPerTask: 10 }, entryCount, workspace)
  const newBackups = Array.from({ length: fileCount * BACKUPS_PER_FILE }, (_, index) => ({
    source: join(workspace, `src/file-${index % fileCount}.js`),
    bytes: Buffer.from(`${sampleText('code', 6000, index % fileCount)}// Version ${index}\n`),
    reason: 'routine' as const,
    workspace,
  }))
  await new BackupStore(home, () => schema.defaults).saveBackups(newBackups)
  for (let index = 0; index < fileCount; index++)
    sandbox.writeFile(`src/file-${index}.js`, sampleText('code', 5000, index))
}

/** Returns "first, later" in ms, by operation. */
async function measureOperations(host: HostVersion, home: (typeof HOMES)[number]): Promise<Map<string, string>> {
  const sandbox = await Sandbox.create({ ...ALL_PLUGINS, host, record: false })
  try {
    await populateHome(sandbox, home)
    const web = await sandbox.startWeb()
    const conversation = await web.createSession()
    async function runCommand(line: string): Promise<void> {
      const { kind, text } = await web.runCommand(conversation, line)
      if (kind !== 'success') throw new Error(`${line} failed: ${text}`)
    }
    const callPlugins = (endpoint: string, payload?: object) =>
      Promise.all(PLUGINS.map((plugin) => web.callEndpoint(plugin, endpoint, payload)))
    const runCommandLine = (...args: string[]) =>
      promisify(execFile)(process.execPath, args, { env: sandbox.env, cwd: sandbox.workspace })
    const editGuardPath = getEntryPath('block-placeholder-edits')
    const commands = ['/loop-guard', '/selfwake', '/placeholders', '/placeholders diff 1', '/placeholders restore 2']
    const operations: [name: string, run: () => unknown][] = [
      ["DSH's own `/goal`", () => runCommand('/goal')],
      ['chat rows of all three', () => callPlugins('chat', { conversation, locale: 'en' })],
      ['the report', () => web.callEndpoint('selfwake', 'report')],
      ['settings of all three cards', () => callPlugins('settings')],
      ['status of all three cards', () => callPlugins('status')],
      ...commands.map((line): (typeof operations)[number] => [`\`${line}\``, () => runCommand(line)]),
      ['an empty Node process', () => runCommandLine('-e', '')],
      ["the edit guard's `--status`", () => runCommandLine(editGuardPath, '--status')],
      ['its `--restore 3`', () => runCommandLine(editGuardPath, '--restore', '3')],
    ]
    const results = new Map<string, string>()
    for (const [name, run] of operations) {
      const [firstMs = 0, ...laterMs] = await collectRuns(1 + REPEAT_COUNT, () => measureDurationMs(run))
      results.set(name, [firstMs, computeMedian(laterMs)].map((ms) => formatNumber(Math.round(ms))).join(' / '))
    }
    return results
  } finally {
    await sandbox.close()
  }
}

export async function benchmarkInterfaces(): Promise<ResultTable[]> {
  const rows = new Map<string, Record<string, string>>()
  for (const home of HOMES)
    for (const host of ['0.1', '0.2'] as const)
      for (const [name, result] of await measureOperations(host, home))
        rows.getOrInsert(name, { Operation: name })[`${home.name}, DSH ${host}`] = result
  return [{ title: `Requests, in ms: the first / the median of ${REPEAT_COUNT} more`, rows: [...rows.values()] }]
}
