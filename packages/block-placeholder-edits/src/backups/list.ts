import type { BackupRow, EditGuardStatus } from '../status.ts'
import { mapConcurrently } from './concurrency.ts'
import { createPathFormatter, groupByFile, isPriorVersion } from './selection.ts'
import type { BackupService } from './service.ts'
import type { Backup } from './types.ts'

const MAX_FILE_ROW_COUNT = 30
const MAX_REJECTED_ROW_COUNT = 10
/** Bounds the files that one list compares with their backups. Losses are compared first. */
const MAX_COMPARISON_COUNT = 5000

/** Returns each distinct loss of a file, and its latest routine backup unless a loss has followed that. */
function selectListedVersions(fileBackups: Backup[]): Backup[] {
  const losses = fileBackups.filter(({ reason }) => reason === 'loss')
  const latest = fileBackups.find(isPriorVersion)
  const versions = latest?.reason === 'routine' ? [...losses, latest] : losses
  return [...Map.groupBy(versions, ({ digest, id }) => digest ?? id).values()].flatMap((group) => group[0] ?? [])
}

/** Flagged losses and deleted files rank above other changes, and those above restored files. */
function getRank({ reason, state }: BackupRow): number {
  if (state === 'identical') return 0
  return reason === 'loss' || state === 'deleted' ? 2 : 1
}

/** Compares each of `backups` with its file. Paths are relative to `workspace`. */
export async function createRows(
  service: BackupService,
  backups: readonly Backup[],
  workspace: string | undefined,
): Promise<BackupRow[]> {
  const formatPath = await createPathFormatter(workspace)
  return mapConcurrently(backups, async (backup) => {
    const { id, timestamp, reason, source, path } = backup
    const comparison = await service.compareWithFile(backup, workspace)
    return { id, timestamp, reason, path: formatPath(source), backupPath: path, ...comparison }
  })
}

/** Returns the changed files among `backups`, the worst losses first, and the latest rejected versions. */
export async function listChangedFiles(
  service: BackupService,
  backups: Backup[],
  workspace: string | undefined,
): Promise<Omit<EditGuardStatus, 'denials'>> {
  const candidates = groupByFile(backups)
    .flatMap(selectListedVersions)
    .sort(
      (first, second) =>
        Number(second.reason === 'loss') - Number(first.reason === 'loss') ||
        (second.lostLineCount ?? 0) - (first.lostLineCount ?? 0),
    )
  const rows = (await createRows(service, candidates.slice(0, MAX_COMPARISON_COUNT), workspace))
    .filter(({ reason, state }) => reason === 'loss' || state !== 'identical')
    .sort(
      (first, second) =>
        getRank(second) - getRank(first) ||
        (second.lostLineCount ?? 0) - (first.lostLineCount ?? 0) ||
        second.timestamp - first.timestamp,
    )
  const rejected = backups.filter(({ reason }) => reason === 'rejected').slice(0, MAX_REJECTED_ROW_COUNT)
  const fileCount = new Set([
    ...rows.filter(({ state }) => state !== 'identical').map(({ path }) => path),
    ...candidates.slice(MAX_COMPARISON_COUNT).map(({ source }) => source),
  ]).size
  return {
    changedFileCount: fileCount,
    files: rows.slice(0, MAX_FILE_ROW_COUNT),
    omittedRowCount:
      Math.max(0, rows.length - MAX_FILE_ROW_COUNT) + Math.max(0, candidates.length - MAX_COMPARISON_COUNT),
    rejectedVersions: await createRows(service, rejected, workspace),
  }
}
