import { type ComponentType, useState } from 'react'
import type { CommonEndpoints, EndpointResponse, EndpointSchema, EndpointSchemas } from '../host/endpoints.ts'
import type { Language, Localized } from '../settings/language.ts'
import { Chevron } from './components.tsx'
import { getEditorStore } from './editor-store.ts'
import { SettingsForm } from './form.tsx'
import type { RpcClient } from './rpc-client.ts'
import { STRINGS } from './strings.ts'
import { STYLE } from './style.ts'
import { useEditor } from './use-editor.ts'
import { usePolledEndpoint } from './use-polled-endpoint.ts'

/** A plugin's own endpoints. The settings card polls `status`, with no payload. */
export type CardEndpoints = EndpointSchemas & { status: EndpointSchema }

export interface PanelProps<E extends CardEndpoints> {
  status: EndpointResponse<E['status']>
  language: Language
  /** Calls an endpoint, then refreshes `status`. */
  runAction: RpcClient<E>['sendRequest']
}

export interface CardDefinition<E extends CardEndpoints> {
  id: string
  title: Localized
  summary: Localized
  /** The plugin's own content, above the settings form. */
  Panel: ComponentType<PanelProps<E>>
}

interface SettingsCardProps<E extends CardEndpoints> {
  definition: CardDefinition<E>
  client: RpcClient<E>
  pageLanguage: Language
}

function useSettings<E extends CardEndpoints>({ definition, client, pageLanguage }: SettingsCardProps<E>) {
  // `Host` serves the common endpoints beside `E`.
  const commonClient = client as unknown as RpcClient<CommonEndpoints>
  const form = usePolledEndpoint(commonClient, 'settings', true)
  const languageSetting = form.response?.language ?? 'auto'
  const language = languageSetting === 'auto' ? pageLanguage : languageSetting
  return { form, editor: useEditor(getEditorStore(definition.id), commonClient, form), language }
}

function CardBody<E extends CardEndpoints>(props: SettingsCardProps<E> & ReturnType<typeof useSettings>) {
  const { definition, client, form, editor, language } = props
  const strings = STRINGS[language]
  const status = usePolledEndpoint(client as unknown as RpcClient<CardEndpoints>, 'status', true)
  const errorMessage = form.errorMessage ?? status.errorMessage
  const readOnlyReason = form.response?.readOnlyReason
  const runAction: PanelProps<E>['runAction'] = (name, ...payload) =>
    client.sendRequest(name, ...payload).finally(status.refresh)
  return (
    <>
      <div role="alert" className="bridle-diagnostics">
        {errorMessage !== undefined && <p>{form.isAbsent ? strings.absent : strings.unreachable(errorMessage)}</p>}
        {readOnlyReason && <p>{strings.readOnly(readOnlyReason[language])}</p>}
        {form.response?.diagnostics.map((diagnostic, index) => (
          <p key={index}>{diagnostic[language]}</p>
        ))}
      </div>
      {status.response !== undefined && !form.isAbsent && (
        <definition.Panel
          status={status.response as PanelProps<E>['status']}
          language={language}
          runAction={runAction}
        />
      )}
      {form.response ? (
        <SettingsForm
          fields={form.response.fields}
          editor={editor}
          language={language}
          isReadOnly={Boolean(readOnlyReason)}
        />
      ) : (
        !form.isAbsent && <p className="bridle-section bridle-hint">{strings.loading}</p>
      )}
    </>
  )
}

// DSH assigns a style element without `data-plugin` to the next plugin that loads, and may remove it with that plugin.
const styleElement = <style data-plugin="dsh-bridle">{STYLE}</style>

/** DSH 0.1 lists collapsible cards, each of which renders its own frame. */
export function CollapsibleCard<E extends CardEndpoints>(props: SettingsCardProps<E>) {
  const [isOpen, setIsOpen] = useState(false)
  const settings = useSettings(props)
  const { form, editor, language } = settings
  const strings = STRINGS[language]
  return (
    <li className="bridle bridle-card" lang={language} data-open={isOpen}>
      {styleElement}
      <button type="button" className="bridle-header" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        <span className="bridle-heading">
          <strong>{props.definition.title[language]}</strong>
          <span>{props.definition.summary[language]}</span>
        </span>
        {(form.isAbsent || form.response?.needsAttention) && (
          <span className="bridle-badge bridle-error">
            {form.isAbsent ? strings.notRunning : strings.needsAttention}
          </span>
        )}
        {editor.isDirty && <span className="bridle-badge">{strings.unsaved}</span>}
        <Chevron />
      </button>
      {isOpen && (
        <div className="bridle-body">
          <CardBody {...props} {...settings} />
        </div>
      )}
    </li>
  )
}

/** DSH 0.2 gives each plugin a page, and renders its title. */
export function SettingsPage<E extends CardEndpoints>(props: SettingsCardProps<E>) {
  const settings = useSettings(props)
  return (
    <div className="bridle bridle-page" lang={settings.language}>
      {styleElement}
      <CardBody {...props} {...settings} />
    </div>
  )
}
