import { setTimeout } from 'node:timers/promises'
import { formatProcessDiagnostics } from './process.ts'

/** Long enough that only a hang reaches it, even under load. The variable `WAIT_TIMEOUT_MS` overrides it. */
export const WAIT_TIMEOUT_MS = Number(process.env.WAIT_TIMEOUT_MS ?? 90_000)

const POLL_INTERVAL_MS = 40

/** Polls `getValue` and returns its first truthy result. The timeout error includes each DSH process's stderr. */
export async function waitUntil<T>(
  description: string,
  getValue: () => T | Promise<T>,
  timeoutMs = WAIT_TIMEOUT_MS,
): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutMs
  for (;;) {
    const value = await getValue()
    if (value) return value
    if (performance.now() > deadline) {
      const summary = `waitUntil timed out after ${timeoutMs} ms; condition: ${description}`
      throw new Error([summary, ...formatProcessDiagnostics()].join('\n'))
    }
    await setTimeout(POLL_INTERVAL_MS)
  }
}
