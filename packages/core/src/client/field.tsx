import type { ChangeEvent } from 'react'
import type { FormField } from '../host/form.ts'
import type { Language } from '../settings/language.ts'
import {
  createResetDraft,
  canReset,
  formatControlText,
  getBlankText,
  getControlText,
  splitEntries,
  updateDraft,
} from './drafts.ts'
import { Chevron } from './components.tsx'
import type { SettingsEditor } from './use-editor.ts'
import { STRINGS } from './strings.ts'

interface ControlProps {
  field: FormField
  language: Language
  text: string
  onTextChange(text: string): void
  id: string
  'aria-describedby': string
  'aria-invalid': boolean
}

function Control({ field, language, text, onTextChange, ...ariaProps }: ControlProps) {
  const inputProps = {
    ...ariaProps,
    className: 'bridle-input',
    value: text,
    onChange: (event: ChangeEvent<{ value: string }>) => onTextChange(event.target.value),
  }
  switch (field.control) {
    case 'switch':
      return (
        <button
          {...ariaProps}
          type="button"
          role="switch"
          className="bridle-switch"
          aria-checked={text === 'true'}
          onClick={() => onTextChange(String(text !== 'true'))}
        />
      )
    case 'choice': {
      const choices = Object.entries(field.choices ?? {})
      return (
        <span className="bridle-select">
          <select {...inputProps}>
            {!choices.some(([value]) => value === text) && <option disabled>{text}</option>}
            {choices.map(([value, label]) => (
              <option key={value} value={value}>
                {label[language]}
              </option>
            ))}
          </select>
          <Chevron />
        </span>
      )
    }
    case 'list': {
      const rows = Math.min(8, text.split('\n').length + 1)
      return <textarea {...inputProps} rows={rows} spellCheck={false} placeholder={STRINGS[language].onePerLine} />
    }
    default:
      // `type="number"` discards text that it cannot parse, which the user must still see.
      return (
        <input
          {...inputProps}
          inputMode={field.control === 'number' ? 'decimal' : 'text'}
          placeholder={field.control === 'number' ? getBlankText(field) : undefined}
          autoComplete="off"
          spellCheck={false}
        />
      )
  }
}

/** One toggle button for each suggested entry of a list. */
function Suggestions({
  suggestions,
  text,
  onTextChange,
}: { suggestions: string[] } & Pick<ControlProps, 'text' | 'onTextChange'>) {
  const entries = splitEntries(text)
  const toggleEntry = (entry: string) =>
    onTextChange(
      (entries.includes(entry) ? entries.filter((other) => other !== entry) : [...entries, entry]).join('\n'),
    )
  return (
    <div className="bridle-suggestions">
      {suggestions.map((entry) => (
        <button key={entry} type="button" aria-pressed={entries.includes(entry)} onClick={() => toggleEntry(entry)}>
          {entry}
        </button>
      ))}
    </div>
  )
}

/** Formats `value` for use inside a sentence. */
function formatValue(field: FormField, value: unknown, language: Language): string {
  const strings = STRINGS[language]
  if (typeof value === 'boolean') return value ? strings.on : strings.off
  const text = formatControlText(field, value)
  return field.choices?.[text]?.[language] ?? (text.replaceAll('\n', ', ') || strings.none)
}

function formatOrigin(field: FormField, language: Language): string | undefined {
  const strings = STRINGS[language]
  if (field.overriddenValue !== undefined) return strings.overrides
  if (field.isRemovable) return strings.changed
  return field.origin && strings.fromPatch
}

export function SettingField(props: { id: string; field: FormField; editor: SettingsEditor; language: Language }) {
  const { id, field, editor, language } = props
  const strings = STRINGS[language]
  const draft = editor.drafts[field.key]
  const errorText =
    editor.result?.errors[field.key]?.text ?? (draft ? undefined : (field.validationError ?? field.warning))
  const origin = draft ? strings.unsaved : formatOrigin(field, language)
  const formatResetLabel = field.overriddenValue === undefined ? strings.reset : strings.resetToPatch
  const resetLabel = formatResetLabel(formatValue(field, field.overriddenValue ?? field.defaultValue, language))
  const onReset = () => {
    editor.setDraft(field, createResetDraft(field, draft, editor.isSaving))
    // The reset button unmounts, so the keyboard focus moves to the control.
    document.getElementById(id)?.focus()
  }
  const text = getControlText(field, draft)
  const setText = (nextText: string) => editor.setDraft(field, updateDraft(field, draft, nextText, editor.isSaving))
  const control = (
    <Control
      id={id}
      aria-describedby={`${id}-description`}
      aria-invalid={errorText !== undefined}
      field={field}
      language={language}
      text={text}
      onTextChange={setText}
    />
  )
  const isInline = field.control === 'switch'
  return (
    <div className="bridle-field" data-key={field.key}>
      <div className="bridle-row">
        <label htmlFor={id}>{field.label[language]}</label>
        {origin && <span className="bridle-badge">{origin}</span>}
        {canReset(field, draft) && (
          <button
            type="button"
            className="bridle-link"
            aria-label={`${resetLabel}: ${field.label[language]}`}
            onClick={onReset}
          >
            {resetLabel}
          </button>
        )}
        {isInline && control}
      </div>
      {!isInline && control}
      {field.suggestions && <Suggestions suggestions={field.suggestions} text={text} onTextChange={setText} />}
      <div id={`${id}-description`}>
        {errorText && <p className="bridle-error">{errorText[language]}</p>}
        <p className="bridle-hint">{field.help[language]}</p>
        <p className="bridle-hint">
          <code>{field.key}</code> · {strings.default(formatValue(field, field.defaultValue, language))}
          {field.overriddenValue !== undefined &&
            ` · ${strings.inPatch(formatValue(field, field.overriddenValue, language))}`}
        </p>
      </div>
    </div>
  )
}
