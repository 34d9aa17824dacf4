import { describe, expect, test } from 'vitest'
import { checkCallInMemory, findViolatedRule } from '../src/dry-run.ts'
import { isNonOverridable } from '../src/violations.ts'
import { schema } from '../src/settings.ts'
import { CART, ELIDED, FUNCTIONS, files, SHRUNK, createShellArguments, createWriteArguments } from './cart.ts'

const createPatchArguments = (body: string) => ({ input: `*** Begin Patch\n${body}\n*** End Patch` })
const prefixLines = (prefix: string, text: string) => text.trimEnd().replace(/^/gm, prefix)
const removal = prefixLines('-', FUNCTIONS[1] ?? '')

describe('through every tool', () => {
  test.each([
    ['write', createWriteArguments(ELIDED), 'placeholder'],
    ['write', createWriteArguments(SHRUNK), 'shrink'],
    ['write', createWriteArguments(CART.slice(0, -30)), 'cut-off'],
    ['write', createWriteArguments(SHRUNK, 'src/new.js'), null],
    ['edit', { file_path: 'src/cart.js', old_string: CART.slice(SHRUNK.length), new_string: '' }, null],
    [
      'apply_patch',
      createPatchArguments(`*** Update File: src/cart.js\n${removal}\n+// ... existing code ...`),
      'placeholder',
    ],
    ['apply_patch', createPatchArguments(`*** Update File: src/cart.js\n${removal}`), null],
    ['apply_patch', createPatchArguments(`*** Add File: src/cart.js\n${prefixLines('+', SHRUNK)}`), 'shrink'],
    ['apply_patch', createPatchArguments('*** Delete File: src/cart.js'), null],
    ['bash', createShellArguments(`cat > src/cart.js <<'EOF'\n${CART.slice(0, -30)}`), 'cut-off'],
    [
      'bash',
      createShellArguments(
        `cat > src/cart.js <<'E'\n${SHRUNK}E\ncat >> src/cart.js <<'E'\n${CART.slice(SHRUNK.length)}E`,
      ),
      null,
    ],
    ['bash', createShellArguments(`cat > src/cart.js <<EOF\n// $USER\n${ELIDED}EOF`), 'placeholder'],
    ['bash', createShellArguments(`cat > src/cart.js <<EOF\n// $USER\n${SHRUNK}EOF`), 'shrink'],
    ['bash', createShellArguments(`cd "$APP" && cat > cart.js <<'EOF'\n${ELIDED}EOF`), 'placeholder'],
    ['bash', createShellArguments('echo "$(format src/cart.js)" > src/cart.js'), null],
    ['bash', createShellArguments('echo "// pricing goes here" > src/cart.js; generate >> src/cart.js'), null],
    [
      'bash',
      createShellArguments('mv src/cart.js src/price.js && echo "export * from \'./price.js\'" > src/cart.js'),
      null,
    ],
    ['bash', createShellArguments('test -f src/cart.js || echo "export {}" > src/cart.js'), null],
    ['pwsh', createShellArguments(`@'\n${ELIDED}'@ | Set-Content src\\cart.js`), 'placeholder'],
    ['pwsh', createShellArguments(`@'\n${SHRUNK}'@ | Out-File src\\cart.js`), 'shrink'],
  ])('%s, case %#', async (tool, args, rule) => {
    expect(await findViolatedRule(tool, args, files)).toBe(rule)
  })
})

test.each([
  ['sum\nfirst()\nsecond()\nthird()', 'the usual dance'],
  ['sum\nfirst()', 'rest of the code\nunchanged'],
])('an edit that starts inside a comment is checked in the context of its file: %j', async (old_string, new_string) => {
  const before = { 'a.js': 'setUp()\n// sum\nfirst()\nsecond()\nthird()\n' }
  const edit = { file_path: 'a.js', old_string, new_string }
  expect(await findViolatedRule('edit', edit, before)).toBe('placeholder')
})

test('the file around an edit decides whether its new text is a comment', async () => {
  const edit = { file_path: 'a.js', old_string: 'first()\nsecond()', new_string: '// ... existing code ...' }
  expect(await findViolatedRule('edit', edit, { 'a.js': 'const prompt = `\nfirst()\nsecond()\n`\n' })).toBe(null)
  expect(await findViolatedRule('edit', edit, { 'a.js': 'setUp()\nfirst()\nsecond()\n' })).toBe('placeholder')
})

test.each([
  ['cat > "$DIR/cart.js"', ELIDED, { isNonOverridable: true, hasBackup: false }],
  ['cat >> "$DIR/cart.js"', ELIDED, { isNonOverridable: false, hasBackup: false }],
  ['cat > src/new.js', ELIDED, { isNonOverridable: false, hasBackup: false }],
  ['cat > src/cart.js', `$header\n${ELIDED}`, { isNonOverridable: true, hasBackup: true }],
  ['cat > src/cart.js', `${CART}$footer\n\n// ... existing code ...\n`, { isNonOverridable: false, hasBackup: true }],
])(
  'a denial is non-overridable if code may be lost without a backup: %s, case %#',
  async (commandPrefix, text, expected) => {
    const { report } = await checkCallInMemory(
      'bash',
      createShellArguments(`${commandPrefix} <<EOF\n${text}EOF`),
      files,
    )
    expect(
      report?.violations.map((violation) => ({
        isNonOverridable: isNonOverridable(violation),
        hasBackup: !!violation.fileToBackUp,
      })),
    ).toEqual([expected])
  },
)

test('a long report may be regenerated, with a line of text after the output of a program', async () => {
  const report = { 'report.txt': Array.from({ length: 150_000 }, (_, index) => `case ${index}\n`).join('') }
  expect(
    await findViolatedRule('bash', createShellArguments('check > report.txt; echo done >> report.txt'), report),
  ).toBe(null)
})

test('each violating file of a patch is reported, and only one that loses content is backed up', async () => {
  const input = createPatchArguments(
    `*** Add File: ok.js\n+run()\n*** Add File: new.js\n${prefixLines('+', ELIDED)}\n*** Add File: src/cart.js\n+run()`,
  )
  const { report } = await checkCallInMemory('apply_patch', input, files)
  expect(report?.violations.map(({ path, verdict, fileToBackUp }) => [path, verdict.rule, fileToBackUp?.path])).toEqual(
    [
      ['new.js', 'placeholder', undefined],
      ['src/cart.js', 'shrink', 'src/cart.js'],
    ],
  )
})

test.each([
  [['src/**'], 'src/.hidden/a.js', null],
  [['./src/'], '/workspace/src/a.js', null],
  [['src\\*.js'], 'lib/../src/a.js', null],
  [['/workspace/src/**'], 'src/a.js', null],
  [['/etc/**'], '/etc/app/a.js', null],
  [['**/*.js'], '/etc/app/a.js', null],
  [['**/workspace/**'], 'src/a.js', 'placeholder'],
  [['*.js'], 'src/a.js', 'placeholder'],
  [['src/**', '!src/core/**'], 'src/core/a.js', 'placeholder'],
])('ignore %j and %s: %s', async (ignore, path, rule) => {
  expect(await findViolatedRule('write', createWriteArguments(ELIDED, path), {}, { ...schema.defaults, ignore })).toBe(
    rule,
  )
})

describe('a file too large to read', () => {
  const oversizedFiles = { 'src/cart.js': CART + 'run()\n'.repeat(5_400_000) }

  test('may not be overwritten unconfirmed, nor at all with a placeholder', async () => {
    const getViolations = async (content: string) =>
      (await checkCallInMemory('write', createWriteArguments(content), oversizedFiles)).report?.violations ?? []
    expect(await getViolations('')).toMatchObject([
      { verdict: { limit: 'file-bytes' }, mayLoseContent: true, fileToBackUp: undefined },
    ])
    expect((await getViolations(ELIDED)).map(isNonOverridable)).toEqual([true])
  })

  test('may be edited and appended to', async () => {
    expect(
      await findViolatedRule(
        'edit',
        { file_path: 'src/cart.js', old_string: '* 11', new_string: '* 12' },
        oversizedFiles,
      ),
    ).toBe(null)
    expect(await findViolatedRule('bash', createShellArguments('echo "run()" >> src/cart.js'), oversizedFiles)).toBe(
      null,
    )
  })
})

test('the digest ignores key order and descriptive arguments, and depends on the new and original content', async () => {
  const getDigest = async (args: object, texts = files) =>
    (await checkCallInMemory('write', args, texts)).report?.digest
  const firstDigest = await getDigest(createWriteArguments(SHRUNK))
  const escalated = { justification: 'Needed', sandbox_permissions: 'danger-full-access' }
  expect(await getDigest({ ...escalated, content: SHRUNK, file_path: 'src/cart.js' })).toBe(firstDigest)
  const otherDigests = [
    await getDigest(createWriteArguments(`${SHRUNK}\n`)),
    await getDigest(createWriteArguments(SHRUNK), { 'src/cart.js': `${CART}\n` }),
  ]
  expect(new Set([firstDigest, ...otherDigests, undefined]).size).toBe(4)
})
