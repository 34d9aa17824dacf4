// A DSH plugin that loads the three built plugins and sums the durations of their listeners.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '@dsh-bridle/core/host'

type ProfiledListener = (...args: unknown[]) => unknown

/** Durations in milliseconds. */
export interface ListenerTimings {
  byEvent: Record<string, number>
  /** The profiler's overhead within `byEvent`, measured with an empty listener beside each real one. */
  overheadMs: number
  /** The time within `byEvent` spent awaiting DSH's file service. */
  fileServiceMs: number
}

const PLUGIN_NAMES = ['loop-guard', 'block-placeholder-edits', 'selfwake']
const plugins = await Promise.all(
  PLUGIN_NAMES.map((name) => import(new URL(`../../packages/${name}/index.js`, import.meta.url).href)),
)

/**
 * Passes the duration of `operation`, awaits included, to `addDuration`; for an async iterable, that of each `next()`.
 */
function measureCall(operation: () => unknown, addDuration: (ms: number) => void): unknown {
  const start = performance.now()
  const stopTimer = () => addDuration(performance.now() - start)
  const result = operation()
  if (result instanceof Promise) return result.finally(stopTimer)
  stopTimer()
  if (typeof result !== 'object' || result === null || !(Symbol.asyncIterator in result)) return result
  const chunks = (result as AsyncIterable<unknown>)[Symbol.asyncIterator]()
  const iterator = { next: () => measureCall(() => chunks.next(), addDuration), return: () => chunks.return?.() }
  return { [Symbol.asyncIterator]: () => iterator }
}

/** Measures `listener`, excluding the downstream listeners that it calls through `next`. */
function profileListener(listener: ProfiledListener, addDuration: (ms: number) => void): ProfiledListener {
  return (...args) => {
    const next = args.at(-1)
    if (typeof next === 'function')
      args.splice(-1, 1, () => measureCall(next as ProfiledListener, (ms) => addDuration(-ms)))
    return measureCall(() => listener(...args), addDuration)
  }
}

function callNext(...args: unknown[]): unknown {
  const next = args.at(-1)
  return typeof next === 'function' ? next() : undefined
}

/** Tool calls are sequential, so any file access during `tools/pre-execute` belongs to the profiled plugins. */
function profileFileService(ctx: Context, timings: ListenerTimings): void {
  let isPreExecuting = false
  const trackPreExecute = async (_: unknown, next: ProfiledListener) => {
    isPreExecuting = true
    const decision = await next()
    isPreExecuting = false
    return decision
  }
  ctx.on('tools/pre-execute', trackPreExecute as ProfiledListener, { prepend: true })
  ctx.inject(['fs'], (fileContext) => {
    const service: Record<string, ProfiledListener> = Object.getPrototypeOf(fileContext.get('fs'))
    for (const name of ['resolve', 'stat', 'readBytes']) {
      const method = service[name] as ProfiledListener
      service[name] = function (...args) {
        const operation = () => method.apply(this, args)
        return isPreExecuting ? measureCall(operation, (ms) => (timings.fileServiceMs += ms)) : operation()
      }
    }
  })
}

export function apply(ctx: Context): void {
  const timings: ListenerTimings = { byEvent: {}, overheadMs: 0, fileServiceMs: 0 }
  function on(event: string, listener: ProfiledListener, options?: { prepend?: boolean }) {
    const profiledListener = profileListener(
      listener,
      (ms) => (timings.byEvent[event] = (timings.byEvent[event] ?? 0) + ms),
    )
    const emptyListener = profileListener(callNext, (ms) => (timings.overheadMs += ms))
    const disposers = [ctx.on(event, profiledListener, options), ctx.on(event, emptyListener, options)]
    return () => disposers.forEach((dispose) => dispose())
  }
  const profiledContext = { on, get: ctx.get.bind(ctx), inject: ctx.inject.bind(ctx), effect: ctx.effect.bind(ctx) }
  for (const plugin of plugins) plugin.default.apply(profiledContext, {})
  profileFileService(ctx, timings)
  process.on('exit', () =>
    writeFileSync(join(process.env.DSH_HOME ?? '', 'listener-timings.json'), JSON.stringify(timings)),
  )
}
