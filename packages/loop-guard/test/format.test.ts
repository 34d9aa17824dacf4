import { fingerprintResult } from '../../core/src/calls/fingerprint/result.ts'
import { expect, test } from 'vitest'
import { formatCallLabel, getResultText } from '../src/format.ts'

test.for([
  ['bash', { description: 'Run the tests', command: 'npm test\n  --silent' }, 'bash npm test --silent'],
  ['read', { file_path: 'a.ts', offset: 10 }, 'read a.ts 10'],
  ['web_search', { queries: ['pump seals'] }, 'web_search pump seals'],
  ['read', '{"file_path": "a', 'read {"file_path": "a'],
  ['edit', { old_string: 'a', new_string: 'b', file_path: 'a.ts' }, 'edit a.ts'],
  ['get_goal', null, 'get_goal'],
  ['bash', { command: '\u001b[2Jls' }, 'bash [2Jls'],
  ['write', { content: 'x'.repeat(1e6) }, `write ${'x'.repeat(63)}…`],
])('a call to %s is quoted on one short line: case %#', ([name, args, label]) => {
  expect(formatCallLabel({ name, arguments: args })).toBe(label)
})

test('a truncated label never ends in a lone surrogate', () => {
  expect(formatCallLabel({ name: 'a', arguments: { text: '😀'.repeat(99) } }).isWellFormed()).toBe(true)
})

test('images that differ only in their id are different results', () => {
  const getDigest = (id) =>
    fingerprintResult(getResultText([{ type: 'image', attachment: { id: id.repeat(32) } }])).digest
  expect(getDigest('a1')).toBe(getDigest('a1'))
  expect(getDigest('a1')).not.toBe(getDigest('b2'))
})

test.for([
  ['an assignment', { command: 'API_TOKEN=s3cr3tvalue123456 npm test' }],
  ['a token across the length limit', { command: `echo ${'x '.repeat(23)}ghp_s3cr3t${'a1B2c3'.repeat(5)}` }],
  ['a URL whose @ is past the length limit', { command: `curl https://user:s3cr3t${'a1'.repeat(40)}@example.com` }],
  ['an argument with a secret name', { user: 'bob', password: 's3cr3t' }],
])('a label masks %s', ([, args]) => {
  expect(formatCallLabel({ name: 'bash', arguments: args })).not.toContain('s3cr3t')
})
