import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_POOL_BYTES, PoolFile } from '../src/pool-file.ts'
import { stringsByLanguage } from '../src/strings/index.ts'
import { createTempDirectory } from '../../core/test/storage/helpers.ts'

const strings = stringsByLanguage.en

const ENCODINGS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(`\uFEFF${text}`),
  'UTF-16 LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
}

function loadPoolBytes(bytes, path = join(createTempDirectory(), 'pool.txt')) {
  writeFileSync(path, bytes)
  return new PoolFile().loadPool(path, strings)
}

test.for(Object.entries(ENCODINGS))('a pool in %s', async ([, encode]) => {
  expect(await loadPoolBytes(encode('# 注释\r\n还在吗？\r\nCafé 🙂\r\n'))).toEqual({
    isBuiltIn: false,
    lines: ['还在吗？', 'Café 🙂'],
  })
})

test.for([
  ['GBK', Buffer.from('bbb9d4dac2f0a3bf', 'hex'), 'line 1 is not UTF-8 or UTF-16'],
  ['Windows-1252', Buffer.from('Hello\nCafé', 'latin1'), 'line 2 is not UTF-8'],
  ['UTF-16 with no BOM', Buffer.from('Hello', 'utf16le'), 'line 1 is not UTF-8'],
  ['UTF-16 appended to UTF-8', Buffer.concat([Buffer.from('a\r\n'), Buffer.from('b\r\n', 'utf16le')]), 'line 2'],
  ['UTF-16 cut short', ENCODINGS['UTF-16 LE']('Hello').subarray(0, -1), 'line 1'],
  ['text garbled before it was saved', 'a\uFFFDb', 'line 1'],
  ['colour codes', '\x1b[31mred', 'control character'],
  ['nothing', '# only this\n', 'only comments and blank lines'],
  ['too much', 'a\n'.repeat(MAX_POOL_BYTES / 2 + 1), 'larger than 1 MiB'],
])('a pool of %s gives the built-in one and a cause', async ([, bytes, cause]) => {
  expect(await loadPoolBytes(bytes)).toEqual({
    isBuiltIn: true,
    lines: strings.pool,
    errorMessage: expect.stringContaining(cause),
  })
})

test('the pool is reloaded when its file is created, modified or replaced', async () => {
  const path = join(createTempDirectory(), 'pool.txt')
  const file = new PoolFile()
  expect(await file.loadPool('', strings)).toEqual({ isBuiltIn: true, lines: strings.pool })
  expect((await file.loadPool(path, strings)).errorMessage).toContain('no such file')
  for (const line of ['first', 'and second']) {
    writeFileSync(path, line)
    expect((await file.loadPool(path, strings)).lines).toEqual([line])
  }
  rmSync(path)
  mkdirSync(path)
  expect((await file.loadPool(path, strings)).errorMessage).toContain('not a file')
})

const FUZZ_OPTIONS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300) }
// A replacement character in the file is text that was garbled before it was saved.
const line = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `a${text.replaceAll('\uFFFD', '')}z`)
const pool = fc.record({
  lines: fc.uniqueArray(line, { minLength: 1 }),
  separator: fc.constantFrom('\n', '\r\n', '\r', ' \r\n\r\n\t', '\n# comment\n'),
  encode: fc.constantFrom(...Object.values(ENCODINGS)),
})

test('fuzz: any pool round-trips in every encoding and line ending', async () => {
  const path = join(createTempDirectory(), 'pool.txt')
  const property = fc.asyncProperty(pool, async ({ lines, separator, encode }) => {
    expect(await loadPoolBytes(encode(lines.join(separator)), path)).toEqual({ isBuiltIn: false, lines })
  })
  await fc.assert(property, FUZZ_OPTIONS)
})

test('fuzz: a pool with inserted bytes yields an error or only valid characters', async () => {
  const path = join(createTempDirectory(), 'pool.txt')
  const property = fc.asyncProperty(
    pool,
    fc.nat(),
    fc.uint8Array({ minLength: 1 }),
    async (saved, position, extraBytes) => {
      const bytes = saved.encode(saved.lines.join(saved.separator))
      const offset = position % (bytes.length + 1)
      const { lines, isBuiltIn, errorMessage } = await loadPoolBytes(
        Buffer.concat([bytes.subarray(0, offset), extraBytes, bytes.subarray(offset)]),
        path,
      )
      expect(errorMessage !== undefined).toBe(isBuiltIn)
      expect(lines.length).toBeGreaterThan(0)
      expect(lines.join(' ').replaceAll('\t', ' ')).not.toMatch(/[\uFFFD\p{Cc}\p{Cs}]/u)
    },
  )
  await fc.assert(property, FUZZ_OPTIONS)
})
