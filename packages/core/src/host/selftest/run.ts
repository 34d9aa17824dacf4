import { isDeepStrictEqual } from 'node:util'
import type { CommonSettings, Language, Localized } from '../../settings/index.ts'
import { getErrorMessage } from '../../utils/index.ts'
import type { PluginIdentity } from '../settings-controller.ts'
import type { SelftestHome } from './home.ts'
import type { inspectHome } from './inspect.ts'
import { STRINGS } from './strings.ts'

/** Runs the plugin's rules on built-in input, with default settings. */
export interface SelftestCase {
  name: Localized
  run(): unknown
  expected: unknown
}

/** A result without `ok` is informational. */
export interface SelftestResult {
  ok?: boolean | undefined
  text: string
}

export interface Selftest<S> extends PluginIdentity<S> {
  cases: SelftestCase[]
  /** Options besides `--selftest`, such as `--notify`. Each runs last, with the user's settings. */
  options?: Record<string, (settings: S, language: Language) => Promise<SelftestResult[]>>
}

async function runCase({ name, run, expected }: SelftestCase, language: Language): Promise<SelftestResult> {
  const actual = await Promise.resolve().then(run).catch(getErrorMessage)
  const ok = isDeepStrictEqual(actual, expected)
  const detail = STRINGS[language].mismatch(JSON.stringify(expected), JSON.stringify(actual))
  return { ok, text: ok ? name[language] : `${name[language]}: ${detail}` }
}

const formatLine = ({ ok, text }: SelftestResult) => `  ${ok === undefined ? ' ' : ok ? '✓' : '✗'} ${text}`

/** Returns the report of `node index.js --selftest`, with the results of `enabledOptions`. Writes no files. */
export async function runSelftest<S extends CommonSettings>(
  selftest: Selftest<S>,
  { home, source }: SelftestHome,
  { language, sections, settings }: ReturnType<typeof inspectHome<S>>,
  enabledOptions: readonly string[],
) {
  const strings = STRINGS[language]
  const caseResults: SelftestResult[] = []
  for (const testCase of selftest.cases) caseResults.push(await runCase(testCase, language))
  const allSections = [{ title: strings.rules(selftest.id), lines: caseResults }, ...sections]
  for (const [option, run] of Object.entries(selftest.options ?? {})) {
    if (enabledOptions.includes(option)) allSections.push({ title: option, lines: await run(settings, language) })
  }
  const failureCount = allSections.flatMap(({ lines }) => lines.filter(({ ok }) => ok === false)).length
  const text = [
    ...allSections.flatMap(({ title, lines }) => [title, ...lines.map(formatLine), '']),
    strings.checkedHome(home, strings.homeSources[source]),
    failureCount ? strings.failed(failureCount) : strings.passed,
  ].join('\n')
  return {
    kind: failureCount ? 'error' : 'success',
    text,
    data: { home, failureCount, sections: allSections },
  } as const
}
