// One plugin's rows in the text of a cordis.patch.yml, and edits of their `config`.
import { isDeepStrictEqual } from 'node:util'
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml'
import { isRecord, maskUrls } from '../../utils/index.ts'
import type { SettingWrite } from '../live-settings.ts'
import { findPair, formatYamlValue, isBlockSequence, YamlSource } from './yaml-source.ts'

/** A `!!js` value. It is never evaluated here. */
export class JsExpression {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

export interface PatchRow {
  node: YAMLMap
  line: number
  isInserted: boolean
  /** The row's parsed fields. It is part of `PatchDocument.value`. */
  fields: Record<string, unknown>
}

export interface PatchDocument {
  root: YAMLSeq
  value: unknown[]
  rows: PatchRow[]
}

export const JS_TAG = { tag: 'tag:yaml.org,2002:js', resolve: (source: string) => new JsExpression(source) }

export const hasConfig = (row: PatchRow): boolean => 'config' in row.fields

/** The row that a save edits: the one whose `config` applies, else the last. */
export const findTargetRow = (rows: PatchRow[]): PatchRow | undefined => rows.findLast(hasConfig) ?? rows.at(-1)

const splitBom = (text: string) =>
  (text.startsWith('\uFEFF') ? ['\uFEFF', text.slice(1)] : ['', text]) as [string, string]

/** Finds the rows that DSH applies to the plugin `id`. Throws if `text` is not a YAML sequence. */
export function parsePatch(text: string, id: string): PatchDocument {
  const lineCounter = new LineCounter()
  const document = parseDocument(splitBom(text)[1], { customTags: [JS_TAG], lineCounter, prettyErrors: false })
  const [error] = document.errors
  if (error) throw new Error(`line ${lineCounter.linePos(error.pos[0]).line}: ${maskUrls(error.message)}`)
  const root = document.contents
  if (!isSeq(root)) throw new Error('the top level must be a list of rows, or []')
  const findRows = (sequence: YAMLSeq, values: unknown[], isInserted: boolean): PatchRow[] =>
    sequence.items.flatMap((node, index) => {
      const fields = values[index]
      if (!isMap(node) || !isRecord(fields)) return []
      const inserted = node.get('insert')
      if (isSeq(inserted)) return findRows(inserted, fields.insert as unknown[], true)
      if (fields.id !== id || (!isInserted && fields.name && fields.name !== `@dsh-bridle/${id}`)) return []
      return [{ node, fields, isInserted, line: lineCounter.linePos(node.range?.[0] ?? 0).line }]
    })
  const value: unknown[] = document.toJS()
  return { root, value, rows: findRows(root, value, false) }
}

/** Applies one edit for `write`, such as adding the row or one list item. Returns `text` unchanged if none remains. */
function applyNextEdit(text: string, id: string, write: SettingWrite): string {
  const { root, rows } = parsePatch(text, id)
  const source = new YamlSource(text)
  const row = findTargetRow(rows)
  const [key] = write.path
  const configPair = row && findPair(row.node, 'config')
  const config = configPair?.value
  const pair = isMap(config) ? findPair(config, key) : undefined
  if (write.op === 'unset') return isMap(config) && pair ? source.removePair(config, pair) : text

  if (!row) {
    if (root.items.length === 0) return source.replaceRoot(root, [`- id: ${id}`])
    return root.flow ? source.appendFlowItem(root, `{id: ${id}}`) : source.appendLines(root, [`- id: ${id}`])
  }
  const appendItem = (map: YAMLMap, item: string) =>
    map.flow ? source.appendFlowItem(map, item) : source.appendLines(map, [item])
  if (!configPair) return appendItem(row.node, row.node.flow ? 'config: {}' : 'config:')
  const entry = `${formatYamlValue(key)}: ${formatYamlValue(write.value)}`
  if (!isMap(config)) {
    if (row.node.flow) return source.setValue(configPair, '{}')
    return isScalar(config) && config.source ? source.setValue(configPair, '') : source.nestLine(configPair, entry)
  }
  if (!pair) return appendItem(config, entry)
  const current = (row.fields.config as Record<string, unknown>)[key]
  if (isDeepStrictEqual(current, write.value)) return text
  if (isBlockSequence(pair.value) && Array.isArray(write.value) && write.value.length > 0)
    return source.editSequence(pair.value, current as unknown[], write.value)
  return source.setValue(pair, formatYamlValue(write.value))
}

/** The document's value with `writes` applied to the plugin's `config`, and to no alias of it. */
function computeExpectedValue(text: string, id: string, writes: SettingWrite[]): unknown[] {
  const { value, rows } = parsePatch(text, id)
  const row = findTargetRow(rows)
  const fields = row?.fields ?? { id }
  const config = { ...(fields.config as Record<string, unknown>) }
  for (const write of writes) {
    if (write.op === 'set') config[write.path[0]] = write.value
    else delete config[write.path[0]]
  }
  if (!fields.config && writes.every(({ op }) => op === 'unset')) return value
  const node = row?.node.get('config', true)
  const isEmptyBlock = Object.keys(config).length === 0 && !(isMap(node) ? node : row?.node)?.flow
  fields.config = isEmptyBlock ? null : config
  return row ? value : [...value, fields]
}

/** Whether `config` is an alias, or has one: a key that is added to it would apply to another row too. */
export function isConfigShared({ value }: PatchDocument, row: PatchRow): boolean {
  if (isAlias(row.node.get('config', true))) return true
  let referenceCount = 0
  JSON.stringify(value, (_key, item: unknown) => {
    if (isRecord(item) && item === row.fields.config) referenceCount++
    return item
  })
  return referenceCount > 1
}

/**
 * Applies `writes` to the plugin's `config`, changing only the lines of their keys. Returns `undefined` if that is
 * impossible without changing another value, as when an alias refers to an edited one.
 */
export function editPatch(original: string, id: string, writes: SettingWrite[]): string | undefined {
  const expected = computeExpectedValue(original, id, writes)
  const [bom, body] = splitBom(original)
  let text = body
  // Removals come last, so that a block mapping is empty only in the final text.
  const ordered = writes.toSorted((left, right) => Number(left.op === 'unset') - Number(right.op === 'unset'))
  try {
    for (const write of ordered) {
      // Each edit adds the row, its `config` or one list item, or removes a line.
      const itemCount = write.op === 'set' && Array.isArray(write.value) ? write.value.length : 0
      let remainingEditCount = text.split('\n').length + itemCount + 4
      for (let previous = ''; previous !== text && remainingEditCount > 0; remainingEditCount--) {
        previous = text
        text = applyNextEdit(text, id, write)
      }
    }
    return isDeepStrictEqual(parsePatch(text, id).value, expected) ? bom + text : undefined
  } catch {
    // The edited text does not parse: an alias has lost its anchor.
    return undefined
  }
}
