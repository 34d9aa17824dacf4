// Runs the real guard, tracker and store in-process, on a stub host, with real bash in a temporary workspace.
import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, renameSync, statSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { BackupStore } from '../../src/backups/store.ts'
import { EditGuard } from '../../src/guard.ts'
import { id, schema } from '../../src/settings.ts'
import { CallTracker } from '../../src/tracking/call-tracker.ts'
import { recoverInterruptedCalls, recoveryLog } from '../../src/tracking/recovery-log.ts'
import { BackupService } from '../../src/backups/service.ts'
import { createFixture } from '../backups/helpers.ts'

const GIT_ENVIRONMENT = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
}

/** The subset of DSH's local `fs` service that the guard uses. */
const fileService = {
  async resolve(path, { cwd = '/' }) {
    const displayPath = resolve(cwd, path)
    return { displayPath, targetKey: existsSync(displayPath) ? realpathSync(displayPath) : displayPath }
  },
  processPath: ({ targetKey }) => targetKey,
  async stat({ targetKey }) {
    const stats = statSync(targetKey, { bigint: true, throwIfNoEntry: false })
    if (!stats) return undefined
    const version = `${stats.dev}:${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`
    return { type: stats.isFile() ? 'file' : 'directory', size: Number(stats.size), version }
  },
  readBytes: async ({ targetKey }) => readFileSync(targetKey),
}

export class GuardHarness {
  #fixture = createFixture()
  workspace = this.#fixture.workspace
  writeFile = this.#fixture.writeFile
  #home = this.#fixture.home
  #restartCount = 0
  #host = {
    ctx: { get: (name) => (name === 'fs' ? fileService : undefined) },
    services: { getWorkingDirectory() {}, getTool() {} },
    settings: schema.defaults,
    language: 'en',
    getAgent: () => undefined,
    recordEntry() {},
    createNotice: (_agent, text) => text,
    reportError(_operation, error) {
      throw error
    },
  }
  #agent
  #guard
  store

  constructor() {
    this.#startConversation()
  }

  #startConversation() {
    const session = { id: `session-${this.#restartCount}`, header: { cwd: this.workspace } }
    this.#agent = { ctx: this.#host.ctx, session }
    this.store = new BackupStore(this.#home, () => schema.defaults)
    this.#guard = new EditGuard(this.#host, this.store)
  }

  /** Runs `command` without the guard, and throws if it fails. */
  runBash(command) {
    const env = { PATH: process.env.PATH, HOME: this.#fixture.root, ...GIT_ENVIRONMENT }
    const { status, stderr } = spawnSync('bash', ['-c', command], { cwd: this.workspace, env, encoding: 'utf8' })
    if (status !== 0) throw new Error(`"${command}" exited with status ${status}: ${stderr}`)
  }

  /** Runs `execute` between the guard's hooks. Returns the denial reason, or else the notices. */
  async callTool(name, toolArguments, execute = () => {}) {
    const call = { name, arguments: toolArguments, agent: this.#agent, signal: new AbortController().signal }
    this.#guard.onStepStart(this.#agent)
    const decision = await this.#guard.onPreExecute(call, { kind: 'allow' })
    if (decision.kind !== 'allow') return [decision.reason]
    let cachedResult
    const result = await this.#guard.onExecute(call, async () => {
      if (!cachedResult) execute()
      return (cachedResult ??= { content: [] })
    })
    return (await this.#guard.onPostExecute(call, result, { kind: 'accept' })).additionalContexts ?? []
  }

  callBash(command) {
    return this.callTool('bash', { command }, () => this.runBash(command))
  }

  /**
   * Simulates a kill directly after `command`, or after the hooks that follow it: a new conversation starts on a copy
   * of DSH's home at that instant.
   */
  async killDuringBash(command, { isAfterHooks = false } = {}) {
    const nextHome = join(this.#fixture.root, `home-${++this.#restartCount}`)
    const copyHome = () => existsSync(this.#home) && cpSync(this.#home, nextHome, { recursive: true })
    await this.callTool('bash', { command }, () => {
      this.runBash(command)
      if (!isAfterHooks) copyHome()
    })
    if (isAfterHooks) copyHome()
    await this.releaseSnapshots()
    // Under another UUID, the log counts as that of a terminated process.
    const logPath = join(nextHome, id, 'recovery', recoveryLog.fileName)
    if (existsSync(logPath)) renameSync(logPath, join(logPath, '..', `${process.pid}-killed.log`))
    this.#home = nextHome
    this.#startConversation()
    await recoverInterruptedCalls(this.store)
  }

  /** Removes the conversation's snapshots from the process-wide recovery log. */
  async releaseSnapshots() {
    await this.store.flush()
    const { conversation } = await new CallTracker(this.#host, this.store).getContext(this.#agent)
    for (const name of this.readFiles().keys())
      recoveryLog.releaseSnapshot(conversation.tracker.getSnapshot(join(this.workspace, name)))
  }

  async restoreBackup(backup) {
    const service = new BackupService({ store: this.store, recordEntry() {} })
    const [{ outcome, errorMessage }] = await service.restoreBackups([backup], this.workspace)
    if (outcome === 'failed') throw new Error(errorMessage)
  }

  /** Returns the text of each regular file outside `.git`, by relative path. */
  readFiles() {
    return new Map(
      readdirSync(this.workspace, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => relative(this.workspace, join(parentPath, name)))
        .filter((name) => !name.startsWith('.git/'))
        .map((name) => [name, readFileSync(join(this.workspace, name), 'utf8')]),
    )
  }

  /** Returns the entries of `versions`, each `[name, text]`, that are neither on disk nor restored by any backup. */
  async findLostVersions(versions) {
    const reachableVersions = [...this.readFiles()]
    for (const backup of await this.store.listBackups()) {
      await this.restoreBackup(backup)
      reachableVersions.push([relative(this.workspace, backup.source), readFileSync(backup.source, 'utf8')])
    }
    const reachableKeys = new Set(reachableVersions.map(String))
    return versions.filter((version) => !reachableKeys.has(String(version)))
  }
}
