import { expect, test } from 'vitest'
import { getTask, getTurnInfo, isHumanMessage, trackTasks } from '../../src/host/tasks.ts'

const createMessage = (source) => ({ id: '1', role: 'user', content: [], source })

function createFixture(services = {}) {
  const listeners = {}
  const agents = new Map()
  const host = {
    ctx: { get: (name) => services[name] },
    on: (event, listener) => (listeners[event] = listener),
    onSessionEvent: (types, listener) => types.forEach((type) => (listeners[type] = listener)),
    getAgent: (id) => agents.get(id),
  }
  trackTasks(host)
  const addAgent = (id, parentSession?) => {
    const header = parentSession ? { origin: 'subagent', parentSession } : {}
    agents.set(id, { status: 'idle', session: { id, header } })
    return agents.get(id)
  }
  const claimMessage = (agent, turn, source, text = '') => {
    const message = { ...createMessage(source), content: [{ type: 'text', text }] }
    listeners['agent/inbox/inserted']({ agent, message })
    listeners['agent/inbox/claimed']({ agent, message, turn })
  }
  const emitEvent = (agent, type, data) => listeners[type](agent.session, { type, data })
  const startJob = (agent, jobId) => listeners['tools/result']({ agent }, { value: { jobId } })
  return { startJob, host, agents, root: addAgent('root'), addAgent, claimMessage, emitEvent }
}

test.for([
  [{ kind: 'user' }, 'human'],
  [{ kind: 'user-question-reply' }, 'human'],
  [{ kind: 'retry' }, 'human'],
  [{ kind: 'user-approval' }, 'plugin'],
  [{ kind: 'plugin', plugin: 'selfwake' }, 'plugin'],
  [{ kind: 'plugin:selfwake' }, 'plugin'],
  [{ kind: 'tool-jobs' }, 'job'],
  [{ kind: 'plugin', plugin: 'tool-jobs' }, 'job'],
  [{ kind: 'subagent-settled' }, 'subagent'],
  [{ kind: 'agent-message', senderSessionId: 'child' }, 'subagent'],
  [{ kind: 'schedule' }, 'schedule'],
  [{ kind: 'plugin', plugin: 'schedule' }, 'schedule'],
  [{ kind: 'goal' }, 'goal-round'],
])('the source %j has the origin %s, and a job, subagent or goal round continues the task', ([source, origin]) => {
  const { host, root, claimMessage } = createFixture()
  const previousTask = getTask(host, root)
  claimMessage(root, 1, source)
  expect(getTurnInfo(root.session).origin).toBe(origin)
  expect(isHumanMessage(host, root, createMessage(source))).toBe(origin === 'human')
  expect(getTask(host, root) !== previousTask).toBe(['human', 'schedule', 'plugin'].includes(origin))
})

test.for(['headlessStartup', 'sdkAppStartup'])('with %s, a prompt starts a task but is not human', (service) => {
  const { host, root, claimMessage } = createFixture({ [service]: {} })
  const previousTask = getTask(host, root)
  claimMessage(root, 1, { kind: 'user' })
  expect(getTurnInfo(root.session)).toEqual({ number: 1, origin: 'script', hasHumanMessage: false })
  expect(getTask(host, root)).not.toBe(previousTask)
})

test('a subagent keeps its task until its parent sends it a message, and after its parent is disposed', () => {
  const { host, agents, root, addAgent, claimMessage } = createFixture()
  const [child, grandchild] = [addAgent('child', 'root'), addAgent('grandchild', 'child')]
  for (const agent of [root, child]) claimMessage(agent, 1, { kind: 'user' })
  const firstTask = getTask(host, root)
  claimMessage(root, 2, { kind: 'user' })
  claimMessage(grandchild, 1, { kind: 'user' })
  expect(getTurnInfo(child.session).origin).toBe('parent')
  expect(getTask(host, child)).toBe(firstTask)

  claimMessage(child, 2, { kind: 'agent-message', senderSessionId: 'root' })
  expect(getTask(host, child)).toBe(getTask(host, root))
  agents.delete('child')
  expect(getTask(host, grandchild)).toBe(firstTask)
  expect(firstTask.conversationId).toBe('root')
})

test.for([
  ['resume', 'idle', 'goal-resume', true],
  ['create', 'idle', 'goal-round', true],
  ['create', 'running', 'goal-round', false],
])('a goal %s while %s has the origin %s; new task: %s', ([operation, status, origin, isNewTask]) => {
  const { host, root, claimMessage, emitEvent } = createFixture()
  const previousTask = getTask(host, root)
  root.status = status
  emitEvent(root, 'goal/change', { operation })
  claimMessage(root, 1, { kind: 'goal' })
  const task = getTask(host, root)
  expect([getTurnInfo(root.session).origin, task !== previousTask]).toEqual([origin, isNewTask])
  claimMessage(root, 2, { kind: 'goal' })
  expect(getTurnInfo(root.session).origin).toBe('goal-round')
  expect(getTask(host, root)).toBe(task)
})

test("only the first step's messages determine the origin", () => {
  const { root, claimMessage, emitEvent } = createFixture()
  for (const kind of ['plugin:other', 'schedule', 'tool-jobs']) claimMessage(root, 1, { kind })
  emitEvent(root, 'step/start', { turn: 1 })
  claimMessage(root, 1, { kind: 'user' })
  expect(getTurnInfo(root.session)).toEqual({ number: 1, origin: 'schedule', hasHumanMessage: true })
})

test("a job's or subagent's turn continues the task that started it, until the user writes", () => {
  const { host, root, addAgent, claimMessage, startJob } = createFixture()
  let turn = 0
  const runTurn = (source, text?) => {
    claimMessage(root, ++turn, source, text)
    return getTask(host, root)
  }
  const finishJob = (id) => runTurn({ kind: 'tool-jobs' }, `background job ${id} (bash: make) finished`)
  const promptTask = runTurn({ kind: 'user' })
  startJob(root, 'bash-1')
  const firingTask = runTurn({ kind: 'schedule' })
  startJob(root, 'bash-10')
  claimMessage(addAgent('child', 'root'), 1, { kind: 'user' })

  expect(finishJob('bash-1')).toBe(promptTask)
  expect(finishJob('bash-10')).toBe(firingTask)
  expect(runTurn({ kind: 'goal' })).toBe(promptTask)
  expect(runTurn({ kind: 'subagent-settled', senderSessionId: 'child' })).toBe(firingTask)
  const nextTask = runTurn({ kind: 'user' })
  expect(finishJob('bash-10')).toBe(nextTask)
})

test("a plugin's turn is its own task, although a job's notice was waiting", () => {
  const { host, root, claimMessage } = createFixture()
  claimMessage(root, 1, { kind: 'user' })
  for (const kind of ['tool-jobs', 'plugin:selfwake']) claimMessage(root, 2, { kind })
  expect(getTask(host, root).origin).toBe('plugin')
})
