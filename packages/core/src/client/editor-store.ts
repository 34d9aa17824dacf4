import { catchErrors } from '../host/catch-errors.ts'
import type { SaveResult } from '../host/form.ts'
import type { Drafts } from './drafts.ts'

export interface EditorState {
  drafts: Drafts
  isSaving?: boolean
  /** The last save's result. */
  result?: SaveResult
  /** Why the last save has no response. It may or may not have been stored. */
  transportError?: string
  isSaved?: boolean
}

export interface EditorStore {
  getState(): EditorState
  setState(state: EditorState): void
  subscribe(listener: () => void): () => void
}

export const hasDrafts = ({ drafts }: EditorState) => Object.values(drafts).some(Boolean)

// `sessionStorage` throws if the browser blocks it or it is full. The drafts then last until the tab reloads.
const logStorageError = (error: unknown) => console.warn('[dsh-bridle] sessionStorage:', error)

function loadDrafts(key: string): Drafts {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? '{}') as Drafts
  } catch (error) {
    logStorageError(error)
    return {}
  }
}

const storeDrafts = catchErrors((key: string, drafts: Drafts) => {
  const entries = Object.entries(drafts).filter(([, draft]) => !draft?.isSecret)
  sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(entries)))
}, logStorageError)

function createEditorStore(key: string): EditorStore {
  let state: EditorState = { drafts: loadDrafts(key) }
  const listeners = new Set<() => void>()
  return {
    getState: () => state,
    setState(nextState) {
      state = nextState
      void storeDrafts(key, state.drafts)
      for (const listener of listeners) listener()
    },
    subscribe(listener) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}

/**
 * The store is a property of `globalThis`, because DSH unmounts a card on navigation, and 0.2 replaces client modules
 * after a restart. Drafts other than secrets are also in `sessionStorage`, so they survive a reload of the tab.
 */
export function getEditorStore(pluginId: string): EditorStore {
  const stores = globalThis as unknown as Record<symbol, EditorStore | undefined>
  const key = `dsh-bridle.editor.${pluginId}`
  return (stores[Symbol.for(key)] ??= createEditorStore(key))
}
