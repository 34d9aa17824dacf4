import { Button, StatusList, type StatusRow, type PanelProps, Section, formatTime } from '@dsh-bridle/core/client'
import { useEffect, useState } from 'react'
import type { SelfwakeEndpoints } from '../endpoints.ts'
import type { ManualWakeResult } from '../status-types.ts'
import { DayTimeline, OUTCOME_TONES } from './day-timeline.tsx'
import { cardStrings } from './strings.ts'

/** The result then remains in the list of wakes. */
const RESULT_DISPLAY_MS = 10_000

function TestButton({ language, runAction: act }: Omit<PanelProps<SelfwakeEndpoints>, 'status'>) {
  const strings = cardStrings[language]
  const [isSending, setIsSending] = useState(false)
  const [result, setResult] = useState<ManualWakeResult>()
  useEffect(() => {
    const timer = result && setTimeout(() => setResult(undefined), RESULT_DISPLAY_MS)
    return () => clearTimeout(timer)
  }, [result])
  async function sendTestWake(): Promise<void> {
    setIsSending(true)
    setResult(undefined)
    setResult(await act('test').catch((error) => ({ ok: false, text: String(error) })))
    setIsSending(false)
  }
  return (
    <div className="bridle-row">
      <p role="status" className={result?.ok === false ? 'bridle-error' : 'bridle-hint'}>
        {result?.text ?? strings.testHint}
      </p>
      <Button isDisabled={isSending} onClick={sendTestWake}>
        {isSending ? strings.testing : strings.test}
      </Button>
    </div>
  )
}

export function Panel({ status, language, runAction: act }: PanelProps<SelfwakeEndpoints>) {
  const strings = cardStrings[language]
  const gates = status.gates.map(
    ({ label, open, detail }): StatusRow => ({
      marker: open ? '✓' : '✗',
      label,
      text: detail,
      tone: open ? 'good' : 'warn',
    }),
  )
  const wakes = status.wakes.map(
    ({ at, outcome, manual, text }): StatusRow => ({
      label: formatTime(at, language, status.timeZone),
      text: manual ? strings.manual(text) : text,
      tone: OUTCOME_TONES[outcome],
    }),
  )
  const notificationRows = status.alerts.attempts.map(
    ({ timestamp, isSent, text }): StatusRow => ({
      label: formatTime(timestamp, language, status.timeZone),
      text,
      tone: isSent ? 'good' : 'bad',
    }),
  )
  return (
    <>
      <Section title={strings.status}>
        <p>{status.summary}</p>
        <StatusList rows={gates} />
        <p>{status.next.text}</p>
        <div>
          {[...status.notes, ...status.alerts.notes].map((note) => (
            <p key={note} className="bridle-hint">
              {note}
            </p>
          ))}
        </div>
      </Section>
      <Section title={strings.day}>
        <DayTimeline status={status} language={language} />
        <StatusList rows={wakes.reverse()} emptyText={strings.noWakes} />
        <TestButton language={language} runAction={act} />
      </Section>
      {notificationRows.length > 0 && (
        <Section title={strings.alerts}>
          <StatusList rows={notificationRows} />
        </Section>
      )}
    </>
  )
}
