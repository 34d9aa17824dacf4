import { formatTime } from '@dsh-bridle/core/client'
import { type WakeOutcome, createTimeZone } from '@dsh-bridle/core/gates'
import type { Language } from '@dsh-bridle/core/settings'
import type { CSSProperties } from 'react'
import type { SelfwakeStatus } from '../status-types.ts'
import { cardStrings } from './strings.ts'

export const OUTCOME_TONES: Record<WakeOutcome, 'good' | 'warn' | 'bad'> = {
  sending: 'warn',
  spoken: 'good',
  declined: 'good',
  notified: 'good',
  failed: 'bad',
  dropped: 'warn',
  interrupted: 'bad',
}

const LABELLED_HOURS = [0, 6, 12, 18, 24]

const QUIET_HOURS_STYLE: CSSProperties = {
  background: 'repeating-linear-gradient(135deg, var(--text-caption) 0 12%, transparent 0 50%) 0 0 / 6px 6px',
}
const WAKE_MARKER_STYLE: CSSProperties = { width: 8, height: 8, borderRadius: '50%', background: 'var(--tone)' }
const NOW_MARKER_STYLE: CSSProperties = { width: 2, borderRadius: 1, background: 'var(--text)' }
const LEGEND_STYLE: CSSProperties = { display: 'inline-block', height: 8, margin: '0 4px 0 12px' }

const formatDayPercentage = (hours: number) => `${(hours / 24) * 100}%`
const createMarkerStyle = (hour: number): CSSProperties => ({
  position: 'absolute',
  left: formatDayPercentage(hour),
  translate: '-50%',
})

/** A 24-hour axis from midnight to midnight. A wake marker to the right of `now` belongs to the previous day. */
export function DayTimeline({ status, language }: { status: SelfwakeStatus; language: Language }) {
  const strings = cardStrings[language]
  const { now, timeZone, quietHours, wakes } = status
  const zone = createTimeZone(timeZone)
  const getFractionalHour = (at: number) => zone.getLocalTime(at).hour + Number(zone.formatTime(at).slice(-2)) / 60
  const { start = 0, end = 0 } = quietHours ?? {}
  const quietRanges =
    start <= end
      ? [{ start, end }]
      : [
          { start: 0, end },
          { start, end: 24 },
        ]
  // Hidden from screen readers: the gate and wake lists contain the same information as text.
  return (
    <div aria-hidden="true" className="bridle-hint">
      <div
        data-part="day"
        style={{ position: 'relative', height: 22, borderRadius: 4, background: 'var(--badge-background)' }}
      >
        {quietRanges.map((range) => (
          <span
            key={range.start}
            data-part="quiet"
            style={{
              ...QUIET_HOURS_STYLE,
              position: 'absolute',
              inset: 0,
              left: formatDayPercentage(range.start),
              width: formatDayPercentage(range.end - range.start),
            }}
          />
        ))}
        <span style={{ ...NOW_MARKER_STYLE, ...createMarkerStyle(getFractionalHour(now)), top: -3, bottom: -3 }} />
        {wakes.map(({ at, outcome, text }, index) => (
          <span
            key={index}
            data-part="wake"
            data-tone={OUTCOME_TONES[outcome]}
            title={`${formatTime(at, language, timeZone)} ${text}`}
            style={{ ...WAKE_MARKER_STYLE, ...createMarkerStyle(getFractionalHour(at)), top: 7 }}
          />
        ))}
      </div>
      <div style={{ display: 'flex', justifyContent: 'space-between', margin: '3px -7px 0', fontSize: 11 }}>
        {LABELLED_HOURS.map((hour) => (
          <span key={hour} style={{ width: 14, textAlign: 'center' }}>
            {hour}
          </span>
        ))}
      </div>
      <div style={{ display: 'flex', alignItems: 'center', fontSize: 11 }}>
        <span style={{ flex: 1 }}>{timeZone}</span>
        <span style={{ ...QUIET_HOURS_STYLE, ...LEGEND_STYLE, width: 14 }} />
        {strings.quietHours}
        <span data-tone="good" style={{ ...WAKE_MARKER_STYLE, ...LEGEND_STYLE }} />
        {strings.wake}
        <span style={{ ...NOW_MARKER_STYLE, ...LEGEND_STYLE, height: 12 }} />
        {strings.now}
      </div>
    </div>
  )
}
