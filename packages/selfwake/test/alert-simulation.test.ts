import { expect, test } from 'vitest'
import { simulateAlerts } from './simulation/alert-user.ts'
import { readPublishedCounters } from './simulation/figures.ts'

const DAY_COUNT = 4

test('1,000 user-days: no alert lost, duplicated, or sent in quiet hours', { timeout: 300_000 }, async () => {
  const counters = {}
  const violations = []
  for (let seed = 0; seed < 1000 / DAY_COUNT; seed++)
    violations.push(...(await simulateAlerts(seed, DAY_COUNT, counters)))
  expect(violations).toEqual([])
  expect(counters).toEqual(readPublishedCounters('Alert simulation'))
})

const reportEverySendAsSent = ({ sendNotification }) => ({
  sendNotification: async (...args) => (await sendNotification(...args)).map((result) => ({ ...result, isSent: true })),
})

test.for([
  ['no lock', () => ({ withChannelLock: (channelId, operation) => operation() }), 'duplicate'],
  ['a failed send that counts as sent', reportEverySendAsSent, 'lost'],
  ['an undetected crash', () => ({ isProcessRunning: () => true }), 'lost'],
  ['shorter quiet hours', ({ settings }) => ({ settings: { ...settings, quietEndHour: 6 } }), 'in quiet hours'],
  [
    'a wrong size limit',
    ({ channels }) => ({ channels: channels.map(({ id }) => ({ id, maxBodyBytes: 500 })) }),
    'too large',
  ],
])('the oracle detects %s', async ([, injectFault, violation]) => {
  let isDetected = false
  for (let seed = 0; seed < 100 && !isDetected; seed++)
    isDetected = (await simulateAlerts(seed, DAY_COUNT, {}, injectFault)).some((text) =>
      text.includes(`: ${violation}`),
    )
  expect(isDetected).toBe(true)
})
