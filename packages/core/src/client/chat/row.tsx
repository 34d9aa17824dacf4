import { Fragment, useSyncExternalStore } from 'react'
import type { BackupEndpoints } from '../../host/backup-endpoints.ts'
import type { ChatItem } from '../../host/chat-endpoint.ts'
import type { Language, Localized } from '../../settings/language.ts'
import { BackupActions } from '../backup-actions.tsx'
import type { RpcClient } from '../rpc-client.ts'
import type { ChatSnapshot, SelectorHook } from './dsh.ts'
import type { ChatStore } from './store.ts'

export interface TurnRowProps {
  title: Localized
  pageLanguage: Language
  turn: number
  store: ChatStore
  useChat: SelectorHook<ChatSnapshot>
  /** The command whose replies the row repeats, where DSH folds them with the turn. */
  commandName?: string | undefined
  backupClient: RpcClient<BackupEndpoints>
}

/** Selectors run at each streamed chunk. DSH retains a turn's key array until the turn's nodes change. */
const selectedKeysCache = new WeakMap<readonly string[], string[]>()

/** The keys of the turn's command and error nodes. */
function selectNodeKeys({ locations, nodes }: ChatSnapshot, turn: number): string[] {
  const keys = locations.getTurn(turn)
  const selectedKeys =
    selectedKeysCache.get(keys) ?? keys.filter((key) => ['command', 'turn-error'].includes(nodes.get(key)?.kind ?? ''))
  selectedKeysCache.set(keys, selectedKeys)
  return selectedKeys
}

/** The turn's visible error message and its command replies, as JSON, so that DSH compares them by value. */
function selectTurnContent(snapshot: ChatSnapshot, turn: number, commandName: string | undefined): string {
  let errorMessage = ''
  const replies: ChatItem[] = []
  for (const key of selectNodeKeys(snapshot, turn)) {
    const node = snapshot.nodes.get(key)
    if (node?.visibility !== 'visible') continue
    const { message = '', name, args, outcome } = node.data
    errorMessage += message
    if (!commandName || name !== commandName || !outcome?.text) continue
    const code = `/${name}${args ?? ''}`.trim()
    const [firstLine, ...otherLines] = outcome.text.split('\n')
    const tone = outcome.kind === 'error' ? 'bad' : 'neutral'
    replies.push({
      id: key,
      turn,
      tone,
      code,
      text: `\`${code}\` ${firstLine}`,
      quotation: otherLines.join('\n').trim(),
    })
  }
  return JSON.stringify({ errorMessage, replies })
}

function ItemText({ item: { reason, text, code }, errorMessage }: { item: ChatItem; errorMessage: string }) {
  const line = reason && !errorMessage.includes(reason) ? `${reason}${reason.endsWith('。') ? '' : ' '}${text}` : text
  return (
    <p>
      {(code ? line.split(`\`${code}\``) : [line]).map((part, index) => (
        <Fragment key={index}>
          {index > 0 && <code>{code}</code>}
          {part}
        </Fragment>
      ))}
    </p>
  )
}

/** What one plugin did in one turn; nothing if it did not act. */
export function TurnRow({ title, pageLanguage, turn, store, useChat, commandName, backupClient }: TurnRowProps) {
  const turnItems = useSyncExternalStore(store.subscribe, () => store.getTurnItems(turn))
  const { errorMessage, replies } = JSON.parse(
    useChat((snapshot) => selectTurnContent(snapshot, turn, commandName)),
  ) as {
    errorMessage: string
    replies: ChatItem[]
  }
  const items = [...(turnItems?.items ?? []), ...replies]
  if (items.length === 0) return null

  const language = turnItems?.language ?? pageLanguage
  const sendRequest: typeof backupClient.sendRequest = (name, ...payload) =>
    backupClient.sendRequest(name, ...payload).finally(() => store.requestRefresh())
  return (
    <div className="bridle bridle-chat" role="note" aria-label={title[language]}>
      <span className="bridle-chat-title">{title[language]}</span>
      <ul>
        {items.map((item) => (
          <li key={item.id} data-tone={item.tone}>
            <ItemText item={item} errorMessage={errorMessage} />
            {item.backup && <BackupActions {...item.backup} language={language} sendRequest={sendRequest} />}
            {item.quotation && <blockquote tabIndex={0}>{item.quotation}</blockquote>}
          </li>
        ))}
      </ul>
    </div>
  )
}
