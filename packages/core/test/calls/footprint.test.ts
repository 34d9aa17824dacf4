import { expect, test } from 'vitest'
import { createStaticEnvironment, getCallFootprint } from '../../src/calls/index.ts'

const getFootprint = (tool, args) =>
  getCallFootprint(tool, typeof args === 'string' ? { command: args } : args, createStaticEnvironment('/home/me'))

/** `!` marks a certain scope, and `*` is the whole workspace. */
const formatScope = ({ path = '*', selection, isCertain }) =>
  `${isCertain ? '!' : ''}${path}${selection === 'all' ? '' : ` ${selection}`}`

test.each([
  ['bash', 'cd app && sudo rm -rf src "$PWD/lib" ~/x', ['!app/src', '!app/./lib', '!/home/me/x']],
  ['bash', 'rm -rf "$dir"', ['*']],
  ['bash', 'ls | xargs rm', ['*']],
  ['bash', "find src -name '*.js' -delete", ['!src']],
  ['bash', 'find src -mtime +7 -delete', ['src']],
  ['bash', "find src -name '*.js'", []],
  ['bash', 'rsync -a --delete a/ b/', ['!b/']],
  ['bash', 'rsync -an --delete a/ b/', ['b/']],
  ['bash', 'git -C app reset --hard', ['!app git-tracked']],
  ['bash', 'git reset HEAD~1', []],
  ['bash', 'git checkout main', ['. git-tracked']],
  ['bash', 'git clean -fd', ['!. git-untracked']],
  ['bash', 'git clean -nd', []],
  ['bash', 'git stash -u', ['. git-tracked', '. git-untracked']],
  ['bash', 'git commit -m "rm -rf src"', []],
  ['bash', 'make clean', ['*']],
  ['bash', 'pytest tests', []],
  ['bash', 'eval "rm -rf src"', ['*']],
  ['bash', 'generate > "$out"', ['*']],
  ['pwsh', 'Remove-Item -Recurse -Force -Path .\\src', ['!./src']],
  ['pwsh', 'Get-ChildItem src | Remove-Item', ['*']],
  ['pwsh', "$d = 'src'; rd $d -Recurse", ['!src']],
  ['pwsh', "[IO.Directory]::Delete('src', $true)", ['*']],
  ['pwsh', 'git reset --hard', ['!. git-tracked']],
  ['terminal_send', { sessionId: '1', text: 'rm -r src' }, ['!src', '*']],
  ['mcp__files__delete_path', { path: 'src' }, ['src']],
  ['run_code', { code: "fs.rmSync('src', { recursive: true })" }, ['*']],
])('the scopes of %s %j', async (tool, args, expected) => {
  expect((await getFootprint(tool, args)).scopes.map(formatScope)).toEqual(expected)
})

test.each([
  ['bash', `python3 -c "open('my file.py', 'w')"`, 'my file.py'],
  ['bash', 'f=src/a.js; generate > $f', 'src/a.js'],
  ['bash', 'dd if=/dev/zero of=a.js', 'a.js'],
  ['bash', 'cd src; sed -i s/a/b/ makefile', 'src/makefile'],
  ['bash', 'cat src/a.js', 'src/a.js'],
  ['pwsh', '[IO.File]::WriteAllText("src/a.js", $text)', 'src/a.js'],
  ['apply_patch', { input: '*** Begin Patch\n*** Delete File: a.js\n*** End Patch' }, 'a.js'],
  ['mcp__files__write', { edits: [{ target: 'Makefile' }] }, 'Makefile'],
])('%s %j names %s', async (tool, args, path) => {
  expect((await getFootprint(tool, args)).namedPaths).toContain(path)
})

test.each([
  ['node -e "MARK"', { suppliedText: true, backgroundText: false }],
  ['text=MARK; node write.js', { suppliedText: true, backgroundText: false }],
  ['node -e "MARK" & npm test', { suppliedText: false, backgroundText: true }],
  ['grep MARK a.js; npm test', { suppliedText: false, backgroundText: false }],
  ['echo MARK; sleep 5', { suppliedText: false, backgroundText: false }],
])('the text that %s may write', async (command, expected) => {
  const { suppliedText, backgroundText } = await getFootprint('bash', command)
  expect({ suppliedText: suppliedText.includes('MARK'), backgroundText: backgroundText.includes('MARK') }).toEqual(
    expected,
  )
})
