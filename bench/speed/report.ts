export type ResultRow = Record<string, string | number>

export interface ResultTable {
  title: string
  rows: ResultRow[]
}

export function computeMedian(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN
}

export const computeSum = (values: number[]) => values.reduce((total, value) => total + value, 0)

/** Three significant digits, without an exponent. */
export const formatNumber = (value: number) =>
  Number.isNaN(value) ? 'none' : value.toLocaleString('en-US', { maximumSignificantDigits: 3 })

/** Formats `values` as "median (minimum to maximum)". */
export function formatMedianRange(values: number[]): string {
  return `${formatNumber(computeMedian(values))} (${formatNumber(Math.min(...values))} to ${formatNumber(Math.max(...values))})`
}

export async function measureDurationMs(operation: () => unknown): Promise<number> {
  const start = performance.now()
  await operation()
  return performance.now() - start
}

export async function collectRuns<T>(runCount: number, operation: (index: number) => T | Promise<T>): Promise<T[]> {
  const results = []
  for (let index = 0; index < runCount; index++) results.push(await operation(index))
  return results
}

/** Prints a Markdown table for docs/speed.md. */
export function printTable({ title, rows }: ResultTable): void {
  const columns = Object.keys(rows[0] ?? {})
  const formatRow = (cells: (string | number | undefined)[]) =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? formatNumber(cell) : cell)).join(' | ')} |`
  const body = rows.map((row) => formatRow(columns.map((column) => row[column])))
  console.log([`\n${title}\n`, formatRow(columns), formatRow(columns.map(() => '---')), ...body].join('\n'))
}
