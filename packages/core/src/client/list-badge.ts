// DSH 0.2's list of plugins has no slot, and it loads no client for a disabled plugin. So one running client appends
// the badges of all dsh-bridle plugins to DSH's DOM.
import type { CommonEndpoints } from '../host/endpoints.ts'
import type { Language } from '../settings/language.ts'
import { getEditorStore, hasDrafts } from './editor-store.ts'
import { PluginAbsentError, type RpcClient } from './rpc-client.ts'
import { STRINGS } from './strings.ts'
import { LIST_BADGE_STYLE } from './style.ts'

const POLL_INTERVAL_MS = 1000
const PACKAGE_SCOPE = '@dsh-bridle/'
const BADGE_CLASS = 'bridle-list-badge'
/** A list item, or a plugin's page without a settings card. */
const ITEM_SELECTOR = `[data-plugin-package^="${PACKAGE_SCOPE}"], [data-plugin-detail^="${PACKAGE_SCOPE}"]:not(:has(.bridle))`
/** The key on `globalThis` of the client that polls. */
const OWNER_KEY = Symbol.for('dsh-bridle.list-badges')

function renderBadge(item: HTMLElement, text: string, isError: boolean): void {
  const badge = item.querySelector<HTMLElement>(`.${BADGE_CLASS}`) ?? document.createElement('span')
  if (!text) return badge.remove()
  Object.assign(badge, { className: BADGE_CLASS, textContent: text })
  badge.style.cssText = `${LIST_BADGE_STYLE}; color: var(--dsw-alias-${isError ? 'state-error-primary' : 'label-secondary'})`
  const title = item.querySelector(item.dataset.pluginPackage ? 'button' : 'h1, h2, h3')
  if (!badge.isConnected) title?.parentElement?.append(badge)
}

/** Marks each plugin that needs attention, has drafts or is not running. Returns a function that stops polling. */
export function watchPluginList(
  getClient: (pluginId: string) => RpcClient<CommonEndpoints>,
  getLanguage: () => Language,
) {
  const globals = globalThis as unknown as Record<symbol, unknown>
  const absentPluginIds = new Set<string>()
  let isPending = false

  async function updateBadge(item: HTMLElement): Promise<void> {
    const pluginId = String(item.dataset.pluginPackage ?? item.dataset.pluginDetail).slice(PACKAGE_SCOPE.length)
    const wasAbsent = absentPluginIds.delete(pluginId)
    const form = await getClient(pluginId)
      .sendRequest('settings')
      .catch((error: unknown) => {
        if (error instanceof PluginAbsentError) absentPluginIds.add(pluginId)
      })
    const strings = STRINGS[!form || form.language === 'auto' ? getLanguage() : form.language]
    // A plugin is also absent for a moment at each config reload.
    if (wasAbsent && absentPluginIds.has(pluginId)) return renderBadge(item, strings.disabled, false)
    const labels = [
      form?.needsAttention && strings.needsAttention,
      hasDrafts(getEditorStore(pluginId).getState()) && strings.unsaved,
    ]
    renderBadge(
      item,
      item.dataset.pluginPackage ? labels.filter(Boolean).join(' · ') : '',
      Boolean(form?.needsAttention),
    )
  }

  async function updateBadges(): Promise<void> {
    if ((globals[OWNER_KEY] ??= getClient) !== getClient || document.hidden || isPending) return
    for (const badge of document.querySelectorAll(`[data-plugin-detail]:has(.bridle) .${BADGE_CLASS}`)) badge.remove()
    isPending = true
    await Promise.allSettled([...document.querySelectorAll<HTMLElement>(ITEM_SELECTOR)].map(updateBadge))
    isPending = false
  }

  const timer = setInterval(() => void updateBadges(), POLL_INTERVAL_MS)
  return () => {
    clearInterval(timer)
    if (globals[OWNER_KEY] === getClient) globals[OWNER_KEY] = undefined
  }
}
