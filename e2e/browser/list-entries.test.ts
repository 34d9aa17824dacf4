import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createReplyScript, createToolReply, REPOSITORY_ROOT } from '../harness/index.ts'
import { CART, ELIDED, PLUGIN } from '../test/block-placeholder-edits/fixture.ts'
import {
  closeCard,
  expectWithPolling,
  getControl,
  openCard,
  saveCard,
  toggleAdvancedFields,
  useDshWeb,
} from './dsh-page.ts'

const startDsh = useDshWeb()

const IGNORED_PATHS = ['docs/a.js', 'site/a.js', 'out/a.js', 'gen/a.js', 'app/[id]/a.js']

test('a list entry applies as it is meant, or is reported on the card, on stderr and in the self-test', async () => {
  const invalidEntries = [
    ['loop-guard', 'ignoreTools', 'mcp__.*', 'found "mcp__.*" (no tool name can match it)'],
    [PLUGIN, 'ignore', '/[.]snap$/', 'found "/[.]snap$/" (it is a regular expression'],
  ]
  const paths = [...IGNORED_PATHS, 'src/a.js', 'src/b.js']
  const { sandbox, web, sessionId, openTab, pageErrors } = await startDsh({
    config: Object.fromEntries(invalidEntries.map(([pluginId, key, entry]) => [pluginId, { [key]: [entry] }])),
    files: Object.fromEntries(paths.map((path) => [path, CART])),
  })
  const page = await openTab()
  let card
  for (const [pluginId, , , message] of invalidEntries) {
    if (card) await closeCard(card)
    card = await openCard(page, pluginId)
    await expectWithPolling(() => card.getByRole('alert').innerText()).toContain(message)
    expect(web.process.stderr).toContain(message)
    const args = [join(REPOSITORY_ROOT, 'packages', pluginId, 'index.js'), '--selftest']
    const selftestResult = await sandbox.spawnProcess(process.execPath, args).finished
    expect(selftestResult).toMatchObject({ code: 1, stdout: expect.stringContaining(message) })
  }

  if (!(await getControl(card, 'extraPatterns').isVisible())) await toggleAdvancedFields(card)
  await getControl(card, 'ignore').fill('docs\n/site/\nout/**, gen/**\napp/[id]/**')
  await getControl(card, 'extraPatterns').fill('/skip/i')
  await saveCard(card)
  await expectWithPolling(() => card.getByRole('alert').innerText()).toBe('')

  const getContent = (path) =>
    path === 'src/b.js' ? CART.replace(/(?<=price3\(cart\) \{\n)[^]*?(?=\n\})/, '  SKIP()') : ELIDED
  sandbox.model.script = createReplyScript(
    ...paths.flatMap((path) => [
      createToolReply('read', { file_path: path }),
      createToolReply('write', { file_path: path, content: getContent(path) }),
    ]),
  )
  await web.runTurn(sessionId, 'Rewrite the files.')
  expect(paths.filter((path) => sandbox.readFile(path) !== CART)).toEqual(IGNORED_PATHS)
  expect(sandbox.model.requests.at(-1).newInput).toMatch(/denied this change to src\/b\.js[^]*SKIP\(\)/)
  expect(pageErrors).toEqual([])
})
