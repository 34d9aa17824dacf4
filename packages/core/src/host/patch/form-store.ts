// The settings card's reads and saves on DSH 0.2. Both use the file, which may be newer than the config that DSH loaded.
import { type Localized, type SettingsSchema } from '../../settings/index.ts'
import { isRecord } from '../../utils/index.ts'
import { type FormField, createFormFields, planSave, type SaveResult } from '../form.ts'
import type { SettingLayers } from '../live-settings.ts'
import { migrateSettings, readUnmigratedSettings } from './migration.ts'
import type { Profile } from './profile.ts'
import { type PatchState, readPatchState, resolveExpressions, withPatchLock, writePatch } from './store.ts'
import { strings } from './strings.ts'

export interface PatchFormContext<S> {
  profile: Profile
  id: string
  schema: SettingsSchema<S>
  /** The layers that the running plugin uses. */
  layers: SettingLayers
}

interface PatchForm {
  fields: FormField[]
  readOnlyReason?: Localized
}

function createForm<S>({ profile, id, schema, layers }: PatchFormContext<S>, state: PatchState): PatchForm {
  if (!state.isWritable) return { fields: createFormFields(schema, layers, 'patch'), readOnlyReason: state.reason }
  const saved = layers.saved === undefined ? undefined : readUnmigratedSettings(profile, id)
  const fields = createFormFields(schema, { patch: resolveExpressions(state.config, layers.patch), saved }, 'patch')
  return { fields }
}

export function readPatchForm<S>(context: PatchFormContext<S>): PatchForm {
  return createForm(context, readPatchState(context.profile, context.id))
}

export async function savePatchForm<S>(context: PatchFormContext<S>, edits: unknown): Promise<SaveResult> {
  const { profile, id, schema, layers } = context
  if (isRecord(layers.saved)) await migrateSettings(profile, id)
  return withPatchLock(profile, id, async (state): Promise<SaveResult> => {
    if (!state.isWritable) return { errors: {}, writeError: state.reason }
    const { fields } = createForm(context, state)
    const { writes, errors } = planSave(schema, fields, edits)
    if (Object.keys(errors).length > 0) return { errors }
    // A key that could not be migrated would override the saved value.
    const unmigratedKeys = fields.filter(({ origin }) => origin === 'saved').map(({ key }) => key)
    if (writes.some(({ path }) => unmigratedKeys.includes(path[0])))
      return { errors, writeError: strings.sharedValue(profile.patchPath, unmigratedKeys) }
    return { errors, writeError: await writePatch(profile, id, state, writes) }
  })
}
