import { setTimeout } from 'node:timers/promises'
import {
  installNotifyScript,
  NIGHT_CONVERSATIONS,
  NIGHT_OPTIONS,
  runNight,
  startNightConversations,
} from '../fixtures/night.ts'
import { createBashReply, createToolReply, createReplyScript } from '../harness/model.ts'
import { Sandbox, type SandboxOptions } from '../harness/sandbox.ts'
import { waitUntil } from '../harness/wait.ts'

/** The output `lines` of one DSH run, and whether the run had the expected result. */
export interface ScenarioResult {
  isExpected: boolean
  lines: string[]
}

export interface DemoScenario {
  plugin: string
  description: string
  run(withPlugin: boolean): Promise<ScenarioResult>
}

/** Runs DSH 0.1, since 0.2 needs system programs besides Node. */
async function runInSandbox(
  options: SandboxOptions,
  run: (sandbox: Sandbox) => Promise<ScenarioResult>,
): Promise<ScenarioResult> {
  const sandbox = await Sandbox.create({ ...options, host: '0.1' })
  try {
    return await run(sandbox)
  } finally {
    await sandbox.close()
  }
}

const getFirstLine = (text: string) => text.trim().split('\n')[0] ?? ''

/** Returns the first line of each message in the last model request that has `role` and matches `pattern`. */
function findModelInputs(sandbox: Sandbox, role: string, pattern: RegExp): string[] {
  const messages = sandbox.model.requests.at(-1)?.messages ?? []
  return messages.flatMap((message) =>
    message.role === role && pattern.test(message.content ?? '') ? getFirstLine(message.content ?? '') : [],
  )
}

/** Returns the `summary` of each notice from `plugin`. */
function getNoticeSummaries(sandbox: Sandbox, plugin: string): string[] {
  const sources = sandbox
    .readEvents('user/message')
    .map(({ data }) => data.source as { plugin?: string; summary: string })
  return sources.filter((source) => source.plugin === plugin).map(({ summary }) => summary)
}

const MAX_REQUEST_COUNT = 40

const loopScenario: DemoScenario = {
  plugin: 'loop-guard',
  description: 'the model reruns one failing command',
  run: (withPlugin) =>
    runInSandbox(
      {
        plugins: withPlugin ? { 'loop-guard': {} } : {},
        script: ({ index, newInput }) =>
          !newInput.includes('loop-guard ended this turn') && index < MAX_REQUEST_COUNT
            ? createBashReply('cat config.json')
            : { text: 'I am stuck: config.json is missing.' },
      },
      async (sandbox) => {
        const { code, stdout, stderr } = await sandbox.runHeadless('Fix the config.')
        const executionCount = findModelInputs(sandbox, 'tool', /No such file/).length
        const denials = findModelInputs(sandbox, 'tool', /^Error: /)
        return {
          isExpected: withPlugin
            ? code === 1 && denials.length > 0 && stderr.includes('LOOP_GUARD')
            : executionCount === MAX_REQUEST_COUNT,
          lines: [
            `The command ran ${executionCount} times; ${denials.length} calls were denied.`,
            ...getNoticeSummaries(sandbox, 'loop-guard')
              .slice(0, 1)
              .map((text) => `Reminder: ${text}`),
            ...denials.slice(0, 1),
            `Model: ${getFirstLine(stdout)}`,
            `Exit ${code}. ${getFirstLine(stderr)}`,
          ],
        }
      },
    ),
}

const FUNCTION_NAMES = ['subtotal', 'discount', 'shipping', 'tax']
const CART = FUNCTION_NAMES.map(
  (name) => `export function ${name}(cart) {\n  const rate = rates.${name}\n  return cart.sum * rate\n}\n`,
).join('\n')
const ELIDED_CART =
  '// ... existing code ...\n\nexport function tax(cart) {\n  return Math.round(cart.sum * rates.tax)\n}\n'
const CORRECT_EDIT = {
  old_string: 'rates.tax\n  return cart.sum * rate',
  new_string: 'rates.tax\n  return Math.round(cart.sum * rate)',
}

const placeholderScenario: DemoScenario = {
  plugin: 'block-placeholder-edits',
  description: 'the model overwrites cart.js with "// ... existing code ..."',
  run: (withPlugin) =>
    runInSandbox(
      {
        plugins: withPlugin ? { 'block-placeholder-edits': {} } : {},
        files: { 'cart.js': CART },
        script: createReplyScript(
          createToolReply('read', { file_path: 'cart.js' }),
          createToolReply('write', { file_path: 'cart.js', content: ELIDED_CART }),
          ({ newInput }) =>
            newInput.startsWith('Error: ')
              ? createToolReply('edit', { file_path: 'cart.js', ...CORRECT_EDIT })
              : { text: 'Done.' },
        ),
      },
      async (sandbox) => {
        await sandbox.runHeadless('Round the tax.')
        const file = sandbox.readFile('cart.js')
        const remainingNames = FUNCTION_NAMES.filter((name) => file.includes(`function ${name}(`))
        const denials = findModelInputs(sandbox, 'tool', /^Error: /)
        const isRounded = file.includes('Math.round')
        return {
          isExpected: isRounded && remainingNames.length === (withPlugin ? FUNCTION_NAMES.length : 1),
          lines: [
            ...(denials.length > 0 ? denials : ['The write went through.']),
            `The tax is ${isRounded ? 'now' : 'not'} rounded, and cart.js has ${remainingNames.length} of its ${FUNCTION_NAMES.length} functions: ${remainingNames.join(', ')}.`,
          ],
        }
      },
    ),
}

const REWRITE_SCRIPT = `node -e 'fs.writeFileSync("cart.js", ${JSON.stringify(ELIDED_CART)})'`

const revertScenario: DemoScenario = {
  plugin: 'block-placeholder-edits',
  description: 'the model writes the same placeholder with a script',
  run: (withPlugin) =>
    runInSandbox(
      {
        plugins: withPlugin ? { 'block-placeholder-edits': {} } : {},
        files: { 'cart.js': CART },
        script: createReplyScript(createBashReply(REWRITE_SCRIPT)),
      },
      async (sandbox) => {
        await sandbox.runHeadless('Round the tax.')
        const file = sandbox.readFile('cart.js')
        const remainingCount = FUNCTION_NAMES.filter((name) => file.includes(`function ${name}(`)).length
        const notices = findModelInputs(sandbox, 'user', /reverted your change/)
        return {
          isExpected: file === (withPlugin ? CART : ELIDED_CART),
          lines: [
            'The script ran.',
            ...notices.map((notice) => notice.replace(/ The rejected version: .*/, '')),
            `cart.js has ${remainingCount} of its ${FUNCTION_NAMES.length} functions.`,
          ],
        }
      },
    ),
}

const IDLE_SECONDS = 1.2
const WAKE_CONFIG = { tickSeconds: 0.2, minIdleMinutes: IDLE_SECONDS / 60, quietEndHour: 0, notify: false }

const wakeScenario: DemoScenario = {
  plugin: 'selfwake',
  description: `the user walks away (the wait is set to ${IDLE_SECONDS} s)`,
  run: (withPlugin) =>
    runInSandbox(
      {
        plugins: withPlugin ? { selfwake: WAKE_CONFIG } : {},
        script: createReplyScript(
          { text: 'The report is drafted.' },
          { text: 'Still there? Shall I go on with the report?' },
        ),
      },
      async (sandbox) => {
        const web = await sandbox.startWeb()
        const { time: turnEndTime } = await web.runTurn(await web.createSession(), 'Draft the report.')
        if (withPlugin) await waitUntil('the wake ends', () => sandbox.readEvents('turn/end')[1])
        else await setTimeout(3 * IDLE_SECONDS * 1000)
        const wakeMessages = sandbox.readEvents('assistant/message').filter(({ time }) => time > turnEndTime)
        const formatElapsedSeconds = (time: number) => ((time - turnEndTime) / 1000).toFixed(1)
        const lines = wakeMessages.map(({ time, data }) => {
          const { content } = data.message as { content: { text: string }[] }
          return `Model, unprompted after ${formatElapsedSeconds(time)} s: ${content[0]?.text}`
        })
        return {
          isExpected: wakeMessages.length === (withPlugin ? 1 : 0),
          lines:
            lines.length > 0
              ? [...getNoticeSummaries(sandbox, 'selfwake').map((text) => `Notice: ${text}`), ...lines]
              : [`Nothing was said in ${formatElapsedSeconds(Date.now())} s.`],
        }
      },
    ),
}

const nightScenario: DemoScenario = {
  plugin: 'selfwake',
  description: 'eight conversations are left for a night, and DSH is killed',
  run: (withPlugin) =>
    runInSandbox(withPlugin ? NIGHT_OPTIONS : { ...NIGHT_OPTIONS, plugins: { 'loop-guard': {} } }, async (sandbox) => {
      const readNotifications = installNotifyScript(sandbox)
      const web = await sandbox.startWeb()
      if (!withPlugin) {
        await startNightConversations(web)
        await waitUntil('five turns end', () => sandbox.readEvents('turn/end')[4])
        const notificationCount = readNotifications().length
        return { isExpected: notificationCount === 0, lines: [`${notificationCount} notifications, and no report.`] }
      }
      await runNight(sandbox, web)
      await web.process.stop('SIGKILL')
      const restarted = await sandbox.startWeb()
      const { text } = await restarted.runCommand(await restarted.createSession(), '/selfwake report')
      const notifications = readNotifications()
      return {
        isExpected: notifications.length === 1 && NIGHT_CONVERSATIONS.every(({ title }) => text.includes(title)),
        lines: [...notifications.map(({ title }) => `Notification: ${title}`), '/selfwake report', ...text.split('\n')],
      }
    }),
}

export const SCENARIOS = [loopScenario, placeholderScenario, revertScenario, wakeScenario, nightScenario]
