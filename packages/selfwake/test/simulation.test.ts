import { expect, test } from 'vitest'
import { readPublishedCounters } from './simulation/figures.ts'
import { FakeDisk } from './simulation/process.ts'
import { simulateUser } from './simulation/user.ts'

const DAYS = 10

test('1,000 user-days: no wake against a gate, none duplicated, none late', { timeout: 300_000 }, async () => {
  const counters = {}
  const violations = []
  for (let seed = 0; seed < 1000 / DAYS; seed++) violations.push(...(await simulateUser(seed, DAYS, counters)))
  expect(violations).toEqual([])

  // The published figures are this run's, so a simulation that stopped exercising something would show here.
  expect(counters).toEqual(readPublishedCounters('Simulation'))
})

const overrideSettings =
  (getOverrides) =>
  ({ settings }) => ({ settings: { ...settings, ...getOverrides(settings) } })

const resetStateField =
  (key, value) =>
  ({ disk }) => ({
    async runTransaction(update) {
      const state = update(disk.state ? { kind: 'state', state: { ...disk.state, [key]: value } } : { kind: 'missing' })
      disk.state = state ?? disk.state
    },
  })

test.for([
  ['a shorter interval', overrideSettings((s) => ({ intervalMinutes: s.intervalMinutes * 0.9 })), 'against interval'],
  ['a longer interval', overrideSettings((s) => ({ intervalMinutes: s.intervalMinutes + s.tickSeconds / 60 })), 'late'],
  ['a shorter quiet time', overrideSettings((s) => ({ minIdleMinutes: s.minIdleMinutes * 0.9 })), 'against idle'],
  [
    'a shorter monitoring time after sleep',
    overrideSettings((s) => ({ minIdleMinutes: s.minIdleMinutes * 0.9 })),
    'against seen quiet',
  ],
  ['one more unanswered wake', overrideSettings((s) => ({ maxUnanswered: s.maxUnanswered + 1 })), 'against unanswered'],
  ['one more wake a day', overrideSettings((s) => ({ dailyMax: s.dailyMax + 1 })), 'against daily limit'],
  ['the wrong time zone', overrideSettings(() => ({ timeZone: 'UTC' })), 'against quiet hours'],
  ['no limit on abandoned conversations', overrideSettings(() => ({ maxIdleHours: 0 })), 'model called: abandoned'],
  [
    'a state file for each process',
    () => ({ disk: new FakeDisk(), isProcessRunning: () => false }),
    'against interval',
  ],
  ['ignored alerts', () => ({ listAlerts: async () => [] }), 'against unsent alert'],
  ['a new alert that does not end a decline', () => ({ listAlerts: async () => [] }), 'late'],
  ['a model call that nobody can read', () => ({ hasUserInput: () => true }), 'model called: no reader'],
  ['a model call in a full context', () => ({ getTokenHeadroom: () => Infinity }), 'model called: context full'],
  ['a lost decline', resetStateField('decline', null), 'against decline'],
  ['a pause that moves with a fast clock', resetStateField('pausedAt', 1e15), 'against pause'],
  ['a process that cannot detect the other', () => ({ isProcessRunning: () => false }), 'against other process'],
])('the oracle detects %s', { timeout: 300_000 }, async ([, injectFault, violation]) => {
  let found = false
  for (let seed = 0; seed < 100 && !found; seed++) {
    found = (await simulateUser(seed, DAYS, {}, injectFault)).some((text) => text.includes(`: ${violation} (`))
  }
  expect(found).toBe(true)
})
