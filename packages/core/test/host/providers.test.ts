import { expect, test } from 'vitest'
import { getProvider, isLocalProvider, observeProviders } from '../../src/host/index.ts'
import { checkProviderEntries, resolveProviderEntry } from '../../src/host/providers.ts'

// Only the text of each URL is judged; nothing is contacted.
function hostWith(baseURL, version) {
  const section = { providers: { mine: { baseURL } } }
  const services = {
    llm: {
      listConfigurableProviders: () => [{ provider: 'mine', settingsNs: 'llm', settingsPath: ['providers', 'mine'] }],
    },
    settings: version === '0.1' ? { get: () => section } : { describe: () => [{ ns: 'llm', value: section }] },
  }
  return { ctx: { get: (name) => services[name] } }
}

test.for([
  ['http://localhost:11434/v1', true],
  ['http://127.8.0.1', true],
  ['http://[::1]:8080', true],
  ['http://[fd12::1]', true],
  ['http://192.168.1.20:1234', true],
  ['http://172.31.0.1', true],
  ['http://10.0.0.5', true],
  ['http://gpu-box:8000', true],
  ['http://studio.local', true],
  ['http://172.32.0.1', false],
  ['http://[2001:db8::1]', false],
  ['https://localhost.example.com', false],
  ['https://10.example.com', false],
  ['not a url', false],
  [undefined, false],
])('a provider at %s is local: %s', ([url, local]) => {
  for (const version of ['0.1', '0.2']) expect(isLocalProvider(hostWith(url, version), 'mine')).toBe(local)
})

test('getProvider follows agent/request for each agent, and the route is returned unchanged', async () => {
  const hooks = {}
  observeProviders({ registerHook: (event, listener) => (hooks[event] = listener) })
  const createAgent = (loggedRoute) => ({ session: { requestContext: () => loggedRoute } })
  const resumedAgent = createAgent({ provider: 'logged' })
  const blankAgent = createAgent(undefined)
  expect(getProvider(resumedAgent)).toBe('logged')

  for (const provider of ['first', 'second']) {
    const route = Object.freeze({ provider, model: 'model' })
    expect(await hooks['agent/request']({ agent: resumedAgent }, async () => route)).toBe(route)
    expect([getProvider(resumedAgent), getProvider(blankAgent)]).toEqual([provider, undefined])
  }
})

test.each([
  ['deepseek', ['deepseek-official', 'deepseek-account', 'mybox'], ['deepseek-official', 'deepseek-account']],
  ['deepseek', ['deepseek-official', 'deepseek'], ['deepseek']],
  [' MyBox ', ['mybox', 'mybox-2'], ['mybox']],
  ['deep', ['deepseek-official'], []],
])('the entry %j among %j denotes %j', (entry, providerIds, expectedIds) => {
  expect(resolveProviderEntry(entry, providerIds)).toEqual(expectedIds)
})

test.each([
  [[], undefined],
  [['Local', 'mybox'], undefined],
  [['mybox', 'other'], 'no provider matches "other"; available: mybox, local'],
  [['other'], 'no provider matches "other", so no conversation is watched; available: mybox, local'],
])('the entries %j have the warning %j', (entries, expectedWarning) => {
  expect(checkProviderEntries(entries, ['mybox'])?.en).toBe(expectedWarning)
})
