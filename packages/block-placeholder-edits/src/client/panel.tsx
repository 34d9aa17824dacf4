import {
  BackupActions,
  type BackupActionsProps,
  formatTime,
  type PanelProps,
  Section,
  StatusList,
  type StatusRow,
} from '@dsh-bridle/core/client'
import { useState } from 'react'
import type { EditGuardEndpoints } from '../endpoints.ts'
import type { BackupRow, EditDenial } from '../status.ts'
import { formatChange, formatLabels, formatLocation, splitApprovals } from '../status-format.ts'
import { STATUS_STRINGS } from '../status-strings.ts'

function getTone({ reason, state }: BackupRow): StatusRow['tone'] {
  if (state === 'identical') return 'good'
  return reason === 'loss' || state === 'deleted' ? 'bad' : undefined
}

interface BackupListProps extends Omit<BackupActionsProps, 'backupId'> {
  rows: BackupRow[]
  emptyText?: string
}

/**
 * A restore moves its row down in `rows`, or removes it. The row is therefore pinned at its index, so that its result
 * and its Undo button stay under the pointer.
 */
function BackupList({ rows, emptyText, sendRequest, ...actionProps }: BackupListProps) {
  const { language } = actionProps
  const [pins, setPins] = useState<{ row: BackupRow; index: number }[]>([])
  const visibleRows = rows.filter(({ id }) => !pins.some(({ row }) => row.id === id))
  for (const { row, index } of pins)
    visibleRows.splice(index, 0, rows.find(({ id }) => id === row.id) ?? { ...row, state: 'identical' })
  const createSender =
    (row: BackupRow, index: number): typeof sendRequest =>
    (name, ...payload) => {
      if (name === 'restore' && !pins.some((pin) => pin.row.id === row.id))
        setPins([...pins, { row, index }].sort((first, second) => first.index - second.index))
      return sendRequest(name, ...payload)
    }
  if (visibleRows.length === 0) return <p className="bridle-hint">{emptyText}</p>
  return (
    <ul className="bridle-entries bridle-backups">
      {visibleRows.map((row, index) => (
        <li key={row.id} data-tone={getTone(row)}>
          <span className="bridle-mark">•</span>
          <span className="bridle-label">{formatTime(row.timestamp, language)}</span>
          <div>
            {`#${row.id} · ${row.path} · ${formatChange(row, STATUS_STRINGS[language])}`}
            <BackupActions backupId={row.id} sendRequest={createSender(row, index)} {...actionProps} />
          </div>
        </li>
      ))}
    </ul>
  )
}

export function Panel({ status, language, runAction }: PanelProps<EditGuardEndpoints>) {
  const strings = STATUS_STRINGS[language]
  const { files, rejectedVersions, omittedRowCount } = status
  const { denied, approved } = splitApprovals(status.denials)
  const createRow = (denial: EditDenial): StatusRow => ({
    label: formatTime(denial.timestamp, language),
    text: [formatLocation(denial), ...formatLabels(denial, strings)].join(' · '),
    details: [denial.text, denial.workspace].filter((detail) => detail !== undefined),
    tone: denial.outcome === 'denied' || denial.outcome === 'rejected' ? 'bad' : 'warn',
  })
  return (
    <>
      <Section title={strings.filesTitle}>
        <BackupList rows={files} emptyText={strings.noFiles} language={language} sendRequest={runAction} />
        {omittedRowCount > 0 && <p className="bridle-hint">{strings.omittedRows(omittedRowCount)}</p>}
      </Section>
      {rejectedVersions.length > 0 && (
        <Section title={strings.rejectedTitle}>
          <BackupList
            rows={rejectedVersions}
            language={language}
            sendRequest={runAction}
            restoreLabel={strings.takeBack}
          />
        </Section>
      )}
      <Section title={strings.denialsTitle}>
        <StatusList rows={denied.map(createRow)} emptyText={strings.noDenials} />
      </Section>
      {approved.length > 0 && (
        <Section title={strings.approvalsTitle}>
          <StatusList rows={approved.map(createRow)} />
        </Section>
      )}
    </>
  )
}
