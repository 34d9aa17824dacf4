import type { ReactNode } from 'react'
import type { Language } from '../settings/language.ts'

export function Chevron() {
  return (
    <svg className="bridle-chevron" width="14" height="14" viewBox="0 0 14 14" aria-hidden="true">
      <path d="M2.6 5 7 9.2 11.4 5" fill="none" stroke="currentColor" strokeWidth="1.2" strokeLinejoin="round" />
    </svg>
  )
}

/** `isDisabled` sets `aria-disabled`, which unlike `disabled` retains the keyboard focus. */
export function Button(props: { isDisabled: boolean; isSubmit?: boolean; onClick?(): void; children: ReactNode }) {
  return (
    <button
      type={props.isSubmit ? 'submit' : 'button'}
      className="bridle-button"
      aria-disabled={props.isDisabled}
      onClick={props.isDisabled ? undefined : props.onClick}
    >
      {props.children}
    </button>
  )
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="bridle-section" aria-label={title}>
      <h4>{title}</h4>
      {children}
    </section>
  )
}

/** The hour and minute, with the date unless it is today's. */
export function formatTime(timestamp: number, language: Language, timeZone?: string): string {
  const formatDate = (epochMs: number) =>
    new Date(epochMs).toLocaleDateString(language, { timeZone, month: 'short', day: 'numeric' })
  const time = new Date(timestamp).toLocaleTimeString(language, { timeZone, hourCycle: 'h23', timeStyle: 'short' })
  return formatDate(timestamp) === formatDate(Date.now()) ? time : `${formatDate(timestamp)} ${time}`
}

export interface StatusRow {
  /** The left column, such as a time. */
  label: string
  text: string
  details?: string[]
  tone?: 'good' | 'warn' | 'bad'
  /** Replaces the bullet where `tone`'s colour alone would carry the meaning. */
  marker?: string
}

/** `rows` quote tool output and files, so they are rendered as text, never as markup. */
export function StatusList({ rows, emptyText }: { rows: StatusRow[]; emptyText?: string }) {
  if (rows.length === 0) return emptyText ? <p className="bridle-hint">{emptyText}</p> : null
  return (
    <ul className="bridle-entries">
      {rows.map(({ label, text, details = [], tone, marker = '•' }, index) => (
        <li key={index} data-tone={tone}>
          <span className="bridle-mark">{marker}</span>
          <span className="bridle-label">{label}</span>
          <span>
            {text}
            {details.map((detail, detailIndex) => (
              <code key={detailIndex}>{detail}</code>
            ))}
          </span>
        </li>
      ))}
    </ul>
  )
}
