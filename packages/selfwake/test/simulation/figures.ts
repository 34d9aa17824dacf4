import { readFileSync } from 'node:fs'

/** The counters in the table under `heading` in docs/selfwake-figures.md. */
export function readPublishedCounters(heading) {
  const figures = readFileSync(new URL('../../../../docs/selfwake-figures.md', import.meta.url), 'utf8')
  const section = figures.split(/^## /m).find((text) => text.startsWith(`${heading}\n`))
  const rows = [...section.matchAll(/^\| ([a-z -]+) \| ([\d,]+) \|$/gm)]
  return Object.fromEntries(rows.map(([, name, count]) => [name, Number(count.replaceAll(',', ''))]))
}
