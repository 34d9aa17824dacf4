import { setImmediate } from 'node:timers/promises'
import { RepetitionDetector } from '@dsh-bridle/core/repetition'
import { computeMedian, measureDurationMs, collectRuns, computeSum, type ResultTable } from './report.ts'
import { BenchmarkHarness } from './harness.ts'
import { sampleText } from './samples.ts'

const SIZES = { small: [200, 5000], typical: [2000, 50_000], 'ten times': [20_000, 500_000] } as const
const CALL_COUNT = 300

const CALL_FACTORIES = {
  'a tool of another plugin': (text: string) => ['lookup', { query: text }],
  'a shell command': (text: string) => ['bash', { command: `node - <<'END'\n${text}END`, description: 'Run' }],
} satisfies Record<string, (text: string) => [string, object]>

async function measureCallLatency(): Promise<ResultTable> {
  const harnesses = {
    'no plugin': await BenchmarkHarness.loadPlugins(),
    "DSH's reminder": await BenchmarkHarness.loadPlugins('repeat-tool-reminder'),
    'loop-guard': await BenchmarkHarness.loadPlugins('loop-guard'),
  }
  const rows = []
  for (const [kind, createCall] of Object.entries(CALL_FACTORIES)) {
    for (const [size, [argumentLength, resultLength]] of Object.entries(SIZES)) {
      const durationsByName = new Map(Object.keys(harnesses).map((name): [string, number[]] => [name, []]))
      await collectRuns(CALL_COUNT, async (round) => {
        const [tool, args] = createCall(sampleText('code', argumentLength, round))
        const result = sampleText('code', resultLength, round)
        for (const [name, harness] of Object.entries(harnesses)) {
          // Limit each turn to 5 calls, so that no sample repeats within one.
          if (round % 5 === 0) harness.resetAgent()
          durationsByName.get(name)?.push(await measureDurationMs(() => harness.callTool(tool, args, result)))
        }
      })
      const medians = Object.fromEntries(
        [...durationsByName].map(([name, durations]) => [name, computeMedian(durations)]),
      )
      rows.push({
        Call: kind,
        Size: `${size}: ${argumentLength / 1000} kB in, ${resultLength / 1000} kB out`,
        ...medians,
      })
    }
  }
  return { title: 'One call through all tool hooks, median ms', rows }
}

async function measureRetainedMegabytes(): Promise<number> {
  for (let round = 0; round < 10; round++) {
    await setImmediate()
    globalThis.gc?.()
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return (heapUsed + arrayBuffers) / 1e6
}

async function measureLongTurn(): Promise<ResultTable> {
  const harness = await BenchmarkHarness.loadPlugins('loop-guard')
  const text = sampleText('code', 1000, 0)
  async function runStep(index: number): Promise<void> {
    const file_path = `src/part-${index >> 1}.ts`
    const isAllowed = await (index % 2
      ? harness.callTool('edit', { file_path, old_string: `part${index - 1}`, new_string: `piece${index}` })
      : harness.callTool('read', { file_path }, text.replaceAll('\n', ` part${index}\n`)))
    if (!isAllowed) throw new Error(`loop-guard denied the benign call at index ${index}.`)
  }
  const rows = []
  for (const callCount of [1000, 10_000, 100_000]) {
    const beforeMb = await measureRetainedMegabytes()
    const ms = computeSum(
      (await collectRuns(callCount, (index) => measureDurationMs(() => runStep(index)))).slice(-1000),
    )
    const withAgentMb = await measureRetainedMegabytes()
    harness.resetAgent()
    const afterMb = await measureRetainedMegabytes()
    rows.push({
      Calls: callCount,
      'ms a call, last 1,000': ms / 1000,
      'MB freed with the agent': withAgentMb - afterMb,
      'MB more than before the turn': afterMb - beforeMb,
    })
  }
  return { title: 'loop-guard over one long turn', rows }
}

async function measureStreamThroughput(): Promise<ResultTable> {
  const [baseline, guarded] = [await BenchmarkHarness.loadPlugins(), await BenchmarkHarness.loadPlugins('loop-guard')]
  const rows = []
  for (const kind of ['prose', 'code'] as const) {
    for (const length of [400, 4000, 40_000]) {
      const total = { bytes: 0, baseline: 0, guarded: 0, maxBufferedLength: 0, truncatedCount: 0 }
      await collectRuns(4_000_000 / length, async (round) => {
        const text = sampleText(kind, length, round)
        total.bytes += Buffer.byteLength(text)
        total.baseline += await measureDurationMs(() => baseline.streamReply(text))
        total.guarded += await measureDurationMs(async () => {
          const { receivedLength, maxBufferedLength } = await guarded.streamReply(text)
          total.maxBufferedLength = Math.max(total.maxBufferedLength, maxBufferedLength)
          if (receivedLength < text.length) total.truncatedCount++
        })
      })
      rows.push({
        Reply: `${kind}, ${length / 1000} kB`,
        'no plugin, MB/s': total.bytes / total.baseline / 1000,
        'loop-guard, MB/s': total.bytes / total.guarded / 1000,
        'characters buffered': total.maxBufferedLength,
        'replies truncated': total.truncatedCount,
      })
    }
  }
  return { title: 'The stream hook, in chunks of 20 characters', rows }
}

async function measureDetectorThroughput(): Promise<ResultTable> {
  const rows = []
  for (const [kind, blockKind] of [
    ['prose', 'text'],
    ['code', 'text'],
    ['code', 'arguments'],
  ] as const) {
    const rates = await collectRuns(500, async (round) => {
      const content = sampleText(kind, 8000, round)
      const text = blockKind === 'arguments' ? JSON.stringify({ content }) : content
      const chunks = text.match(/.{1,20}/gs) ?? []
      const durationMs = await measureDurationMs(async () => {
        const detector = new RepetitionDetector({ blockKind })
        for (const chunk of chunks) detector.push(chunk)
      })
      return Buffer.byteLength(text) / durationMs / 1000
    })
    rows.push({ Block: `${kind} as ${blockKind}, 8 kB`, 'median MB/s': computeMedian(rates) })
  }
  return { title: 'The repetition detector alone, in chunks of 20 characters', rows }
}

export const benchmarkCalls = async () => [
  await measureCallLatency(),
  await measureLongTurn(),
  await measureStreamThroughput(),
  await measureDetectorThroughput(),
]
