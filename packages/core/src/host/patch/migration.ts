// DSH 0.1 saves settings in settings.yaml, for all profiles. DSH 0.2 renames that file and imports it only into the first
// profile that starts, so each plugin migrates its own section, once for each profile.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { parse } from 'yaml'
import { writeFileAtomically } from '../../storage/index.ts'
import { getErrorMessage, isRecord } from '../../utils/index.ts'
import { findTargetRow, parsePatch } from './document.ts'
import { readTextFile } from './file-access.ts'
import { getLegacyPaths } from './legacy-files.ts'
import type { Profile } from './profile.ts'
import { createWrites, withPatchLock, writePatch } from './store.ts'

type ProfilePaths = Pick<Profile, 'home' | 'dir'>

/** The section as it was last migrated into the profile, so that a later edit or reset is not undone. */
const getRecordPath = ({ dir }: ProfilePaths, id: string) => join(dir, `.dsh-bridle-${id}.migrated.json`)

function readYamlFile(path: string): unknown {
  try {
    return parse(readTextFile(path) ?? '', { logLevel: 'error' })
  } catch (error) {
    throw new Error(`cannot read ${path}: ${getErrorMessage(error)}`, { cause: error })
  }
}

function readSection({ home }: ProfilePaths, id: string): unknown {
  for (const path of getLegacyPaths(home)) {
    const sections = readYamlFile(path)
    if (isRecord(sections) && sections[id] != null) return sections[id]
  }
  return undefined
}

/** DSH 0.2 gives a `name` to each row that it creates. Such a row's values are newer than any saved on 0.1. */
function readKeysSavedByDsh({ dir }: ProfilePaths, id: string): string[] {
  try {
    const row = findTargetRow(parsePatch(readTextFile(join(dir, 'cordis.patch.yml')) ?? '[]', id).rows)
    return row?.fields.name && !row.isInserted && isRecord(row.fields.config) ? Object.keys(row.fields.config) : []
  } catch {
    // The settings card and the self-test report an unreadable patch.
    return []
  }
}

/**
 * The settings saved on DSH 0.1 that the profile's patch had not received at `timestamp`. As on 0.1, they override the
 * patches.
 */
export function readUnmigratedSettings(profile: ProfilePaths, id: string, timestamp = Infinity): unknown {
  const section = readSection(profile, id)
  if (!isRecord(section)) return section
  const recordPath = getRecordPath(profile, id)
  const migratedAt = statSync(recordPath, { throwIfNoEntry: false })?.mtimeMs ?? Infinity
  const record = migratedAt < timestamp ? readYamlFile(recordPath) : undefined
  const migrated = isRecord(record) ? record : {}
  const entries = Object.entries(section).filter(
    ([key, value]) => value !== null && !isDeepStrictEqual(value, migrated[key]),
  )
  if (entries.length === 0) return undefined
  const newerKeys = readKeysSavedByDsh(profile, id)
  return Object.fromEntries(entries.filter(([key]) => !newerKeys.includes(key)))
}

/** Writes the unmigrated settings into the profile's patch. Resolves to false if there are none or it is not writable. */
export function migrateSettings(profile: Profile, id: string): Promise<boolean> {
  return withPatchLock(profile, id, async (state) => {
    const settings = readUnmigratedSettings(profile, id)
    if (!state.isWritable || !isRecord(settings)) return false
    if (await writePatch(profile, id, state, createWrites(settings))) return false
    await writeFileAtomically(getRecordPath(profile, id), `${JSON.stringify(readSection(profile, id))}\n`)
    return true
  })
}
