import { expect, test } from 'vitest'
import { maskSecrets } from '../../src/storage/index.ts'

/** Built at run time, so that secret scanners find no key in this file. */
const createKey = (prefix: string, length = 36) => prefix + 'A1B2C3D4'.repeat(8).slice(0, length)

const formatPemBoundary = (boundary: string) => `-----${boundary} OPENSSH PRIVATE KEY-----`

/** `«…»` marks the text that must be masked. */
test.for([
  'API_TOKEN=«abc» make deploy',
  'export DB_PASSWORD="«two words»"; psql',
  "PGPASSWORD='«a\"b»' psql && STRIPE_KEY=«abc»&&ls",
  'MYSQL_PWD=«a;b,c» DB_PASS=«p(1)» API_KEY_2=«abc» run',
  "PASSWORD='«$ecret»' TOKEN=«$2b$10$abc» run",
  '$env:DEEPSEEK_API_KEY = "«abc»"',
  'aws_secret_access_key = «abc/def+1»',
  '//registry.example/:_authToken=«abc»',
  'docker run -e SECRET_KEY=«abc» image',
  'TOKEN="$(login --password «abc» --quiet)"',
  'OPTIONS="--password=«abc»"',
  'curl -H "Authorization: Bearer «abc»" -H \'X-Api-Key: «def»\' localhost',
  'Authorization: Basic «dXNlcjpwYXNz»\nAccept: */*',
  'Cookie: «a=1; session=abc»',
  'sent Bearer «abcdef123456»',
  'postgres://app:«p@ss»@db.example/app redis://:«abc»@localhost',
  `git clone https://«${createKey('')}»@git.example/app.git`,
  'https://api.example/send?access_token=«abc»&page=2&key=«def»#top',
  'https://files.example/a?X-Amz-Signature=«abc»&sig=«def»',
  'https://hooks.slack.com/services/«T0/B0/abc» failed',
  'https://discord.com/api/webhooks/«1/abc»',
  'https://open.feishu.cn/open-apis/bot/v2/hook/«abc-def»',
  'https://api.day.app/«abc»/title https://sctapi.ftqq.com/«SCT1».send https://ntfy.sh/«topic»',
  `https://api.telegram.org/bot«${createKey('123456:')}»/sendMessage`,
  ...['sk-', 'sk-ant-api03-', 'sk_live_', 'ghp_', 'github_pat_', 'glpat-', 'hf_', 'npm_', 'AIza', 'xoxb-', 'LTAI'].map(
    (prefix) => `echo «${createKey(prefix)}» done`,
  ),
  `«${createKey('AKIA', 16)}» "a\\n«${createKey('sk-')}»" 使用«${createKey('sk-')}»`,
  `«${createKey('eyJ')}.${createKey('eyJ')}.${createKey('')}»`,
  'login --token «abc» --api-key=«def» --password "«two words»" --verbose',
  'curl -s -u admin:«abc» localhost',
  'mysql -u root -p«abc» app; sshpass -p «abc» ssh host; docker login -u me -p «abc»',
  '{"apiKey": "«a\\"b»", "user": "me", "client_secret":"«abc»"}',
  '{"command":"curl -d \\"{\\\\\\"password\\\\\\":\\\\\\"«abc»\\\\\\"}\\""}',
  '"{\\"token\\":\\"«abc»\\",\\"page\\":1}"',
  'db:\r\n  password: «abc»\r\n  port: 5432',
  'password: «correct horse battery»\nuser: me',
  'secret: |\n  «abc\n  def»\nname: app',
  "os.environ['API_KEY'] = '«abc»'",
  'password="«unterminated',
  '数据库密码：«abc123»，端口 5432',
  `${formatPemBoundary('BEGIN')}«\nabc\ndef\n»${formatPemBoundary('END')}\nnext`,
  `${formatPemBoundary('BEGIN')}«\nabc`,
])('masks %j', (template) => {
  const expected = template.replace(/«[^»]*»?/g, '***')
  expect(maskSecrets(template.replace(/[«»]/g, ''))).toBe(expected)
  expect(maskSecrets(expected)).toBe(expected)
})

test.for([
  'max_tokens=4096 token_count=12 MAX_TOKENS=5 TOKEN_FILE=/run/token --tokenizer bert',
  'PWD=/home/me OLDPWD=/tmp PATH=/bin SSH_AUTH_SOCK=/tmp/agent CACHE_KEY=v1',
  'API_TOKEN=$API_TOKEN PASSWORD="${PASSWORD}" TOKEN=$(cat file) SECRET= make',
  'curl -H "Authorization: Bearer $TOKEN" localhost',
  'token: ${{ secrets.TOKEN }}',
  'const token = getToken(); if (password === input) login(token)',
  'interface Login { password: string; token: string }',
  '{"password": null, "token": "", "key": "name", "nextPageToken": "abc", "author": "me", "auth": {}}',
  'pass: 12 fail: 0 bypass=1 eos_token="</s>"',
  "SyntaxError: Unexpected token '}'",
  'cat: /etc/passwd: Permission denied',
  'Error: invalid token: signature mismatch',
  'src/auth/token.ts:12: error; auth::token::parse',
  'docker login --password-stdin registry.example; psql --no-password app',
  'mkdir -p src; mysql -u root -p app; ssh -p 22 host; sort --key=2; docker run -u 1000:1000 image',
  'http://localhost:3000/@scope/name ssh://git@git.example:22/app https://example.com/?q=token&page=2',
  'git checkout task-1234567890abcdefghijklmnop sk-learn-compatible-estimator-interface',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b, session 5d1c7a52-0b0e-4c57-9d3a-6f2f1f0a0001',
  'Bearer authentication is required',
  '-----BEGIN PUBLIC KEY-----\nabc\n-----END PUBLIC KEY-----',
  '请重置密码，然后重试',
])('preserves the benign case %j', (text) => {
  expect(maskSecrets(text)).toBe(text)
})

// Quadratic matching of these inputs would take minutes, and so exceed the test timeout.
test.for([
  'a',
  '-',
  ' ',
  'a=',
  'token=',
  'token="',
  'token: ',
  'token=$A ',
  '--token ',
  '://a:',
  'eyJ',
  '-eyJ',
  'sk-',
  'curl ',
  '\\',
])('masks a secret after 500,000 characters of %j', { timeout: 60_000 }, (unit) => {
  expect(maskSecrets(`${unit.repeat(500_000 / unit.length)}\nTOKEN=abc`).slice(-10)).toBe('\nTOKEN=***')
})
