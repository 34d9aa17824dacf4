import type { CommonSettings } from '../settings/index.ts'
import { Journal } from '../storage/index.ts'
import { BrowserPageRegistry } from './browser-pages.ts'
import type { Context } from './dsh.ts'
import { ErrorReporter } from './error-reporter.ts'
import { Host, type ReloadSafeState } from './host.ts'
import { mayHaveLegacySection } from './patch/legacy-files.ts'
import { getDshHome } from './paths.ts'
import type { PluginIdentity } from './settings-controller.ts'

export interface PluginDefinition<S extends CommonSettings> extends PluginIdentity<S> {
  /** Registers the plugin's listeners. It reruns at each config reload, so persistent state belongs to the module. */
  setup(host: Host<S>): void
}

/** The default export that DSH loads. */
export interface Plugin {
  name: string
  /** Imports the optional modules that `apply`, which is synchronous, needs. */
  prepare(): Promise<void>
  apply(ctx: Context, config: unknown): void
}

/** Defines a plugin whose load never throws, since on DSH 0.1 one failed plugin stops DSH. */
export function definePlugin<S extends CommonSettings>(definition: PluginDefinition<S>): Plugin {
  const { id } = definition
  let currentHost: Host<S> | undefined
  function reportError(operation: string, error: unknown): void {
    if (currentHost) currentHost.reportError(operation, error)
    else errorReporter.reportError(operation, error, 'en')
  }
  const journal = new Journal(getDshHome(), { onError: (error) => reportError('journal', error) })
  const errorReporter = new ErrorReporter(id, journal)
  const state: ReloadSafeState = { errorReporter, journal, pages: new BrowserPageRegistry(), settings: {} }
  return {
    name: id,
    async prepare() {
      try {
        if (mayHaveLegacySection(getDshHome(), id)) state.settings.migration = await import('./patch/migration.ts')
      } catch (error) {
        reportError('settings migration', error)
      }
    },
    apply(ctx, config) {
      try {
        currentHost = new Host(ctx, definition, config, state)
        currentHost.registerCommonHandlers()
        definition.setup(currentHost)
      } catch (error) {
        reportError('start-up', error)
      }
    },
  }
}
