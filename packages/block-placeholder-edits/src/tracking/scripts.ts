import { existsSync } from 'node:fs'
import { basename, dirname, extname, resolve } from 'node:path'
import { homedir } from 'node:os'
import {
  type CallFootprint,
  createStaticEnvironment,
  findPathTokens,
  getScriptFootprint,
  hasBulkHint,
  WORKSPACE_SCOPE,
} from '@dsh-bridle/core/calls'
import { hasKnownFileType } from '@dsh-bridle/core/placeholders'
import { decodeText } from '../original-files.ts'
import { getRealPath, getStats, readLocalSnapshot } from './file-reader.ts'

/** A larger executable is a bundle or a binary, whose text says nothing about what it will touch. */
const MAX_SCRIPT_BYTES = 100_000
/** Bounds both the tasks and the script files that are expanded for one call. */
const MAX_SCRIPT_COUNT = 12
const SCRIPT_PATH_PATTERN = /\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1)$/
const PYTHON_IMPORT_PATTERN = /^[ \t]{0,40}(?:from|import) \.?(\w[\w.]{0,200})/gm
const MAKE_RULE_PATTERN = /^([^\s#:=.][^\n#:=]*):(?!=)(.*)((?:\r?\n\t.*)*)/gm

function readScript(path: string): string | undefined {
  const realPath = getStats(path) && getRealPath(path)
  const isReadable = realPath !== undefined && (getStats(realPath)?.size ?? Infinity) <= MAX_SCRIPT_BYTES
  const bytes = isReadable ? readLocalSnapshot(realPath)?.bytes : undefined
  return bytes && decodeText(bytes)
}

function readPackageScript(manifestPath: string, name: string): unknown {
  try {
    return JSON.parse(readScript(manifestPath) ?? '{}').scripts?.[name]
  } catch {
    // The package manager rejects the file too, and runs nothing.
    return undefined
  }
}

/** Returns the recipes of `target` and its prerequisites. An empty `target` stands for the first rule. */
function readMakeRecipes(manifestPath: string, target: string): string {
  const rules = [...(readScript(manifestPath) ?? '').matchAll(MAKE_RULE_PATTERN)].map(
    ([, targets = '', prerequisites = '', recipe = '']) => ({
      targets: targets.trim().split(/\s+/),
      prerequisites,
      recipe,
    }),
  )
  const rulesByTarget = Map.groupBy(
    rules.flatMap((rule) => rule.targets.map((name) => ({ name, rule }))),
    ({ name }) => name,
  )
  const targets = new Set([target || rules[0]?.targets[0]])
  const selectedRules = new Set<(typeof rules)[number]>()
  for (const name of targets)
    for (const { rule } of rulesByTarget.get(name ?? '') ?? []) {
      if (selectedRules.has(rule)) continue
      selectedRules.add(rule)
      for (const prerequisite of rule.prerequisites.split(/\s+/)) targets.add(prerequisite)
    }
  return [...selectedRules]
    .map(({ recipe }) => recipe.replace(/\r?\n\t[@+-]*/g, '\n').replaceAll('$(RM)', 'rm -f'))
    .join('')
}

/** Returns the existing scripts that the script at `path` may source, import or run. `tokens` are those of `text`. */
function findDependencies(path: string, text: string, tokens: readonly string[], directory: string): string[] {
  const extension = extname(path)
  const modules = extension === '.py' ? [...text.matchAll(PYTHON_IMPORT_PATTERN)].map(([, name = '']) => name) : []
  return (
    [
      ...modules.map((name) => `${name.replaceAll('.', '/')}.py`),
      ...tokens.map((token) => (/^\.\.?\//.test(token) && !extname(token) ? token + extension : token)),
    ]
      .filter((name) => SCRIPT_PATH_PATTERN.test(name))
      // In `"$(dirname "$0")/steps.sh"`, the token starts at the slash.
      .flatMap((name) => [resolve(directory, name), resolve(dirname(path), name.replace(/^(?:\$\w+)?\//, ''))])
      .filter((candidate) => getStats(candidate))
  )
}

/** Most of a script's tokens are member names or messages. One counts if it exists, or may be a file that it creates. */
function selectFilePaths(tokens: readonly string[], directory: string): string[] {
  return tokens.flatMap((token) => {
    const path = resolve(directory, token)
    return (/^[^\s()]+$/.test(token) && hasKnownFileType(token)) || existsSync(path) ? path : []
  })
}

/** Returns the paths and scopes of `footprint`, and those of the local scripts that it runs. */
export async function expandScripts(footprint: CallFootprint, directory: string) {
  const footprints = [footprint]
  // A task may run other tasks, so `footprints` grows during the iteration.
  for (const { packageScripts } of footprints)
    for (const { manifestPath, name } of packageScripts) {
      if (footprints.length > MAX_SCRIPT_COUNT) break
      const path = resolve(directory, manifestPath)
      const source = basename(path) === 'Makefile' ? readMakeRecipes(path, name) : readPackageScript(path, name)
      if (typeof source === 'string')
        footprints.push(await getScriptFootprint(source, 'bash', createStaticEnvironment(homedir()), dirname(path)))
    }
  const namedPaths = footprints.flatMap((item) => [...item.namedPaths, ...item.scriptPaths])
  // A package script's deletions are the project's routine, so they are held but never denied.
  const packageScopes = footprints.slice(1).flatMap(({ scopes }) => scopes)
  const scopes = [...footprint.scopes, ...packageScopes.map((scope) => ({ ...scope, isCertain: false }))]
  const scriptPaths = new Set(footprints.flatMap((item) => item.scriptPaths.map((path) => resolve(directory, path))))
  for (const path of scriptPaths) {
    const text = readScript(path) ?? ''
    const tokens = findPathTokens(text)
    for (const base of new Set([directory, dirname(path)])) namedPaths.push(...selectFilePaths(tokens, base))
    for (const dependency of findDependencies(path, text, tokens, directory))
      if (scriptPaths.size < MAX_SCRIPT_COUNT) scriptPaths.add(dependency)
    if (hasBulkHint(text)) scopes.push(WORKSPACE_SCOPE)
  }
  return { namedPaths, scopes }
}
