// The scripted conversations of the benchmark in real DSH. No guard intervenes in any.
import { createBashReply, createToolReply, type ModelReply } from '../../e2e/harness/model.ts'
import { PLUGINS, type Sandbox, type SandboxOptions } from '../../e2e/harness/sandbox.ts'
import { sampleText } from './samples.ts'

export interface Workload {
  name: string
  stepCount: number
  createFiles(): Record<string, string>
  /** The reply for a `step` below `stepCount`. */
  createReply(step: number): ModelReply
}

export const FINAL_REPLY: ModelReply = { text: 'Done.' }
export const ALL_PLUGINS: SandboxOptions = { plugins: Object.fromEntries(PLUGINS.map((plugin) => [plugin, {}])) }

/** Throws if a tool call failed or was denied, or if a plugin wrote to `stderr`. */
export function assertNoFailure({ model }: Sandbox, stderr: string): void {
  const failedRequest = model.requests.find(({ newInput }) => newInput.startsWith('Error'))
  if (failedRequest) throw new Error(`The call before request ${failedRequest.index} failed: ${failedRequest.newInput}`)
  if (PLUGINS.some((plugin) => stderr.includes(`[${plugin}]`))) throw new Error(stderr.slice(-1000))
}

const splitIntoChunks = (text: string) => text.toWellFormed().match(/.{1,20}/gsu) ?? []
const streamCall = (name: string, args: object): ModelReply => ({
  calls: [{ name, argumentChunks: splitIntoChunks(JSON.stringify(args)) }],
})
const generateProse = (length: number, step: number) =>
  splitIntoChunks(sampleText('prose', length, step).slice(0, length))
const generateSource = (round: number, version: number, length = 6000) =>
  `${sampleText('code', length, round)}\nexport const version = ${version}\n`

/** Short reasoning, then one of grep, read, edit, write and bash, with a new file every 5 steps. */
const OVERWRITE_WORKLOAD: Workload = {
  name: 'overwrites',
  stepCount: 300,
  createFiles: () =>
    Object.fromEntries(Array.from({ length: 60 }, (_, round) => [`part-${round}.js`, generateSource(round, 0)])),
  createReply(step) {
    const round = Math.floor(step / 5)
    const file_path = `part-${round}.js`
    const calls = [
      createToolReply('grep', { pattern: 'const', path: file_path }),
      createToolReply('read', { file_path }),
      createToolReply('edit', {
        file_path,
        old_string: 'export const version = 0',
        new_string: 'export const version = 1',
      }),
      createToolReply('write', { file_path, content: `// Part ${round}.\n${generateSource(round, 2)}` }),
      createBashReply(`wc ${file_path} && tail -n 3 ${file_path}`),
    ]
    return { reasoning: generateProse(400, step), ...calls[step % 5] }
  },
}

const MODULE_LENGTHS = [2000, 9000, 25_000]
const getModulePath = (round: number) => `src/feature-${round % 4}/module-${round}.js`

/** Longer reasoning, streamed arguments, parallel reads, new files and shell commands that write. */
const MIXED_WORKLOAD: Workload = {
  name: 'mixed',
  stepCount: 120,
  createFiles: () =>
    Object.fromEntries(
      Array.from({ length: 200 }, (_, round) => [
        getModulePath(round),
        generateSource(round + 100, 0, MODULE_LENGTHS[round % MODULE_LENGTHS.length]),
      ]),
    ),
  createReply(step) {
    const round = Math.floor(step / 8)
    const file_path = getModulePath(round)
    const newFile = { file_path: `test/module-${round}.test.js`, content: generateSource(round + 400, 0, 2500) }
    const calls = [
      createBashReply(
        `ls src/feature-${round % 4} | head -n ${20 + round}; grep -rn -m 1 import ${file_path} src | head -n 30`,
      ),
      { calls: [file_path, getModulePath(round + 50)].map((path) => ({ name: 'read', args: { file_path: path } })) },
      createToolReply('edit', {
        file_path,
        old_string: 'export const version = 0',
        new_string: `// The schema of round ${round}.\nexport const version = 1\nexport const isStable = false`,
      }),
      streamCall('write', newFile),
      createBashReply(`sed -i 's/isStable = false/isStable = true/' ${file_path} && tail -n 5 ${file_path}`),
      createBashReply(`mkdir -p notes && cat > notes/round-${round}.md <<'END'\n${sampleText('prose', 800, round)}END`),
      createToolReply('glob', { pattern: `**/module-${round}*.js` }),
      createBashReply(
        `cp ${file_path} scratch-${round}.js && sort scratch-${round}.js | tail -n 40; rm scratch-${round}.js`,
      ),
    ]
    const usage = { inputTokens: 3000 + 500 * step, outputTokens: 400 }
    return { reasoning: generateProse(1200, step + 500), text: generateProse(100, step), usage, ...calls[step % 8] }
  },
}

const REASONING_LENGTHS = [150, 600, 300, 2500, 0, 900, 200]
const getServicePath = (round: number) => `app/services/service-${round}.js`
const generateService = (round: number, body: string) =>
  [sampleText('code', 3000, round + 700), body, sampleText('code', 500 + 1500 * (round % 5), round + 800)].join('\n')
const createFunction = (round: number, statements: string[]) =>
  [`export function getLimit${round}(options) {`, ...statements.map((statement) => `  ${statement}`), '}'].join('\n')

/** Repairs one failing check per round, in a git repository, with a test script and a to-do list. */
const REPAIR_WORKLOAD: Workload = {
  name: 'repairs',
  stepCount: 150,
  createFiles: () => ({
    ...Object.fromEntries(
      Array.from({ length: 80 }, (_, round) => [
        getServicePath(round),
        generateService(round, createFunction(round, ['return options.limit - 1'])),
      ]),
    ),
    'CHANGES.md': `# Changes\n\n${sampleText('prose', 3000, 900)}`,
    'check.sh': 'if grep -Hn "options.limit - 1" "$1"; then echo "1 failed"; exit 1; fi\necho "$1: 1 passed"\n',
  }),
  createReply(step) {
    const round = Math.floor(step / 10)
    const file_path = getServicePath(round)
    const git = 'git -c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false'
    const statements = ['// 未设置时使用默认上限。', 'const { limit = 100 } = options', 'return limit']
    const calls = [
      round === 0
        ? createBashReply(`git init -q && git add . && ${git} commit -qm 'Start'`)
        : streamCall('todo_write', { todos: [{ content: `修复 getLimit${round}`, status: 'in_progress' }] }),
      createBashReply(`sh check.sh ${file_path} 2>&1 | tail -n 20`),
      createToolReply('grep', { pattern: `getLimit${round}\\b`, path: 'app' }),
      createToolReply('read', { file_path }),
      streamCall('edit', { file_path, old_string: 'options.limit - 1', new_string: 'options.limit' }),
      createBashReply(`sh check.sh ${file_path}`),
      streamCall('write', { file_path, content: generateService(round, createFunction(round, statements)) }),
      createBashReply(`git status --short && git diff -- ${file_path}`),
      createBashReply(`echo '- getLimit${round} has a default.' >> CHANGES.md && tail -n 3 CHANGES.md`),
      createBashReply(`${git} commit -am 'Fix getLimit${round}'`),
    ]
    const length = REASONING_LENGTHS[step % REASONING_LENGTHS.length] ?? 0
    const usage = { inputTokens: 3000 + 400 * step, outputTokens: 300 }
    return { reasoning: generateProse(length, step + 1000), usage, ...calls[step % 10] }
  },
}

const getPackagePath = (round: number, name: string) => `packages/lib-${round}/${name}`

/** Surveys one package per round and documents it: searches, large results, long Markdown and a rename. Kept out of tuning. */
export const SURVEY_WORKLOAD: Workload = {
  name: 'survey',
  stepCount: 180,
  createFiles: () =>
    Object.fromEntries(
      Array.from({ length: 100 }, (_, round) => [
        [getPackagePath(round, 'index.ts'), sampleText('code', 16_000, round + 1200)],
        [getPackagePath(round, 'util.ts'), sampleText('code', 4000, round + 1400)],
        [
          getPackagePath(round, 'NOTES.md'),
          `# lib-${round}\n\nStatus: draft\n\n${sampleText('prose', 2500, round + 1500)}`,
        ],
      ]).flat(),
    ),
  createReply(step) {
    const round = Math.floor(step / 9)
    const [directory, notesPath] = [getPackagePath(round, ''), getPackagePath(round, 'NOTES.md')]
    const documentPath = `docs/lib-${round}.md`
    const calls = [
      createBashReply(`cd ${directory} && ls -la && find . -name '*.ts' | xargs wc -l`),
      createToolReply('read', { file_path: getPackagePath(round, 'index.ts') }),
      { calls: ['function', 'throw new'].map((pattern) => ({ name: 'grep', args: { pattern, path: directory } })) },
      createBashReply(`for file in ${directory}*.ts; do echo "== $file"; sed -n '1,60p' "$file"; done`),
      createToolReply('read', { file_path: notesPath }),
      streamCall('write', {
        file_path: documentPath,
        content: `# lib-${round}\n\n${sampleText('prose', 4000, round + 1600)}`,
      }),
      streamCall('edit', {
        file_path: notesPath,
        old_string: 'Status: draft',
        new_string: `Status: done\n\n详见 ${documentPath}。`,
      }),
      createBashReply(`mv ${directory}util.ts ${directory}helpers.ts && ls ${directory}`),
      createBashReply(`printf '%s\\n' '- [lib-${round}](lib-${round}.md)' | tee -a docs/index.md; wc -c docs/*.md`),
    ]
    const usage = { inputTokens: 3000 + 400 * step, outputTokens: 250 }
    return { reasoning: generateProse(100 + 130 * (step % 7), step + 2000), usage, ...calls[step % 9] }
  },
}

export const WORKLOADS = [OVERWRITE_WORKLOAD, MIXED_WORKLOAD, REPAIR_WORKLOAD, SURVEY_WORKLOAD]
