// A restore may run in another process, so it reaches the agents through the journal. A marker file signals a new
// entry, which limits the cost of every other step to one `stat`.
import { statSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { type Agent, getEntryScope, type Host } from '@dsh-bridle/core/host'
import { isPathInside, type JournalEntry, writeFileAtomically } from '@dsh-bridle/core/storage'
import * as z from 'zod/mini'
import { type EditGuardSettings, id as pluginId } from '../settings.ts'
import { STATUS_STRINGS } from '../status-strings.ts'
import { createPathFormatter } from './selection.ts'
import type { BackupStore } from './store.ts'
import type { Backup } from './types.ts'

const MAX_NAMED_PATH_COUNT = 20

const restoreFieldsSchema = z.object({ paths: z.array(z.string()), fileCount: z.number() })

/** The marker's version at each agent's latest step. Module scope preserves it across a config reload. */
const seenMarkerVersions = new WeakMap<Agent, string>()

const getMarkerPath = (store: BackupStore) => join(store.directory, 'last-restore')

/** Never rejects: the files are restored by now, and an unwritable store only prevents the notice. */
export async function touchRestoreMarker(store: BackupStore): Promise<void> {
  await mkdir(store.directory, { recursive: true, mode: 0o700 })
    .then(() => writeFileAtomically(getMarkerPath(store), '', { skipsFlush: true }))
    .catch(() => {})
}

function readMarker(store: BackupStore) {
  try {
    return statSync(getMarkerPath(store), { throwIfNoEntry: false })
  } catch {
    // An inaccessible store has had no restore; the save that fails reports the cause.
    return undefined
  }
}

/** Returns one `restore` entry for each workspace of `backups`. */
export function createRestoreEntries(backups: readonly Backup[], requestWorkspace: string | undefined) {
  const groups = Map.groupBy(backups, (backup) => requestWorkspace ?? backup.workspace)
  return Array.fromAsync(groups, async ([workspace, group]) => {
    const formatPath = await createPathFormatter(workspace)
    const namedBackups = group.slice(0, MAX_NAMED_PATH_COUNT)
    const paths = namedBackups.map(({ source }) => formatPath(source))
    const backupIds = namedBackups.map(({ id }) => id)
    return { kind: 'restore', workspace, fields: { paths, backupIds, fileCount: group.length } }
  })
}

/** An entry of another workspace applies if the two are nested. One about a backup of format 1 may have no workspace. */
function selectRelevantPaths(entry: JournalEntry, workspace: string) {
  const fields = restoreFieldsSchema.safeParse(entry.fields).data
  if (!fields || entry.workspace === workspace) return fields
  const paths = fields.paths
    .map((path) => resolve(entry.workspace ?? '', path))
    .filter((path) => isPathInside(workspace, path))
  return paths.length > 0 ? { paths, fileCount: paths.length } : undefined
}

/** Returns the notice of the restores in the workspace of `agent` that it has not been told of, if there are any. */
export async function takeRestoreNotice(
  host: Host<EditGuardSettings>,
  store: BackupStore,
  agent: Agent,
): Promise<string | undefined> {
  const marker = readMarker(store)
  const markerVersion = marker && `${marker.ino}:${marker.mtimeMs}`
  if (!marker || !markerVersion || seenMarkerVersions.get(agent) === markerVersion) return undefined
  seenMarkerVersions.set(agent, markerVersion)
  const { id: session, header } = agent.session
  const { workspace } = getEntryScope(host, agent)
  if (workspace === undefined) return undefined

  const entries = await host.journal.readEntries({
    plugin: pluginId,
    kinds: ['restore', 'restore-notice'],
    since: header.createdAt,
  })
  // The journal also holds what the agent was told, so that a restart does not repeat a notice.
  const lastNotice = entries.find(({ kind, fields }) => kind === 'restore-notice' && fields.agent === session)
  const restores = entries
    .filter(({ kind, timestamp }) => kind === 'restore' && timestamp > Number(lastNotice?.fields.until ?? 0))
    .flatMap((entry) => {
      const fields = selectRelevantPaths(entry, workspace)
      return fields ? [{ ...fields, timestamp: entry.timestamp }] : []
    })
  if (!restores[0]) return undefined
  host.recordEntry(agent, { kind: 'restore-notice', fields: { agent: session, until: restores[0].timestamp } })
  const paths = [...new Set(restores.flatMap((restore) => restore.paths))]
  const namedPaths = paths.slice(0, MAX_NAMED_PATH_COUNT)
  const unnamedCount = restores.reduce((count, restore) => count + restore.fileCount - restore.paths.length, 0)
  return STATUS_STRINGS[host.language].restoreNotice(namedPaths, unnamedCount + paths.length - namedPaths.length)
}
