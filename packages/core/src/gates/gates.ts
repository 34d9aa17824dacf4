import { MINUTE } from '../utils/index.ts'
import type { WakeState } from './state.ts'
import { findFirstTime, type TimeZone } from './time.ts'

export interface GateSettings {
  intervalMinutes: number
  minIdleMinutes: number
  maxUnanswered: number
  quietStartHour: number
  quietEndHour: number
  dailyMax: number
}

/** The inputs of the gates at time `now`. */
export interface GateContext {
  now: number
  zone: TimeZone
  state: WakeState
  settings: GateSettings
  /** Start of uninterrupted activity monitoring. System sleep and downtime do not count as idle time. */
  monitoringStartTime: number
}

/** The four gates and two limits, longest-lasting first. The first closed one is reported as the skip reason. */
const GATES = ['paused', 'unanswered', 'dailyMax', 'quietHours', 'idle', 'interval'] as const
export type Gate = (typeof GATES)[number]

function isInQuietHours({ settings, zone }: GateContext, time: number): boolean {
  const { quietStartHour: start, quietEndHour: end } = settings
  if (start === end) return false
  const { hour } = zone.getLocalTime(time)
  return start < end ? hour >= start && hour < end : hour >= start || hour < end
}

/** The wakes that count toward `dailyMax` on the calendar day of `time`. */
export function countWakesOnDay({ state, zone }: GateContext, time: number): number {
  const { day } = zone.getLocalTime(time)
  return state.wakes.filter((wake) => !wake.manual && zone.getLocalTime(wake.at).day === day).length
}

export function getIdleStartTime({ state, monitoringStartTime }: GateContext): number {
  return Math.max(state.lastActiveAt ?? monitoringStartTime, monitoringStartTime)
}

function getGateOpenTime(context: GateContext, gate: 'paused' | 'idle' | 'interval'): number {
  const { state, settings } = context
  if (gate === 'paused') return state.pausedUntil ?? -Infinity
  if (gate === 'idle') return getIdleStartTime(context) + settings.minIdleMinutes * MINUTE
  return (state.lastFiredAt ?? -Infinity) + settings.intervalMinutes * MINUTE
}

export function isGateOpen(context: GateContext, gate: Gate, time = context.now): boolean {
  const { state, settings } = context
  switch (gate) {
    case 'unanswered':
      return state.unanswered < settings.maxUnanswered
    case 'dailyMax':
      return settings.dailyMax === 0 || countWakesOnDay(context, time) < settings.dailyMax
    case 'quietHours':
      return !isInQuietHours(context, time)
    default:
      return time >= getGateOpenTime(context, gate)
  }
}

export function findClosedGate(context: GateContext): Gate | undefined {
  return GATES.find((gate) => !isGateOpen(context, gate))
}

/** The earliest time at which all gates are open, assuming no user activity; null if there is none. */
export function findEarliestWakeTime(context: GateContext): number | null {
  if (!isGateOpen(context, 'unanswered')) return null
  const start = Math.max(
    context.now,
    getGateOpenTime(context, 'paused'),
    getGateOpenTime(context, 'idle'),
    getGateOpenTime(context, 'interval'),
  )
  return findFirstTime(
    start,
    (time) => isGateOpen(context, 'quietHours', time) && isGateOpen(context, 'dailyMax', time),
  )
}
