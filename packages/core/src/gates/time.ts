import { DAY, HOUR, MINUTE, SECOND } from '../utils/index.ts'

/**
 * UTC offsets and their transitions are multiples of 15 minutes, so the local hour and day are constant in one
 * interval.
 */
const QUARTER_HOUR = 15 * MINUTE
const MAX_CACHE_ENTRY_COUNT = 1000

export interface LocalTime {
  /** Equal for two times of the same calendar day. */
  day: string
  hour: number
}

export interface TimeZone {
  name: string
  getLocalTime(time: number): LocalTime
  /** Formats `time` as `2027-03-14 09:05`. */
  formatTime(time: number): string
}

/** Throws a RangeError if `name` is not an IANA time zone. Defaults to the system time zone. */
export function createTimeZone(name?: string): TimeZone {
  const format = new Intl.DateTimeFormat('en-US', {
    timeZone: name,
    hourCycle: 'h23',
    year: 'numeric',
    month: '2-digit',
    day: '2-digit',
    hour: '2-digit',
    minute: '2-digit',
  })
  const parseTime = (time: number) => {
    const parts = Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]))
    const day = `${parts.year}-${parts.month}-${parts.day}`
    return { day, hour: Number(parts.hour), formatted: `${day} ${parts.hour}:${parts.minute}` }
  }
  const cache = new Map<number, LocalTime>()
  return {
    name: name ?? format.resolvedOptions().timeZone ?? 'UTC',
    formatTime: (time) => parseTime(time).formatted,
    getLocalTime(time) {
      const quarter = Math.floor(time / QUARTER_HOUR)
      const local = cache.get(quarter) ?? parseTime(time)
      if (cache.size >= MAX_CACHE_ENTRY_COUNT) cache.clear()
      cache.set(quarter, local)
      return local
    },
  }
}

export function isTimeZone(name: string): boolean {
  try {
    createTimeZone(name)
    return true
  } catch {
    return false
  }
}

/** `Intl` maps each abbreviation to one zone, often not the intended one, and `EST` and `MST` to zones without DST. */
const ABBREVIATION_PATTERN = /^(?!GMT|UCT|HST|[CEMW]ET)[A-Z]{2}T$/
const ZONES_BY_ABBREVIATION: Record<string, string[]> = {
  AST: ['America/Halifax', 'Asia/Riyadh'],
  BST: ['Europe/London', 'Asia/Dhaka'],
  CDT: ['America/Chicago', 'America/Havana'],
  CST: ['Asia/Shanghai', 'America/Chicago', 'America/Havana'],
  EDT: ['America/New_York'],
  EST: ['America/New_York', 'America/Panama'],
  IST: ['Asia/Kolkata', 'Europe/Dublin', 'Asia/Jerusalem'],
  JST: ['Asia/Tokyo'],
  KST: ['Asia/Seoul'],
  MDT: ['America/Denver'],
  MST: ['America/Denver', 'America/Phoenix'],
  PDT: ['America/Los_Angeles'],
  PST: ['America/Los_Angeles', 'Asia/Manila'],
  SST: ['Asia/Singapore', 'Pacific/Pago_Pago'],
}

export type TimeZoneNameVerdict = { kind: 'valid' | 'unknown' } | { kind: 'abbreviation'; suggestedNames: string[] }

/** Checks a `name` that the user typed. */
export function checkTimeZoneName(name: string): TimeZoneNameVerdict {
  const upperCaseName = name.toUpperCase()
  if (!ABBREVIATION_PATTERN.test(upperCaseName)) return { kind: isTimeZone(name) ? 'valid' : 'unknown' }
  const suggestedNames = ZONES_BY_ABBREVIATION[upperCaseName] ?? (isTimeZone(name) && [resolveZoneName(name)])
  return suggestedNames ? { kind: 'abbreviation', suggestedNames } : { kind: 'unknown' }
}

function resolveZoneName(timeZone: string): string {
  return new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone
}

/**
 * The first time from `start` at which `predicate`, a test of the local hour or day, is true; null if none within 3
 * days.
 */
export function findFirstTime(start: number, predicate: (time: number) => boolean): number | null {
  for (let time = start; time < start + 3 * DAY; time = (Math.floor(time / QUARTER_HOUR) + 1) * QUARTER_HOUR) {
    if (predicate(time)) return time
  }
  return null
}

const DURATION_UNITS: [names: string[], unitMs: number][] = [
  [['s', 'sec', 'secs', 'second', 'seconds', '秒', '秒钟'], SECOND],
  [['m', 'min', 'mins', 'minute', 'minutes', '分', '分钟'], MINUTE],
  [['h', 'hr', 'hrs', 'hour', 'hours', '时', '小时', '个小时'], HOUR],
  [['d', 'day', 'days', '天'], DAY],
  [['w', 'week', 'weeks', '周'], 7 * DAY],
]

/**
 * Parses `2h`, `1.5 hours`, `1h30m` or `30分钟` to milliseconds. Returns null for invalid `text`, including a number
 * without a unit.
 */
export function parseDuration(text: string): number | null {
  const normalized = text.normalize('NFKC').toLowerCase().trim()
  let totalMs = 0
  let parsedLength = 0
  for (const [part, amount, unit = ''] of normalized.matchAll(/(\d+(?:\.\d+)?|\.\d+) *(\p{L}+) */guy)) {
    const unitMs = DURATION_UNITS.find(([names]) => names.includes(unit))?.[1]
    if (unitMs === undefined) return null
    totalMs += Number(amount) * unitMs
    parsedLength += part.length
  }
  return parsedLength === normalized.length && totalMs > 0 ? totalMs : null
}
