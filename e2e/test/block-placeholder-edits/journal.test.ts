import { mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createCartWrite, createGuardedSandbox, getModelInputs, PLUGIN, READ_CART, SHRUNK } from './fixture.ts'

const SECRET = 'q7Zr2mXv9LpT4wKd'

test("after a restart, /placeholders lists its workspace's denials and backups, with secrets masked", async () => {
  const elidedWrite = createCartWrite(`${SHRUNK}\n// ... existing code ... API_TOKEN=${SECRET}\n`)
  const sandbox = await createGuardedSandbox([
    READ_CART,
    elidedWrite,
    elidedWrite,
    createCartWrite(SHRUNK),
    createCartWrite(SHRUNK),
  ])
  const { stderr } = await sandbox.runHeadless()
  expect(getModelInputs(sandbox)[1]).toContain('API_TOKEN=***')

  const web = await sandbox.startWeb()
  const { text } = await web.runCommand(await web.createSession(), '/placeholders')
  expect(text.split('\n').map((line) => line.replace(/^(?:#\d+ {2})?[\d-]+ [\d:]+ {2}/, ''))).toEqual([
    '1 changed file; 2 recent denials.',
    '',
    'Changed files:',
    'src/cart.js  44 lines lost',
    '',
    '/placeholders diff N shows what changed, and /placeholders restore N restores that version.',
    '',
    'Recent denials:',
    'src/cart.js  shrink, then confirmed by the model',
    'src/cart.js:6  placeholder, 2 times  // ... existing code ... API_TOKEN=***',
  ])

  const otherPath = join(sandbox.home, 'other-workspace')
  mkdirSync(otherPath)
  const { workspace } = await web.callApi('workspace.create', { path: otherPath })
  const { sessionId } = await web.callApi('session.create', { workspaceId: workspace.workspaceId })
  expect((await web.runCommand(sessionId, '/placeholders')).text).toBe('0 changed files; 0 recent denials.')

  const status = await web.callEndpoint(PLUGIN, 'status')
  expect(status.denials).toMatchObject([
    { rule: 'shrink', outcome: 'confirmed', denialCount: 1, workspace: sandbox.workspace },
    { rule: 'placeholder', outcome: 'denied', denialCount: 2, workspace: sandbox.workspace },
  ])

  const journalDirectory = join(sandbox.home, 'dsh-bridle', 'journal')
  const journalText = readdirSync(journalDirectory)
    .map((name) => readFileSync(join(journalDirectory, name), 'utf8'))
    .join('')
  expect(journalText).toContain('API_TOKEN=***')
  expect([journalText, JSON.stringify(status), stderr].join('\n')).not.toContain(SECRET)
})
