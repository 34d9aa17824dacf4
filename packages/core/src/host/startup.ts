import type { CommonSettings } from '../settings/index.ts'
import type { Host } from './host.ts'

/**
 * Calls `callback` once DSH has loaded every plugin, unless this one is unloaded first. Before that, `isUnattended`
 * and the saved settings are unknown.
 */
export function onStartupComplete(host: Host<CommonSettings>, callback: () => unknown): void {
  const loaded = host.ctx.get<{ await?(): Promise<void> }>('loader')?.await?.()
  // Another plugin's failure to load rejects this promise, and is DSH's to report.
  void Promise.allSettled([loaded]).then(() => host.setTimer(0, callback))
}
