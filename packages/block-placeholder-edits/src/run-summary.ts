import { isUnattended, printError, type Host } from '@dsh-bridle/core/host'
import { type EditGuardSettings, id } from './settings.ts'
import { STRINGS } from './strings.ts'
import type { ChangeOutcome } from './tracking/change-handler.ts'

const MAX_PATH_COUNT = 10_000
const MAX_LISTED_PATH_COUNT = 3

/** The line on stderr that ends a headless run in which a file was reverted or a loss was flagged. */
class RunSummary {
  readonly #revertedPaths = new Set<string>()
  readonly #flaggedPaths = new Set<string>()
  #language: Host<EditGuardSettings>['language'] | undefined

  addOutcomes(host: Host<EditGuardSettings>, outcomes: readonly ChangeOutcome[]): void {
    if (outcomes.length === 0 || !isUnattended(host)) return
    // A config reload also unloads the plugin, so only the process's exit marks the end of the run.
    if (!this.#language) process.once('exit', () => this.#printSummary())
    this.#language = host.language
    for (const { kind, path, backup, verdict } of outcomes) {
      const paths = kind === 'reverted' ? this.#revertedPaths : this.#flaggedPaths
      if (paths.size < MAX_PATH_COUNT && (backup?.reason === 'loss' || verdict.lostLineCount > 0)) paths.add(path)
    }
  }

  #printSummary(): void {
    const strings = STRINGS[this.#language ?? 'en']
    const paths = [...this.#flaggedPaths.union(this.#revertedPaths)]
    if (paths.length === 0) return
    const omitted =
      paths.length > MAX_LISTED_PATH_COUNT ? [strings.omittedCount(paths.length - MAX_LISTED_PATH_COUNT)] : []
    const list = [...paths.slice(0, MAX_LISTED_PATH_COUNT), ...omitted].join(strings.comma).replace(/\p{Cc}/gu, ' ')
    printError(id, strings.runSummary(this.#revertedPaths.size, this.#flaggedPaths.size, list))
  }
}

export const runSummary = new RunSummary()
