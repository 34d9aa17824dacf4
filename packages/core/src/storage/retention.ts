/** An omitted limit does not apply. */
export interface RetentionPolicy {
  maxAgeMs?: number
  maxBytes?: number
  maxCount?: number
}

/** Returns the `items` outside `policy`, newest first. Items with equal `timestamp` keep their order. */
export function selectExpired<Item extends { timestamp: number; bytes: number }>(
  items: readonly Item[],
  { maxAgeMs = Infinity, maxBytes = Infinity, maxCount = Infinity }: RetentionPolicy,
  now: number,
): Item[] {
  let totalBytes = 0
  return items
    .toSorted((first, second) => second.timestamp - first.timestamp)
    .filter((item, index) => {
      totalBytes += item.bytes
      return index >= maxCount || totalBytes > maxBytes || now - item.timestamp > maxAgeMs
    })
}
