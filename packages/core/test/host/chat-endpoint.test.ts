import { expect, test } from 'vitest'
import { limitChatItems } from '../../src/host/chat-endpoint.ts'

test('a turn retains its 8 most severe items in order, and counts the others', () => {
  const warnings = Array.from({ length: 10 }, (_, index) => ({ turn: 1, tone: 'warn', text: String(index) }))
  const items = [...warnings, { turn: 1, tone: 'bad', text: 'loss' }, { turn: 2, tone: 'neutral', text: 'wake' }]
  expect(limitChatItems(items, 'en').map(({ text }) => text)).toEqual([...'0123456', 'loss', 'and 3 more', 'wake'])
})
