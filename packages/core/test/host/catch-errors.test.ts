import { expect, test, vi } from 'vitest'
import { catchErrors, composeHooks } from '../../src/host/catch-errors.ts'

const internalError = new Error('internal')
const throwError = () => {
  throw internalError
}

test.each([
  ['a throw', throwError],
  ['a rejection', async () => throwError()],
])('%s in a callback is passed to onError', async (_, callback) => {
  const onError = vi.fn()
  await catchErrors(callback, onError)()
  expect(onError.mock.calls).toEqual([[internalError]])
})

test.each([
  ['before next', throwError],
  ['after next', async (_, next) => throwError(await next())],
])('an error %s returns the result of the downstream listeners, which run once', async (_, listener) => {
  const [onError, next] = [vi.fn(), vi.fn(async () => 'downstream')]
  expect(await composeHooks([listener], onError)('call', next)).toBe('downstream')
  expect(next).toHaveBeenCalledOnce()
  expect(onError.mock.calls).toEqual([[internalError]])
})

test("another listener's error propagates and is not reported", async () => {
  const onError = vi.fn()
  const hook = composeHooks([(_, next) => next(), async (_, next) => next()], onError)
  await expect(hook('call', () => Promise.reject(new Error('downstream')))).rejects.toThrow('downstream')
  expect(onError).not.toHaveBeenCalled()
})

test('hooks run outermost first, and one that fails does not affect the others', async () => {
  const onError = vi.fn()
  const createHook = (name) => async (call, next) => `${name}(${call}, ${await next()})`
  const hook = composeHooks([createHook('outer'), throwError, createHook('inner')], onError)
  expect(await hook('call', () => 'tool')).toBe('outer(call, inner(call, tool))')
  expect(onError.mock.calls).toEqual([[internalError]])
})

test('a hook that returns undefined without calling next skips the downstream listeners', async () => {
  const next = vi.fn()
  await expect(composeHooks([() => undefined], vi.fn())('call', next)).resolves.toBeUndefined()
  expect(next).not.toHaveBeenCalled()
})
