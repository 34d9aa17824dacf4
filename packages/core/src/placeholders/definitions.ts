const MODIFIERS =
  '(?:(?:export|default|declare|pub(?:\\([\\w ]+\\))?|public|private|protected|internal|static|final|abstract|sealed|open|override|data|async|suspend|unsafe|inline|local|const) +)*'
const NAME = '([A-Za-z_$][\\w$]*)'
const TYPED_HEAD = `(?:(?!new )[\\w<>[\\]?.:,*&]+(?<!:) +){1,6}[*&]*${NAME}(?<!\\bfunction) *`
const NOT_A_STATEMENT =
  '(?!(?:if|else|elif|for|foreach|while|switch|catch|with|when|match|using|lock|synchronized|try|do|return|new|throw|await|yield|go|defer|case|function|func|assert|typeof|and|or|not|in)\\b)'

/** Lines that define a name which other code can reference. */
const DEFINITION_PATTERNS = [
  `${MODIFIERS}(?:function\\*?|def|defp|fn|func|fun|sub|class|struct|enum|interface|trait|type) +(?:\\([^()]*\\) *)?(?:\\w+[.:])?${NAME}(?= *(?:$|[({<:=[]|extends|implements|struct|interface|do\\b))`,
  `${MODIFIERS}(?:const|let|var) +${NAME}(?:: [^=]+)? *= *(?:async +)?(?:function\\b|useCallback\\(|(?:\\([^()]*\\)(?:: [^=]+)?|\\w+) *=>)`,
  `${NOT_A_STATEMENT}${TYPED_HEAD}\\([^;=]*\\{$`,
  `(?=(?:public|private|protected|internal|static|void|int|bool|char|unsigned|double|float)\\b)${TYPED_HEAD}\\([^;=]*\\)$`,
  `${NOT_A_STATEMENT}${MODIFIERS}${NAME} *\\([^()'"]*\\)(?:: [^={]+)? *\\{$`,
  `${MODIFIERS}(?:(?:let|var|val) +)?([A-Z][A-Z0-9]*_[A-Z0-9_]+)(?:: [^=]+)? *=(?!=)`,
].map((source) => new RegExp(`^${source}`))

/** Other named structures: headings, parent keys, sections, selectors, tables and multi-line constants. */
const SYMBOL_PATTERNS = [
  /^#{1,6} +(.{1,60})/,
  /^"?([\w@./-]+)"?:(?: *[{[])?$/,
  /^\[+([\w."-]+)\]+$/,
  /^([.#][\w-]+)[^{;]*\{/,
  /^create +(?:or replace +)?\w+ +(?:if not exists +)?([\w."`]+)/i,
  /^(?:export +)?(?:const|let|var) +([\w$]+).*[{[(]$/,
]

const MAX_LINE_LENGTH = 240

function findFirstMatch(patterns: readonly RegExp[], line: string): string | undefined {
  if (line.length > MAX_LINE_LENGTH) return undefined
  for (const pattern of patterns) {
    const name = pattern.exec(line)?.[1]
    if (name) return name
  }
  return undefined
}

/** Returns the name of the function, type or constant that the trimmed `line` defines. */
export function extractDefinedName(line: string): string | undefined {
  return findFirstMatch(DEFINITION_PATTERNS, line)
}

/** Returns the name of the definition, heading, key, selector or table that the trimmed `line` starts. */
export function extractSymbolName(line: string): string | undefined {
  return extractDefinedName(line) ?? findFirstMatch(SYMBOL_PATTERNS, line)
}
