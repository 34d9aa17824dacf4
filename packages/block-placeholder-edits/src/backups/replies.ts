// The replies to a diff and a restore, for the commands and the buttons alike.
import type { BackupResponse } from '@dsh-bridle/core/host'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import type { StatusStrings } from '../status-strings.ts'
import { createDiff, decodeForDiff } from './diff.ts'
import { createPathFormatter } from './selection.ts'
import type { BackupService, RestoreResult } from './service.ts'
import type { Backup } from './types.ts'

export async function createDiffResponse(
  service: BackupService,
  backup: Backup,
  workspace: string | undefined,
  strings: StatusStrings,
): Promise<BackupResponse> {
  const path = (await createPathFormatter(workspace))(backup.source)
  const respond = (message: string, diffLines: string[] = []) => ({ isError: false, message, diffLines })
  try {
    const file = await service.openFile(backup, workspace)
    const oldBytes = await service.store.readBackup(backup)
    const newBytes = file.stats ? await file.readBytes() : new Uint8Array()
    if (file.stats && Buffer.compare(oldBytes, newBytes) === 0) return respond(strings.identical(path, backup.id))
    const [oldText, newText] = [decodeForDiff(oldBytes), decodeForDiff(newBytes)]
    if (oldText === undefined || newText === undefined)
      return respond(strings.binaryDiff(path, oldBytes.length, newBytes.length))
    const { lines, omittedLineCount } = createDiff(oldText, newText)
    if (file.stats && lines.length === 0) return respond(strings.invisibleDiff(path))
    const title = (file.stats ? strings.diffTitle : strings.diffOfDeleted)(path, backup.id)
    return respond(title, omittedLineCount > 0 ? [...lines, strings.omittedLines(omittedLineCount)] : lines)
  } catch (error) {
    return { isError: true, message: strings.failed(path, getErrorMessage(error)) }
  }
}

export function formatRestoreResult(
  { backup, outcome, errorMessage = '' }: RestoreResult,
  path: string,
  strings: StatusStrings,
): string {
  if (outcome === 'failed') return strings.restoreFailed(path, errorMessage)
  return (outcome === 'restored' ? strings.restoredFile : strings.identical)(path, backup.id)
}
