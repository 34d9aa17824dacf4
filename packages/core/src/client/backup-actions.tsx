import { useState } from 'react'
import type { BackupEndpoints, BackupResponse } from '../host/backup-endpoints.ts'
import type { Language, Localized } from '../settings/language.ts'
import { getErrorMessage } from '../utils/index.ts'
import { Button } from './components.tsx'
import type { RpcClient } from './rpc-client.ts'

const en = { diff: 'Diff', hideDiff: 'Hide diff', restore: 'Restore', undo: 'Undo restore' }
const STRINGS: Localized<typeof en> = {
  en,
  zh: { diff: '差异', hideDiff: '收起差异', restore: '恢复', undo: '撤销恢复' },
}

export interface BackupActionsProps {
  backupId: number
  language: Language
  /** The edit guard's; in another plugin, `getClient<BackupEndpoints>('block-placeholder-edits').sendRequest`. */
  sendRequest: RpcClient<BackupEndpoints>['sendRequest']
  /** Replaces the label "Restore". */
  restoreLabel?: string | undefined
}

/** The Diff and Restore buttons of one backup, and their results. Requires a `.bridle` ancestor and `STYLE`. */
export function BackupActions({ backupId, language, sendRequest, restoreLabel }: BackupActionsProps) {
  const strings = STRINGS[language]
  const [response, setResponse] = useState<BackupResponse>()
  const [undoBackupId, setUndoBackupId] = useState<number>()
  const [isBusy, setIsBusy] = useState(false)

  async function runRequest(name: keyof BackupEndpoints, id: number): Promise<void> {
    setIsBusy(true)
    const result: BackupResponse = await sendRequest(name, { backupId: id, language }).catch((error: unknown) => ({
      isError: true,
      message: getErrorMessage(error),
    }))
    if (name === 'restore' && !result.isError) setUndoBackupId(id === backupId ? result.undoBackupId : undefined)
    setResponse(result)
    setIsBusy(false)
  }

  const diffLines = response?.diffLines
  return (
    <div className="bridle-backup">
      <div className="bridle-backup-buttons">
        <Button isDisabled={isBusy} onClick={() => (diffLines ? setResponse(undefined) : runRequest('diff', backupId))}>
          {diffLines ? strings.hideDiff : strings.diff}
        </Button>
        <Button isDisabled={isBusy} onClick={() => runRequest('restore', undoBackupId ?? backupId)}>
          {undoBackupId === undefined ? (restoreLabel ?? strings.restore) : strings.undo}
        </Button>
      </div>
      <output className={response?.isError ? 'bridle-error' : 'bridle-hint'}>{response?.message}</output>
      {diffLines && diffLines.length > 0 && (
        <pre className="bridle-diff">
          {diffLines.map((line, index) => (
            <code key={index} data-sign={line[0]}>
              {line}
            </code>
          ))}
        </pre>
      )}
    </div>
  )
}
