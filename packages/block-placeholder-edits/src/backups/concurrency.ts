/** Far below the usual limit on open files. */
const MAX_CONCURRENCY = 16

/** Maps `items` in order, `MAX_CONCURRENCY` at a time. No operation is still running when the result rejects. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  operation: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  for (let index = 0; index < items.length; index += MAX_CONCURRENCY) {
    for (const outcome of await Promise.allSettled(items.slice(index, index + MAX_CONCURRENCY).map(operation))) {
      if (outcome.status === 'rejected') throw outcome.reason
      results.push(outcome.value)
    }
  }
  return results
}
