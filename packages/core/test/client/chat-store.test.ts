import { expect, onTestFinished, test, vi } from 'vitest'
import { ChatStore } from '../../src/client/chat/store.ts'

test('500 turns share each request, and polling stops while hidden and after the last unsubscribes', async () => {
  vi.useFakeTimers()
  vi.stubGlobal('document', { hidden: false })
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals())
  const item = { id: 'entry-1', turn: 3, tone: 'warn', text: 'Sent 1 reminder.' }
  const sendRequest = vi
    .fn()
    .mockResolvedValueOnce({ digest: 'first', language: 'en', items: [item] })
    .mockRejectedValueOnce(new Error('DSH is restarting'))
    .mockResolvedValue(null)
  const store = new ChatStore({ sendRequest }, 'session-1', 'en')
  const unsubscribers = Array.from({ length: 500 }, () => store.subscribe(() => {}))

  await vi.advanceTimersByTimeAsync(11_000)
  expect(sendRequest.mock.calls.map(([, { digest }]) => digest)).toEqual([undefined, 'first', 'first'])
  expect([store.getTurnItems(3).items, store.getTurnItems(4)]).toEqual([[item], undefined])

  document.hidden = true
  await vi.advanceTimersByTimeAsync(60_000)
  document.hidden = false
  for (const unsubscribe of unsubscribers) unsubscribe()
  await vi.advanceTimersByTimeAsync(60_000)
  expect([sendRequest.mock.calls.length, vi.getTimerCount()]).toEqual([3, 0])
})
