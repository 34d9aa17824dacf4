import { type FocusEvent, type FormEvent, useEffect, useId, useRef, useState } from 'react'
import type { FormField } from '../host/form.ts'
import type { Language } from '../settings/language.ts'
import { SettingField } from './field.tsx'
import { Button, Chevron } from './components.tsx'
import type { SettingsEditor } from './use-editor.ts'
import { STRINGS } from './strings.ts'

const SCROLL_MARGIN_PX = 12

/** Scrolls `element`, with its field's error if any, clear of the sticky `footer`, whose height varies. */
function scrollAboveFooter(element: Element | null, footer: HTMLElement | null): void {
  if (!element || !footer || footer.contains(element) || !footer.parentElement?.contains(element)) return
  for (const target of [element.closest('.bridle-field')?.querySelector('.bridle-error'), element]) {
    if (!(target instanceof HTMLElement)) continue
    target.style.scrollMarginBottom = `${footer.offsetHeight + SCROLL_MARGIN_PX}px`
    target.scrollIntoView({ block: 'nearest' })
  }
}

/** The outcome of the last save, if it is still current. */
function formatSaveStatus(editor: SettingsEditor, fields: FormField[], language: Language) {
  const strings = STRINGS[language]
  const { errors = {}, writeError, reloadError } = editor.result ?? {}
  if (editor.transportError !== undefined) return { isError: true, text: strings.unconfirmed(editor.transportError) }
  if (writeError !== undefined)
    return { isError: true, text: strings.refused(typeof writeError === 'object' ? writeError[language] : writeError) }
  if (Object.keys(errors).length > 0) return { isError: true, text: strings.rejected }
  if (!editor.isSaved) return undefined
  if (reloadError) return { isError: true, text: strings.notReloaded(reloadError) }
  const isError = fields.some((field) => field.validationError ?? field.warning)
  return { isError, text: isError ? strings.savedWithWarning : strings.saved }
}

/** Every key of the plugin's schema: the common ones first, the advanced ones collapsed. */
export function SettingsForm({
  fields,
  editor,
  language,
  isReadOnly,
}: {
  fields: FormField[]
  editor: SettingsEditor
  language: Language
  isReadOnly: boolean
}) {
  const strings = STRINGS[language]
  const id = useId()
  const footer = useRef<HTMLDivElement>(null)
  const commonFields = fields.filter((field) => field.common)
  const advancedFields = fields.filter((field) => !field.common)
  const [isExpanded, setIsExpanded] = useState(() =>
    advancedFields.some((field) => field.validationError ?? field.warning ?? editor.drafts[field.key]),
  )
  const [rejectedFields, setRejectedFields] = useState<FormField[]>([])
  useEffect(() => {
    const control = rejectedFields[0] && document.getElementById(id + rejectedFields[0].key)
    control?.focus()
    scrollAboveFooter(control ?? null, footer.current)
  }, [id, rejectedFields])
  // The footer becomes sticky at the first edit, and may then cover the control in use.
  useEffect(() => {
    if (editor.isDirty) scrollAboveFooter(document.activeElement, footer.current)
  }, [editor.isDirty])
  // Not for a pointer: scrolling between its press and release would cancel the click.
  const onFocus = ({ target }: FocusEvent) =>
    target.matches(':focus-visible') && scrollAboveFooter(target, footer.current)

  async function onSubmit(event: FormEvent): Promise<void> {
    event.preventDefault()
    const rejectedKeys = await editor.saveDrafts()
    if (advancedFields.some(({ key }) => rejectedKeys.includes(key))) setIsExpanded(true)
    setRejectedFields([...commonFields, ...advancedFields].filter(({ key }) => rejectedKeys.includes(key)))
  }

  const renderField = (field: FormField) => (
    <SettingField key={field.key} id={id + field.key} field={field} editor={editor} language={language} />
  )
  const status = formatSaveStatus(editor, fields, language)
  const isDisabled = !editor.isDirty || Boolean(editor.isSaving)
  return (
    <form onSubmit={onSubmit} onFocus={onFocus}>
      <fieldset disabled={isReadOnly}>{commonFields.map(renderField)}</fieldset>
      <button
        type="button"
        className="bridle-more"
        aria-expanded={isExpanded}
        onClick={() => setIsExpanded(!isExpanded)}
      >
        {strings.more(advancedFields.length)}
        <Chevron />
      </button>
      {isExpanded && <fieldset disabled={isReadOnly}>{advancedFields.map(renderField)}</fieldset>}
      <div ref={footer} className="bridle-footer" data-busy={editor.isDirty || status !== undefined}>
        <p role="status" className={status?.isError ? 'bridle-error' : 'bridle-hint'}>
          {status?.text}
        </p>
        <div className="bridle-footer-buttons">
          <Button isDisabled={isDisabled} onClick={editor.discardDrafts}>
            {strings.discard}
          </Button>
          <Button isDisabled={isDisabled} isSubmit>
            {editor.isSaving ? strings.saving : strings.save}
          </Button>
        </div>
      </div>
    </form>
  )
}
