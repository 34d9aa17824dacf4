import {
  findClosedGate,
  findFallbackReason,
  INITIAL_STATE,
  createTimeZone,
  parsePool,
  pickLine,
  type WakeState,
} from '@dsh-bridle/core/gates'
import type { Selftest, SelftestCase } from '@dsh-bridle/core/host/selftest'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { HOUR, MINUTE } from '@dsh-bridle/core/utils'
import { isAbsentNotifier, sendNotification } from './channels/index.ts'
import { id, schema, invalidSettingsEffect } from './settings.ts'
import { stringsByLanguage } from './strings/index.ts'

const NOON = Date.UTC(2027, 0, 1, 12)

/** The closed gate at `now` after 3 hours of inactivity, with `changes` applied to the state. */
function getClosedGateAt(now: number, changes: Partial<WakeState>) {
  const state = { ...INITIAL_STATE, lastActiveAt: now - 3 * HOUR, ...changes }
  return (
    findClosedGate({ now, state, zone: createTimeZone('UTC'), settings: schema.defaults, monitoringStartTime: 0 }) ??
    'open'
  )
}

const READY_CONVERSATION = {
  conversation: 'ready',
  presence: 'visible',
  hasUserInput: true,
  tokenHeadroom: Infinity,
  failures: 0,
} as const

const getRouteKind = (conversationIdleMs: number) =>
  findFallbackReason({ ...READY_CONVERSATION, conversationIdleMs }, schema.defaults) ? 'notification' : 'conversation'

const cases: SelftestCase[] = [
  {
    name: { en: 'speaks when every gate is open', zh: '各项条件都满足时唤醒' },
    run: () => getClosedGateAt(NOON, {}),
    expected: 'open',
  },
  {
    name: { en: 'keeps the interval', zh: '遵守唤醒间隔' },
    run: () => getClosedGateAt(NOON, { lastFiredAt: NOON - 19 * MINUTE }),
    expected: 'interval',
  },
  {
    name: { en: 'is silent while the user is there', zh: '用户在场时不唤醒' },
    run: () => getClosedGateAt(NOON, { lastActiveAt: NOON - 19 * MINUTE }),
    expected: 'idle',
  },
  {
    name: { en: 'stops after 7 unanswered wakes', zh: '连续 7 次未回应后停止' },
    run: () => getClosedGateAt(NOON, { unanswered: 7 }),
    expected: 'unanswered',
  },
  {
    name: { en: 'is silent in quiet hours', zh: '免打扰时段不唤醒' },
    run: () => getClosedGateAt(NOON - 9 * HOUR, {}),
    expected: 'quietHours',
  },
  {
    name: { en: 'calls no model for an abandoned conversation', zh: '对搁置的对话不调用模型' },
    run: () => [getRouteKind(47 * HOUR), getRouteKind(49 * HOUR)],
    expected: ['conversation', 'notification'],
  },
  {
    name: { en: 'skips comments and the previous line', zh: '跳过注释和上一次说过的话' },
    run: () => {
      const pool = parsePool('# note\r\nfirst\r\nsecond\r\n')
      return pool.kind === 'lines' && pickLine(pool.lines, 'first', 0)
    },
    expected: 'second',
  },
]

export const selftest: Selftest<typeof schema.defaults> = {
  id,
  schema,
  invalidSettingsEffect,
  cases,
  options: {
    async '--notify'(settings, language) {
      const strings = stringsByLanguage[language]
      const notification = { title: strings.titles.wake, body: strings.testBody }
      const results = await sendNotification({ ...settings, notify: true }, strings, notification)
      const lines = results.map((result) => ({
        ok: isAbsentNotifier(result, results) ? undefined : result.isSent,
        text: maskSecrets(strings.formatLabelled(result.channelId, strings.formatNotificationResult(result))),
      }))
      const hints = [
        process.platform === 'darwin' && !settings.notifyScript ? strings.macosPermissionHint : [],
        settings.notify ? [] : strings.notifyOffHint,
      ]
      return [...lines, ...hints.flat().map((text) => ({ text }))]
    },
  },
}
