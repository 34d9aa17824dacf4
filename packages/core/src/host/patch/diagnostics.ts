// Errors in the files of a running DSH. DSH reports none of them, and passes a plugin only the config that applies.
import type { Localized } from '../../settings/index.ts'
import { maskUrls } from '../../utils/index.ts'
import { readYaml } from '../selftest/files.ts'
import { findReplacedRows, readRows } from '../selftest/rows.ts'
import { type SelftestStrings, STRINGS } from '../selftest/strings.ts'
import type { PluginIdentity } from '../settings-controller.ts'

const localize = (formatMessage: (strings: SelftestStrings) => string): Localized => ({
  en: maskUrls(formatMessage(STRINGS.en)),
  zh: maskUrls(formatMessage(STRINGS.zh)),
})

/** Finds invalid YAML and replaced rows. `patchPaths` is in DSH's order; `savedPath` is DSH 0.1's settings.yaml. */
export function checkConfigFiles<S>(plugin: PluginIdentity<S>, patchPaths: string[], savedPath?: string): Localized[] {
  const diagnostics: Localized[] = []
  const rows = [...patchPaths, ...(savedPath ? [savedPath] : [])].flatMap((path) => {
    const file = readYaml(path)
    if (!file) return []
    const result = path === savedPath ? { rows: [], diagnostics: file.diagnostics } : readRows(plugin, file)
    const isUnparsed = file.diagnostics.length > 0
    for (const { line, formatMessage } of result.diagnostics) {
      const location = line ? `${path}:${line}` : path
      diagnostics.push(
        localize((strings) => `${isUnparsed ? strings.notApplied : ''}${location}: ${formatMessage(strings)}`),
      )
    }
    return result.rows.map((row) => ({ ...row, path, location: `${path}:${row.line}` }))
  })
  for (const { keys, row, effectiveRow } of findReplacedRows(rows))
    diagnostics.push(localize((strings) => strings.replaced(keys.join(', '), row.location, effectiveRow.location)))
  return diagnostics
}
