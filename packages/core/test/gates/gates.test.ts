import { DAY, HOUR, MINUTE } from '@dsh-bridle/core/utils'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  checkTimeZoneName,
  chooseRoute,
  claimWake,
  findClosedGate,
  findEarliestWakeTime,
  INITIAL_STATE,
  isDeclineReply,
  correctClockRollback,
  createTimeZone,
  parseDuration,
  recordActivity,
  recordWakeOutcome,
} from '../../src/gates/index.ts'

const SETTINGS = {
  intervalMinutes: 20,
  minIdleMinutes: 20,
  maxUnanswered: 7,
  quietStartHour: 0,
  quietEndHour: 7,
  dailyMax: 12,
}
const NOON = Date.parse('2027-06-01T12:00Z')

const createWake = (at, overrides) => ({
  id: String(at),
  at,
  pid: 1,
  manual: false,
  outcome: 'spoken',
  notified: false,
  ...overrides,
})

function createContext({ now = NOON, zone = 'UTC', monitoringStartTime = 0, settings, ...state } = {}) {
  return {
    now,
    monitoringStartTime,
    zone: createTimeZone(zone),
    settings: { ...SETTINGS, ...settings },
    state: { ...INITIAL_STATE, ...state },
  }
}

describe('gates', () => {
  const two = { dailyMax: 2 }
  test.for([
    ['all gates are open', {}, undefined],
    ['the interval has just passed', { lastFiredAt: NOON - 20 * MINUTE }, undefined],
    ['the interval has not quite passed', { lastFiredAt: NOON - 20 * MINUTE + 1 }, 'interval'],
    [
      'a fraction of a minute has not passed',
      { lastFiredAt: NOON - 29_000, settings: { intervalMinutes: 0.5 } },
      'interval',
    ],
    ['the idle time equals minIdleMinutes', { lastActiveAt: NOON - 20 * MINUTE }, undefined],
    ['the idle time is 1 ms short', { lastActiveAt: NOON - 20 * MINUTE + 1 }, 'idle'],
    ['the idle time was not monitored', { lastActiveAt: NOON - DAY, monitoringStartTime: NOON - MINUTE }, 'idle'],
    ['no activity is recorded', { monitoringStartTime: NOON - MINUTE }, 'idle'],
    ['six went unanswered', { unanswered: 6 }, undefined],
    ['seven went unanswered', { unanswered: 7 }, 'unanswered'],
    ['it is paused', { pausedUntil: NOON + 1 }, 'paused'],
    ['the pause is over', { pausedUntil: NOON }, undefined],
    [
      'dailyMax is reached',
      { settings: two, wakes: [createWake(NOON - 12 * HOUR), createWake(NOON - HOUR)] },
      'dailyMax',
    ],
    [
      'one was yesterday',
      { settings: two, wakes: [createWake(NOON - 12 * HOUR - 1), createWake(NOON - HOUR)] },
      undefined,
    ],
    [
      'one wake was manual',
      { settings: two, wakes: [createWake(NOON - 2), createWake(NOON - 1, { manual: true })] },
      undefined,
    ],
    ['the day has no limit', { settings: { dailyMax: 0 }, wakes: [createWake(NOON - HOUR)] }, undefined],
  ])('%s', ([, input, closed]) => {
    expect(findClosedGate(createContext(input))).toBe(closed)
  })

  test.for([
    [0, 7, [0, 1, 2, 3, 4, 5, 6]],
    [22, 2, [0, 1, 22, 23]],
    [22, 0, [22, 23]],
    [22, 24, [22, 23]],
    [9, 9, []],
  ])('quiet hours from %i to %i', ([quietStartHour, quietEndHour, quiet]) => {
    const midnight = Date.parse('2027-06-01T00:00+05:45')
    const hours = Array.from({ length: 24 }, (_, hour) => hour)
    for (const within of [0, HOUR - 1]) {
      const createInput = (hour) => ({ now: midnight + hour * HOUR + within, zone: 'Asia/Kathmandu' })
      const getClosedGate = (hour) =>
        findClosedGate(createContext({ ...createInput(hour), settings: { quietStartHour, quietEndHour } }))
      expect(hours.filter(getClosedGate)).toEqual(quiet)
    }
  })
})

describe('the earliest wake', () => {
  const createNewYorkInput = (now, settings) => ({ now: Date.parse(now), zone: 'America/New_York', settings })
  test.for([
    ['is now', {}, '2027-06-01T12:00Z'],
    ['follows the later gate', { lastFiredAt: NOON - 5 * MINUTE, lastActiveAt: NOON - MINUTE }, '2027-06-01T12:19Z'],
    ['skips quiet hours after a pause', { pausedUntil: NOON + 13 * HOUR }, '2027-06-02T07:00Z'],
    ['is tomorrow on a full day', { settings: { dailyMax: 1 }, wakes: [createWake(NOON - HOUR)] }, '2027-06-02T07:00Z'],
    ['allows for a short night', createNewYorkInput('2027-03-14T00:30-05:00'), '2027-03-14T07:00-04:00'],
    ['allows for a long night', createNewYorkInput('2027-11-07T00:30-04:00'), '2027-11-07T07:00-05:00'],
    [
      'allows for an end that is skipped',
      createNewYorkInput('2027-03-14T00:30-05:00', { quietEndHour: 2 }),
      '2027-03-14T03:00-04:00',
    ],
    ['is unknown past the unanswered limit', { unanswered: 7 }, null],
    ['is unknown when every hour is quiet', { settings: { quietEndHour: 24 } }, null],
  ])('%s', ([, input, expected]) => {
    expect(findEarliestWakeTime(createContext(input))).toBe(expected && Date.parse(expected))
  })

  test('is a time at which the gates are open, and were not just before', () => {
    const ago = fc.integer({ min: 0, max: HOUR })
    const hour = fc.integer({ min: 0, max: 23 })
    const zones = fc.constantFrom('Australia/Lord_Howe', 'America/Santiago', 'Asia/Kathmandu')
    const property = fc.property(
      fc.nat(365 * 24 * 60),
      zones,
      ago,
      ago,
      hour,
      hour,
      (minutes, zone, fired, active, from, to) => {
        const now = NOON + minutes * MINUTE
        const settings = { quietStartHour: from, quietEndHour: to, dailyMax: 1 + (minutes % 2) }
        const input = createContext({
          now,
          zone,
          settings,
          lastFiredAt: now - fired,
          lastActiveAt: now - active,
          wakes: [createWake(now - fired)],
        })
        const next = findEarliestWakeTime(input)
        expect(findClosedGate({ ...input, now: next })).toBeUndefined()
        if (next > now) expect(findClosedGate({ ...input, now: next - 1 })).toBeDefined()
      },
    )
    return fc.assert(property, { seed: 1, numRuns: 300 })
  })
})

describe('state', () => {
  const idleState = { ...INITIAL_STATE, unanswered: 4, failures: 3, conversation: { id: 'a', usedAt: 1 } }

  test.for([
    ['message', 'b', { unanswered: 0, failures: 0, conversation: { id: 'b', usedAt: NOON } }],
    ['command', 'b', { unanswered: 4, failures: 3, conversation: { id: 'a', usedAt: 1 } }],
    ['turnEnd', 'a', { unanswered: 4, failures: 3, conversation: { id: 'a', usedAt: NOON } }],
  ])('a %s in conversation %s', ([kind, conversationId, expected]) => {
    expect(recordActivity(idleState, { kind, conversationId, timestamp: NOON })).toMatchObject({
      ...expected,
      lastActiveAt: NOON,
    })
  })

  test.for([
    ['the model failed', { outcome: 'failed' }, true, 4],
    ['the notifier failed', { outcome: 'failed' }, false, 3],
    ['a manual wake failed', { outcome: 'failed', manual: true }, true, 3],
    ['a notification was sent', { outcome: 'notified' }, false, 3],
    ['the model spoke', { outcome: 'spoken' }, true, 0],
  ])('failures after %s', ([, overrides, isModelCalled, failures]) => {
    expect(recordWakeOutcome(idleState, createWake(NOON, overrides), isModelCalled).failures).toBe(failures)
  })

  test('a clock rollback preserves the age of each timestamp that is now in the future', () => {
    const state = {
      ...idleState,
      checkedAt: NOON,
      lastFiredAt: NOON - 5,
      pausedAt: NOON - 1,
      pausedUntil: NOON + 9,
      wakes: [createWake(NOON - 5)],
    }
    const now = NOON - 400 * DAY
    expect(correctClockRollback(state, now)).toMatchObject({
      lastFiredAt: now - 5,
      pausedUntil: now + 9,
      wakes: [{ at: now - 5 }],
    })
  })

  test('a briefly fast clock neither ends a pause nor resets the daily count, even if it sent a wake', () => {
    const wakes = [createWake(NOON - 2 * HOUR), createWake(NOON - HOUR)]
    const state = { ...INITIAL_STATE, wakes, pausedAt: NOON - MINUTE, pausedUntil: NOON + HOUR }
    const fastTime = NOON + 400 * DAY
    const fastState = claimWake(correctClockRollback(state, fastTime), createWake(fastTime), 'line', 2)
    const context = { ...createContext({ settings: { dailyMax: 2 } }), state: correctClockRollback(fastState, NOON) }
    expect([findClosedGate(context), findClosedGate({ ...context, now: NOON + HOUR })]).toEqual(['paused', 'dailyMax'])
  })

  test.for([
    [{ outcome: 'spoken' }, 4],
    [{ outcome: 'notified', notified: true }, 4],
    [{ outcome: 'failed', notified: true }, 4],
    [{ outcome: 'interrupted' }, 4],
    [{ outcome: 'failed' }, 3],
    [{ outcome: 'dropped' }, 3],
    [{ outcome: 'declined' }, 3],
    [{ outcome: 'failed', manual: true }, 4],
  ])('unanswered after %j', ([overrides, unanswered]) => {
    expect(recordWakeOutcome(idleState, createWake(NOON, overrides), true).unanswered).toBe(unanswered)
  })

  test('a decline has no effect if the user wrote during the wake', () => {
    const wake = createWake(NOON, { outcome: 'sending' })
    const state = recordActivity(claimWake(idleState, wake, ''), {
      kind: 'message',
      conversationId: 'a',
      timestamp: NOON,
    })
    expect(recordWakeOutcome(state, { ...wake, outcome: 'declined' }, true).decline).toBeNull()
  })

  test('the history is bounded, and manual wakes do not evict scheduled ones', () => {
    let state = INITIAL_STATE
    for (let index = 0; index < 1100; index++) state = claimWake(state, createWake(NOON + index), 'line')
    for (let index = 0; index < 50; index++)
      state = claimWake(state, createWake(NOON + HOUR + index, { manual: true }), 'line')
    expect([state.wakes.length, state.wakes.filter(({ manual }) => !manual).length]).toEqual([1020, 1000])
    expect(claimWake(state, createWake(NOON + 3 * DAY), 'line').wakes).toHaveLength(1)
  })
})

test.for([
  [{}, {}, { kind: 'conversation' }],
  [{ conversationIdleMs: 48 * HOUR, failures: 2 }, { notify: false }, { kind: 'conversation' }],
  [{ conversationIdleMs: 400 * DAY }, { maxIdleHours: 0 }, { kind: 'conversation' }],
  [{ conversationIdleMs: 48 * HOUR + 1 }, {}, { kind: 'notification', fallbackReason: 'abandoned' }],
  [{ failures: 3 }, {}, { kind: 'notification', fallbackReason: 'failing' }],
  [{ presence: 'unknown', hasUserInput: false }, {}, { kind: 'notification', fallbackReason: 'noReader' }],
  [{ presence: 'hidden', hasUserInput: false }, {}, { kind: 'conversation' }],
  [{ tokenHeadroom: 4095 }, {}, { kind: 'notification', fallbackReason: 'contextFull' }],
  [{ presence: 'closed' }, {}, { kind: 'notification', fallbackReason: 'pageClosed' }],
  [{ presence: 'closed' }, { notify: false }, { kind: 'skip', reason: 'nowhere', fallbackReason: 'pageClosed' }],
  [{ conversation: 'archived' }, {}, { kind: 'notification', fallbackReason: 'archived' }],
  [{}, { delivery: 'notification' }, { kind: 'notification', fallbackReason: 'chosen' }],
  [{ conversation: 'busy' }, { delivery: 'notification' }, { kind: 'skip', reason: 'busy' }],
])('the route for %j with %j', ([context, settings, route]) => {
  const { conversation = 'ready', presence = 'unknown', hasUserInput = true, tokenHeadroom = 4096 } = context
  const facts = {
    settings: { delivery: 'conversation', notify: true, maxIdleHours: 48, ...settings },
    page: { presence },
    getConversationState: () => conversation,
    hasUserInput: () => hasUserInput,
    getTokenHeadroom: () => tokenHeadroom,
  }
  expect(chooseRoute(facts, 'a', { conversationIdleMs: HOUR, failures: 0, ...context })).toEqual(route)
})

test.for([
  ...['(nothing to add)', '\n**Nothing to add.**', '没有要补充的。'].map((text) => [text, true]),
  ...['', '…', 'Nothing to add, but the build failed.', 'I have nothing'].map((text) => [text, false]),
])('whether the reply %j is a decline', ([text, expected]) => {
  expect(isDeclineReply(text)).toBe(expected)
})

test.for([
  ['CST', { kind: 'abbreviation', suggestedNames: ['Asia/Shanghai', 'America/Chicago', 'America/Havana'] }],
  ['bst', { kind: 'abbreviation', suggestedNames: ['Europe/London', 'Asia/Dhaka'] }],
  ['NST', { kind: 'abbreviation', suggestedNames: ['Pacific/Auckland'] }],
  ...['UTC', 'GMT', 'CET', 'PRC', 'asia/shanghai', 'EST5EDT'].map((name) => [name, { kind: 'valid' }]),
  ...['Beijing', 'XYT'].map((name) => [name, { kind: 'unknown' }]),
])('the time zone name %s', ([name, expected]) => {
  expect(checkTimeZoneName(name)).toEqual(expected)
})

test.for([
  ['2h', 2 * HOUR],
  [' 1.5 Hours ', 90 * MINUTE],
  ['1h30m', 90 * MINUTE],
  ['1 小时 30 分钟', 90 * MINUTE],
  ['３天', 3 * DAY],
  ...['', '2', '1h30', '-2h', '0h', '2 months', '1,5h', '2h please'].map((text) => [text, null]),
])('the duration %j', ([text, expected]) => {
  expect(parseDuration(text)).toBe(expected)
})
