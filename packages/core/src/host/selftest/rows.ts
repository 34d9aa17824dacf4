import { isDeepStrictEqual } from 'node:util'
import { findClosestName } from '../../settings/index.ts'
import { getNestedValue, isRecord } from '../../utils/index.ts'
import type { PluginIdentity } from '../settings-controller.ts'
import { type ConfigDiagnostic, getInsertedRows, type YamlFile } from './files.ts'

/** A row of a patch file that DSH applies to the plugin. */
export interface PluginRow {
  line: number
  isInserted: boolean
  fields: Record<string, unknown>
}

export interface LocatedRow extends PluginRow {
  path: string
  /** `path:line`. */
  location: string
}

export const filterRowsWithConfig = (rows: LocatedRow[]) => rows.filter((row) => 'config' in row.fields)

/**
 * The rows whose `config` the last one replaces, with their `keys` that have no effect. A key that a later file sets
 * again is an intended override, and is omitted.
 */
export function findReplacedRows(rows: LocatedRow[]) {
  const [effectiveRow, ...earlierRows] = filterRowsWithConfig(rows).reverse()
  if (!effectiveRow) return []
  return earlierRows.flatMap((row) => {
    const isSameFile = row.path === effectiveRow.path
    const keys = Object.entries(isRecord(row.fields.config) ? row.fields.config : {}).flatMap(([key, value]) => {
      const effectiveValue = getNestedValue(effectiveRow.fields.config, key)
      return effectiveValue === undefined || (isSameFile && !isDeepStrictEqual(value, effectiveValue)) ? [key] : []
    })
    return keys.length > 0 ? [{ row, effectiveRow, keys, isSameFile }] : []
  })
}

export const getPackageName = (id: string) => `@dsh-bridle/${id}`

/** Whether `input` is a misspelling of `id`, or of a package name that ends in `id`. */
function isSimilarId(id: string, input: string): boolean {
  return findClosestName(input.normalize('NFKC').replace(/^(?:@.*\/|dshx?-)/, ''), [id]) !== undefined
}

/** Selects the plugin's rows in `file`, with a diagnostic for each malformed row that DSH would silently ignore. */
export function readRows<S>(
  { id, schema }: PluginIdentity<S>,
  file: YamlFile,
): { rows: PluginRow[]; diagnostics: ConfigDiagnostic[] } {
  const rows: PluginRow[] = []
  const diagnostics = [...file.diagnostics]
  if (diagnostics.length > 0) return { rows, diagnostics }
  if (!Array.isArray(file.value)) return { rows, diagnostics: [{ formatMessage: (strings) => strings.notList }] }

  // Every plugin has the key `language`, so it does not identify a row's plugin.
  const hasSettingKeys = (value: unknown) =>
    isRecord(value) && Object.keys(value).some((key) => key !== 'language' && schema.fields.has(key))

  const addRow = (fields: Record<string, unknown>, line: number, isInserted: boolean) => {
    rows.push({ line, isInserted, fields })
    for (const key of Object.keys(fields)) {
      if (schema.fields.has(key)) diagnostics.push({ line, formatMessage: (strings) => strings.outsideConfig(key) })
      else if (key !== 'config' && (findClosestName(key, ['config']) || hasSettingKeys(fields[key])))
        diagnostics.push({ line, formatMessage: (strings) => strings.misspeltConfig(key) })
    }
  }

  file.value.forEach((row: unknown, index) => {
    const line = file.itemLines[index] ?? 1
    const addDiagnostic = (formatMessage: ConfigDiagnostic['formatMessage']) =>
      diagnostics.push({ line, formatMessage })
    if (!isRecord(row)) addDiagnostic((strings) => strings.notRow(JSON.stringify(row)))
    else if (row.insert) {
      for (const insertedRow of getInsertedRows(row))
        if (isRecord(insertedRow) && insertedRow.id === id) addRow(insertedRow, line, true)
    } else if (row.id === id) {
      if (row.name && row.name !== getPackageName(id))
        addDiagnostic((strings) => strings.nameMismatch(String(row.name), getPackageName(id)))
      else addRow(row, line, false)
    } else if (row.id !== undefined) {
      if (isSimilarId(id, String(row.id))) addDiagnostic((strings) => strings.misspeltId(String(row.id), id))
    } else {
      const names = [...Object.keys(row), ...Object.values(row).filter((value) => typeof value === 'string')]
      const followsPluginRow = getNestedValue((file.value as unknown[])[index - 1], 'id') === id
      if (
        followsPluginRow ||
        hasSettingKeys(row) ||
        hasSettingKeys(row.config) ||
        names.some((name) => isSimilarId(id, name))
      )
        addDiagnostic((strings) => strings.noId(id))
    }
  })
  return { rows, diagnostics }
}
