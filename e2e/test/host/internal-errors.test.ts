import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import {
  createBashReply,
  createToolReply,
  HOST,
  createReplyScript,
  createSandbox,
  waitUntil,
} from '../../harness/index.ts'

const COMMANDS = { 'loop-guard': '/loop-guard', 'block-placeholder-edits': '/placeholders', selfwake: '/selfwake' }

/** The lines of `stderr`, without stack frames and repeat counts. */
const parseReports = (stderr) =>
  stderr
    .trim()
    .split('\n')
    .filter((line) => !/^ {4}at |\(10+ times\)$/.test(line))

async function startWithFaultInjector(configs = {}) {
  const insert = [
    {
      id: 'auto-approver',
      name: join(import.meta.dirname, 'auto-approver.ts'),
      config: { asksQuestion: HOST === '0.2' },
    },
    { id: 'fault-injector', name: join(import.meta.dirname, 'fault-injector.ts'), config: configs },
  ]
  const sandbox = await createSandbox({ rows: [{ insert }] })
  const setFaultTarget = (target) => sandbox.writeHomeFile('target', target)
  setFaultTarget('')
  return { sandbox, web: await sandbox.startWeb(), setFaultTarget }
}

test.each(['before', 'after'])(
  'with an exception in any one listener, %s its body, the turn completes and the error is reported once',
  async (phase) => {
    const { sandbox, web, setFaultTarget } = await startWithFaultInjector()
    // DSH 0.1 has no hook for questions.
    const listeners = JSON.parse(readFileSync(join(sandbox.home, 'listeners'), 'utf8')).filter(
      (name) => HOST === '0.2' || !name.endsWith(' user-questions/request'),
    )
    expect(new Set(listeners.map((name) => name.split(' ')[0]))).toEqual(new Set(Object.keys(COMMANDS)))

    for (const [index, name] of listeners.entries()) {
      const [plugin, event] = name.split(' ')
      setFaultTarget(`${name} ${phase}`)
      const sessionId = await web.createSession()
      const prompt = `Work on task ${index}.`
      const isParent = ({ messages }) =>
        messages.some(({ role, content }) => role === 'user' && content?.includes(prompt))
      const parentScript = createReplyScript(
        ...(event === 'agent/request-error' ? [{ status: 500 }] : []),
        createToolReply('write', { file_path: `${index}.js`, content: 'export const one = 1\n' }),
        createBashReply(`echo ask > ${index}.txt`),
        createToolReply('subagent', { description: 'Look', prompt: 'Say done.', run_in_background: false }),
        createBashReply(`cat ${index}.js`),
      )
      // On DSH 0.2 a subagent runs in the background, so its requests interleave with its parent's.
      sandbox.model.script = (request) => (isParent(request) ? parentScript(request) : { text: 'Looked.' })
      expect((await web.runTurn(sessionId, prompt)).data.reason, name).toEqual({ kind: 'completed' })
      expect(sandbox.readFile(`${index}.txt`), name).toBe('ask\n')
      const results = sandbox.model.requests.findLast(isParent).messages.filter(({ role }) => role === 'tool')
      expect(
        results.map(({ content }) => content.startsWith('Error')),
        name,
      ).toEqual([false, false, false, false])

      const report = `internal error in ${event}; DSH carries on without this step: injected`
      await waitUntil(`${name} is reported`, () => web.process.stderr.includes(`[${plugin}] ${report}`))
      setFaultTarget('')
      expect((await web.runCommand(sessionId, COMMANDS[plugin])).text).toContain(report)
    }
    expect(parseReports(web.process.stderr)).toHaveLength(listeners.length)
  },
)

test('an exception in a command or a status request returns an error, and DSH continues', async () => {
  const { web, setFaultTarget } = await startWithFaultInjector()
  const sessionId = await web.createSession()
  for (const [plugin, command] of Object.entries(COMMANDS)) {
    setFaultTarget(`${plugin} request before`)
    expect(await web.runCommand(sessionId, command)).toMatchObject({
      kind: 'error',
      text: expect.stringContaining('injected'),
    })
    await expect(web.callEndpoint(plugin, 'status')).rejects.toThrow('injected')
    setFaultTarget('')
    expect((await web.runCommand(sessionId, command)).kind).toBe('success')
  }
  expect((await web.runTurn(sessionId, 'Work.')).data.reason).toEqual({ kind: 'completed' })
})

test("an exception in selfwake's tick is reported once, and the next ticks still wake", async () => {
  const { sandbox, web, setFaultTarget } = await startWithFaultInjector({
    selfwake: { tickSeconds: 0.05, minIdleMinutes: 0.01, quietEndHour: 0, notify: false },
  })
  setFaultTarget('selfwake tick before')
  await waitUntil('the error is reported', () => web.process.stderr)
  await web.runTurn(await web.createSession(), 'Work.')
  setFaultTarget('')
  await waitUntil('a wake ends', () => sandbox.readEvents('turn/end')[1])
  expect(parseReports(web.process.stderr)).toEqual([
    '[selfwake] internal error in tick; DSH carries on without this step: injected',
  ])
  expect(web.process.stderr).toMatch(/^ {4}at .*fault-injector\.ts:\d+/m)
})
