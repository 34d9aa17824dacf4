import { DAY, HOUR, MINUTE, SECOND } from '@dsh-bridle/core/utils'

const UNIT_DURATIONS_MS = [DAY, HOUR, MINUTE, SECOND]

/**
 * Creates a formatter that prints the two largest units, as in `3 h 5 min`. `units` labels days, hours, minutes and
 * seconds.
 */
export function createDurationFormatter(
  units: readonly [string, string, string, string],
): (durationMs: number) => string {
  return (durationMs) => {
    const largestUnitIndex = UNIT_DURATIONS_MS.findIndex((unitMs) => durationMs >= unitMs)
    if (largestUnitIndex < 0) return `0 ${units[3]}`
    return UNIT_DURATIONS_MS.map((unitMs, index) => ({
      amount: Math.floor((durationMs % (UNIT_DURATIONS_MS[index - 1] ?? Infinity)) / unitMs),
      index,
    }))
      .slice(largestUnitIndex, largestUnitIndex + 2)
      .filter(({ amount }) => amount > 0)
      .map(({ amount, index }) => `${amount} ${units[index]}`)
      .join(' ')
  }
}
