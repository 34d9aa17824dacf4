import { createSandbox, createToolReply, waitUntil } from '../../harness/index.ts'
import { createGuardOptions } from './scripts.ts'

export const CHILD_PROMPT = 'CHILD TASK'

export const createSubagentCall = (prompt = CHILD_PROMPT) => ({
  name: 'subagent',
  args: { description: 'Look', prompt },
})

export const createJobReply = (command) =>
  createToolReply('bash', { command, description: 'Run a job', run_in_background: true })

/** Returns a command that blocks until the file `name` exists. */
export const createBlockingCommand = (name) => `until [ -e ${name} ]; do sleep 0.1; done`

export const isChildRequest = ({ messages }) =>
  messages.find(({ role }) => role === 'user').content.includes(CHILD_PROMPT)

/** Returns how each top-level turn ended: its error code, or its kind. */
export const getTurnEndReasons = (sandbox) =>
  sandbox
    .readEvents('turn/end')
    .filter(({ subagent }) => !subagent)
    .map(({ data }) => data.reason.error?.code ?? data.reason.kind)

export const waitForTurns = (sandbox, count) =>
  waitUntil(`${count} turns have ended`, () => getTurnEndReasons(sandbox).length >= count)

export const waitForTermination = (sandbox) =>
  waitUntil('loop-guard ends a turn', () => getTurnEndReasons(sandbox).includes('LOOP_GUARD'))

export async function startSession(script, config = {}, options = {}) {
  const sandbox = await createSandbox({ ...createGuardOptions(config), script, ...options })
  const web = await sandbox.startWeb()
  return { sandbox, web, sessionId: await web.createSession() }
}
