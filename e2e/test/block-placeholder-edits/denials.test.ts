import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, createToolReply, HOST, createReplyScript } from '../../harness/index.ts'
import {
  CART,
  ELIDED,
  FUNCTIONS,
  createGuardedSandbox,
  getModelInputs,
  PLUGIN,
  DENIAL_TEXT,
  READ_CART,
  SHRUNK,
  createCartWrite,
} from './fixture.ts'

const formatHeredoc = (start: string, text: string) => `${start} <<'EOF'\n${text}EOF`

test('each kind of denial leaves the file bytes unchanged, and states its reason', async () => {
  const bytes = Buffer.from(`\ufeff${CART.replaceAll('\n', '\r\n')}`)
  const sandbox = await createGuardedSandbox([], {}, { files: { 'src/cart.js': bytes } })
  const path = join(sandbox.workspace, 'src/cart.js')
  symlinkSync(path, join(sandbox.workspace, 'link.js'))
  const placeholder = 'line 6: // ... existing code ...'
  const createEditorReply = (args: object) => createToolReply('str_replace_editor', { path, ...args })
  const cases = [
    [createCartWrite(ELIDED), placeholder],
    [createCartWrite(`${SHRUNK}\n// 其余代码保持不变\n`), 'line 6: // 其余代码保持不变'],
    [createCartWrite(CART.slice(0, -30)), 'is cut off'],
    [createCartWrite(SHRUNK), 'would shrink from'],
    [createCartWrite(''), 'would shrink from'],
    [
      createToolReply('edit', { file_path: path, old_string: FUNCTIONS[1], new_string: '// ... existing code ...\n' }),
      placeholder,
    ],
    [
      createEditorReply({
        command: 'str_replace',
        old_str: FUNCTIONS[1]?.replaceAll('\n', '\r\n'),
        new_str: '// ... existing code ...',
      }),
      placeholder,
    ],
    [createBashReply(formatHeredoc('touch started && cd src && cat > cart.js', ELIDED)), placeholder],
    [
      createToolReply('bash', { command: formatHeredoc('tee cart.js', ELIDED), description: 'Save', workdir: 'src' }),
      placeholder,
    ],
    [createBashReply(`echo '${SHRUNK}' > src/cart.js; echo '// ... existing code ...' >> src/cart.js`), placeholder],
    [createBashReply(`${formatHeredoc('cat > next.js', ELIDED)}\nmv next.js src/cart.js`), placeholder],
    [createBashReply(formatHeredoc('cat > link.js', ELIDED)), 'The current file would lose'],
    [createBashReply(`${'( '.repeat(100)}echo > src/cart.js${' )'.repeat(100)}`), 'nests more than 64 levels'],
  ] as const
  sandbox.model.script = createReplyScript(READ_CART, ...cases.map(([reply]) => reply))

  const { code, stderr } = await sandbox.runHeadless()

  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  expect(getModelInputs(sandbox).slice(1)).toEqual(cases.map(([, reason]) => expect.stringContaining(reason)))
  for (const newInput of getModelInputs(sandbox).slice(1)) expect(newInput).toMatch(`Error: ${PLUGIN} denied`)
  expect(readFileSync(path).equals(bytes)).toBe(true)
  expect(readdirSync(sandbox.workspace).sort()).toEqual(['link.js', 'src'])
})

test('without the plugin the same write loses the code', async () => {
  const sandbox = await createGuardedSandbox([READ_CART, createCartWrite(ELIDED)], {}, { plugins: {} })
  await sandbox.runHeadless()
  expect(sandbox.readFile('src/cart.js')).toBe(ELIDED)
})

test('a corrected edit and other benign calls pass without a notice', async () => {
  const repair = createToolReply('edit', {
    file_path: 'src/cart.js',
    old_string: 'total * 11',
    new_string: 'total * 12',
  })
  const replies = [
    READ_CART,
    createCartWrite(ELIDED),
    repair,
    createBashReply(formatHeredoc('cat > notes.txt', 'Prices changed.\n')),
    createBashReply('grep -c "// ... existing code ..." src/cart.js > count.txt; true'),
    createToolReply('edit', { file_path: 'src/cart.js', old_string: 'absent', new_string: '// ... existing code ...' }),
    createToolReply('write', '{"file_path": "src/cart.js", "content": "cut'),
  ]
  // DSH 0.2's DeepSeek adapter fails the turn on malformed JSON, before any tool hook.
  const sandbox = await createGuardedSandbox(replies, {}, { localProvider: HOST === '0.2' })
  const { stderr } = await sandbox.runHeadless()
  expect(getModelInputs(sandbox).map((newInput) => newInput.includes(PLUGIN))).toEqual([
    false,
    true,
    false,
    false,
    false,
    false,
    false,
  ])
  expect(sandbox.readFile('src/cart.js')).toBe(CART.replace('total * 11', 'total * 12'))
  expect([sandbox.readFile('notes.txt'), sandbox.readFile('count.txt'), stderr]).toEqual([
    'Prices changed.\n',
    '0\n',
    '',
  ])
})

test('emptying a file too large to read is denied, and an edit of it is still checked', async () => {
  const largeContent = `${CART}${'export const filler = 1\n'.repeat(1_400_000)}`
  const edit = createToolReply('edit', {
    file_path: 'src/cart.js',
    old_string: FUNCTIONS[1],
    new_string: '// ... existing code ...',
  })
  const sandbox = await createGuardedSandbox(
    [createBashReply('echo "" > src/cart.js'), edit],
    {},
    { files: { 'src/cart.js': largeContent } },
  )
  await sandbox.runHeadless()
  expect(getModelInputs(sandbox)).toEqual([
    expect.stringMatching(/32,000,000 bytes[^]*backup of the old content cannot be guaranteed/),
    expect.stringContaining('// ... existing code ...'),
  ])
  expect(sandbox.readFile('src/cart.js') === largeContent).toBe(true)
})

test('settings from cordis.patch.yml apply to the rules and the strings', async () => {
  const config = { language: 'zh', extraPatterns: 'SNIP!', ignore: '.drafts/**', shrinkRatio: 0 }
  const createWriteReply = (file_path: string, content: string) => createToolReply('write', { file_path, content })
  const sandbox = await createGuardedSandbox(
    [
      createWriteReply('a.js', 'run()\nsnip!\n'),
      createWriteReply('.drafts/a.js', ELIDED),
      READ_CART,
      createCartWrite(SHRUNK),
    ],
    config,
  )
  await sandbox.runHeadless()
  expect(getModelInputs(sandbox)[0]).toMatch(/拒绝了对 a\.js 的这次修改[^]*第 2 行：snip!/)
  expect([sandbox.readFile('.drafts/a.js'), sandbox.readFile('src/cart.js')]).toEqual([ELIDED, SHRUNK])
})

test('a pattern that matches everything is reported, and the guard continues without it', async () => {
  const sandbox = await createGuardedSandbox(
    [READ_CART, createCartWrite(`${CART}// Prices are net.\n`), createCartWrite(ELIDED)],
    { extraPatterns: ['todo|'] },
  )
  const { stderr } = await sandbox.runHeadless()
  expect(stderr).toMatch(/extraPatterns.*matches the empty string/)
  expect(getModelInputs(sandbox)[2]).toContain(DENIAL_TEXT)
  expect(sandbox.readFile('src/cart.js')).toBe(`${CART}// Prices are net.\n`)
})
