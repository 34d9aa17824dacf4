import { distance } from 'fastest-levenshtein'

const normalizeName = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')

/** The item of `names` with the least edit distance to `input`, if at most 2. Ignores letter case and punctuation. */
export function findClosestName(input: string, names: readonly string[]): string | undefined {
  let closestName: string | undefined
  let minDistance = 3
  for (const name of names) {
    const editDistance = distance(normalizeName(input), normalizeName(name))
    if (editDistance < minDistance) [closestName, minDistance] = [name, editDistance]
  }
  return closestName
}
