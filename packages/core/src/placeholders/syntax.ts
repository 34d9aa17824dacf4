import { markNotebookComments } from './embedded-comments.ts'

/** One syntax of a comment or a string. */
export interface TokenRule {
  kind: 'comment' | 'string'
  /** The opener, or its first characters. */
  first: string
  /** Sticky. Matches the whole opener, where `first` is not sufficient. */
  openerPattern?: RegExp
  /**
   * - `line-end`: the token ends with its line.
   * - `closer`: it ends at `closer`, on any line.
   * - `closer-on-line`: it ends at `closer`; without one on the same line, the opener is ordinary text.
   * - `closer-line`: it starts on the next line, and ends at a line that starts with `closer`.
   * - `dedent`: it starts on the next line, and ends at a line indented no deeper than the opener's.
   */
  terminator: 'line-end' | 'closer' | 'closer-on-line' | 'closer-line' | 'dedent'
  closer: string | ((opener: string) => string)
  /** A backslash escapes the next character. */
  hasEscapes?: true
  /** What the token may contain: `${code}`, a `[class]`, pairs of its own brackets, or further block comments. */
  nesting?: 'interpolation' | 'character-class' | 'brackets' | 'comments'
}

export interface Syntax {
  /** `code` has balanced brackets; in `data` and `markup` a line of words may be content; `prose` is all words. */
  family: 'code' | 'data' | 'markup' | 'prose'
  tokenRules: readonly TokenRule[]
  /** Regions in another language, from `openerPattern` (sticky, at a `<`) up to `closer`. */
  embeddedRegions?: readonly { first: string; openerPattern: RegExp; closer: string; syntax: Syntax }[]
  /** Matches the keywords or tags that open a block (in group 1) or close one. */
  blockPattern?: RegExp
  /** A lone `...` is valid: as a `body`, or as every body of a `stub` file. */
  ellipsisRole?: 'body' | 'stub'
  /** Names defined in the directory's other files are in scope without an import. */
  hasDirectoryScope?: true
  /** A statement calls a function by its bare name. */
  hasBareCalls?: true
  hasJsx?: true
  /** A closing bracket without an opener is valid, as in a shell `case`. */
  hasUnpairedClosers?: true
  /** For an extension that two languages share: returns the other language's syntax if `text` is written in it. */
  selectDialect?: (text: string) => Syntax | undefined
  /** Runs after lexing, and marks the comments inside the strings of `text`. */
  markNestedComments?: (text: string, kinds: Uint8Array) => void
}

/** Every rule gets every property, so that the lexer's property accesses stay monomorphic. */
function defineRule(
  kind: TokenRule['kind'],
  first: string,
  terminator: TokenRule['terminator'],
  closer: TokenRule['closer'],
  { openerPattern, hasEscapes, nesting }: Partial<TokenRule>,
): TokenRule {
  return { kind, first, terminator, closer, openerPattern, hasEscapes, nesting } as TokenRule
}
const defineLineComment = (first: string, openerPattern?: RegExp) =>
  defineRule('comment', first, 'line-end', '', openerPattern ? { openerPattern } : {})
const defineBlockComment = (first: string, closer: TokenRule['closer'], options = {}) =>
  defineRule('comment', first, 'closer', closer, options)
const defineRawString = (first: string, closer: TokenRule['closer'] = first, options = {}) =>
  defineRule('string', first, 'closer', closer, options)
const defineMultilineString = (quote: string, options = {}) =>
  defineRawString(quote, quote, { hasEscapes: true, ...options })
const defineString = (quote: string, options = {}) =>
  defineRule('string', quote, 'closer-on-line', quote, { hasEscapes: true, ...options })
const defineHeredoc = (openerPattern: RegExp) =>
  defineRule('string', '<<', 'closer-line', (opener) => opener.replace(/\W/g, ''), { openerPattern })
const defineFence = (first: string, openerPattern: RegExp) =>
  defineRule('string', first, 'closer-line', (opener) => opener, { openerPattern })

/** An apostrophe inside a word of JSX or HTML text opens nothing. */
const NOT_IN_WORD = { openerPattern: /(?<![A-Za-z0-9])'/y }
const QUOTES = [defineString('"'), defineString("'")]
const TRIPLE_QUOTES = [defineMultilineString('"""'), defineMultilineString("'''")]
const CHARACTER_LITERAL = defineRule('string', "'", 'closer-on-line', '', {
  openerPattern: /'(?:\\.[^'\n]{0,8}|[^\\'\n])'/uy,
})
const REGEX = defineString('/', {
  openerPattern: /(?<=(?:^|[(,=:[!&|?;~\n]|=>|\breturn|\bwhen)[ \t]*)\/(?![*>])/y,
  nesting: 'character-class',
})
const SLASH_COMMENT = defineLineComment('//', /(?<!\b(?:https?|wss?|ftp|file):)\/\//y)
const BLOCK_COMMENT = defineBlockComment('/*', '*/')
const SPACED_BLOCK_COMMENT = defineBlockComment('/*', '*/', { openerPattern: /(?<!\S)\/\*(?=\s)(?! +\/)/y })
const C_COMMENTS = [SLASH_COMMENT, BLOCK_COMMENT]
const NESTED_COMMENTS = [SLASH_COMMENT, defineBlockComment('/*', '*/', { nesting: 'comments' })]
const HASH_COMMENT = defineLineComment('#')
const SPACED_HASH_COMMENT = defineLineComment('#', /(?<!\S)#/y)
const DASH_COMMENT = defineLineComment('--')
const HTML_COMMENT = defineBlockComment('<!--', '-->')
const getPercentCloser = (opener: string) =>
  ({ '(': ')', '[': ']', '{': '}', '<': '>' })[opener.slice(-1)] ?? opener.slice(-1)
const getLuaCloser = (opener: string) => `]${opener.replace(/[^=]/g, '')}]`

const defineCodeSyntax = (tokenRules: TokenRule[], options: Partial<Syntax> = {}): Syntax => ({
  family: 'code',
  tokenRules,
  ...options,
})
const defineDataSyntax = (tokenRules: TokenRule[], options: Partial<Syntax> = {}): Syntax => ({
  family: 'data',
  tokenRules,
  ...options,
})

const SCRIPT = defineCodeSyntax([
  ...C_COMMENTS,
  defineString('"'),
  defineString("'", NOT_IN_WORD),
  defineMultilineString('`', { nesting: 'interpolation' }),
  REGEX,
])
const STYLE = defineCodeSyntax([defineLineComment('//', /(?<![^\s;{}])\/\//y), BLOCK_COMMENT, ...QUOTES])
const PYTHON = defineCodeSyntax([HASH_COMMENT, ...TRIPLE_QUOTES, ...QUOTES], { ellipsisRole: 'body' })
/** Not an attribute, nor a color or an id selector in the CSS of a template. */
const PHP_HASH = /(?<!\S)#(?!\[|[\da-f]{3,8}\b|[\w-][^{}\n]{0,200}\{)/iy
const C = defineCodeSyntax([
  ...C_COMMENTS,
  defineRawString('"', (opener) => `)${opener.slice(1, -1)}"`, { openerPattern: /(?<=R)"\w{0,16}\(/y }),
  defineString('"'),
  CHARACTER_LITERAL,
])
const MATLAB = defineCodeSyntax(
  [
    defineBlockComment('%{', '%}', { openerPattern: /%\{(?=[ \t]*\r?\n)/y }),
    defineLineComment('%'),
    defineString('"', { hasEscapes: undefined }),
    // After a value, `'` is the transpose operator.
    defineString("'", { openerPattern: /(?<![\w)\]}.'])'/y, hasEscapes: undefined }),
  ],
  { ellipsisRole: 'body', hasDirectoryScope: true },
)
const MATLAB_LINE = /^\uFEFF?[ \t]*(?:%|(?:function|classdef|end)\b)/m
const OBJECTIVE_C_LINE = /^\uFEFF?(?:#import|#include|@interface|@implementation)\b/m
const TEMPLATE_COMMENTS = [
  defineBlockComment('{#', '#}', { openerPattern: /\{#(?=[\s-])/y }),
  defineBlockComment('{{!--', '--}}'),
  defineBlockComment('{{--', '--}}'),
  defineBlockComment('<%--', '--%>'),
  defineBlockComment('<#--', '-->'),
  defineBlockComment('@*', '*@'),
]
/** Matches after a tag's name, unless the tag ends in `/>`. A quoted attribute may contain `>`. */
const NOT_SELF_CLOSING = String.raw`(?!(?:[^<>"']|"[^"]{0,500}"|'[^']{0,500}'){0,1000}?/>)`
const BLOCK_TAGS = 'html|div|section|main|nav|form|table|ul|ol|template|script|style'
const HTML: Syntax = {
  family: 'markup',
  tokenRules: [
    HTML_COMMENT,
    ...TEMPLATE_COMMENTS,
    SPACED_BLOCK_COMMENT,
    defineLineComment('//', /(?<!\S)\/\/(?= )/y),
    defineString('"'),
    ...['pre', 'code', 'textarea'].map((tag) =>
      defineRawString(`<${tag}`, `</${tag}`, {
        openerPattern: new RegExp(`<${tag}(?=[\\s>])${NOT_SELF_CLOSING}`, 'y'),
      }),
    ),
  ],
  embeddedRegions: [
    {
      first: '<script',
      openerPattern: /<script(?:\s(?:[^<>"]|"[^"\n]{0,500}"){0,1000})?(?<!\/)>/y,
      closer: '</script',
      syntax: SCRIPT,
    },
    { first: '<style', openerPattern: /<style(?:\s[^<>]*)?(?<!\/)>/y, closer: '</style', syntax: STYLE },
  ],
  blockPattern: new RegExp(
    String.raw`(<(?:${BLOCK_TAGS}))(?=[\s>])${NOT_SELF_CLOSING}|</(?:${BLOCK_TAGS})(?=[\s>])`,
    'g',
  ),
}
const PROSE: Syntax = {
  family: 'prose',
  tokenRules: [
    defineFence('```', /`(?<=(?:^\uFEFF?|\n)[ \t>]*`)``+(?![^\n`]*`)(?!`)/y),
    defineFence('~~~', /~(?<=(?:^\uFEFF?|\n)[ \t>]*~)~~(?!~)/y),
    defineRule('string', '`', 'closer-on-line', '`', {}),
    HTML_COMMENT,
  ],
}

/** File types by extension, or by the whole name where there is none. */
const SYNTAX_TABLE: Record<string, Syntax> = {
  'js mjs cjs jsx tsx': { ...SCRIPT, hasJsx: true },
  'ts mts cts ets wxs': SCRIPT,
  'css scss less styl pcss wxss': STYLE,
  'py pyw pyx bzl bazel star gd': PYTHON,
  pyi: { ...PYTHON, ellipsisRole: 'stub' },
  'c h cc cpp cxx hh hpp hxx mm cu ino glsl hlsl proto sol zig v sv': C,
  m: {
    ...C,
    // The `%` rule never matches; it declares MATLAB's opener to the filters that run without the file's text.
    tokenRules: [...C.tokenRules, defineLineComment('%', /(?!)/y)],
    selectDialect: (text) => (MATLAB_LINE.test(text) && !OBJECTIVE_C_LINE.test(text) ? MATLAB : undefined),
  },
  ipynb: defineCodeSyntax(
    // JSON has no comments; the filters that run before lexing take the cells' comment openers from these rules.
    [defineString('"'), HASH_COMMENT, DASH_COMMENT, SLASH_COMMENT, HTML_COMMENT],
    { markNestedComments: markNotebookComments },
  ),
  java: defineCodeSyntax([...C_COMMENTS, defineMultilineString('"""'), ...QUOTES]),
  cs: defineCodeSyntax([...C_COMMENTS, defineRawString('"""'), defineRawString('@"', '"'), ...QUOTES]),
  'kt kts scala swift': defineCodeSyntax([
    ...NESTED_COMMENTS,
    defineRawString('"""'),
    defineString('"'),
    CHARACTER_LITERAL,
  ]),
  'dart groovy gradle jenkinsfile': defineCodeSyntax([...C_COMMENTS, ...TRIPLE_QUOTES, ...QUOTES]),
  go: defineCodeSyntax([...C_COMMENTS, defineRawString('`'), ...QUOTES], { hasDirectoryScope: true }),
  rs: defineCodeSyntax([
    ...NESTED_COMMENTS,
    defineRawString('r', (opener) => `"${opener.slice(1, -1)}`, { openerPattern: /(?<![ac-zA-Z0-9_])r#{0,9}"/y }),
    defineMultilineString('"'),
    CHARACTER_LITERAL,
  ]),
  php: defineCodeSyntax([
    ...C_COMMENTS,
    defineLineComment('#', PHP_HASH),
    HTML_COMMENT,
    defineHeredoc(/<<<[ \t]*["']?\w+["']?/y),
    defineMultilineString('"'),
    defineMultilineString("'", NOT_IN_WORD),
  ]),
  'rb rake gemspec gemfile rakefile cr': defineCodeSyntax(
    [
      defineLineComment('#', /#(?!\{)/y),
      defineRawString('%', getPercentCloser, {
        hasEscapes: true,
        openerPattern: /(?<![\w)\]])%[qQwWiIrsx][([{<%!|/]/y,
        nesting: 'brackets',
      }),
      defineRule('string', '%', 'closer-on-line', getPercentCloser, {
        openerPattern: /(?<![\w)\]])%[([{!|]/y,
        hasEscapes: true,
        nesting: 'brackets',
      }),
      defineRawString('?', '', { openerPattern: /(?<=[\s(])\?[^\w\s]/y }),
      defineBlockComment('=begin', '\n=end', { openerPattern: /(?<![^\n\uFEFF])=begin/y }),
      defineHeredoc(/<<[~-]?(?:[A-Z_]\w*|["']\w+["'])/y),
      ...QUOTES,
      REGEX,
    ],
    {
      blockPattern:
        /\b(?<![.:])(?:((?=[iuwcbfm])(?<=(?:^|[=(])[ \t]*)(?:if|unless|while|until|case|begin|for|class|module)(?![\w:?])|def(?= )(?! [\w.?!]{1,80}(?:\([^()\n]{0,200}\))? = )|do(?=[ \t]*(?:$|[|#])))|end(?![\w:]))/gm,
    },
  ),
  'ex exs': defineCodeSyntax([HASH_COMMENT, ...TRIPLE_QUOTES, ...QUOTES], {
    blockPattern: /(?<![\w.:])(?:(do|fn)|end)(?![\w:])/g,
  }),
  lua: defineCodeSyntax(
    [
      defineBlockComment('--[', getLuaCloser, { openerPattern: /--\[={0,9}\[/y }),
      DASH_COMMENT,
      defineRawString('[', getLuaCloser, { openerPattern: /\[={0,9}\[/y }),
      ...QUOTES,
    ],
    { blockPattern: /\b(?:(function|if|do|repeat)|end|until)\b/g, ellipsisRole: 'body' },
  ),
  'sh bash zsh ksh bashrc zshrc': defineCodeSyntax(
    [
      SPACED_HASH_COMMENT,
      defineHeredoc(/(?<!<)<<-?[ \t]*["'\\]?[A-Za-z_]\w*["']?(?![\w ]{0,40}\)\))/y),
      defineRawString('\\', '', { openerPattern: /\\./y }),
      defineRawString('$', '', { openerPattern: /\$\{[^{}\n]{0,200}\}/y }),
      defineMultilineString('"'),
      defineRawString("'"),
    ],
    {
      blockPattern: /\b(?=[icdfe])(?<=(?:^|[;&|(]|\bthen|\bdo|\belse)[ \t]*)(?:(if|case|do)|fi|esac|done)(?![\w=-])/gm,
      hasBareCalls: true,
      hasUnpairedClosers: true,
    },
  ),
  'ps1 psm1 psd1': defineCodeSyntax([
    defineBlockComment('<#', '#>'),
    SPACED_HASH_COMMENT,
    defineRawString('@"', '\n"@'),
    defineRawString("@'", "\n'@"),
    defineString('"', { hasEscapes: undefined }),
    defineString("'", { hasEscapes: undefined }),
  ]),
  'pl pm': defineDataSyntax(
    [
      SPACED_HASH_COMMENT,
      defineRawString('__END__', '', { openerPattern: /(?<=\n)__END__[^]*/y }),
      defineRawString('=', '\n=cut', { openerPattern: /(?<![^\n\uFEFF])=[a-z]/y }),
      defineHeredoc(/<<~?["']?[A-Z_]+["']?/y),
      ...QUOTES,
    ],
    { ellipsisRole: 'body' },
  ),
  'r jl nim cmake graphql gql nix': defineCodeSyntax([
    HASH_COMMENT,
    defineMultilineString('"""'),
    defineString('"'),
    defineString("'", NOT_IN_WORD),
  ]),
  'tf hcl': defineCodeSyntax([HASH_COMMENT, ...C_COMMENTS, defineHeredoc(/<<-?[A-Z_]+/y), defineString('"')]),
  sql: defineCodeSyntax([
    DASH_COMMENT,
    SPACED_HASH_COMMENT,
    BLOCK_COMMENT,
    defineMultilineString("'"),
    defineString('"'),
  ]),
  'hs elm': defineCodeSyntax([defineBlockComment('{-', '-}'), DASH_COMMENT, defineString('"'), CHARACTER_LITERAL]),
  'lisp el clj cljs edn scm rkt': defineCodeSyntax([
    defineLineComment(';'),
    defineRawString('\\', '', { openerPattern: /\\./y }),
    defineMultilineString('"'),
  ]),
  'erl hrl': defineCodeSyntax([defineLineComment('%'), defineString('"')]),
  'json jsonc json5': defineCodeSyntax([...C_COMMENTS, ...QUOTES]),
  toml: defineCodeSyntax([
    HASH_COMMENT,
    defineMultilineString('"""'),
    defineRawString("'''"),
    defineString('"'),
    defineString("'", { hasEscapes: undefined }),
  ]),
  'yaml yml': defineDataSyntax(
    [
      SPACED_HASH_COMMENT,
      ...['|', '>'].map((first) =>
        defineRule('string', first, 'dedent', '', { openerPattern: /(?<=[:-] )[|>][-+\d]{0,2}(?!\S)/y }),
      ),
      defineString('"'),
      defineString("'", NOT_IN_WORD),
    ],
    { ellipsisRole: 'body' },
  ),
  'ini cfg conf properties env asm s': defineDataSyntax([
    SPACED_HASH_COMMENT,
    defineLineComment(';', /(?<!\S);/y),
    defineString('"'),
  ]),
  'bat cmd': defineDataSyntax([
    defineLineComment('::'),
    defineLineComment('REM', /(?<!\S)REM\b/y),
    defineLineComment('rem', /(?<!\S)rem\b/y),
    defineString('"'),
  ]),
  'vb vbs bas': defineDataSyntax([defineLineComment("'"), defineString('"')]),
  'tex sty': { family: 'prose', tokenRules: [defineLineComment('%', /(?<!\\)%/y)] },
  'html htm vue svelte astro ejs erb hbs jsp ftl twig jinja j2 njk cshtml razor wxml': HTML,
  'xml svg xsd xsl xaml plist csproj': {
    family: 'markup',
    tokenRules: [
      HTML_COMMENT,
      defineRawString('<![CDATA[', ']]>'),
      defineString('"', { openerPattern: /(?<==)"/y, hasEscapes: undefined }),
    ],
    blockPattern: /(<[A-Za-z][\w:.-]*)(?=[\s>/])|<\/|\/>/g,
  },
  'md markdown mdx txt readme license changelog changes': PROSE,
  'rst adoc org diff patch log csv tsv': { family: 'prose', tokenRules: [] },
}

/** Dockerfiles, makefiles and whatever else: only what is a comment wherever it is allowed. */
const DEFAULT_SYNTAX = defineDataSyntax([
  SPACED_HASH_COMMENT,
  defineLineComment('//', /(?<!\S)\/\//y),
  SPACED_BLOCK_COMMENT,
  defineString('"'),
])

const SYNTAX_BY_EXTENSION = new Map(
  Object.entries(SYNTAX_TABLE).flatMap(([names, syntax]) => names.split(' ').map((name) => [name, syntax])),
)

export function getSyntax(path: string): Syntax {
  const start = Math.max(path.lastIndexOf('.'), path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1
  return SYNTAX_BY_EXTENSION.get(path.slice(start).toLowerCase()) ?? DEFAULT_SYNTAX
}

/** Whether the syntax table lists the extension of `path`. */
export const hasKnownFileType = (path: string) => getSyntax(path) !== DEFAULT_SYNTAX
