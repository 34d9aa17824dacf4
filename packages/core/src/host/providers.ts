import { BlockList, isIPv4, isIPv6 } from 'node:net'
import type { Localized } from '../settings/index.ts'
import { isRecord } from '../utils/index.ts'
import type { Agent, Context } from './dsh.ts'
import type { Listeners } from './listeners.ts'

interface LlmService {
  listProviders(): { id: string }[]
  listConfigurableProviders(): { provider: string; settingsNs: string; settingsPath: readonly string[] }[]
}

/** 0.1 has `get`; 0.2 has only `describe`, which reads the profile from disk. */
interface ProviderSettingsService {
  get?(namespace: string): unknown
  describe(): { ns: string; value: unknown }[]
}

interface LaunchEnvironment {
  get(name: string): { value: string } | undefined
}

/** Loopback, private, link-local and carrier-grade NAT (as Tailscale uses) ranges. */
const PRIVATE_RANGES =
  '0.0.0.0/32 127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 169.254.0.0/16 100.64.0.0/10 ::/127 fc00::/7 fe80::/10'
const PRIVATE_HOSTNAME_PATTERN = /^[^.]+$|\.(?:localhost|local|lan|internal|home\.arpa|ts\.net)$/

/** Classifies `url` by its hostname, without a DNS lookup. */
function isPrivateUrl(url: string): boolean {
  if (!URL.canParse(url)) return false
  const host = new URL(url).hostname.replace(/^\[|\]$|\.$/g, '')
  if (!isIPv4(host) && !isIPv6(host)) return PRIVATE_HOSTNAME_PATTERN.test(host)
  const getFamily = (address: string) => (isIPv4(address) ? 'ipv4' : 'ipv6')
  const ranges = new BlockList()
  for (const [network = '', prefix] of PRIVATE_RANGES.split(' ').map((range) => range.split('/'))) {
    ranges.addSubnet(network, Number(prefix), getFamily(network))
  }
  return ranges.check(host, getFamily(host))
}

function getBaseUrl(ctx: Context, provider: string): string | undefined {
  const entry = ctx
    .get<LlmService>('llm')
    ?.listConfigurableProviders()
    .find((candidate) => candidate.provider === provider)
  const settings = ctx.get<ProviderSettingsService>('settings')
  if (entry && settings) {
    const { settingsNs, settingsPath } = entry
    let value = settings.get ? settings.get(settingsNs) : settings.describe().find(({ ns }) => ns === settingsNs)?.value
    for (const key of [...settingsPath, 'baseURL']) value = isRecord(value) ? value[key] : undefined
    if (typeof value === 'string' && value !== '') return value
  }
  if (provider !== 'deepseek-official') return undefined
  return ctx.get<LaunchEnvironment>('launchEnvironment')?.get('DEEPSEEK_BASE_URL')?.value
}

/** Whether a provider's server is on this machine or a private network. */
export function isLocalProvider(host: { ctx: Context }, provider: string): boolean {
  return isPrivateUrl(getBaseUrl(host.ctx, provider) ?? '')
}

/** The entry of a provider list that matches every provider for which `isLocalProvider` holds. */
export const LOCAL_PROVIDER_ENTRY = 'local'

export function listProviderIds(ctx: Context): string[] {
  return (
    ctx
      .get<LlmService>('llm')
      ?.listProviders()
      .map(({ id }) => id) ?? []
  )
}

/** The ids that `entry` denotes, in any letter case: itself, or else those that it abbreviates, as `deepseek` does. */
export function resolveProviderEntry(entry: string, providerIds: readonly string[]): string[] {
  const name = entry.trim().toLowerCase()
  const exactIds = providerIds.filter((id) => id.toLowerCase() === name)
  return exactIds.length > 0 ? exactIds : providerIds.filter((id) => id.toLowerCase().startsWith(`${name}-`))
}

const isLocalEntry = (entry: string) => entry.trim().toLowerCase() === LOCAL_PROVIDER_ENTRY

/** Whether one of `entries` denotes `provider`. */
export function matchesProvider(host: { ctx: Context }, entries: readonly string[], provider: string): boolean {
  const providerIds = [provider, ...listProviderIds(host.ctx)]
  return entries.some(
    (entry) =>
      resolveProviderEntry(entry, providerIds).includes(provider) ||
      (isLocalEntry(entry) && isLocalProvider(host, provider)),
  )
}

/** Returns a warning for the `entries` that denote none of `providerIds`, if there are any. */
export function checkProviderEntries(
  entries: readonly string[],
  providerIds: readonly string[],
): Localized | undefined {
  const unknownEntries = entries.filter(
    (entry) => !isLocalEntry(entry) && resolveProviderEntry(entry, providerIds).length === 0,
  )
  if (unknownEntries.length === 0) return undefined
  const actual = unknownEntries.map((entry) => JSON.stringify(entry)).join(', ')
  const allowed = [...providerIds, LOCAL_PROVIDER_ENTRY]
  const isAllUnknown = unknownEntries.length === entries.length
  return {
    en: `no provider matches ${actual}${isAllUnknown ? ', so no conversation is watched' : ''}; available: ${allowed.join(', ')}`,
    zh: `没有与 ${actual} 匹配的提供方${isAllUnknown ? '，因此不会监视任何对话' : ''}；可用：${allowed.join('、')}`,
  }
}

const observedProviders = new WeakMap<Agent, string>()

/** Records the provider of each `agent/request`. It is prepended so that it sees the route after other listeners. */
export function observeProviders(listeners: Listeners): void {
  listeners.registerHook(
    'agent/request',
    async ({ agent }, next) => {
      const route = await next()
      observedProviders.set(agent, route.provider)
      return route
    },
    { prepend: true },
  )
}

/** The provider of the agent's latest request. Until one is observed, as after a restart, the session log has it. */
export function getProvider(agent: Agent): string | undefined {
  return observedProviders.get(agent) ?? agent.session.requestContext()?.provider
}
