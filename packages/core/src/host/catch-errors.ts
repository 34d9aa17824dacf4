export type ErrorHandler = (error: unknown) => void

/** Passes exceptions and rejections of `callback` to `onError`. An unhandled rejection would terminate DSH. */
export function catchErrors<Args extends unknown[]>(callback: (...args: Args) => unknown, onError: ErrorHandler) {
  return (...args: Args): Promise<void> | undefined => {
    try {
      const result = callback(...args)
      if (result instanceof Promise) return result.then(() => undefined, onError)
    } catch (error) {
      onError(error)
    }
    return undefined
  }
}

export type UntypedHook = (...args: never[]) => unknown

/**
 * Returns one hook that runs `listeners`, outermost first. One that throws is reported to `onError`, and yields the
 * result of its downstream listeners, which run exactly once. Their errors propagate unchanged.
 */
export function composeHooks(listeners: readonly UntypedHook[], onError: ErrorHandler) {
  function runListener(index: number, args: unknown[], runDownstream: () => unknown): Promise<unknown> {
    const listener = listeners[index] as ((...args: unknown[]) => unknown) | undefined
    if (!listener) return Promise.try(runDownstream)
    let downstreamResult: Promise<unknown> | undefined
    const next = () => (downstreamResult ??= runListener(index + 1, args, runDownstream))
    async function recover(error: unknown) {
      const result = await next()
      onError(error)
      return result
    }
    try {
      const result = listener(...args, next)
      // A listener that returns `next()` itself costs no promise.
      return downstreamResult && result === downstreamResult ? downstreamResult : Promise.resolve(result).catch(recover)
    } catch (error) {
      return recover(error)
    }
  }
  return (...args: unknown[]) => {
    const runDownstream = args.pop() as () => unknown
    return runListener(0, args, runDownstream)
  }
}
