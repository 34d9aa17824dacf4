import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { AcpClient } from './acp.ts'
import { REPOSITORY_ROOT, writeFileAtomically } from './files.ts'
import { HOST, HOSTS, type HostVersion } from './hosts.ts'
import { createReplyScript, type ScriptedModel, type ReplyScript, startModel } from './model.ts'
import { type ProcessResult, SpawnedProcess } from './process.ts'
import type { RecordedEvent } from './recorder.ts'
import { WebClient } from './web.ts'

export const PLUGINS = ['loop-guard', 'block-placeholder-edits', 'selfwake'] as const

const COMPILE_CACHE_DIRECTORY = join(REPOSITORY_ROOT, '.cache/node-compile')

const PROFILE_BUNDLES = { web: '@deepseek-ai/dsh-web-app', headless: '@deepseek-ai/dsh-headless' }
const ACP_BUNDLE = { acp: '@deepseek-ai/dsh-acp-app' }

export interface SandboxOptions {
  /** The built plugins to link into both profiles, each with its config. */
  plugins?: Record<string, unknown>
  script?: ReplyScript
  /** Initial workspace files, by relative path. */
  files?: Record<string, string | Uint8Array>
  /** Additional rows for the overlay patch, such as an `insert` of a test plugin by its absolute path. */
  rows?: object[]
  /** Additional environment variables, such as `DSH_TOOLS_MODE` or `DSH_PERMISSION_MODE`. */
  env?: NodeJS.ProcessEnv
  /** False omits the recorder plugin, which `readEvents` requires. */
  record?: boolean
  /** The DSH version to run; `HOST` by default. */
  host?: HostVersion
  /** Routes requests through `llm-pi-ai`, as the provider `mybox`, in place of DeepSeek's adapter. */
  localProvider?: boolean | { contextWindow: number }
  /**
   * Shares one V8 compile cache between sandboxes, and disables each of the host's `slowRowIds` that neither `rows`
   * nor `localProvider` configures. On by default in tests; off in benchmarks, which measure an unmodified DSH.
   */
  fastStartup?: boolean
}

/** Real DSH in a temporary home, pointed at a scripted model on loopback, with telemetry and web search off. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'bridle-')))
  readonly home = join(this.root, 'home')
  readonly workspace = join(this.root, 'workspace')
  readonly model: ScriptedModel
  /** Assign it to run another DSH version on the same home. */
  host: HostVersion
  /** The Node that runs DSH 0.1. The 0.2 executable embeds its own. */
  nodeExecutable = process.execPath
  readonly #options: SandboxOptions
  readonly env: NodeJS.ProcessEnv
  readonly #eventsPath = join(this.root, 'events.jsonl')
  readonly #processes: SpawnedProcess[] = []

  private constructor(model: ScriptedModel, options: SandboxOptions) {
    this.model = model
    this.host = options.host ?? HOST
    this.#options = options
    const inheritedVariables = Object.entries(process.env).filter(
      ([name]) => !/^(?:DSH_|DEEPSEEK_|LC_|LANG|DBUS_|DISPLAY)/.test(name),
    )
    this.env = {
      ...Object.fromEntries(inheritedVariables),
      LANG: 'C.UTF-8',
      DSH_HOME: this.home,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_API_KEY: 'scripted',
      ...(options.fastStartup && { NODE_COMPILE_CACHE: COMPILE_CACHE_DIRECTORY }),
      ...options.env,
    }
    mkdirSync(this.workspace)
    for (const [name, content] of Object.entries(options.files ?? {})) this.writeFile(name, content)
    if (options.plugins) {
      this.linkPlugins(Object.keys(options.plugins))
      this.configurePlugins(options.plugins)
    }
  }

  static async create(options: SandboxOptions = {}): Promise<Sandbox> {
    return new Sandbox(await startModel(options.script ?? createReplyScript()), options)
  }

  #createProviderRows(): object[] {
    const { localProvider } = this.#options
    if (!localProvider) return []
    const models = [{ id: 'small', contextWindow: 1_000_000, ...(localProvider === true ? {} : localProvider) }]
    const mybox = { api: 'openai-completions', baseURL: this.model.url, apiKeyEnv: 'DEEPSEEK_API_KEY', models }
    return [
      { id: 'llm-pi-ai', config: { providers: { mybox } } },
      { id: 'agent-default-model', config: { provider: 'mybox', model: 'small' } },
    ]
  }

  /** Returns the arguments that start `profile` offline, with the recorder and the `rows` option. */
  createProfileArguments(profile: string): string[] {
    const { rows = [], record = true, fastStartup } = this.#options
    const { networkRowIds, brokenWebRowIds, slowRowIds, createOfflinePresetPatch } = HOSTS[this.host]
    const recorder = {
      id: 'recorder',
      name: join(import.meta.dirname, 'recorder.ts'),
      config: { file: this.#eventsPath },
    }
    const configuredRows = [...this.#createProviderRows(), ...rows]
    const isUnconfigured = (id: string) => !configuredRows.some((row) => 'id' in row && row.id === id)
    const disabledRowIds = [
      ...networkRowIds,
      ...(profile === 'web' ? brokenWebRowIds : []),
      ...(fastStartup ? slowRowIds.filter(isUnconfigured) : []),
    ]
    const overlay = stringify([
      ...disabledRowIds.map((id) => ({ id, disabled: true })),
      ...(record ? [{ insert: [recorder] }] : []),
      ...configuredRows,
    ])
    const file = join(this.root, `${profile}.yml`)
    writeFileAtomically(file, (profile === 'web' ? createOfflinePresetPatch(this.home) : '') + overlay)
    return ['--profile', profile, '--patch', file]
  }

  /** Replaces the installed plugins with `plugins`, as `dsh plugin add <directory>` would, without running pnpm. */
  linkPlugins(plugins: readonly string[], profileBundles: Record<string, string> = PROFILE_BUNDLES): void {
    for (const [profile, bundle] of Object.entries(profileBundles)) {
      const profileDirectory = join(this.home, 'profiles', profile)
      // 0.2's page lists only the bundles that are dependencies of the profile.
      const dependencies = Object.fromEntries(
        plugins.map((plugin) => [`@dsh-bridle/${plugin}`, `link:${join(REPOSITORY_ROOT, 'packages', plugin)}`]),
      )
      const bundles = ['@deepseek-ai/dsh-base', bundle, ...plugins.map((plugin) => `@dsh-bridle/${plugin}`)]
      writeFileAtomically(
        join(profileDirectory, 'package.json'),
        JSON.stringify({ private: true, dependencies, dsh: { profile: { bundles } } }),
      )
      const scopeDirectory = join(profileDirectory, 'node_modules/@dsh-bridle')
      rmSync(scopeDirectory, { recursive: true, force: true })
      mkdirSync(scopeDirectory, { recursive: true })
      for (const plugin of plugins)
        symlinkSync(join(REPOSITORY_ROOT, 'packages', plugin), join(scopeDirectory, plugin), 'junction')
    }
  }

  /** Writes the home's cordis.patch.yml. A running DSH reloads it. */
  configurePlugins(configs: Record<string, unknown>): void {
    this.writeHomeFile('cordis.patch.yml', stringify(Object.entries(configs).map(([id, config]) => ({ id, config }))))
  }

  writeHomeFile(name: string, content: string | Uint8Array): void {
    writeFileAtomically(join(this.home, name), content)
  }

  writeFile(name: string, content: string | Uint8Array): void {
    writeFileAtomically(join(this.workspace, name), content)
  }

  readFile(name: string): string {
    return readFileSync(join(this.workspace, name), 'utf8')
  }

  /** Returns the recorded events of all sessions, filtered by `type` if given. */
  readEvents(type?: string): RecordedEvent[] {
    const lines = existsSync(this.#eventsPath) ? readFileSync(this.#eventsPath, 'utf8').split('\n').slice(0, -1) : []
    return lines.map((line) => JSON.parse(line) as RecordedEvent).filter((event) => !type || event.type === type)
  }

  /** Spawns `command` with the sandbox's environment and `env`. `close` kills the process. */
  spawnProcess(
    command: string,
    args: string[],
    cwd = this.workspace,
    env?: NodeJS.ProcessEnv,
    stdin?: 'pipe',
  ): SpawnedProcess {
    const spawned = new SpawnedProcess(command, args, { cwd, env: { ...this.env, ...env } }, stdin)
    this.#processes.push(spawned)
    return spawned
  }

  spawnDsh(args: string[], cwd?: string, env?: NodeJS.ProcessEnv, stdin?: 'pipe'): SpawnedProcess {
    const [program, ...leadingArgs] = HOSTS[this.host].getCommand(this.nodeExecutable)
    return this.spawnProcess(program, [...leadingArgs, ...args], cwd, env, stdin)
  }

  startHeadless(task: string): SpawnedProcess {
    return this.spawnDsh([...this.createProfileArguments('headless'), task])
  }

  runHeadless(task = 'Do the task.'): Promise<ProcessResult> {
    return this.startHeadless(task).finished
  }

  /** Starts `dsh web`. May be called repeatedly: for a restart, or for a second process on the same home. */
  startWeb(port = '0'): Promise<WebClient> {
    const listenArgs = ['--host', '127.0.0.1', '--port', port, '--no-open']
    const args = [...this.createProfileArguments('web'), ...listenArgs]
    return WebClient.connect(this, this.spawnDsh(args, this.workspace, HOSTS[this.host].webEnv))
  }

  /** Starts `dsh --profile acp`, which only DSH 0.2 has, with the plugins of the `plugins` option. */
  startAcp(): Promise<AcpClient> {
    this.linkPlugins(Object.keys(this.#options.plugins ?? {}), ACP_BUNDLE)
    return AcpClient.connect(this.spawnDsh(this.createProfileArguments('acp'), this.workspace, {}, 'pipe'))
  }

  async close(): Promise<void> {
    await Promise.all(this.#processes.map((spawned) => spawned.dispose()))
    await this.model.close()
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}
