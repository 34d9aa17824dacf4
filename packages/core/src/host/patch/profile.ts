import { isRecord } from '../../utils/index.ts'
import type { Context } from '../dsh.ts'

/** DSH 0.2's `profileContext` service, and what the profile gives one plugin. */
export interface Profile {
  home: string
  dir: string
  patchPath: string
  /** The rows of the `--patch` files. */
  overlays: Record<string, unknown>[]
  /** The config that installed bundles give the plugin. A `config` in the profile's patch replaces it. */
  readInheritedConfig(): unknown
}

interface LoaderEntry {
  options: { id: string }
}

interface ConfigEditor {
  entries(): LoaderEntry[]
  configuration(): { entry: LoaderEntry; inherited: unknown }[]
  edit(entry: LoaderEntry, change: () => never): Promise<void>
}

/** `undefined` on DSH 0.1, which saves settings in settings.yaml. */
export function getProfile(ctx: Context, id: string, loadedConfig: unknown): Profile | undefined {
  const context = ctx.get<Omit<Profile, 'readInheritedConfig'>>('profileContext')
  const readInheritedConfig = () => {
    // `configuration` reads every bundle from disk, so it is skipped where there can be nothing to inherit.
    if (!isRecord(loadedConfig) || Object.keys(loadedConfig).length === 0) return undefined
    const configuration = ctx.get<ConfigEditor>('configEditor')?.configuration()
    return configuration?.find(({ entry }) => entry.options.id === id)?.inherited ?? loadedConfig
  }
  return context && { ...context, readInheritedConfig }
}

/**
 * Makes DSH apply the patch files now; its watcher takes 2 s, and not every profile has one. `configEditor.edit` applies
 * them before it calls `change`, and writes nothing if `change` throws.
 */
export async function reloadPatches(ctx: Context, id: string): Promise<void> {
  const editor = ctx.get<ConfigEditor>('configEditor')
  const entry = editor?.entries().find(({ options }) => options.id === id)
  if (!editor || !entry) throw new Error(`DSH's configEditor service has no entry ${id}`)
  const cancellation = new Error('edit cancelled after the reload')
  try {
    await editor.edit(entry, () => {
      throw cancellation
    })
  } catch (error) {
    if (error !== cancellation) throw error
  }
}
