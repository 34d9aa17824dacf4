import { expect, test } from 'vitest'
import { createLines } from '../backups/helpers.ts'
import { GuardHarness } from './harness.ts'

const createModule = (name, count) =>
  Array.from(
    { length: count },
    (_, index) => `export function ${name}${index}(value) {\n  return value + ${index}\n}\n`,
  ).join('')

/** Each is modified or untracked, and unread by the conversation. */
const UNCOMMITTED_FILES = {
  'src/cart.js': createModule('cart', 12),
  'src/util/format.js': createModule('format', 9),
  'src/draft.js': createModule('draft', 8),
  'docs/设计 notes.md': '# Design\n\nFirst decision.\nSecond decision.\nThird decision.\n',
  'config.json': '{\n  "port": 8080,\n  "name": "shop",\n  "debug": true\n}\n',
  '.env': 'PORT=8080\nDATABASE=shop\n',
}

function createRepository() {
  const harness = new GuardHarness()
  const committedFiles = {
    'src/cart.js': createModule('cart', 6),
    'src/util/format.js': createModule('format', 4),
    'config.json': '{}\n',
    '.env.example': 'PORT=\n',
    '.gitignore': '.env\ndist/\n*.log\n',
    'template/src/cart.js': createModule('template', 2),
    'template/config.json': '{ "name": "template" }\n',
    'scripts/setup.sh': 'cd "$(dirname "$0")/.."\nsource scripts/steps.sh\n',
    'scripts/steps.sh': 'cp .env.example .env\n',
    'tools/generate.js': "require('./emit.js')\n",
    'tools/emit.js': "require('fs').writeFileSync('config.json', '{}')\n",
    'package.json': JSON.stringify({
      scripts: { bootstrap: 'make env', setup: 'cp .env.example .env', build: 'rm -rf src/util' },
    }),
    'tools/generate.py': 'import emit\n',
    'tools/emit.py': "open('config.json', 'w').write('{}')\n",
    Makefile: '.PHONY: all env\nall: env\nenv:\n\t@cp .env.example .env\n',
  }
  const ignoredFiles = { 'dist/bundle.js': createModule('bundle', 20), 'server.log': 'started\n'.repeat(40) }
  for (const [name, text] of Object.entries(committedFiles)) harness.writeFile(name, text)
  harness.runBash('git init -q --template= -b main && git add . && git commit -qm first')
  for (const [name, text] of Object.entries({ ...UNCOMMITTED_FILES, ...ignoredFiles })) harness.writeFile(name, text)
  return harness
}

test.each(
  [
    ['git show HEAD:src/cart.js > src/cart.js'],
    ['git -C src checkout -- .'],
    ['git switch --discard-changes main'],
    ['git checkout-index -a -f'],
    ['git read-tree --reset -u HEAD'],
    ['git diff | git apply -R'],
    ['git diff --name-only | xargs git checkout --'],
    ['git stash -u', 'git stash clear'],
    ['git rm -rf src'],
    ['git archive HEAD | tar x'],
    ['cd src/util && git clean -fdx :/'],
    ['git add -A', 'git reset --merge'],
    ['cp -r template/. .'],
    ['cp template/config.json .'],
    ['mv src/{cart,draft}.js'],
    ['ln -sf .env.example .env'],
    ['sort config.json > config.json'],
    ['rm docs/*.md src/{draft,cart}.js'],
    ['for file in src/*.js; do head -3 "$file" > tmp && mv tmp "$file"; done'],
    ["grep -rl 'return value' src | xargs sed -i '/return/d'"],
    ["sed -i '/return/d' $(git ls-files -m)"],
    ['find src -name \'*.js\' | while read -r file; do : > "$file"; done'],
    ['shopt -s globstar; perl -ni -e "print if /export/" src/**/*.js'],
    ['dd if=/dev/null of=src/draft.js'],
    ["bash -c 'cd src && rm -r util'"],
    ['timeout 20 env CI=1 rm -rf docs'],
    [`python3 -c "import shutil; shutil.copytree('template', '.', dirs_exist_ok=True)"`],
    [`python3 - <<'E'\nimport os\nwith open(os.path.join('src', 'util', 'format.js'), 'w') as f:\n    f.write('')\nE`],
    [`python3 -c "from pathlib import Path\nfor n in ['cart', 'draft']: Path(f'src/{n}.js').write_text('')"`],
    [`node -e "require('fs').cpSync('template', '.', { recursive: true })"`],
    ['bash scripts/setup.sh'],
    ['node tools/generate.js'],
    ['npm run --no-update-notifier setup'],
    ['npm run --no-update-notifier build'],
    ['make env'],
    ['make'],
    ['python3 -B tools/generate.py'],
    ['npm run --no-update-notifier bootstrap'],
  ].map((commands) => [commands]),
)('uncommitted work is restorable after %j', async (commands) => {
  const harness = createRepository()
  for (const command of commands) await harness.callBash(command)
  const files = harness.readFiles()
  const destroyedVersions = Object.entries(UNCOMMITTED_FILES).filter(([name, text]) => files.get(name) !== text)
  expect(destroyedVersions).not.toEqual([])
  expect((await harness.findLostVersions(destroyedVersions)).map(([name]) => name)).toEqual([])
})

test.each(
  [
    ['git stash -u', 'git stash pop'],
    ['git add -A && git commit -qm second', 'git checkout -q HEAD~1', 'git checkout -q main'],
    ['git add -A && git commit -qm second', 'git revert --no-edit HEAD'],
    ['git mv src lib'],
    ["find src -name '*.js' -exec sed -i 's/value/amount/g' {} +"],
    ["sed -i 's/$/\\r/' src/*.js"],
    ['rm -rf dist && mkdir dist && cat src/*.js > dist/bundle.js'],
    ['tail server.log', ': > server.log'],
    ["tr -d ' \\n' < config.json > config.tmp && mv config.tmp config.json"],
    ["tail -n +7 src/cart.js > src/pricing.js && sed -i '7,$d' src/cart.js"],
    ['seq 100 > failures.txt', 'grep missing config.json > failures.txt || true'],
    ['cp src/cart.js src/cart.js.bak', "echo 'console.log(1)' >> src/cart.js", 'mv src/cart.js.bak src/cart.js'],
    ['git diff > changes.patch', 'git checkout -- .', 'git diff > changes.patch'],
  ].map((commands) => [commands]),
)('there is no denial, revert or notice for %j', async (commands) => {
  const harness = createRepository()
  for (const name of ['src/cart.js', 'src/draft.js', 'config.json']) await harness.callTool('read', { file_path: name })
  for (const command of commands) expect(await harness.callBash(command)).toEqual([])
})

test.each([
  ['notes.txt', `cat > notes.txt <<'E'\n${createLines(20, 'Decision')}E`],
  ['copy.js', 'cat src/cart.js > copy.js'],
])('emptying %s, which is not captured output, gets a notice', async (name, command) => {
  const harness = createRepository()
  await harness.callBash(command)
  expect(await harness.callBash(`sort ${name} > ${name}`)).toEqual([expect.stringContaining(name)])
})
