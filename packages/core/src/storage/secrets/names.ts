/** Only a name's end decides: `API_TOKEN` holds a secret, and `TOKEN_FILE` does not. */
const MAX_SUFFIX_LENGTH = 64

/** Matches a name in snake_case. */
const SECRET_SUFFIX =
  /(?:token|secret|password|passwd|passphrase|credentials?|authorization|(?:^|_)(?:auth|cookie)|_(?:pass|pwd|pat)|webhook(?:_url)?|(?:api|app|access|account|auth|secret|private|signing|encryption|license|master|subscription|send|ssh)_?key(?:_base)?|密码|密钥|令牌|口令)$/

/** Pagination cursors, a tokenizer's special tokens, test results and negated flags. */
const BENIGN_SUFFIX =
  /(?:^|_)(?:(?:page|next|continuation|cancellation|max|per|[be]os|pad|unk|sep|cls|mask|stop)_token|(?:first|second|single|multi|render|tests?|should|must)_pass|(?:no|ask|use|has|is)_[a-z]+)$/

/** In an environment variable, `_KEY` means a credential unless it is a database's or a cache's key. */
const ENVIRONMENT_KEY = /[A-Z\d]_KEY$/
const BENIGN_KEY = /(?:PUBLIC|PRIMARY|FOREIGN|SORT|PARTITION|CACHE)_KEY$/

/** Whether the variable, header, flag or field `name` conventionally holds a secret. */
export function isSecretName(name: string): boolean {
  const suffix = name.slice(-MAX_SUFFIX_LENGTH)
  if (ENVIRONMENT_KEY.test(suffix)) return !BENIGN_KEY.test(suffix)
  const snakeCaseName = suffix
    .replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_')
    .replace(/^_+|_?\d+$/g, '')
    .toLowerCase()
  return SECRET_SUFFIX.test(snakeCaseName) && !BENIGN_SUFFIX.test(snakeCaseName)
}
