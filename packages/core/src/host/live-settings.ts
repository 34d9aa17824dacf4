import { type SettingOrigin, type ResolvedSettings, resolveSettings, type SettingsSchema } from '../settings/index.ts'
import { getErrorMessage, isRecord } from '../utils/index.ts'
import type { Context } from './dsh.ts'
import { expandHome } from './paths.ts'

export type SettingWrite = { op: 'set'; path: [key: string]; value: unknown } | { op: 'unset'; path: [key: string] }

/** DSH 0.1's settings service. That of 0.2 lacks the optional members, and is not used. */
interface SettingsService {
  register?(namespace: string, schema: unknown): { get(): unknown; watch(onChange: () => void): () => void }
  get?(namespace: string): unknown
  document?: Record<string, unknown>
  mutate(namespace: string, writes: SettingWrite[]): Promise<void>
}

interface PluginLoader {
  entries(): Iterable<{ options: { id: string; config?: unknown } }>
}

export type SettingLayers = Partial<Record<SettingOrigin, unknown>>

/** Resolves the layers and expands `~` in paths. */
export function resolveEffectiveSettings<S>(schema: SettingsSchema<S>, layers: SettingLayers): ResolvedSettings<S> {
  const resolved = resolveSettings(schema, layers)
  const values = resolved.values as Record<string, string | string[]>
  for (const [key, { isPath }] of schema.fields) {
    const value = values[key]
    if (isPath && value) values[key] = Array.isArray(value) ? value.map(expandHome) : expandHome(value)
  }
  return resolved
}

/**
 * Calls `onChange` with the stored settings of `plugin`, immediately and after each change. The schema passed to DSH
 * accepts any value, because DSH silently drops a whole section if one of its values is invalid.
 */
export function watchSavedSettings(ctx: Context, plugin: string, onChange: (saved: unknown) => void): void {
  const permissiveSchema = Object.assign((saved: unknown) => saved ?? {}, { toJSON: () => ({ type: 'any' }) })
  const service = ctx.get<SettingsService>('settings')
  const stored = service?.document?.[plugin]
  // DSH cannot register a section that is not a mapping.
  if (stored != null && !isRecord(stored)) return onChange(stored)
  const scope = service?.register?.(plugin, permissiveSchema)
  if (scope) ctx.effect(() => scope.watch(() => onChange(scope.get())))
  onChange(scope?.get())
}

/** The plugin's section as DSH 0.1 last stored it. */
export function readSavedSettings(ctx: Context, plugin: string): unknown {
  return ctx.get<SettingsService>('settings')?.document?.[plugin]
}

/** Stores `writes` atomically. Resolves to an error message on failure. */
export async function storeSettings(ctx: Context, plugin: string, writes: SettingWrite[]): Promise<string | undefined> {
  const service = ctx.get<SettingsService>('settings')
  if (!service) return 'this profile has no settings service'
  return service.mutate(plugin, writes).then(() => undefined, getErrorMessage)
}

function getLocaleSettings(ctx: Context): unknown {
  const service = ctx.get<SettingsService>('settings')
  // Only the web profile registers this section; a headless run still has it in the shared document.
  if (service?.get) return service.get('locale') ?? service.document?.locale
  // On 0.2 it is a row's config. The service's `describe` would give it too, but reads the profile from disk.
  for (const { options } of ctx.get<PluginLoader>('loader')?.entries() ?? [])
    if (options.id === 'locale') return options.config
  return undefined
}

/** The locale selected in DSH's settings, if any. */
export function getPreferredLocale(ctx: Context): string | undefined {
  const settings = getLocaleSettings(ctx)
  return isRecord(settings) && typeof settings.preference === 'string' ? settings.preference : undefined
}
