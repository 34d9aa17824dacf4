import { measureDurationMs, collectRuns, type ResultTable } from './report.ts'
import { BenchmarkHarness } from './harness.ts'
import { sampleText } from './samples.ts'

const repeatToLength = (unit: string, size: number) => unit.repeat(Math.ceil(size / unit.length))
const generateLines = (count: number, createLine: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => createLine(index)).join('')

const INPUTS: Record<string, (size: number) => string> = {
  'one line': (size) => repeatToLength('let a = b + 1; ', size),
  'only newlines': (size) => repeatToLength('\n', size),
  dots: (size) => repeatToLength('.', size),
  'lines of dots': (size) => repeatToLength(`${'.'.repeat(158)}\n`, size),
  spaces: (size) => `// ...${repeatToLength(' ', size)}`,
  '50,000 comments': (size) =>
    generateLines(size / 200, (index) => `// note ${index} ${'on the rest of this code '.repeat(7)}\nrun()\n`),
  'deep nesting': (size) => repeatToLength('({[', size / 2) + repeatToLength(']})', size / 2),
  'nested substitutions': (size) => `echo ${repeatToLength('$(`${', size)}`,
  'an unclosed string': (size) => `echo "${repeatToLength('some words\n', size)}`,
  'an unclosed heredoc': (size) => `cat > big.js <<END\n${repeatToLength('run(next)\n', size)}`,
  'Chinese comments': (size) => generateLines(size / 60, (index) => `// 第 ${index} 步：读取配置并检查\nrun()\n`),
}

const encodeText = (text: string) => new TextEncoder().encode(text)

/** The paths by which `text` reaches the guards. Each does its set-up and returns the function to time. */
const SCENARIOS: Record<string, (harness: BenchmarkHarness, text: string) => () => Promise<unknown>> = {
  'new file': (harness, text) => () => harness.callTool('write', { file_path: 'new.js', content: text }),
  overwrite: (harness, text) => {
    harness.files.set('big.js', encodeText(sampleText('code', 20_000, 0)))
    return () => harness.callTool('write', { file_path: 'big.js', content: text })
  },
  'change at both ends': (harness, text) => {
    harness.files.set('big.js', encodeText(`first()\n${text}\nlast()\n`))
    const content = Buffer.from(`// one\n${text}\n// two\n`).toString()
    return () => harness.callTool('write', { file_path: 'big.js', content })
  },
  emptied: (harness, text) => {
    harness.files.set('big.js', encodeText(text))
    return () => harness.callTool('write', { file_path: 'big.js', content: '// ...\n' })
  },
  bash: (harness, text) => () => harness.callTool('bash', { command: text }),
  pwsh: (harness, text) => () => harness.callTool('pwsh', { command: text }),
  patch: (harness, text) => {
    const input = Buffer.from(
      `*** Begin Patch\n*** Add File: new.js\n+${text.replaceAll('\n', '\n+')}\n*** End Patch`,
    ).toString()
    return () => harness.callTool('apply_patch', { input })
  },
  result: (harness, text) => () => harness.callTool('read', { file_path: 'big.js' }, text),
  stream: (harness, text) => () => harness.streamReply(text),
}

/** Below this duration, timer resolution and caches dominate the growth ratio. */
const MIN_MEASURABLE_MS = 50

export async function benchmarkPathologicalInput(): Promise<ResultTable[]> {
  const harness = await BenchmarkHarness.loadPlugins('loop-guard', 'block-placeholder-edits')
  const rows = []
  for (const [input, generateInput] of Object.entries(INPUTS)) {
    const texts = [1e6, 1e7].map((size) => Buffer.from(generateInput(size)).toString())
    const results = []
    for (const [scenario, prepareScenario] of Object.entries(SCENARIOS)) {
      const [smallMs = 0, largeMs = 0] = await collectRuns(2, async (index) => {
        const runScenario = prepareScenario(harness, texts[index] ?? '')
        const durations = await collectRuns(5, () => {
          harness.resetAgent()
          globalThis.gc?.()
          return measureDurationMs(runScenario)
        })
        return Math.min(...durations)
      })
      results.push({ scenario, largeMs, growth: largeMs < MIN_MEASURABLE_MS ? 0 : largeMs / smallMs })
    }
    const slowest = results.reduce((a, b) => (b.largeMs > a.largeMs ? b : a))
    const steepest = results.reduce((a, b) => (b.growth > a.growth ? b : a))
    rows.push({
      Input: input,
      'slowest at 10 MB, ms': slowest.largeMs,
      as: slowest.scenario,
      'steepest from 1 MB, times': steepest.growth || '',
      'as ': steepest.growth ? steepest.scenario : '',
    })
  }
  return [{ title: `Pathological input through both guards, as each of: ${Object.keys(SCENARIOS).join(', ')}`, rows }]
}
