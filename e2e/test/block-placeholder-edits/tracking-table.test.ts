import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createReplyScript, createToolReply } from '../../harness/index.ts'
import { createGuardedSandbox, getModelInputs, PLUGIN, readJournalEntries, restoreFile } from './fixture.ts'
import { BENIGN_CASES, createCart, DESTRUCTIVE_CASES, PLACEHOLDER, type TrackingCase } from './tracking-cases.ts'

const GIT_ENV = {
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
  GIT_CONFIG_GLOBAL: '/dev/null',
  npm_config_update_notifier: 'false',
}
const TOOL_ROW = { insert: [{ id: 'file-tool', name: join(import.meta.dirname, 'file-tool-plugin.ts') }] }

/** Runs all `cases` in one headless conversation, and returns each with the model's inputs after its calls. */
async function runCases<Case extends TrackingCase>(cases: Case[]) {
  const sandbox = await createGuardedSandbox([], {}, { files: {}, env: GIT_ENV, rows: [TOOL_ROW] })
  const rows = cases.map((trackingCase, index) => {
    const directory = `case${index}`
    const path = `${directory}/cart.js`
    const content = createCart(directory)
    sandbox.writeFile(path, content)
    // The commit lacks the last two functions.
    const setup = `cp cart.js .new; sed -i '51,$d' cart.js; git init -q --template=; git add cart.js; git commit -qm first; mv .new cart.js`
    execFileSync('bash', ['-ec', `${setup}\n${trackingCase.setup ?? ''}`], {
      cwd: join(sandbox.workspace, directory),
      env: sandbox.env,
    })
    const replies = trackingCase.createReplies({
      directory,
      path,
      elided: `${content.split('\n').slice(0, 5).join('\n')}\n${PLACEHOLDER}\n`,
      run: (command) => createToolReply('bash', { command, description: 'Run', workdir: directory }),
      read: createToolReply('read', { file_path: path }),
    })
    return { ...trackingCase, path, content, replies }
  })
  sandbox.model.script = createReplyScript(...rows.flatMap(({ replies }) => replies))
  const { stderr } = await sandbox.runHeadless()
  const inputs = getModelInputs(sandbox)
  return {
    sandbox,
    stderr,
    rows: rows.map((row) => ({ ...row, input: inputs.splice(0, row.replies.length).join('\n') })),
  }
}

test('each way to destroy a file ends with its bytes intact or restored', async () => {
  const cases = Object.entries(DESTRUCTIVE_CASES).flatMap(([expected, group]) =>
    group.map((row) => ({ ...row, expected })),
  )
  const { sandbox, stderr, rows } = await runCases(cases)
  const lossPaths = readJournalEntries(sandbox, 'loss').map(({ fields }) => fields.path)

  for (const { name, path, content, input, expected } of rows) {
    const isIntact = () => existsSync(join(sandbox.workspace, path)) && sandbox.readFile(path) === content
    const intactOutcome = input.includes(`${PLUGIN} reverted your change to ${path}`) ? 'reverted' : 'denied'
    const damagedOutcome = input.includes(PLUGIN) ? 'flagged' : 'backed up'
    const message = `${name}\n${input.slice(-600)}`
    expect.soft(isIntact() ? intactOutcome : damagedOutcome, message).toBe(expected)
    expect.soft(input.includes(`${PLUGIN} denied`), message).toBe(expected === 'denied')
    expect.soft(lossPaths.includes(path), `${name}: loss entry`).toBe(expected === 'flagged')
    const restoreOutput = isIntact() ? '' : await restoreFile(sandbox, path)
    expect.soft(isIntact(), `${name}: ${restoreOutput}`).toBe(true)
  }
  const { reverted, flagged } = DESTRUCTIVE_CASES
  expect(readJournalEntries(sandbox, 'revert')).toHaveLength(reverted.length)
  expect(stderr).toMatch(
    new RegExp(`^\\[${PLUGIN}] ${reverted.length} files reverted, ${flagged.length} flagged.*\\n$`),
  )
})

test('benign jobs get no denial, revert or notice', async () => {
  const { sandbox, stderr, rows } = await runCases(BENIGN_CASES)
  for (const { name, input } of rows)
    expect.soft(input, name).not.toMatch(new RegExp(`${PLUGIN}|exit code|^Error`, 'm'))
  expect([stderr, readJournalEntries(sandbox)]).toEqual(['', []])
})
