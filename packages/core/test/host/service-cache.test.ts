import { Context } from '@deepseek-ai/cordis'
import { expect, test, vi } from 'vitest'
import { AgentListeners } from '../../src/host/listeners.ts'
import { ServiceCache } from '../../src/host/service-cache.ts'

const agent = { session: { id: 'root' } }

function createFixture(serviceName) {
  const ctx = new Context()
  const get = vi.fn(() => `answer ${get.mock.calls.length}`)
  ctx.provide(serviceName, { get })
  const cache = new ServiceCache(new AgentListeners(undefined, { ctx }))
  cache.registerListeners()
  return { ctx, cache }
}

const getDirectory = (cache) => cache.getWorkingDirectory(agent.session)
const getTool = (cache) => cache.getTool(agent, 'bash')

test.for([
  ['workingDirectory', ['session/event', agent.session, { type: 'working-directory/change' }], getDirectory, 2],
  ['workingDirectory', ['session/event', { id: 'other' }, { type: 'working-directory/change' }], getDirectory, 1],
  ['workingDirectory', ['session/event', agent.session, { type: 'step/start' }], getDirectory, 1],
  ['tools', ['tools/change'], getTool, 2],
  ['tools', ['agent/status', { agent, status: 'running' }], getTool, 2],
  ['tools', ['session/event', agent.session, { type: 'step/start' }], getTool, 1],
])('the answer of %s after the event %j', ([serviceName, event, getAnswer, expectedCallCount]) => {
  const { ctx, cache } = createFixture(serviceName)
  expect(getAnswer(cache)).toBe('answer 1')
  ctx.emit(...event)
  expect(getAnswer(cache)).toBe(`answer ${expectedCallCount}`)
})

test('an agent is cached only from its announcement to its disposal', () => {
  const { ctx, cache } = createFixture('agents')
  expect([cache.getAgent('root'), cache.getAgent('root')]).toEqual(['answer 1', 'answer 2'])
  ctx.emit('agent/created', { agent })
  expect(cache.getAgent('root')).toBe(agent)
  ctx.emit('agent/disposed', { agent })
  expect(cache.getAgent('root')).toBe('answer 3')
})
