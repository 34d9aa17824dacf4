import type { FunctionComponent } from 'react'
import type { BackupEndpoints } from '../../host/backup-endpoints.ts'
import type { ChatEndpoints } from '../../host/chat-endpoint.ts'
import type { EndpointSchemas } from '../../host/endpoints.ts'
import type { Language, Localized } from '../../settings/language.ts'
import { BoundedMap } from '../../utils/index.ts'
import type { Context, SlotOptions } from '../dsh.ts'
import type { RpcClient } from '../rpc-client.ts'
import { STYLE } from '../style.ts'
import type { ChatNode, ChatSnapshot, NodeLocation, NodeRegistry, SelectorHook } from './dsh.ts'
import { defineCommandNode, defineTurnNode } from './nodes.ts'
import { TurnRow, type TurnRowProps } from './row.tsx'
import { ChatStore } from './store.ts'
import { CHAT_STYLE } from './style.ts'

const MAX_STORE_COUNT = 20

interface ChatDefinition {
  id: string
  commandName: string
  priority: number
  locales: Localized<{ meta: { title: string } }>
}

interface ChatSlotProps {
  getClient<E extends EndpointSchemas>(pluginId: string): RpcClient<E>
  pageLanguage: Language
  dshProps: Record<string, unknown>
}

interface ChatRegistrar {
  client: RpcClient<ChatEndpoints>
  registerSlot(slot: { options: SlotOptions; Component: FunctionComponent<ChatSlotProps> }): void
  withServices(names: string[], callback: (ctx: Context) => void): void
}

/** Shows the plugin's row under each turn in which it acted, and its command's replies on the New Session page. */
export function registerChat(ctx: Context, definition: ChatDefinition, registrar: ChatRegistrar): void {
  const { id, commandName, priority, locales } = definition
  const { client, registerSlot, withServices } = registrar
  const title = { en: locales.en.meta.title, zh: locales.zh.meta.title }
  const commandKind = `dsh-bridle-${id}-command`
  const turnKind = `dsh-bridle-${id}-turn`
  const stores = new BoundedMap<ChatStore, string>(MAX_STORE_COUNT)

  function renderRow(
    { getClient, pageLanguage, dshProps }: ChatSlotProps,
    turn: NodeLocation['turn'],
    hostProps: Pick<TurnRowProps, 'useChat' | 'commandName'>,
  ) {
    const { sessionId } = dshProps
    if (!turn || typeof sessionId !== 'string') return null
    const storeKey = `${pageLanguage} ${sessionId}`
    const store = stores.get(storeKey) ?? new ChatStore(client, sessionId, pageLanguage)
    stores.set(storeKey, store)
    const backupClient = getClient<BackupEndpoints>('block-placeholder-edits')
    return <TurnRow {...{ title, pageLanguage, store, backupClient }} turn={turn.turn} {...hostProps} />
  }

  ctx.effect(() => {
    const style = Object.assign(document.createElement('style'), { textContent: STYLE + CHAT_STYLE })
    document.head.append(style)
    return () => style.remove()
  })
  registerSlot({ options: { name: 'conversation.chat.node', key: commandKind }, Component: () => null })

  // DSH 0.2
  withServices(['uiConversation'], (serviceContext) => {
    const registry = serviceContext.get<{ events: NodeRegistry }>('uiConversation')?.events
    registry?.register(defineCommandNode(commandKind, commandName))
    registerSlot({
      options: { name: 'conversation.chat.turnTail', id: `dsh-bridle-${id}`, order: priority - 10 },
      Component: (props) =>
        renderRow(props, props.dshProps.turn as NodeLocation['turn'], {
          useChat: props.dshProps.useChat as SelectorHook<ChatSnapshot>,
          commandName,
        }),
    })
  })

  // DSH 0.1, whose `turnTail` slot renders a single entry: a row there would displace DSH's list of produced files.
  withServices(['conversationEvents'], (serviceContext) => {
    const registry = serviceContext.get<NodeRegistry>('conversationEvents')
    registry?.register(defineCommandNode(commandKind, commandName))
    registry?.register(defineTurnNode(turnKind))
    registerSlot({
      options: { name: 'conversation.chat.node', key: turnKind },
      Component(props) {
        const useSession = props.dshProps.useSession as SelectorHook<{ chat: ChatSnapshot }>
        return renderRow(props, (props.dshProps.node as ChatNode).location.turn, {
          useChat: (select) => useSession(({ chat }) => select(chat)),
        })
      },
    })
  })
}
