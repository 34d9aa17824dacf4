import { AsyncLocalStorage } from 'node:async_hooks'
import { isRecord } from '../utils/index.ts'

const requestStorage = new AsyncLocalStorage<{ locale?: string }>()

/** The locale of the tab whose RPC request is being handled, if any. */
export const getRequestLocale = (): string | undefined => requestStorage.getStore()?.locale

/** Calls `handler` with `payload` less its `pageLocale`, which `getRequestLocale` returns until `handler` settles. */
export async function runWithRequestLocale(payload: unknown, handler: (payload: unknown) => unknown): Promise<unknown> {
  if (!isRecord(payload) || typeof payload.pageLocale !== 'string') return handler(payload)
  const { pageLocale, ...endpointPayload } = payload
  const store: { locale?: string } = { locale: pageLocale }
  try {
    return await requestStorage.run(store, handler, endpointPayload)
  } finally {
    // A timer that `handler` started inherits the store.
    delete store.locale
  }
}
