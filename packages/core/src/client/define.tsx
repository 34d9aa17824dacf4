import { type ComponentType, useEffect, useSyncExternalStore } from 'react'
import { catchErrors } from '../host/catch-errors.ts'
import type { CommonEndpoints, EndpointSchemas } from '../host/endpoints.ts'
import { getLocaleLanguage, type Language } from '../settings/language.ts'
import { type CardDefinition, type CardEndpoints, CollapsibleCard, SettingsPage } from './card.tsx'
import { registerChat } from './chat/register.tsx'
import type { ClientConnection, Context, LocaleService, SlotOptions, SlotService } from './dsh.ts'
import { openConversation } from './navigation.ts'
import { watchPluginList } from './list-badge.ts'
import { watchLocale } from './locale-reporter.ts'
import { watchPresence } from './presence.ts'
import { createRpcClient, type RpcClient } from './rpc-client.ts'
import type { ViewTracker } from './view-tracker.ts'

export interface SlotProps<E extends EndpointSchemas> {
  /** Calls this plugin's endpoints. */
  client: RpcClient<E>
  /** Returns the client for the plugin `pluginId`; the same object at each call, so it can be a hook's dependency. */
  getClient<Other extends EndpointSchemas>(pluginId: string): RpcClient<Other>
  pageLanguage: Language
  /** Displays the conversation `id`. Returns false if it is archived or not in DSH's list. */
  openConversation(id: string): boolean
  /** The props that DSH passes to components in this slot. */
  dshProps: Record<string, unknown>
}

/** A component in one of DSH's slots. On a DSH version without that slot it is never rendered. */
export interface SlotDefinition<E extends EndpointSchemas> {
  options: SlotOptions
  Component: ComponentType<SlotProps<E>>
}

export interface ClientDefinition<E extends CardEndpoints> extends Pick<CardDefinition<E>, 'Panel'> {
  /** The plugin's row id. */
  id: string
  /** The package's `locale/*.json` files. DSH 0.2 reads them itself; on 0.1 the card renders them. */
  locales: Record<Language, { meta: { title: string; description: string } }>
  /** The settings card's position after DSH's own cards, from 1. Cards of equal priority have no stable order. */
  priority: number
  /** Whether to report the page's visibility and displayed conversation to the `presence` endpoint. */
  reportsPresence?: boolean
  /** The name of the plugin's slash command. */
  commandName: string
  /** A stylesheet for DSH's own elements, which applies while the plugin is loaded. */
  pageStyle?: string
  /** Components besides the settings card. */
  slots?: SlotDefinition<E>[]
}

function createSettingsSlots<E extends CardEndpoints>(definition: ClientDefinition<E>): SlotDefinition<E>[] {
  const { id, priority, Panel, locales } = definition
  const card: CardDefinition<E> = {
    id,
    title: { en: locales.en.meta.title, zh: locales.zh.meta.title },
    summary: { en: locales.en.meta.description, zh: locales.zh.meta.description },
    Panel,
  }
  return [
    { name: 'settings.plugin.item', key: id, Frame: CollapsibleCard }, // DSH 0.1
    { name: 'plugins.bundle.config', key: `@dsh-bridle/${id}`, Frame: SettingsPage }, // DSH 0.2
  ].map(({ name, key, Frame }) => ({
    options: { name, key, priority },
    Component: (props: SlotProps<E>) => <Frame {...props} definition={card} />,
  }))
}

/** An empty component in the conversation's header, which is mounted exactly while that conversation is displayed. */
function createViewSlot<E extends EndpointSchemas>(id: string, viewTracker: ViewTracker): SlotDefinition<E> {
  function ViewReporter({ dshProps: { sessionId } }: SlotProps<E>) {
    useEffect(() => (typeof sessionId === 'string' ? viewTracker.showConversation(sessionId) : undefined), [sessionId])
    return null
  }
  return { options: { name: 'conversation.session.header.utilities', id: `${id}-view` }, Component: ViewReporter }
}

/**
 * Defines a plugin's client, which runs in DSH's page. DSH replaces the whole page with an error if one client throws
 * or requires a missing service, so this one declares no `inject` and catches its errors.
 */
export function defineClient<E extends CardEndpoints>(definition: ClientDefinition<E>) {
  const { id } = definition
  const logError = (error: unknown) => console.warn(`[${id}]`, error)
  const withServices = (ctx: Context, names: string[], callback: (ctx: Context) => void) =>
    ctx.inject(names, (serviceContext) => void catchErrors(callback, logError)(serviceContext))

  function connectClient(ctx: Context): void {
    const locale = ctx.get<LocaleService>('locale') as LocaleService
    const subscribeToLocale = (onChange: () => void) => locale.subscribe(onChange)
    const getActiveLocale = () => locale.getSnapshot().active

    const clients = new Map<string, unknown>()
    function getClient<Other extends EndpointSchemas>(pluginId: string): RpcClient<Other> {
      if (!clients.has(pluginId))
        clients.set(
          pluginId,
          createRpcClient(pluginId, ctx.get<ClientConnection>('connection') as ClientConnection, getActiveLocale),
        )
      return clients.get(pluginId) as RpcClient<Other>
    }
    const commonClient = getClient<CommonEndpoints>(id)

    const localeReporter = watchLocale(
      getActiveLocale,
      catchErrors((report) => commonClient.sendBeacon('hello', report), logError),
    )
    ctx.effect(() => localeReporter.stopWatching)
    ctx.on('locale/change', () => localeReporter.sendReport('load'))
    // The page outlives a restart of DSH, which loses the earlier reports.
    ctx.on('connection/reset', () => localeReporter.sendReport('load'))
    ctx.effect(() => watchPluginList(getClient, () => getLocaleLanguage(getActiveLocale())))

    if (definition.pageStyle) {
      const element = Object.assign(document.createElement('style'), { textContent: definition.pageStyle })
      element.dataset.plugin = 'dsh-bridle'
      document.head.append(element)
      ctx.effect(() => () => element.remove())
    }

    const slotDefinitions = [...createSettingsSlots(definition), ...(definition.slots ?? [])]
    if (definition.reportsPresence) {
      const presence = watchPresence(catchErrors((report) => commonClient.sendBeacon('presence', report), logError))
      ctx.effect(() => presence.stopWatching)
      ctx.on('connection/reset', presence.sendReport)
      slotDefinitions.push(createViewSlot(id, presence.viewTracker))
    }

    function registerSlot({ options, Component }: SlotDefinition<E>): void {
      const SlotContent = (dshProps: Record<string, unknown>) => {
        const pageLanguage = getLocaleLanguage(useSyncExternalStore(subscribeToLocale, getActiveLocale))
        return (
          <Component
            client={getClient<E>(id)}
            getClient={getClient}
            pageLanguage={pageLanguage}
            openConversation={(sessionId) => openConversation(ctx, sessionId)}
            dshProps={dshProps}
          />
        )
      }
      withServices(ctx, ['slots'], (slotContext) => {
        const slots = slotContext.get<SlotService>('slots') as SlotService
        slots.inject(options.name, () => slots.register(options, SlotContent))
      })
    }
    slotDefinitions.forEach(registerSlot)
    registerChat(ctx, definition, {
      client: getClient(id),
      registerSlot,
      withServices: (names, callback) => withServices(ctx, names, callback),
    })
  }

  const startClient = (ctx: Context) => withServices(ctx, ['connection', 'locale'], connectClient)
  return { apply: (ctx: Context) => void catchErrors(startClient, logError)(ctx) }
}
