import { expect, test } from 'vitest'
import { createChatItems } from '../src/chat.ts'

const WAKE_TURN = { id: 'entry-1', kind: 'wake-turn', turn: 2, timestamp: 10, fields: {} }
const createWake = (isManual, startedAt) => ({ kind: 'wake', turn: 3, timestamp: 30, fields: { isManual, startedAt } })

test.for([
  ['an automatic wake', [WAKE_TURN, createWake(false, 5)], /^2 Automatic wake/],
  ['a manual wake', [WAKE_TURN, createWake(true, 5)], /^2 Test wake/],
  ['a wake without an outcome, before a manual one', [WAKE_TURN, createWake(true, 20)], /^2 Automatic wake/],
  ['a wake that started no turn', [createWake(false, 5)], /^$/],
])('the row of %s', ([, entries, expected]) => {
  expect(
    createChatItems(entries, 'en')
      .map(({ turn, text }) => `${turn} ${text}`)
      .join(),
  ).toMatch(expected)
})
