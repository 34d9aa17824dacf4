import { expect, test } from 'vitest'
import { createBashReply, createSandbox, waitUntil } from '../../harness/index.ts'
import { createGuardOptions, createLoopingScript, readJournalText } from './scripts.ts'

test('interventions outlive a restart and belong to their conversation', async () => {
  const sandbox = await createSandbox({ ...createGuardOptions(), script: createLoopingScript() })
  const web = await sandbox.startWeb()
  const sessionId = await web.createSession()
  await web.runTurn(sessionId, 'Read a.txt.')
  const { text } = await web.runCommand(sessionId, '/loop-guard')
  expect(text).toContain('Recent interventions: 5.')
  expect(text).toContain('Ended: `read a.txt` got the same result 4 times.')
  await waitUntil('the termination is on disk', () => readJournalText(sandbox).includes('termination'))
  await web.process.stop('SIGTERM')

  const restartedWeb = await sandbox.startWeb()
  expect((await restartedWeb.runCommand(sessionId, '/loop-guard')).text).toBe(text.replace(/\nThis task: .*/, ''))
  const otherSessionId = await restartedWeb.createSession()
  expect((await restartedWeb.runCommand(otherSessionId, '/loop-guard')).text).toContain('No interventions so far.')
  expect((await restartedWeb.callEndpoint('loop-guard', 'status')).interventions).toHaveLength(5)
})

test('a secret in a looping command reaches neither stderr nor the journal', async () => {
  const script = createLoopingScript(() => createBashReply('API_TOKEN=s3cr3tvalue123456 cat a.txt'))
  const sandbox = await createSandbox({ ...createGuardOptions(), script })
  const { code, stderr } = await sandbox.runHeadless()
  expect(code).toBe(1)
  expect(stderr).toMatch(/LOOP_GUARD.*`bash API_TOKEN=\S+ cat a\.txt`/)
  expect(stderr + readJournalText(sandbox)).not.toContain('s3cr3t')

  const entries = readJournalText(sandbox)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(entries.map(({ kind }) => kind)).toEqual(['reminder', 'denial', 'denial', 'denial', 'termination'])
  expect(entries.at(-1)).toMatchObject({
    plugin: 'loop-guard',
    rule: 'identical-result',
    workspace: sandbox.workspace,
    conversation: sandbox.readEvents('turn/end')[0].session,
    turn: 1,
    fields: { count: 4, call: expect.stringContaining('cat a.txt') },
  })
})
