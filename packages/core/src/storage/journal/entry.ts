import { randomUUID } from 'node:crypto'
import { isRecord, truncateText } from '../../utils/index.ts'
import { MASK, maskSecrets } from '../secrets/mask.ts'
import { isSecretName } from '../secrets/names.ts'

/** Changes only if a reader of this version would misread an entry. New kinds and properties do not change it. */
const FORMAT_VERSION = 1

const MAX_STRING_LENGTH = 1024
const MAX_FIELD_DEPTH = 6
const MAX_ITEM_COUNT = 100
/** Approximate limit on the serialized length of one entry's `fields`. */
const MAX_FIELDS_LENGTH = 16_384

export interface JournalEntry {
  version: number
  id: string
  /** Unix time in milliseconds. */
  timestamp: number
  plugin: string
  kind: string
  rule?: string | undefined
  workspace?: string | undefined
  /** The top-level session's id. */
  conversation?: string | undefined
  /** The turn number in `conversation`. */
  turn?: number | undefined
  isSubagent?: boolean | undefined
  /** JSON data, never formatted sentences. Its schema belongs to `plugin` and `kind`. */
  fields: Record<string, unknown>
}

export type NewJournalEntry = Omit<JournalEntry, 'version' | 'id' | 'timestamp'>

export interface JournalQuery {
  plugin?: string | undefined
  kinds?: readonly string[] | undefined
  conversation?: string | undefined
  workspace?: string | undefined
  /** The earliest `timestamp`, inclusive. */
  since?: number | undefined
  limit?: number | undefined
}

/** Masks first: truncation could leave a prefix of a secret that no pattern matches. */
const sanitizeText = (text: string) => truncateText(maskSecrets(text), MAX_STRING_LENGTH)

/** Copies `root` with its strings masked and truncated, omitting whatever exceeds the limits. */
function sanitizeValue(root: unknown): unknown {
  let remainingLength = MAX_FIELDS_LENGTH
  function copyValue(value: unknown, name: string, depth: number): unknown {
    if (typeof value === 'string') {
      const text = value !== '' && isSecretName(name) ? MASK : sanitizeText(value)
      remainingLength -= text.length
      return text
    }
    if (typeof value === 'bigint') return String(value)
    if (typeof value === 'function') return undefined
    if (typeof value !== 'object' || value === null) return value
    if (depth > MAX_FIELD_DEPTH) return null
    const isArray = Array.isArray(value)
    const properties: [string, unknown][] = []
    for (const [key, item] of Object.entries(value).slice(0, MAX_ITEM_COUNT)) {
      if (remainingLength <= 0) break
      const storedKey = sanitizeText(key)
      remainingLength -= storedKey.length + 8
      properties.push([storedKey, copyValue(item, isArray ? name : storedKey, depth + 1)])
    }
    return isArray ? properties.map(([, item]) => item) : Object.fromEntries(properties)
  }
  return copyValue(root, '', 1)
}

export function serializeEntry({ fields, ...envelope }: NewJournalEntry, timestamp: number): string {
  return JSON.stringify({
    version: FORMAT_VERSION,
    id: randomUUID(),
    timestamp,
    ...(sanitizeValue(envelope) as object),
    fields: sanitizeValue(fields),
  })
}

const OPTIONAL_PROPERTY_TYPES = Object.entries({
  rule: 'string',
  workspace: 'string',
  conversation: 'string',
  turn: 'number',
  isSubagent: 'boolean',
})

/** Validates in place, because a schema library's copy of each entry would dominate the first read. */
function isJournalEntry(value: unknown): value is JournalEntry {
  return (
    isRecord(value) &&
    value.version === FORMAT_VERSION &&
    typeof value.id === 'string' &&
    typeof value.timestamp === 'number' &&
    typeof value.plugin === 'string' &&
    typeof value.kind === 'string' &&
    isRecord(value.fields) &&
    OPTIONAL_PROPERTY_TYPES.every(([key, type]) => value[key] === undefined || typeof value[key] === type)
  )
}

/** Returns `undefined` if `line` is blank, torn, invalid or of another format version. */
export function parseEntry(line: string): JournalEntry | undefined {
  // `trim` also removes a BOM.
  const json = line.trim()
  if (!json.endsWith('}')) return undefined
  try {
    const value: unknown = JSON.parse(json)
    return isJournalEntry(value) ? value : undefined
  } catch {
    return undefined
  }
}

function createPropertyPattern(key: string, values: readonly string[]): RegExp {
  const sources = values.map((value) => RegExp.escape(Buffer.from(JSON.stringify(value)).toString('latin1')))
  return new RegExp(`"${key}": ?(?:${sources.join('|')})`, 'g')
}

/** Matches each stored line, read as Latin-1, that can satisfy `query`. Searching is much faster than parsing. */
export function createLinePattern({ conversation, plugin, kinds }: JournalQuery): RegExp | undefined {
  if (conversation !== undefined) return createPropertyPattern('conversation', [sanitizeText(conversation)])
  if (plugin !== undefined) return createPropertyPattern('plugin', [plugin])
  return kinds && createPropertyPattern('kind', kinds)
}

export function createEntryFilter(query: JournalQuery): (entry: JournalEntry) => boolean {
  const { plugin, kinds, since = -Infinity } = query
  // Stored values are sanitized, so the query's values must be too.
  const conversation = query.conversation && sanitizeText(query.conversation)
  const workspace = query.workspace && sanitizeText(query.workspace)
  return (entry) =>
    entry.timestamp >= since &&
    (plugin === undefined || entry.plugin === plugin) &&
    (conversation === undefined || entry.conversation === conversation) &&
    (workspace === undefined || entry.workspace === workspace) &&
    (kinds === undefined || kinds.includes(entry.kind))
}
