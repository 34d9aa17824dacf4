import { expect, test } from 'vitest'
import { createToolReply, createReplyScript, createSandbox } from '../../harness/index.ts'

const createNestedCall = (depth) =>
  createToolReply('read', `{"file_path":"a.txt","extra":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`)

test('a call whose arguments nest past the limit is denied with the limit named, and the turn continues', async () => {
  const sandbox = await createSandbox({
    plugins: { 'loop-guard': {} },
    files: { 'a.txt': 'file content' },
    script: createReplyScript(createNestedCall(257), createNestedCall(256)),
  })
  expect(await sandbox.runHeadless()).toMatchObject({ code: 0, stderr: '' })
  expect(sandbox.model.requests.slice(1).map(({ newInput }) => newInput)).toEqual([
    expect.stringMatching(/^Error: .*nest more than 256 levels deep/),
    expect.stringContaining('file content'),
  ])
})
