import { appendFileSync, mkdtempDisposableSync, readdirSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Journal } from '../../src/storage/index.ts'

test('readTail equals readEntries across segments, appends and a partial line', async () => {
  using home = mkdtempDisposableSync(join(tmpdir(), 'journal-'))
  let time = Date.UTC(2027, 0, 1)
  const journal = new Journal(home.path, { getTime: () => time++, limits: { maxSegmentBytes: 1000 } })
  const kinds = ['task-end', 'view']
  for (let index = 0; index < 30; index++) {
    // A nested `kind` matches the line filter, but not the query.
    const fields = { kind: index % 2 ? 'view' : 'none', text: `标题 ${index}` }
    journal.append({ plugin: 'selfwake', kind: ['task-end', 'denial', 'view'][index % 3], fields })
    expect(await journal.readTail(kinds, 7)).toEqual(await journal.readEntries({ kinds, limit: 7 }))
  }
  const [latest] = await journal.readTail(kinds, 1)
  const line = Buffer.from(`\n${JSON.stringify({ ...latest, id: 'late', timestamp: time })}`)
  const path = join(journal.directory, readdirSync(journal.directory).sort().at(-1))
  appendFileSync(path, line.subarray(0, -9))
  expect(await journal.readTail(kinds, 1)).toEqual([latest])
  appendFileSync(path, line.subarray(-9))
  expect(await journal.readTail(kinds, 2)).toMatchObject([{ id: 'late', fields: { text: '标题 29' } }, latest])
})

test.for(['session-1', 'session-10', '对话 (1)', 'a"b\\c', 'x'.repeat(2000)])(
  'a query that skips lines unparsed finds the entries of conversation %#, and no nested match',
  async (conversation) => {
    using home = mkdtempDisposableSync(join(tmpdir(), 'journal-'))
    const journal = new Journal(home.path)
    journal.append({ plugin: 'selfwake', kind: 'view', conversation, fields: { index: 0 } })
    const fields = { index: 1, conversation, plugin: 'selfwake' }
    journal.append({ plugin: 'loop-guard', kind: 'denial', conversation: 'session-100', fields })
    for (const query of [{ conversation }, { plugin: 'selfwake' }, { kinds: ['view'] }])
      expect(await journal.readEntries(query)).toMatchObject([{ fields: { index: 0 } }])
  },
)
