import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type CommonSettings, formatSettingValue, type Language, type ResolvedSettings } from '../../settings/index.ts'
import { getNestedValue, isRecord, maskUrls } from '../../utils/index.ts'
import type { PluginIdentity } from '../settings-controller.ts'
import { selectLanguage } from '../language.ts'
import { resolveEffectiveSettings } from '../live-settings.ts'
import { JsExpression } from '../patch/document.ts'
import { readUnmigratedSettings } from '../patch/migration.ts'
import { checkProviderEntries } from '../providers.ts'
import {
  type ConfigDiagnostic,
  toArray,
  findPackagesWithRow,
  listConfiguredProviders,
  listProfileNames,
  readYaml,
} from './files.ts'
import { filterRowsWithConfig, findReplacedRows, getPackageName, type LocatedRow, readRows } from './rows.ts'
import { STRINGS } from './strings.ts'

/** A line without `ok` is informational. */
interface ReportLine {
  ok?: boolean
  text: string
}

interface ProfileSettings<S> extends ResolvedSettings<S> {
  name?: string
  /** The installed packages that insert a row with the plugin's id. */
  packageNames: string[]
  rows: LocatedRow[]
  savedFileName: string
  providerIds: string[]
}

const PATCH_FILE = 'cordis.patch.yml'
const SETTINGS_FILE = 'settings.yaml'

/** The last `config` in `rows`, without its `!!js` values, which only DSH evaluates. */
function getStaticConfig(rows: LocatedRow[]): unknown {
  const config = filterRowsWithConfig(rows).at(-1)?.fields.config
  if (config instanceof JsExpression) return undefined
  if (!isRecord(config)) return config
  const isStatic = (value: unknown) => !toArray(value).some((item) => item instanceof JsExpression)
  return Object.fromEntries(Object.entries(config).filter(([, value]) => isStatic(value)))
}

/** The language chosen in the page of DSH 0.2, which saves it as the `locale` row of the web profile's patch. */
function readLocalePreference(home: string): unknown {
  const rows = [join(home, 'profiles/web', PATCH_FILE), join(home, PATCH_FILE)].flatMap((path) =>
    toArray(readYaml(path)?.value),
  )
  const localeRow = rows.findLast((row) => getNestedValue(row, 'id') === 'locale')
  return getNestedValue(localeRow, 'config', 'preference')
}

function describeProfile<S>(plugin: PluginIdentity<S>, profile: ProfileSettings<S>, language: Language): ReportLine[] {
  const strings = STRINGS[language]
  const { name = '', packageNames, rows, values, origins, errors, savedFileName } = profile
  const lines: ReportLine[] = []
  const addFailure = (text: string) => lines.push({ ok: false, text })

  for (const packageName of packageNames)
    if (packageName !== getPackageName(plugin.id)) addFailure(strings.idConflict(packageName, plugin.id, name))
  for (const row of rows.filter((item) => item.isInserted).slice(packageNames.length > 0 ? 0 : 1))
    addFailure(`${row.location}: ${strings.duplicateInsert(plugin.id)}`)
  if (rows.findLast((row) => 'disabled' in row.fields)?.fields.disabled === true) lines.push({ text: strings.disabled })

  const effectiveRow = filterRowsWithConfig(rows).at(-1)
  const location = effectiveRow?.location ?? PATCH_FILE
  const getPatchValue = (key: string) => getNestedValue(effectiveRow?.fields.config, key)
  for (const { row, keys, isSameFile } of findReplacedRows(rows)) {
    const text = strings.replaced(maskUrls(keys.join(', ')), row.location, location)
    lines.push(isSameFile ? { ok: false, text } : { text })
  }
  for (const { origin, key = 'config', text } of errors)
    addFailure(`${origin === 'patch' ? location : savedFileName}: ${strings.keyError(key, text[language])}`)

  for (const [key, { isProviderList }] of plugin.schema.fields) {
    const warning = isProviderList && checkProviderEntries(getNestedValue(values, key) as string[], profile.providerIds)
    // Not a failure, because the files do not list the providers that other plugins register.
    if (warning) lines.push({ text: strings.unknownProvider(key, warning[language]) })
  }

  const formatValue = (key: string, value: unknown) =>
    formatSettingValue(value, plugin.schema.fields.get(key)?.isSecret)
  const formatOrigin = (key: string) => {
    if (errors.some((error) => error.key === key)) return strings.invalidValue
    if (origins[key] === 'patch') return strings.fromPatch(location)
    if (origins[key] === 'saved')
      return getPatchValue(key) == null
        ? strings.saved(savedFileName)
        : strings.overrides(savedFileName, location, formatValue(key, getPatchValue(key)))
    return effectiveRow?.fields.config instanceof JsExpression || toArray(getPatchValue(key)).length > 0
      ? strings.expression
      : undefined
  }
  for (const key of plugin.schema.fields.keys()) {
    const origin = formatOrigin(key)
    const value = origin === strings.expression ? '?' : formatValue(key, getNestedValue(values, key))
    lines.push({ text: `${key}: ${value}${origin ? `  (${origin})` : ''}` })
  }
  return lines
}

/**
 * Resolves the settings under `home` in DSH's order (profile patch, home patch, saved settings) and builds the report
 * sections.
 */
export function inspectHome<S extends CommonSettings>(plugin: PluginIdentity<S>, home: string) {
  const diagnosticsByFile = new Map<string, ConfigDiagnostic[]>()
  const readPatchRows = (name: string): LocatedRow[] => {
    const file = readYaml(join(home, name))
    if (!file) return []
    const result = readRows(plugin, file)
    diagnosticsByFile.set(name, result.diagnostics)
    return result.rows.map((row) => ({ ...row, path: name, location: `${name}:${row.line}` }))
  }
  const homeRows = readPatchRows(PATCH_FILE)
  // DSH 0.2 renames the file. From then on, a profile reads only what has not been migrated into its patch.
  const isImported = !existsSync(join(home, SETTINGS_FILE))
  const savedFileName = isImported ? `${SETTINGS_FILE}.imported` : SETTINGS_FILE
  const savedFile = readYaml(join(home, savedFileName))
  if (savedFile) diagnosticsByFile.set(savedFileName, savedFile.diagnostics)
  const readSavedSection = (name?: string) =>
    isImported && name && savedFile?.diagnostics.length === 0
      ? readUnmigratedSettings({ home, dir: join(home, 'profiles', name) }, plugin.id)
      : getNestedValue(savedFile?.value, plugin.id)

  const resolveProfile = (rows: LocatedRow[], packageNames: string[], name?: string): ProfileSettings<S> => {
    const layers = { patch: getStaticConfig(rows), saved: readSavedSection(name) }
    const patches = [`profiles/${name}/${PATCH_FILE}`, PATCH_FILE].map((path) => readYaml(join(home, path))?.value)
    const providerIds = listConfiguredProviders(patches, savedFile?.value)
    return { name, packageNames, rows, savedFileName, providerIds, ...resolveEffectiveSettings(plugin.schema, layers) }
  }
  const profiles = listProfileNames(home)
    .filter(
      (name) =>
        readYaml(join(home, 'profiles', name, 'package.json')) ?? readYaml(join(home, 'profiles', name, PATCH_FILE)),
    )
    .map((name) => {
      const rows = [...readPatchRows(`profiles/${name}/${PATCH_FILE}`), ...homeRows]
      return resolveProfile(rows, findPackagesWithRow(join(home, 'profiles', name), plugin.id), name)
    })
  const configuredProfiles = profiles.filter(
    ({ packageNames, rows }) => packageNames.length > 0 || rows.length > homeRows.length,
  )
  const primaryProfile =
    configuredProfiles.find(({ name }) => name === 'web') ?? configuredProfiles[0] ?? resolveProfile(homeRows, [])

  const locale = readLocalePreference(home) ?? getNestedValue(savedFile?.value, 'locale', 'preference')
  const language = selectLanguage(primaryProfile.values.language, typeof locale === 'string' ? locale : undefined)
  const strings = STRINGS[language]
  const fileLines = [...diagnosticsByFile].flatMap(([name, diagnostics]): ReportLine[] =>
    diagnostics.length === 0
      ? [{ ok: true, text: name }]
      : diagnostics.map(({ line, formatMessage }) => ({
          ok: false,
          text: `${name}${line ? `:${line}` : ''}: ${maskUrls(formatMessage(strings))}`,
        })),
  )
  if (fileLines.length === 0) fileLines.push({ text: strings.noFiles })
  for (const { name = '', packageNames, rows } of profiles)
    if (!packageNames.includes(getPackageName(plugin.id)) && !rows.some((row) => row.isInserted))
      fileLines.push({ text: strings.notInstalled(name) })

  const sections = (configuredProfiles.length > 0 ? configuredProfiles : [primaryProfile]).map((profile) => ({
    title: profile.name ? strings.profile(profile.name) : strings.noProfile,
    lines: describeProfile(plugin, profile, language),
  }))
  return {
    language,
    settings: primaryProfile.values,
    hasInvalidSettings: primaryProfile.errors.length > 0,
    sections: [{ title: strings.files(home), lines: fileLines }, ...sections],
  }
}
