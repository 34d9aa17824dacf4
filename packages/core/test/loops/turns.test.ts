import { expect, test } from 'vitest'
import { replayTurn } from '../../src/loops/index.ts'
import { LIMITS } from './call-builders.ts'
import { BENIGN_TURNS } from './benign-turns.ts'
import { LOOPING_TURNS } from './looping-turns.ts'

test.for(Object.entries(BENIGN_TURNS))('never denied: %s', async ([, calls]) => {
  expect((await replayTurn(calls, LIMITS)).denial).toBeUndefined()
})

test.for(Object.entries(LOOPING_TURNS))('reminded, then denied in time: %s', async ([, [maxStopIndex, calls]]) => {
  const { stop, reminders } = await replayTurn(calls, LIMITS)
  expect(stop).toBeGreaterThanOrEqual(4)
  expect(stop).toBeLessThanOrEqual(maxStopIndex)
  expect(reminders).not.toEqual([])
})
