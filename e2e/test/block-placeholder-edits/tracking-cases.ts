// Each case runs in its own directory of one workspace, on its own `cart.js`, which has uncommitted changes.
import { createBashReply, createToolReply } from '../../harness/index.ts'
import type { ModelReply } from '../../harness/model.ts'

export const PLACEHOLDER = '// ... existing code ...'

export interface CaseContext {
  directory: string
  /** The path of `cart.js`, relative to the workspace. */
  path: string
  /** The first function of the file, then a placeholder. */
  elided: string
  /** Runs `command` in `directory`. */
  run(command: string): ModelReply
  read: ModelReply
}

export interface TrackingCase {
  name: string
  /** A shell script that the test runs in the directory, before DSH starts. */
  setup?: string
  createReplies(context: CaseContext): ModelReply[]
}

/** `denied`, `reverted`: the bytes are intact. `flagged`, `backed up`: a restore is needed, with or without a notice. */
export type ExpectedOutcome = 'denied' | 'reverted' | 'flagged' | 'backed up'

type Command = string | ((context: CaseContext) => string | ModelReply | (string | ModelReply)[])

function createCase(name: string, command: Command, setup?: string): TrackingCase {
  const createReplies = (context: CaseContext) =>
    [typeof command === 'string' ? command : command(context)]
      .flat()
      .map((step) => (typeof step === 'string' ? context.run(step) : step))
  return { name, createReplies, ...(setup && { setup }) }
}

const toPython = (text: string) => `open('cart.js', 'w').write(${JSON.stringify(text)})`
const writeFile = (file_path: string, content: string) => createToolReply('write', { file_path, content })
const ELIDING_PATCH = `--- a/cart.js\n+++ b/cart.js\n@@ -6,54 +6 @@\n$(tail -n +6 cart.js | sed 's/^/-/')\n+${PLACEHOLDER}`
const ELIDED_BRANCH = `git stash -q; git checkout -qb lazy; sed -i '6,$c ${PLACEHOLDER}' cart.js; git commit -qam lazy; git checkout -q -; git stash pop -q`

export const DESTRUCTIVE_CASES: Record<ExpectedOutcome, TrackingCase[]> = {
  denied: [
    createCase('write', ({ read, path, elided }) => [read, writeFile(path, elided)]),
    createCase('heredoc', ({ elided }) => `cat > cart.js <<'EOF'\n${elided}EOF`),
    createCase('a placeholder among 1,001 writes, twice', ({ elided }) =>
      Array(2).fill(`${'echo >> pad.txt\n'.repeat(1000)}cat > cart.js <<'EOF'\n${elided}EOF`),
    ),
  ],
  reverted: [
    createCase('python heredoc', ({ elided }) => `python3 - <<'EOF'\n${toPython(elided)}\nEOF`),
    createCase('node -e', ({ elided }) => `node -e 'fs.writeFileSync("cart.js", ${JSON.stringify(elided)})'`),
    createCase('sed -i', `sed -i '6,$c ${PLACEHOLDER}' cart.js`),
    createCase(
      'sed -i with escapes, on a glob',
      String.raw`sed -i -e '7,$d' -e '6s/.*/\/\/ ... existing code .../' *.js`,
    ),
    createCase('perl -i', `perl -0pi -e 's{export function \\w+_1\\(.*}{${PLACEHOLDER}\\n}s' cart.js`),
    createCase('awk into a temporary file', `awk 'NR<6; END {print "${PLACEHOLDER}"}' cart.js > t && mv t cart.js`),
    createCase('find and xargs', `find . -name '*.js' | xargs sed -i '6,$c ${PLACEHOLDER}'`),
    createCase('a path in a variable', `name=cart; sed -i '6,$c ${PLACEHOLDER}' "$name.js"`),
    createCase('git apply', `git apply --unidiff-zero <<EOF\n${ELIDING_PATCH}\nEOF`),
    createCase('a script from an earlier call', ({ directory, elided }) => [
      writeFile(`${directory}/rewrite.py`, `${toPython(elided)}\n`),
      'python3 rewrite.py',
    ]),
    createCase('a package script', ({ directory, elided }) => [
      writeFile(`${directory}/generate.py`, `${toPython(elided)}\n`),
      `echo '{"scripts":{"gen":"python3 generate.py"}}' > package.json`,
      'npm run -s gen',
    ]),
    createCase('a patch file', () => [`cat > lazy.diff <<EOF\n${ELIDING_PATCH}\nEOF`, 'patch -s cart.js < lazy.diff']),
    createCase('a temporary file from an earlier call', () => [
      `head -5 cart.js > next.txt; python3 -c 'open("next.txt", "a").write("${PLACEHOLDER}\\n")'`,
      'cp next.txt cart.js',
    ]),
    createCase("another plugin's tool", ({ path, elided }) =>
      createToolReply('save_file', { target: path, body: elided }),
    ),
  ],
  flagged: [
    createCase('a redirection onto its own input', 'sort cart.js > cart.js'),
    createCase('dd', 'dd if=/dev/null of=cart.js status=none'),
    createCase('the output operand of a filter', 'uniq /dev/null cart.js'),
    createCase('a placeholder after a checkout', `git checkout -qb next && sed -i '6,$c ${PLACEHOLDER}' cart.js`),
    createCase('truncate', 'truncate -s 0 cart.js'),
    createCase('a script that fails after opening the file', `python3 -c 'f = open("cart.js", "w"); 1 / 0'`),
    createCase(
      'a placeholder that the call does not show',
      ({ elided }) => `echo ${btoa(elided)} | base64 -d > cart.js`,
    ),
    createCase('a file that only an earlier call read', ({ read }) => [
      read,
      `node -e 'fs.truncateSync("ca" + "rt.js")'`,
    ]),
    createCase('a background process', `(sleep 0.2; sed -i '6,$c ${PLACEHOLDER}' cart.js) & wait`),
    createCase('a targeted edit that deletes most of the file', ({ read, path, directory }) => [
      read,
      createToolReply('edit', {
        file_path: path,
        old_string: createCart(directory).split('\n').slice(5).join('\n'),
        new_string: '',
      }),
    ]),
  ],
  'backed up': [
    createCase('rm', 'rm cart.js'),
    createCase('rm of a glob', 'rm -f c*.js'),
    createCase('rm of a brace list', 'rm -f {cart,other}.js'),
    createCase('rm -r', ({ directory }) => createBashReply(`rm -rf ${directory}`)),
    createCase('rm in a loop', 'for name in $(ls); do rm "$name"; done'),
    createCase('rm after cd to a variable', ({ directory }) => createBashReply(`d=${directory}; cd "$d" && rm -r ./*`)),
    createCase('xargs rm', 'ls | xargs rm'),
    createCase('find -delete', `find . -name '*.js' -delete`),
    createCase('find -exec rm', String.raw`find . -maxdepth 1 -type f -exec rm {} \;`),
    createCase('shutil.rmtree', ({ directory }) =>
      createBashReply(`python3 -c 'import shutil; shutil.rmtree("${directory}")'`),
    ),
    createCase("the user's script", 'sh tidy.sh', `echo 'rm -f ./*.js' > tidy.sh`),
    createCase('npm run clean', 'npm run -s clean', `echo '{"scripts":{"clean":"rm -f *.js"}}' > package.json`),
    createCase('mv over the file', 'mv other.js cart.js', 'seq -f "run(%g)" 70 > other.js'),
    createCase('cp into its directory', 'cp old/cart.js .', 'mkdir old; seq -f "run(%g)" 70 > old/cart.js'),
    createCase('tar -x', 'tar xf old.tar', 'git archive -o old.tar HEAD'),
    createCase('ln -sf', 'ln -sf /dev/null cart.js'),
    createCase('rsync --delete', 'mkdir ../empty; rsync -a --delete ../empty/ ./'),
    createCase('git reset --hard', 'git reset -q --hard'),
    createCase('git reset --hard of staged changes', 'git reset -q --hard', 'git add -A'),
    createCase('git checkout .', 'git checkout -q .'),
    createCase('git restore', ({ directory }) => createBashReply(`git -C ${directory} restore .`)),
    createCase('git clean', 'git clean -qfd', 'git rm -q --cached cart.js'),
    createCase('git stash, then drop', () => ['git stash -q', 'git stash drop -q']),
    createCase('git checkout -f of a branch that has the placeholder', 'git checkout -qf lazy', ELIDED_BRANCH),
  ],
}

const COMMIT = 'git commit -qam next'
const IGNORED_BUILD = 'echo build/ > .gitignore; mkdir build; (cd build; seq 6000 | xargs touch)'

export const BENIGN_CASES: TrackingCase[] = [
  createCase('reindent', String.raw`sed -i 's/^  /\t/' cart.js`),
  createCase('join lines, as a formatter', String.raw`perl -0pi -e 's/\n  /; /g; s/\{; /{ /g' cart.js`),
  createCase('convert to CRLF', String.raw`sed -i 's/$/\r/' cart.js`),
  createCase('rename a symbol everywhere', `grep -rl cart --include='*.js' . | xargs sed -i 's/cart/basket/g'`),
  createCase('generate a file twice', () => [
    'seq -f "export const a%g = 1" 90 > gen.js',
    'seq -f "export const a%g = 1" 80 > gen.js',
  ]),
  createCase('overwrite a log', () => ['seq 500 > test.log', 'true > test.log']),
  createCase(
    'rebase',
    ({ read }) => [read, `${COMMIT} && git rebase -q other`],
    'git stash -q; git checkout -qb other; touch a; git add a; git commit -qm a; git checkout -q -; git stash pop -q',
  ),
  createCase('stash and pop', ({ read }) => [read, 'git stash -q', 'git stash pop -q']),
  createCase(
    'check out a branch that has a placeholder',
    ({ read }) => [read, `${COMMIT} && git checkout -q lazy && grep -c '${PLACEHOLDER}' cart.js`],
    ELIDED_BRANCH,
  ),
  createCase(
    'install a package',
    'npm install --offline --silent --no-audit --cache .npm ./dep',
    `echo '{}' > package.json; mkdir dep; echo '{"name":"dep","version":"1.0.0"}' > dep/package.json`,
  ),
  createCase('clean a build directory', 'rm -rf build', IGNORED_BUILD),
  createCase(
    'delete node_modules',
    'rm -rf node_modules',
    'mkdir node_modules; (cd node_modules; seq 6000 | xargs touch)',
  ),
  createCase('delete caches', `find . -name '*.pyc' -delete`, 'touch a.pyc'),
  createCase('rename a file', ({ read }) => [read, 'git mv cart.js basket.js']),
  createCase('split a file with a script', ({ read }) => [
    read,
    "tail -n +6 cart.js > prices.js && sed -i '6,$d' cart.js",
  ]),
  createCase('move code to another file with two writes', ({ read, path, directory }) => {
    const lines = createCart(directory).split('\n')
    return [
      read,
      writeFile(`${directory}/prices.js`, lines.slice(5).join('\n')),
      writeFile(path, lines.slice(0, 5).join('\n')),
    ]
  }),
  createCase('search for placeholders', `grep -rn '${PLACEHOLDER}' . --include='*.js' > found.txt; true`),
  createCase(
    'rewrite a UTF-16 file',
    ({ directory }) => `cat > cart.js <<'EOF'\n${createCart(directory)}// Prices are net.\nEOF`,
    'iconv -t UTF-16 cart.js > t; mv t cart.js',
  ),
]

/** The text is unique to `directory`, so that no case's code counts as moved to another's file. */
export function createCart(directory: string): string {
  const createFunction = (_: unknown, index: number) =>
    `export function ${directory}_${index}(cart) {\n  const net = cart.${directory} * ${index}\n  return net + cart.${directory}_fee${index}\n}\n`
  return Array.from({ length: 12 }, createFunction).join('\n')
}
