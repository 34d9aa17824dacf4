import type { Language } from '@dsh-bridle/core/settings'
import type { Intervention } from './interventions.ts'
import { strings } from './strings.ts'

/** Formats the report of `/loop-guard` and of `--status`: `state` and the count, then one line per intervention. */
export function formatInterventions(
  state: string,
  interventions: readonly Intervention[],
  language: Language,
  timeZone?: string,
): string {
  const { formatIntervention, formatRecentCount } = strings[language]
  const dateFormat = new Intl.DateTimeFormat(language, { dateStyle: 'short', timeStyle: 'medium', timeZone })
  const lines = interventions.map(
    (intervention) => `${dateFormat.format(intervention.timestamp)}  ${formatIntervention(intervention)}`,
  )
  return [`${state}${formatRecentCount(lines.length)}`, ...lines].join('\n')
}
