import type { CommonSettings, Language, Localized, ValidationError } from '../settings/index.ts'
import type { Journal, NewJournalEntry } from '../storage/index.ts'
import type { BrowserPageRegistry } from './browser-pages.ts'
import type { Agent, Context, Message } from './dsh.ts'
import { COMMON_ENDPOINTS, type EndpointHandlers, type EndpointSchemas } from './endpoints.ts'
import { getEntryScope, trackTurnNumbers } from './entry-scope.ts'
import { type ErrorReporter, formatErrorMessage } from './error-reporter.ts'
import { selectLanguage } from './language.ts'
import { Listeners } from './listeners.ts'
import { getPreferredLocale } from './live-settings.ts'
import { createNotice } from './messages.ts'
import { getRequestLocale } from './request-locale.ts'
import { bindEndpoints, type RawEndpointHandler, serveEndpoints } from './rpc-server.ts'
import { ServiceCache } from './service-cache.ts'
import { type PluginIdentity, SettingsController, type SharedSettingsState } from './settings-controller.ts'

/** A plugin's state that outlives config reloads, each of which creates a new `Host`. */
export interface ReloadSafeState {
  errorReporter: ErrorReporter
  journal: Journal
  pages: BrowserPageRegistry
  settings: SharedSettingsState
}

export interface SlashCommand {
  name: string
  description: Localized
  /** The argument syntax shown after `name`, such as `[on|off]`. */
  hint?: string
  run(agent: Agent, input: string): CommandReply | Promise<CommandReply>
}

/** The page shows only the first line of `text` until it is clicked. */
export interface CommandReply {
  kind: 'success' | 'error'
  text: string
}

/** The part of a journal entry that a plugin supplies. */
export type EntryContent = Pick<NewJournalEntry, 'kind' | 'rule' | 'fields'>

/** Node fires a timer immediately if its delay exceeds a signed 32-bit integer. */
const MAX_TIMER_DELAY_MS = 2 ** 31 - 1

/** A plugin's interface to DSH. No callback registered here can throw into DSH, and all are removed on unload. */
export class Host<S extends CommonSettings> extends Listeners {
  readonly pages: BrowserPageRegistry
  /** For reading; write with `recordEntry`. It holds every plugin's entries. */
  readonly journal: Journal
  /** For the modules in this directory only, not for plugins. */
  readonly services = new ServiceCache(this)
  readonly #pluginId: string
  readonly #errorReporter: ErrorReporter
  readonly #settingsController: SettingsController<S>
  readonly #endpoints = new Map<string, RawEndpointHandler>()
  readonly #timers = new Set<NodeJS.Timeout>()
  #isUnloaded = false

  constructor(ctx: Context, plugin: PluginIdentity<S>, config: unknown, state: ReloadSafeState) {
    super(ctx)
    this.pages = state.pages
    this.journal = state.journal
    this.#pluginId = plugin.id
    this.#errorReporter = state.errorReporter
    this.#settingsController = new SettingsController(this, plugin, config, state.settings)
  }

  /** The effective settings. Read them at each use: the object is replaced, never mutated. */
  get settings(): S {
    return this.#settingsController.resolved.values
  }

  get validationErrors(): readonly ValidationError[] {
    return this.#settingsController.resolved.errors
  }

  get language(): Language {
    return selectLanguage(this.settings.language, getPreferredLocale(this.ctx), getRequestLocale(), this.pages.locale)
  }

  get isUnloaded(): boolean {
    return this.#isUnloaded
  }

  /** The live agents, subagents included. */
  listAgents(): Agent[] {
    return this.ctx.get<{ list(): Agent[] }>('agents')?.list() ?? []
  }

  getAgent(sessionId: string): Agent | undefined {
    return this.services.getAgent(sessionId)
  }

  /** A message from this plugin to the model. The page shows the first line of `summary`. */
  createNotice(agent: Agent, text: string, summary?: string): Message {
    return createNotice(this.#pluginId, agent, text, summary)
  }

  /** Appends a journal entry under the workspace, top-level conversation and turn of `agent`. Never throws. */
  recordEntry(agent: Agent | undefined, content: EntryContent): void {
    try {
      this.journal.append({ ...content, plugin: this.#pluginId, ...(agent && getEntryScope(this, agent)) })
    } catch (error) {
      this.reportError('journal', error)
    }
  }

  /** Reports an internal error on stderr, in the journal, in command replies and on the settings card. */
  reportError(operation: string, error: unknown): void {
    // Not `this.language`, which calls DSH's services and so may throw.
    this.#errorReporter.reportError(operation, error, selectLanguage(this.settings.language, this.pages.locale))
  }

  /** Runs `callback` once after `delayMs`, unless the plugin is unloaded or the returned function is called first. */
  setTimer(delayMs: number, callback: () => unknown): () => void {
    if (this.#isUnloaded) return () => undefined
    const cancelTimer = () => {
      clearTimeout(timer)
      this.#timers.delete(timer)
    }
    const onTimeout = this.catchErrors('timer', () => {
      cancelTimer()
      return callback()
    })
    const timer = setTimeout(onTimeout, Math.min(delayMs, MAX_TIMER_DELAY_MS)).unref()
    this.#timers.add(timer)
    return cancelTimer
  }

  /** Runs `listener` after each change of `settings` that does not reload the plugin. */
  onSettingsChange(listener: () => unknown): void {
    this.#settingsController.onChange(this.catchErrors('settings', listener))
  }

  /** Returns, and prints once, the settings that match nothing and the errors in config files. Never rejects. */
  async checkConfig(): Promise<Localized[]> {
    try {
      const { valueWarnings, fileErrors } = await this.#settingsController.checkConfig()
      return [...valueWarnings, ...fileErrors]
    } catch (error) {
      this.reportError('settings', error)
      return []
    }
  }

  /** DSH awaits a promise that `listener` returns, before a reload and before it exits. */
  onUnload(listener: () => unknown): void {
    this.ctx.effect(() => this.catchErrors('unload', listener))
  }

  /** Runs `callback` whenever the service `name` is available. A static `inject` of a missing one would stop DSH. */
  withService(name: string, callback: (ctx: Context) => void): void {
    this.ctx.inject([name], (ctx) => void this.catchErrors(name, callback)(ctx))
  }

  /** Each reply ends with the validation errors and internal errors, if any. */
  registerCommand({ name, description, hint, run }: SlashCommand): void {
    const handleCommand = async ({ agent, rawInput }: { agent: Agent; rawInput: string }): Promise<CommandReply> => {
      let reply: CommandReply
      try {
        reply = await run(agent, rawInput.trim())
      } catch (error) {
        this.reportError(`/${name}`, error)
        reply = { kind: 'error', text: formatErrorMessage(error) }
      }
      const diagnostics = (await this.#listDiagnostics()).map((diagnostic) => diagnostic[this.language])
      return { ...reply, text: [reply.text, ...diagnostics].join('\n') }
    }
    this.withService('commands', (ctx) =>
      ctx.get<{ register(definition: object): unknown }>('commands')?.register({
        name,
        description: description[this.language],
        ...(hint ? { input: { hint } } : {}),
        handler: handleCommand,
      }),
    )
  }

  /** Serves each endpoint in `schemas` to DSH's page. A handler receives only payloads that its schema accepts. */
  registerEndpoints<E extends EndpointSchemas>(schemas: E, handlers: EndpointHandlers<NoInfer<E>>): void {
    for (const [name, handler] of bindEndpoints(schemas, handlers)) this.#endpoints.set(name, handler)
  }

  /** Loads the settings and registers the listeners and endpoints that every plugin has. */
  registerCommonHandlers(): void {
    this.onUnload(() => {
      this.#isUnloaded = true
      for (const timer of this.#timers) clearTimeout(timer)
      return this.journal.flush()
    })
    this.#settingsController.loadSettings()
    this.services.registerListeners()
    trackTurnNumbers(this)
    this.registerEndpoints(COMMON_ENDPOINTS, {
      hello: (report) => this.pages.recordLocale(report),
      presence: (report) => this.pages.recordPresence(report),
      settings: () => this.#settingsController.readForm(this.#errorReporter.listErrors()),
      save: (edits) => this.#settingsController.saveEdits(edits),
    })
    this.withService('connection', (ctx) =>
      serveEndpoints(ctx, this.#pluginId, this.#endpoints, (error) => this.reportError('page', error)),
    )
  }

  async #listDiagnostics(): Promise<Localized[]> {
    return [
      ...this.#settingsController.formatValidationErrors(),
      ...(await this.checkConfig()),
      ...this.#errorReporter.listErrors(),
    ]
  }
}
