import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isNode, isSeq, LineCounter, parseDocument } from 'yaml'
import { getErrorMessage, getNestedValue } from '../../utils/index.ts'
import { JS_TAG } from '../patch/document.ts'
import type { SelftestStrings } from './strings.ts'

/** An error in a file. Its message is formatted later, because the language is itself a setting. */
export interface ConfigDiagnostic {
  line?: number
  formatMessage(strings: SelftestStrings): string
}

export interface YamlFile {
  value?: unknown
  /** The first line of each item, when the value is a list. */
  itemLines: number[]
  diagnostics: ConfigDiagnostic[]
}

const createInvalidFile = (diagnostic: ConfigDiagnostic): YamlFile => ({ itemLines: [], diagnostics: [diagnostic] })

/** Reads a YAML (or JSON) file as DSH does; `undefined` when there is none. */
export function readYaml(path: string): YamlFile | undefined {
  if (!existsSync(path)) return undefined
  try {
    // DSH's parser treats a lone CR as a line break; the `yaml` package does not.
    const source = new TextDecoder().decode(readFileSync(path)).replace(/\r(?!\n)/g, '\n')
    if (source.includes('\0')) return createInvalidFile({ formatMessage: (strings) => strings.notUtf8 })
    const lineCounter = new LineCounter()
    const getLineNumber = (offset = 0) => lineCounter.linePos(offset).line
    const document = parseDocument(source, { customTags: [JS_TAG], lineCounter, prettyErrors: false })
    const [error] = document.errors
    if (error) {
      const hasEmptyListLine = /^\[\]\s*$/m.test(source)
      return createInvalidFile({
        line: getLineNumber(error.pos[0]),
        formatMessage: (strings) =>
          `${strings.syntax(error.message)}${hasEmptyListLine ? `. ${strings.emptyListHint}` : ''}`,
      })
    }
    const items: unknown[] = isSeq(document.contents) ? document.contents.items : []
    const itemLines = items.map((item) => getLineNumber(isNode(item) ? item.range?.[0] : 0))
    return { value: document.toJS(), itemLines, diagnostics: [] }
  } catch (error) {
    return createInvalidFile({ formatMessage: (strings) => strings.unreadable(getErrorMessage(error)) })
  }
}

export const toArray = (value: unknown): unknown[] => [value ?? []].flat()

export function listProfileNames(home: string): string[] {
  const directory = join(home, 'profiles')
  return existsSync(directory)
    ? readdirSync(directory)
        .filter((name) => name !== 'node_modules')
        .sort()
    : []
}

/** The rows that a patch file's value inserts. */
export function getInsertedRows(patch: unknown): unknown[] {
  return toArray(patch).flatMap((row) => toArray(getNestedValue(row, 'insert')))
}

/** The packages installed in `profileDirectory` whose bundled patch inserts the row `id`. */
export function findPackagesWithRow(profileDirectory: string, id: string): string[] {
  const bundles = toArray(
    getNestedValue(readYaml(join(profileDirectory, 'package.json'))?.value, 'dsh', 'profile', 'bundles'),
  )
  return bundles.map(String).filter((name) => {
    const directory = join(profileDirectory, 'node_modules', name)
    return toArray(getNestedValue(readYaml(join(directory, 'package.json'))?.value, 'dsh', 'bundle', 'patch'))
      .flatMap((patch) => getInsertedRows(readYaml(join(directory, String(patch)))?.value))
      .some((row) => getNestedValue(row, 'id') === id)
  })
}

/** DSH's default provider, and those that the `llm-pi-ai` row of `patches` or section of `savedSettings` defines. */
export function listConfiguredProviders(patches: unknown[], savedSettings: unknown): string[] {
  const rows = patches.flatMap(toArray).filter((row) => getNestedValue(row, 'id') === 'llm-pi-ai')
  const configs = [...rows.map((row) => getNestedValue(row, 'config')), getNestedValue(savedSettings, 'llm-pi-ai')]
  const ids = configs.flatMap((config) => Object.keys(getNestedValue(config, 'providers') ?? {}))
  return [...new Set(['deepseek-official', ...ids])]
}
