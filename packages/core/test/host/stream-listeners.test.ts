import { expect, test } from 'vitest'
import { composeStreamListeners } from '../../src/host/stream-listeners.ts'

const throwError = () => {
  throw new Error('internal')
}
const truncateStream = () => (chunk) => (chunk === 2 ? [8, 9] : undefined)

async function consumeStream(...listeners) {
  const result = { chunks: [], errorCount: 0, isOpened: false, isClosed: false }
  async function* generateChunks() {
    result.isOpened = true
    try {
      yield* [1, 2, 3]
    } finally {
      result.isClosed = true
    }
  }
  for await (const chunk of composeStreamListeners(listeners, () => result.errorCount++)({}, generateChunks))
    result.chunks.push(chunk)
  return result
}

test.each([
  ['passed through', () => undefined, { chunks: [1, 2, 3], errorCount: 0 }],
  ['replaced', () => [9], { chunks: [9], isOpened: false }],
  ['truncated', truncateStream, { chunks: [1, 8, 9], isClosed: true }],
  ['whose listener fails', throwError, { chunks: [1, 2, 3], errorCount: 1 }],
  ['whose watcher fails', () => throwError, { chunks: [1, 2, 3], errorCount: 1 }],
])('a stream %s', async (_, listener, expected) => {
  expect(await consumeStream(listener)).toMatchObject(expected)
})

test.for([
  ['truncates the stream', truncateStream, { outer: [1, 8, 9], inner: [1, 2] }],
  ['responds itself', () => [9], { outer: [9], inner: [] }],
  ['fails', () => throwError, { outer: [1, 2, 3], inner: [1, 2, 3] }],
])('the chunks that its neighbours receive when a listener %s', async ([, listener, expected]) => {
  const received = { outer: [], inner: [] }
  const createListener = (name) => () => (chunk) => void received[name].push(chunk)
  await consumeStream(createListener('outer'), listener, createListener('inner'))
  expect(received).toEqual(expected)
})
