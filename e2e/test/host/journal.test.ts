import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Journal } from '../../../packages/core/src/storage/index.ts'
import {
  createBashReply,
  createReplyScript,
  createSandbox,
  createToolReply,
  HOST,
  waitUntil,
} from '../../harness/index.ts'

const rows = [{ insert: [{ id: 'journal-writer', name: join(import.meta.dirname, 'journal-writer.ts') }] }]

const readEntries = (sandbox) => new Journal(sandbox.home).readEntries({ plugin: 'journal-writer' })

test("a headless run's entries are masked and on disk when it exits", async () => {
  const script = createReplyScript(createBashReply('API_TOKEN=hunter2hunter2 true'))
  const sandbox = await createSandbox({ rows, script })
  await sandbox.runHeadless()
  const [unloadEntry, callEntry] = await readEntries(sandbox)
  expect(callEntry).toMatchObject({ kind: 'call', rule: 'example', workspace: sandbox.workspace, turn: 1 })
  expect(callEntry.fields.command).toMatch(/^API_TOKEN=(?!.*hunter).* true$/)
  expect([unloadEntry.kind, unloadEntry.conversation]).toEqual(['unload', undefined])
})

test("a subagent's entry has the top-level conversation and turn; an invalid request is only the caller's error", async () => {
  const sandbox = await createSandbox({ rows })
  const web = await sandbox.startWeb()
  const conversation = await web.createSession()
  await web.runTurn(conversation, 'First task.')
  const parentScript = createReplyScript(
    createBashReply('echo parent'),
    createToolReply('subagent', { description: 'Look', prompt: 'Run it.', run_in_background: false }),
  )
  const subagentScript = createReplyScript(createBashReply('echo subagent'))
  sandbox.model.script = (request) =>
    (JSON.stringify(request.messages).includes('First task.') ? parentScript : subagentScript)(request)
  await web.runTurn(conversation, 'Second task.')
  await waitUntil('both entries are written', async () => (await readEntries(sandbox)).length === 2)
  const scope = { workspace: sandbox.workspace, conversation, turn: 2 }
  const [subagentEntry, parentEntry] = await readEntries(sandbox)
  expect(subagentEntry).toMatchObject({ ...scope, isSubagent: true, fields: { command: 'echo subagent' } })
  expect(parentEntry).toMatchObject({ ...scope, fields: { command: 'echo parent' } })
  expect(parentEntry.isSubagent).toBeUndefined()

  await expect(web.callEndpoint('journal-writer', 'hello', { locale: 7 })).rejects.toThrow(
    'payload.locale: expected string',
  )
  // `createRpcClient` maps these statuses to `PluginAbsentError`.
  await expect(web.callEndpoint('selfwake', 'status')).rejects.toThrow(HOST === '0.1' ? 'HTTP 405' : 'HTTP 404')
  expect(web.process.stderr).toBe('')
})
