import { joinPatterns } from '../../utils/index.ts'
import { maskNamedValues } from './named-values.ts'

export const MASK = '***'

/** Credentials that their issuers give a recognizable format. */
const KEY_FORMATS = joinPatterns('', [
  // DeepSeek, OpenAI, Anthropic and compatible providers; Stripe.
  /sk-(?=[\w-]{0,40}[A-Z\d][a-zA-Z\d]{7})[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}/,
  // GitHub, GitLab, npm, PyPI, Hugging Face, Groq, xAI.
  /gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|pypi-AgE[\w-]{30,}|(?:npm_|hf_|gsk_|xai-)[a-zA-Z\d]{30,}/,
  // AWS, Alibaba Cloud, Tencent Cloud, Google, Slack.
  /(?:AKIA|ASIA)[A-Z\d]{16}\b|LTAI[a-zA-Z\d]{12,}|AKID[a-zA-Z\d]{28,}|AIza[\w-]{35,}|ya29\.[\w-]{20,}|xox[a-z]-[\w-]{10,}/,
  // JSON Web Tokens.
  /eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?/,
])

/**
 * In each pattern, group 1 stays and the rest of the match is the secret. Every unbounded repetition either ends its
 * pattern or can start only once per token, so matching is linear.
 */
const SECRET_PATTERNS = [
  // A private key's body, also if its END line is missing.
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)[^]*?(?=-----END |$)/g,
  // A URL's password, or a token as its user name.
  /(:\/\/[^\s:/?#"']{0,256}:)(?!\$[{A-Z])[^\s/"']{1,1024}(?=@)/g,
  /(https?:\/\/)[\w-]{20,1024}(?=(?::\*{3})?:?@)/g,
  // Webhook URLs whose path is the credential.
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|\/bot\/v2\/hook\/|\.webhook\.office\.com\/)[\w/@-]+/g,
  /(api\.day\.app\/|\/\/ntfy\.sh\/(?!docs\b)|(?:sctapi|sc)\.ftqq\.com\/|\/with\/key\/|hc-ping\.com\/)[\w-]+/g,
  /(\/bot)\d{5,16}:[\w-]{20,}/g,
  /(\bBearer )(?=[\w.~+/-]{0,64}\d)[\w.~+/=-]{12,}/g,
  // Short flags, which hold a password only for these programs.
  /(\bcurl\b[^\n|;]{0,300}? (?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,128}:)(?!\$)[^\s"']+/g,
  /(\b(?:mysql\w{0,5}|mariadb)\b[^\n|;&]{0,300}? -p|\bsshpass -p ?|\b(?:docker|podman) login\b[^\n|;&]{0,300}? -p |\bredis-cli\b[^\n|;&]{0,300}? -a )(?!"?\$)(?:"[^"\n]{1,256}"|'[^'\n]{1,256}'|[^\s"']+)/g,
  // `\\[nrt]` is an escape sequence in serialized JSON.
  new RegExp(String.raw`(^|[^\w-]|\\[nrt])(?:${KEY_FORMATS.source})`, 'g'),
]

/** Replaces the credentials in `text` with `***`, in linear time. docs/journal.md lists what it recognizes. */
export function maskSecrets(text: string): string {
  const partlyMasked = SECRET_PATTERNS.reduce((result, pattern) => result.replace(pattern, `$1${MASK}`), text)
  return maskNamedValues(partlyMasked, MASK)
}
