// On DSH 0.2 a plugin's settings are its row in the profile's cordis.patch.yml. DSH's own save replaces the row's
// whole `config`, comments included, so the file is edited here.
import { join } from 'node:path'
import { type Localized } from '../../settings/index.ts'
import { writeFileAtomically } from '../../storage/index.ts'
import { getErrorMessage, isRecord } from '../../utils/index.ts'
import type { SettingWrite } from '../live-settings.ts'
import {
  editPatch,
  findTargetRow,
  hasConfig,
  isConfigShared,
  JsExpression,
  type PatchDocument,
  parsePatch,
} from './document.ts'
import { readTextFile, withDshWriterLock } from './file-access.ts'
import type { Profile } from './profile.ts'
import { strings } from './strings.ts'

export type PatchState =
  | { isWritable: false; reason: Localized }
  | {
      isWritable: true
      text: string
      config: Record<string, unknown>
      /** No row has a `config`, so this one comes from the installed bundles. */
      isInherited: boolean
    }

export type WritablePatch = Extract<PatchState, { isWritable: true }>

const createReadOnlyState = (reason: Localized): PatchState => ({ isWritable: false, reason })

/** Reads the plugin's row from disk, or finds why a save to the profile's patch would fail or have no effect. */
export function readPatchState(profile: Profile, id: string): PatchState {
  const { patchPath } = profile
  const homePath = join(profile.home, 'cordis.patch.yml')
  const files: (PatchDocument & { text: string })[] = []
  for (const path of [patchPath, homePath]) {
    try {
      const text = readTextFile(path) ?? '[]\n'
      files.push({ text, ...parsePatch(text, id) })
    } catch (error) {
      return createReadOnlyState(strings.unreadable(path, getErrorMessage(error)))
    }
  }
  const [file, homeFile] = files as [(typeof files)[number], PatchDocument]
  const overlayRows = profile.overlays.flatMap((row) => [
    ...('config' in row ? [row] : []),
    ...(Array.isArray(row.insert) ? row.insert : []),
  ])
  if (overlayRows.some((row) => isRecord(row) && row.id === id))
    return createReadOnlyState(strings.overriddenByOverlay(patchPath))
  const homeRow = homeFile.rows.findLast((row) => hasConfig(row) || row.isInserted)
  if (homeRow) return createReadOnlyState(strings.overriddenByHome(`${homePath}:${homeRow.line}`, patchPath))
  const lines = file.rows.filter(hasConfig).map(({ line }) => line)
  if (lines.length > 1) return createReadOnlyState(strings.duplicated(patchPath, lines))

  const row = findTargetRow(file.rows)
  const isInherited = lines.length === 0
  const config = (isInherited ? profile.readInheritedConfig() : row?.fields.config) ?? {}
  const location = `${patchPath}:${row?.line}`
  if (config instanceof JsExpression || (row && isConfigShared(file, row)))
    return createReadOnlyState(strings.sharedConfig(location))
  if (!isRecord(config)) return createReadOnlyState(strings.malformed(location))
  return {
    isWritable: true,
    text: file.text,
    config,
    isInherited,
  }
}

/** `config` with each `!!js` value replaced by the value that DSH computed for its key. */
export function resolveExpressions(config: Record<string, unknown>, loadedConfig: unknown): Record<string, unknown> {
  const loaded = isRecord(loadedConfig) ? loadedConfig : {}
  const hasExpression = (value: unknown) =>
    [value].flat().some((item) => item instanceof JsExpression || (isRecord(item) && '__jsExpr' in item))
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, hasExpression(value) ? loaded[key] : value]),
  )
}

/** Runs `operation` on the current state of the patch, under the lock that DSH takes to write it. */
export function withPatchLock<Result>(
  profile: Profile,
  id: string,
  operation: (state: PatchState) => Promise<Result>,
): Promise<Result> {
  return withDshWriterLock(join(profile.dir, 'package.json'), () => operation(readPatchState(profile, id)))
}

export const createWrites = (config: Record<string, unknown>): SettingWrite[] =>
  Object.entries(config).map(([key, value]) => ({ op: 'set', path: [key], value }))

/** Stores all of `writes`, or none and returns the reason. The caller holds the lock. */
export async function writePatch(
  profile: Profile,
  id: string,
  state: WritablePatch,
  writes: SettingWrite[],
): Promise<Localized | undefined> {
  // A new `config` replaces the inherited one, so it must repeat that one's keys.
  const inherited = state.isInherited && writes.length > 0 ? state.config : {}
  const text = editPatch(state.text, id, [...createWrites(inherited), ...writes])
  const keys = writes.map(({ path }) => path[0])
  if (text === undefined) return strings.sharedValue(profile.patchPath, keys)
  if (text !== state.text) await writeFileAtomically(profile.patchPath, text, { isUserFile: true })
  return undefined
}
