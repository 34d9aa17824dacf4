import { mkdtempDisposableSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createWorkspace } from '../../src/host/files.ts'

function getLocalVersion(path) {
  const { dev, ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true })
  return `${dev}:${ino}:${size}:${mtimeNs}:${ctimeNs}`
}

test.for([
  ['an identical local file', { getVersion: getLocalVersion }, 'local'],
  ['a remote file at a path that also exists locally', { getVersion: () => 'etag-1' }, 'service'],
  ['a remote file at a path that does not', { getVersion: () => 'etag-1', name: 'missing.txt' }, 'service'],
  ['a local file above maxBytes', { getVersion: getLocalVersion, maxBytes: 4 }, 'service'],
])('readBytes selects the source for %s', async ([, { getVersion, name = 'file.txt', maxBytes = 100 }, expected]) => {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'bridle-'))
  writeFileSync(join(directory.path, 'file.txt'), 'local')
  const fs = {
    resolve: async (path) => ({ targetKey: path, displayPath: path }),
    processPath: ({ targetKey }) => targetKey,
    stat: async ({ targetKey }) => ({ type: 'file', size: 5, version: getVersion(targetKey) }),
    readBytes: async () => Buffer.from('service'),
  }
  const host = { ctx: { get: (service) => (service === 'fs' ? fs : undefined) } }
  const file = await createWorkspace(host, {}).findFile(join(directory.path, name))
  expect(String(await file.readBytes(maxBytes))).toBe(expected)
})
