import { join } from 'node:path'
import { expect, test } from 'vitest'
import { takeRestoreNotice } from '../../src/backups/restore-notices.ts'
import { id } from '../../src/settings.ts'
import { createFixture } from './helpers.ts'

test('each agent whose workspace has a restored file is told once, also across a restart', async () => {
  const { root, workspace, store, journal, saveText, runCommand, getPath } = createFixture()
  const host = { journal, language: 'en', recordEntry: (_agent, entry) => journal.append({ ...entry, plugin: id }) }
  const takeNotice = (sessionId, cwd, createdAt = 0) =>
    takeRestoreNotice(host, store, { session: { id: sessionId, header: { cwd, createdAt } } })
  for (let index = 10; index < 32; index++) await saveText(`src/${index}.js`, 'old')
  await saveText('lib/a.js', 'old')
  expect(await takeNotice('same', workspace)).toBeUndefined()

  await runCommand('restore .')
  expect(await takeNotice('same', workspace)).toMatch(
    /^The user restored lib\/a\.js, src\/10\.js, .* and 3 more files /,
  )
  expect(await takeNotice('nested', getPath('lib'))).toContain(`restored ${getPath('lib/a.js')} from`)
  expect(await takeNotice('same', workspace)).toBeUndefined()
  expect(await takeNotice('unrelated', join(root, 'other'))).toBeUndefined()
  expect(await takeNotice('created-later', workspace, Infinity)).toBeUndefined()
})
