import { useEffect, useSyncExternalStore } from 'react'
import type { CommonEndpoints } from '../host/endpoints.ts'
import type { FieldEdit, FormField, SaveResult, SettingsFormData } from '../host/form.ts'
import { getErrorMessage } from '../utils/index.ts'
import { createEdit, type Draft, rebaseDrafts } from './drafts.ts'
import { type EditorState, type EditorStore, hasDrafts } from './editor-store.ts'
import { PluginAbsentError, type RpcClient } from './rpc-client.ts'
import type { PolledEndpoint } from './use-polled-endpoint.ts'

const SAVE_TIMEOUT_MS = 20_000

export interface SettingsEditor extends EditorState {
  isDirty: boolean
  /** Also removes the field's entry from `result.errors`. */
  setDraft(field: FormField, draft: Draft | undefined): void
  discardDrafts(): void
  /** Resolves to the rejected keys. */
  saveDrafts(): Promise<string[]>
}

function withTimeout<T>(promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`timed out after ${SAVE_TIMEOUT_MS} ms`)), SAVE_TIMEOUT_MS)
    void promise.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

/** A save is idempotent, so a request that fails is sent once more. */
async function sendEdits(
  client: RpcClient<CommonEndpoints>,
  edits: Record<string, FieldEdit>,
): Promise<Pick<EditorState, 'result' | 'transportError'>> {
  const errors: unknown[] = []
  while (errors.length < 2) {
    try {
      return { result: await withTimeout<SaveResult>(client.sendRequest('save', edits)) }
    } catch (error) {
      errors.push(error)
    }
  }
  const message = getErrorMessage(errors[0])
  return errors.every((error) => error instanceof PluginAbsentError)
    ? { result: { errors: {}, writeError: message } }
    : { transportError: message }
}

/** The unsaved edits of one form. They are retained until they are saved or discarded. */
export function useEditor(
  store: EditorStore,
  client: RpcClient<CommonEndpoints>,
  form: PolledEndpoint<SettingsFormData>,
): SettingsEditor {
  const state = useSyncExternalStore(store.subscribe, store.getState)
  // A save's confirmation is outdated when the card is next mounted.
  useEffect(() => () => store.setState({ ...store.getState(), isSaved: false }), [store])

  function setDraft({ key }: FormField, draft: Draft | undefined): void {
    const { drafts, isSaving, result } = store.getState()
    const errors = Object.entries(result?.errors ?? {}).filter(([errorKey]) => errorKey !== key)
    store.setState({ drafts: { ...drafts, [key]: draft }, isSaving, result: { errors: Object.fromEntries(errors) } })
  }

  async function saveDrafts(): Promise<string[]> {
    const { drafts: sentDrafts, isSaving } = store.getState()
    if (!hasDrafts(store.getState()) || isSaving) return []
    store.setState({ drafts: sentDrafts, isSaving: true })
    const fields = form.response?.fields ?? []
    const edits = fields.flatMap((field) => {
      const draft = sentDrafts[field.key]
      return draft ? [[field.key, createEdit(field, draft)] as const] : []
    })
    const { result, transportError } = await sendEdits(client, Object.fromEntries(edits))
    const savedForm = result && (await withTimeout(form.refresh()).catch(() => undefined))
    const errors = result?.errors ?? {}
    const isStored = result !== undefined && Object.keys(errors).length === 0 && result.writeError === undefined
    const savedFields = isStored ? (savedForm?.fields ?? fields) : undefined
    const drafts = rebaseDrafts(store.getState().drafts, { sentDrafts, errors, savedFields })
    store.setState({ drafts, result, transportError, isSaved: isStored && !hasDrafts({ drafts }) })
    return Object.keys(errors)
  }

  const discardDrafts = () => store.setState({ drafts: {} })
  return { ...state, isDirty: hasDrafts(state), setDraft, discardDrafts, saveDrafts }
}
