import {
  type CommonSettings,
  formatValidationError,
  type Language,
  type Localized,
  type ResolvedSettings,
  type SettingsSchema,
} from '../settings/index.ts'
import { maskSecrets } from '../storage/index.ts'
import { getErrorMessage } from '../utils/index.ts'
import { ConfigChecker } from './config-checker.ts'
import type { Context } from './dsh.ts'
import { printError } from './error-reporter.ts'
import { createFormFields, planSave, type SaveResult, type SettingsFormData } from './form.ts'
import type { Listeners } from './listeners.ts'
import {
  readSavedSettings,
  resolveEffectiveSettings,
  type SettingLayers,
  storeSettings,
  watchSavedSettings,
} from './live-settings.ts'
import type * as Migration from './patch/migration.ts'
import { getProfile, type Profile, reloadPatches } from './patch/profile.ts'

/** The part of `Host` that `SettingsController` uses. */
interface SettingsHost extends Listeners {
  readonly isUnloaded: boolean
  readonly language: Language
  setTimer(delayMs: number, callback: () => unknown): () => void
  withService(name: string, callback: (ctx: Context) => void): void
}

export interface PluginIdentity<S> {
  /** The row id, the directory name and the settings namespace. */
  id: string
  schema: SettingsSchema<S>
  /** Appended to each validation error. Defaults to `DEFAULT_INVALID_SETTINGS_EFFECT`. */
  invalidSettingsEffect?: Localized
}

/** The controller's state that outlives a config reload. */
export interface SharedSettingsState {
  /** The English text of the validation errors that stderr already shows. */
  printedErrors?: Set<string>
  /** The same for the warnings and the errors in config files. */
  printedWarnings?: Set<string>
  /** Absent if DSH 0.1 saved no settings for the plugin. */
  migration?: typeof Migration
  hasLoaded?: boolean
  /** Makes the current controller read DSH 0.1's saved settings again. */
  refreshSavedSettings?: () => void
}

const DEFAULT_INVALID_SETTINGS_EFFECT: Localized = { en: 'The default applies.', zh: '现按默认值运行。' }

/** Validation errors are first printed when DSH's `settings` service, which may override values, loads or times out. */
const SETTINGS_SERVICE_TIMEOUT_MS = 2000

/** Loads, watches and saves one plugin's settings, from one config load to the next. */
export class SettingsController<S extends CommonSettings> {
  readonly #host: SettingsHost
  readonly #plugin: PluginIdentity<S>
  readonly #sharedState: SharedSettingsState
  readonly #layers: SettingLayers
  readonly #checker: ConfigChecker<S>
  readonly #changeListeners: (() => void)[] = []
  #resolved: ResolvedSettings<S>

  constructor(host: SettingsHost, plugin: PluginIdentity<S>, config: unknown, sharedState: SharedSettingsState) {
    this.#host = host
    this.#plugin = plugin
    this.#sharedState = sharedState
    this.#layers = { patch: config }
    this.#checker = new ConfigChecker(host.ctx, plugin)
    this.#resolved = resolveEffectiveSettings(plugin.schema, this.#layers)
  }

  get resolved(): ResolvedSettings<S> {
    return this.#resolved
  }

  loadSettings(): void {
    const profile = this.#getProfile()
    if (profile) this.#loadUnmigratedSettings(profile)
    else this.#watchSavedSettings()
    if (this.#checker.mayHaveDuplicateRows())
      void this.#host.catchErrors('settings', async () => this.#printWarnings(await this.#checker.checkFiles()))()
  }

  onChange(listener: () => void): void {
    this.#changeListeners.push(listener)
  }

  /** Masked, because a validation error quotes the invalid value. */
  formatValidationErrors(): Localized[] {
    const effect = this.#plugin.invalidSettingsEffect ?? DEFAULT_INVALID_SETTINGS_EFFECT
    return this.#resolved.errors
      .map(formatValidationError)
      .map(({ en, zh }) => ({ en: `${maskSecrets(en)} ${effect.en}`, zh: `${maskSecrets(zh)}${effect.zh}` }))
  }

  /** Checks the settings against the running DSH and its files, and prints each new warning. Call it after start-up. */
  async checkConfig(): Promise<{ valueWarnings: Localized[]; fileErrors: Localized[] }> {
    const valueWarnings = this.#checker.checkValues(this.#resolved)
    const fileErrors = await this.#checker.checkFiles()
    this.#printWarnings([...valueWarnings, ...fileErrors])
    return { valueWarnings, fileErrors }
  }

  async readForm(internalErrors: Localized[]): Promise<SettingsFormData> {
    const profile = this.#getProfile()
    const form: Pick<SettingsFormData, 'fields' | 'readOnlyReason'> = profile
      ? (await import('./patch/form-store.ts')).readPatchForm({ ...this.#plugin, profile, layers: this.#layers })
      : { fields: createFormFields(this.#plugin.schema, this.#layers, 'saved') }
    const { valueWarnings, fileErrors } = await this.checkConfig()
    const diagnostics = [...this.formatValidationErrors(), ...valueWarnings, ...internalErrors]
    return {
      ...form,
      fields: form.fields.map((field) => this.#checker.annotateField(field)),
      language: this.#resolved.values.language,
      // `readOnlyReason` already describes the file's error.
      diagnostics: form.readOnlyReason ? diagnostics : [...diagnostics, ...fileErrors],
      needsAttention: diagnostics.length + fileErrors.length > 0,
    }
  }

  async saveEdits(edits: unknown): Promise<SaveResult> {
    const profile = this.#getProfile()
    const result = await (profile ? this.#saveToPatch(profile, edits) : this.#saveToService(edits))
    // A YAML parser's message quotes the file's lines.
    const { writeError, reloadError } = result
    return {
      ...result,
      writeError: typeof writeError === 'string' ? maskSecrets(writeError) : writeError,
      reloadError: reloadError && maskSecrets(reloadError),
    }
  }

  /** `undefined` on DSH 0.1. */
  #getProfile(): Profile | undefined {
    return getProfile(this.#host.ctx, this.#plugin.id, this.#layers.patch)
  }

  /** DSH 0.1. */
  #watchSavedSettings(): void {
    const cancelTimer = this.#host.setTimer(SETTINGS_SERVICE_TIMEOUT_MS, () => this.#printValidationErrors())
    this.#host.withService('settings', (ctx) => {
      const onChange = this.#host.catchErrors('settings', (saved: unknown) => this.#setSavedLayer(saved))
      watchSavedSettings(ctx, this.#plugin.id, onChange)
      this.#sharedState.refreshSavedSettings = () => void onChange(readSavedSettings(ctx, this.#plugin.id))
      cancelTimer()
    })
  }

  /** DSH 0.2. The settings apply before `setup` runs, whether or not their migration succeeds. */
  #loadUnmigratedSettings(profile: Profile): void {
    const { id } = this.#plugin
    const { migration, hasLoaded } = this.#sharedState
    this.#sharedState.hasLoaded = true
    const reportError = (error: unknown) => this.#host.reportError('settings migration', error)
    let saved: unknown
    try {
      // Another process may have migrated the profile since this one read its patch, at start-up.
      saved = migration?.readUnmigratedSettings(profile, id, hasLoaded ? Infinity : performance.timeOrigin)
    } catch (error) {
      reportError(error)
    }
    this.#setSavedLayer(saved)
    if (saved !== undefined) migration?.migrateSettings(profile, id).catch(reportError)
  }

  /** DSH 0.1. */
  async #saveToService(edits: unknown): Promise<SaveResult> {
    const { id, schema } = this.#plugin
    const { writes, errors } = planSave(schema, createFormFields(schema, this.#layers, 'saved'), edits)
    if (Object.keys(errors).length > 0) return { errors }
    const writeError = await storeSettings(this.#host.ctx, id, writes)
    // If the config was reloaded during the write, DSH does not notify the new controller.
    if (this.#host.isUnloaded) this.#sharedState.refreshSavedSettings?.()
    return { errors, writeError }
  }

  /** DSH 0.2. */
  async #saveToPatch(profile: Profile, edits: unknown): Promise<SaveResult> {
    const { savePatchForm } = await import('./patch/form-store.ts')
    const result = await savePatchForm({ ...this.#plugin, profile, layers: this.#layers }, edits).catch(
      (error): SaveResult => ({ errors: {}, writeError: getErrorMessage(error) }),
    )
    if (result.writeError || Object.keys(result.errors).length > 0) return result
    const reloadError = await reloadPatches(this.#host.ctx, this.#plugin.id).then(() => undefined, getErrorMessage)
    // An unchanged config does not reload the plugin, but the migrated keys must stop overriding it.
    if (!reloadError && !this.#host.isUnloaded) this.#loadUnmigratedSettings(profile)
    return { ...result, reloadError }
  }

  #setSavedLayer(saved: unknown): void {
    this.#layers.saved = saved
    this.#resolved = resolveEffectiveSettings(this.#plugin.schema, this.#layers)
    this.#printValidationErrors()
    for (const listener of this.#changeListeners) listener()
  }

  #printValidationErrors(): void {
    this.#printNewMessages('printedErrors', this.formatValidationErrors())
  }

  #printWarnings(warnings: Localized[]): void {
    this.#printNewMessages('printedWarnings', warnings)
  }

  /** Prints each message when it first appears, not at every reload. */
  #printNewMessages(stateKey: 'printedErrors' | 'printedWarnings', messages: Localized[]): void {
    for (const message of messages)
      if (!this.#sharedState[stateKey]?.has(message.en)) printError(this.#plugin.id, message[this.#host.language])
    this.#sharedState[stateKey] = new Set(messages.map(({ en }) => en))
  }
}
