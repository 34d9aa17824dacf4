import { existsSync, realpathSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { getDshHome } from '../paths.ts'

export interface SelftestHome {
  home: string
  source: 'environment' | 'installation' | 'default'
}

/** Captures the home in `<home>/profiles/<profile>/node_modules/…`. */
const INSTALLATION_PATH = /^(.+)[/\\]profiles[/\\][^/\\]+[/\\]node_modules[/\\]/

/**
 * The paths by which the user reached the entry script. A linked installation's real path is in the checkout, so only
 * the paths with unresolved symlinks contain its home: the argument, and the shell's `PWD` after a `cd` into the link.
 */
function getEntryPaths(): string[] {
  const entry = process.argv[1] ?? ''
  const realEntry = existsSync(entry) ? realpathSync(entry) : entry
  const shellEntry = resolve(process.env.PWD ?? '', relative('', entry))
  // `PWD` is stale if the parent process changed directory without a shell.
  const isShellEntryValid = existsSync(shellEntry) && realpathSync(shellEntry) === realEntry
  return [entry, ...(isShellEntryValid ? [shellEntry] : []), realEntry]
}

/** The home to check: `DSH_HOME` if set, else the one that the entry script is installed in, else DSH's default. */
export function findSelftestHome(): SelftestHome {
  if (process.env.DSH_HOME?.trim()) return { home: getDshHome(), source: 'environment' }
  const [home] = getEntryPaths().flatMap((path) => INSTALLATION_PATH.exec(path)?.[1] ?? [])
  return home ? { home, source: 'installation' } : { home: getDshHome(), source: 'default' }
}
