import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { formatValidationError, type Localized, type ResolvedSettings, type SettingsSchema } from '../settings/index.ts'
import { maskSecrets } from '../storage/index.ts'
import { getNestedValue } from '../utils/index.ts'
import type { Context } from './dsh.ts'
import type { FormField } from './form.ts'
import { getDshHome } from './paths.ts'
import { checkProviderEntries, listProviderIds, LOCAL_PROVIDER_ENTRY } from './providers.ts'

const PATCH_FILE = 'cordis.patch.yml'

const maskMessage = ({ en, zh }: Localized): Localized => ({ en: maskSecrets(en), zh: maskSecrets(zh) })

/** Finds what the schema cannot: values that match nothing in the running DSH, and errors in its config files. */
export class ConfigChecker<S> {
  readonly #ctx: Context
  readonly #plugin: { id: string; schema: SettingsSchema<S> }

  constructor(ctx: Context, plugin: { id: string; schema: SettingsSchema<S> }) {
    this.#ctx = ctx
    this.#plugin = plugin
  }

  checkValues({ values, origins }: ResolvedSettings<S>): Localized[] {
    return [...this.#plugin.schema.fields].flatMap(([key, { isProviderList }]) => {
      const origin = origins[key]
      if (!isProviderList || !origin) return []
      const text = checkProviderEntries(getNestedValue(values, key) as string[], listProviderIds(this.#ctx))
      return text ? [maskMessage(formatValidationError({ origin, key, text }))] : []
    })
  }

  /** Adds `suggestions` and `warning` to a list of providers. */
  annotateField(field: FormField): FormField {
    if (!field.isProviderList) return field
    const providerIds = listProviderIds(this.#ctx)
    const warning = field.validationError ? undefined : checkProviderEntries(field.value as string[], providerIds)
    return { ...field, suggestions: [...new Set([...providerIds, LOCAL_PROVIDER_ENTRY])], warning }
  }

  /** A text search, so that an ordinary start-up does not load the YAML parser. */
  mayHaveDuplicateRows(): boolean {
    const texts = this.#listPatchPaths().map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : ''))
    return texts.join('\n').split(this.#plugin.id).length > 2
  }

  async checkFiles(): Promise<Localized[]> {
    const { checkConfigFiles } = await import('./patch/diagnostics.ts')
    // Only DSH 0.1, which has no `profileContext`, keeps reading settings.yaml.
    const savedPath = this.#ctx.get('profileContext') ? undefined : join(getDshHome(), 'settings.yaml')
    return checkConfigFiles(this.#plugin, this.#listPatchPaths(), savedPath).map(maskMessage)
  }

  /** The profile's patch, then the home's. On DSH 0.1 the loader's `baseUrl` is the profile's directory. */
  #listPatchPaths(): string[] {
    const { baseUrl } = this.#ctx as { baseUrl?: string }
    const profilePath =
      this.#ctx.get<{ patchPath: string }>('profileContext')?.patchPath ??
      (baseUrl?.startsWith('file:') ? fileURLToPath(new URL(PATCH_FILE, baseUrl)) : undefined)
    return [...(profilePath ? [profilePath] : []), join(getDshHome(), PATCH_FILE)]
  }
}
