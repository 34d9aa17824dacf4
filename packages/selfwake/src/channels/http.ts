import type { IncomingMessage } from 'node:http'

export interface PostRequest {
  /** Its user name and password are sent as basic authentication. */
  url: URL
  contentType: string
  body: string
}

export interface PostResponse {
  status: number
  headers: IncomingMessage['headers']
  /** Cut off after `MAX_RESPONSE_LENGTH`. */
  text: string
}

type Environment = Record<string, string | undefined>

const MAX_RESPONSE_LENGTH = 65_536
const MAX_REDIRECT_COUNT = 3
const LOOPBACK_HOST = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/

/** The proxy variables for `url`, with DSH 0.2's precedence. Loopback is direct, and SOCKS proxies are ignored. */
export function selectProxyEnv(url: URL, env: Environment): Environment {
  if (LOOPBACK_HOST.test(url.hostname)) return {}
  const readVariable = (name: string) => env[name]?.trim() || env[name.toUpperCase()]?.trim()
  const findProxy = (...names: string[]) => names.map(readVariable).find((value) => /^https?:\/\//.test(value ?? ''))
  return {
    http_proxy: findProxy('http_proxy', 'all_proxy'),
    https_proxy: findProxy('https_proxy', 'all_proxy', 'http_proxy'),
    no_proxy: readVariable('no_proxy'),
  }
}

/**
 * The URL at which to repeat the request, if the redirect keeps the message and the credentials on the same host. A 301
 * or 302 may change only the scheme or a trailing slash: any other is typically a login page, which would answer 200.
 */
export function getRedirectUrl(url: URL, status: number, location: string | undefined): URL | undefined {
  const target = location ? URL.parse(location, url.href) : null
  if (!target) return undefined
  const isUpgrade = url.protocol === 'http:' && target.protocol === 'https:' && target.hostname === url.hostname
  const isSamePath = target.pathname.replace(/\/$/, '') === url.pathname.replace(/\/$/, '')
  const isRepeatable = status === 307 || status === 308 || ((status === 301 || status === 302) && isSamePath)
  if (!isRepeatable || (target.origin !== url.origin && !isUpgrade)) return undefined
  return Object.assign(target, { username: url.username, password: url.password, search: target.search || url.search })
}

/** Uses an agent of its own, since `fetch` supports a proxy only through process-wide state, which is DSH's. */
async function postOnce({ url, contentType, body }: PostRequest, signal: AbortSignal, proxyEnv: Environment) {
  const { Agent, request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http')
  const agent = new Agent({ proxyEnv })
  const headers = { 'content-type': contentType, 'user-agent': 'dsh-bridle-selfwake' }
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // A request that still awaits its proxy tunnel emits no error when it is aborted.
      signal.addEventListener('abort', () => reject(signal.reason), { once: true })
      request(url, { method: 'POST', headers, agent, signal }, resolve).on('error', reject).end(body)
    })
    let text = ''
    for await (const chunk of response.setEncoding('utf8')) {
      text += chunk
      if (text.length > MAX_RESPONSE_LENGTH) break
    }
    return { status: response.statusCode ?? 0, headers: response.headers, text }
  } finally {
    agent.destroy()
  }
}

/** Posts `request`, following the redirects that `getRedirectUrl` allows. Rejects on a network error or `signal`. */
export async function postRequest(
  request: PostRequest,
  signal: AbortSignal,
  proxyEnv = selectProxyEnv(request.url, process.env),
): Promise<PostResponse> {
  let { url } = request
  for (let redirectCount = 0; ; redirectCount++) {
    const response = await postOnce({ ...request, url }, signal, proxyEnv)
    const redirectUrl = getRedirectUrl(url, response.status, response.headers.location)
    if (!redirectUrl || redirectCount === MAX_REDIRECT_COUNT) return response
    url = redirectUrl
  }
}
