import { StatusList, type StatusRow, type PanelProps, Section, formatTime } from '@dsh-bridle/core/client'
import type { LoopGuardEndpoints } from '../endpoints.ts'
import { strings } from '../strings.ts'

const TITLE = { en: 'Recent interventions', zh: '最近的干预' }
const EMPTY_TEXT = { en: 'None in the last 30 days.', zh: '最近 30 天内没有。' }

export function Panel({ status, language }: PanelProps<LoopGuardEndpoints>) {
  const rows = status.interventions.map(
    (intervention): StatusRow => ({
      label: formatTime(intervention.timestamp, language),
      text: strings[language].formatIntervention(intervention),
      tone: intervention.kind === 'reminder' ? 'warn' : 'bad',
    }),
  )
  return (
    <Section title={TITLE[language]}>
      <StatusList rows={rows} emptyText={EMPTY_TEXT[language]} />
    </Section>
  )
}
