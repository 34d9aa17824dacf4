import { homedir } from 'node:os'
import { resolve } from 'node:path'

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir)
}

/** DSH's home directory: `DSH_HOME` unless it is blank, else `~/.dsh`. */
export function getDshHome(): string {
  const configuredHome = process.env.DSH_HOME
  return resolve(expandHome(configuredHome?.trim() ? configuredHome : '~/.dsh'))
}
