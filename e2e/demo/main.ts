// npm run demo: runs each scenario in real DSH without and with its plugin, and prints both results.
import { styleText } from 'node:util'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import { type ScenarioResult, type DemoScenario, SCENARIOS } from './scenarios.ts'

const TOTAL_WIDTH = Math.min(process.stdout.columns ?? 110, 140)
const LEFT_COLUMN_WIDTH = Math.floor(TOTAL_WIDTH * 0.3)
const RIGHT_COLUMN_WIDTH = TOTAL_WIDTH - LEFT_COLUMN_WIDTH - 6

function wrapLines(lines: string[], width: number): string[] {
  const linePattern = new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, 'g')
  return lines.flatMap((line) => line.match(linePattern) ?? [])
}

async function runScenario(scenario: DemoScenario, withPlugin: boolean): Promise<string[]> {
  const { isExpected: asExpected, lines } = await scenario
    .run(withPlugin)
    .catch((error): ScenarioResult => ({ isExpected: false, lines: [getErrorMessage(error)] }))
  if (asExpected) return lines
  process.exitCode = 1
  return [...lines, 'NOT AS EXPECTED']
}

const formatRow = (left = '', right = '') => `  ${left.padEnd(LEFT_COLUMN_WIDTH)} │ ${right}`

console.log('Real DSH in a temporary home, with a scripted model on loopback.')
console.log(styleText('dim', formatRow('Without the plugin', 'With it')))
for (const scenario of SCENARIOS) {
  const [baselineLines, pluginLines] = await Promise.all([runScenario(scenario, false), runScenario(scenario, true)])
  const [left, right] = [wrapLines(baselineLines, LEFT_COLUMN_WIDTH), wrapLines(pluginLines, RIGHT_COLUMN_WIDTH)]
  console.log(`\n${styleText('bold', scenario.plugin)}: ${scenario.description}`)
  for (let index = 0; index < Math.max(left.length, right.length); index++)
    console.log(formatRow(left[index], right[index]))
}
