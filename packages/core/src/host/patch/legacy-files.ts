import { join } from 'node:path'
import { readTextFile } from './file-access.ts'

/** DSH 0.1's settings file, then its name once DSH 0.2 has started. In this order a rename between reads cannot hide it. */
export const getLegacyPaths = (home: string): string[] =>
  ['settings.yaml', 'settings.yaml.imported'].map((name) => join(home, name))

/** Needs no YAML parser, so that a plugin without a saved section never loads one at start-up. */
export function mayHaveLegacySection(home: string, id: string): boolean {
  try {
    return getLegacyPaths(home).some((path) => readTextFile(path)?.includes(id))
  } catch {
    // The migration reports the error.
    return true
  }
}
