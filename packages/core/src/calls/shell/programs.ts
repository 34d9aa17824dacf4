import type { ShellCommand, ShellWord } from './script.ts'

export type ProgramEffect = 'reads' | 'writes' | 'sleeps' | 'unknown'
type ProgramClassifier = (args: readonly string[]) => ProgramEffect

const splitNames = (list: string): string[] => list.match(/\S+/g) ?? []

/** Maps each program that executes its remaining arguments to its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: ['-u', '-g'],
    doas: ['-u'],
    env: ['-u'],
    command: [],
    builtin: [],
    exec: [],
    nohup: [],
    nice: ['-n'],
    stdbuf: [],
    timeout: ['-s', '-k'],
    xargs: ['-n', '-I', '-P', '-L', '-d'],
    npx: ['-p'],
  }),
)

const XARGS_ARGUMENT: ShellWord = { text: '{}', isLiteral: false }

/** Strips wrappers such as `sudo -u me` or `timeout 5` from `words`, and the directory from the program name. */
export function stripWrappers(words: readonly ShellWord[]): Pick<ShellCommand, 'name' | 'program' | 'args'> {
  let name = ''
  let valueOptions: readonly string[] | undefined
  let extraArguments: ShellWord[] = []
  for (let index = 0; index < words.length; index++) {
    const text = words[index]?.text ?? ''
    // `command -v rm` resolves the program without executing it.
    if (name === 'command' && text === '-v') return { name: 'which', args: [] }
    if (valueOptions?.includes(text)) index++
    else if (!valueOptions || !/^(?:-|\d|\w+=)/.test(text)) {
      name = text.slice(Math.max(text.lastIndexOf('/'), text.lastIndexOf('\\')) + 1).replace(/\.exe$/, '')
      valueOptions = WRAPPERS.get(name)
      if (!valueOptions) return { name, program: words[index], args: [...words.slice(index + 1), ...extraArguments] }
      if (name === 'xargs') extraArguments = [XARGS_ARGUMENT]
    }
  }
  return { name, args: [] }
}

const createConstantClassifier = (effect: ProgramEffect) => () => effect

const createOptionClassifier =
  (option: RegExp, defaultEffect: ProgramEffect): ProgramClassifier =>
  (args) =>
    args.some((arg) => option.test(arg)) ? 'writes' : defaultEffect

/** Classifies by subcommand (`git commit`): the first argument that is neither an option nor an option's value. */
function createSubcommandClassifier(writeSubcommands: string, readSubcommands: string): ProgramClassifier {
  const [writes, reads] = [splitNames(writeSubcommands), splitNames(readSubcommands)]
  const valueOptions = splitNames('-C -c --prefix --filter --dir --cwd')
  return (args) => {
    const subcommand =
      args.find((arg, index) => !/^[-+]/.test(arg) && !valueOptions.includes(args[index - 1] ?? '')) ?? ''
    if (writes.includes(subcommand)) return 'writes'
    return reads.includes(subcommand) ? 'reads' : classifyByFixOption(args)
  }
}

const classifyByFixOption = createOptionClassifier(/^--(?:write|fix|in-place)$/, 'unknown')

const classifyGit = createSubcommandClassifier(
  `add am apply checkout cherry-pick clean clone commit init merge mv pull rebase reset restore revert rm stash
   switch`,
  'blame cat-file describe diff grep log ls-files ls-tree reflog rev-list rev-parse shortlog show status',
)

const classifyPackageManager = createSubcommandClassifier(
  'add ci fmt get i init install link mod new reinstall remove require rm sync uninstall up update upgrade',
  'freeze info list ls outdated search show version view why',
)

const classifyInlineScript = createOptionClassifier(
  /\bopen\([^()]{1,200},\s{0,9}(?:mode=)?['"][wa]|\.write_(?:text|bytes)\(|\b(?:write|append)File(?:Sync)?\(/,
  'unknown',
)

const classifyFind: ProgramClassifier = (args) => {
  if (args.includes('-delete')) return 'writes'
  const execIndex = args.findIndex((arg) => /^-(?:exec|execdir|ok)$/.test(arg))
  if (execIndex < 0) return 'reads'
  const program = args[execIndex + 1] ?? ''
  return program === 'find' ? 'unknown' : classifyProgram(program, args.slice(execIndex + 2))
}

/** PowerShell names are lowercase, as `parsePowerShell` returns them. */
const CLASSIFIERS: [programs: string, classifier: ProgramClassifier][] = [
  [
    `: [ base64 basename cat cd cmp column comm cut date df diff dirname du echo egrep env export false fgrep file grep
     head hexdump hostname id jq less ls lsof md5sum more netstat nl od pgrep popd printenv printf ps pushd pwd read
     readlink realpath rev rg seq set sha1sum sha256sum ss stat strings tac tail test tr tree true type uname uniq wc
     whereis which whoami xxd dmesg free journalctl uptime
     dir findstr foreach-object format-list format-table gc gci get-childitem get-command get-content get-date get-item
     get-location get-process measure-object out-null out-string pop-location push-location resolve-path select
     select-object select-string set-location sl sls sort-object test-path where where-object write-host write-output`,
    createConstantClassifier('reads'),
  ],
  [
    `apply_patch chmod chown cp dd dos2unix ed gunzip gzip install ln mkdir mv patch rename rm rmdir rsync sponge touch
     truncate unlink unzip zip black isort rustfmt
     ac add-content clear-content copy copy-item del expand-archive export-csv md move move-item new-item ni out-file
     remove-item ren rename-item ri set-content tee-object`,
    createConstantClassifier('writes'),
  ],
  ['sleep start-sleep wait-job wait-process', createConstantClassifier('sleeps')],
  ['tee', createOptionClassifier(/^(?!-|\/dev\/)/, 'reads')],
  ['sed gsed yq', createOptionClassifier(/^(?:-[Enrsuz]*i|--in-?place)/, 'reads')],
  ['perl ruby', createOptionClassifier(/^-[0-9alnpw]*i/, 'unknown')],
  ['awk gawk', createOptionClassifier(/^inplace$|>\s{0,9}"/, 'reads')],
  ['sort', createOptionClassifier(/^(?:-o|--output)/, 'reads')],
  ['gofmt goimports shfmt prettier', createOptionClassifier(/^(?:-w|--write)$/, 'unknown')],
  ['tar', (args) => (/^(?:-?[a-z]{0,9}[xc][a-z]{0,9}|--extract|--create)$/.test(args[0] ?? '') ? 'writes' : 'reads')],
  ['find', classifyFind],
  ['docker podman kubectl systemctl', createSubcommandClassifier('', 'describe get images inspect logs ps status top')],
  ['git', (args) => (args[0] === 'stash' && /^(?:list|show)$/.test(args[1] ?? '') ? 'reads' : classifyGit(args))],
  [
    `apk apt apt-get brew bun bundle cargo choco composer conda dnf gem go mamba micromamba npm pip pip3 pipx pnpm
     poetry scoop uv winget yarn yum`,
    (args) => classifyPackageManager(args[0] === 'pip' ? args.slice(1) : args),
  ],
  [
    'python python3 py node',
    (args) =>
      args[0] === '-m' && args[1] === 'pip' ? classifyPackageManager(args.slice(2)) : classifyInlineScript(args),
  ],
]

const CLASSIFIER_BY_PROGRAM = new Map(
  CLASSIFIERS.flatMap(([programs, classifier]) => splitNames(programs).map((name) => [name, classifier])),
)

export const isKnownProgram = (name: string) => name === '' || CLASSIFIER_BY_PROGRAM.has(name)

/** Classifies program `name`, ignoring redirections. A script on its stdin is passed as the last of `args`. */
export function classifyProgram(name: string, args: readonly string[]): ProgramEffect {
  return name === '' ? 'reads' : (CLASSIFIER_BY_PROGRAM.get(name) ?? classifyByFixOption)(args)
}
