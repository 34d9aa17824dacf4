import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { fingerprintCall } from '../../src/calls/fingerprint/call.ts'
import { normalizeCall } from '../../src/calls/fingerprint/normalize.ts'
import { computeStageDigest, fingerprintResult } from '../../src/calls/fingerprint/result.ts'
import { extractIdentifiers } from '../../src/calls/fingerprint/tokenize.ts'
import { replayTurn } from '../../src/loops/index.ts'

const getCallDigest = (args, tool = 'bash') => fingerprintCall(tool, args, ['description']).digest

describe('a call', () => {
  test.for([
    [{ a: 1, b: { c: 2, d: 3 } }, { b: { d: 3, c: 2 }, a: 1 }, true],
    [{ command: 'ls', description: 'List' }, { command: 'ls', description: 'Look' }, true],
    [{ id: 7 }, { id: '7' }, true],
    [{ task: { description: 'List' } }, { task: { description: 'Look' } }, false],
    [{ a: 1, b: 2 }, { a: 2, b: 1 }, false],
    [{ a: [1, 2] }, { a: [2, 1] }, false],
    [{ a: [] }, {}, false],
    [{ a: [] }, { a: {} }, false],
    [{ toJSON: 1 }, { toJSON: 2 }, false],
    [JSON.parse('{"__proto__":1}'), JSON.parse('{"__proto__":2}'), false],
    [{ a: 'x' }, { a: 'x ' }, false],
    ['{"a": "broken', '{"a": "broke', false],
  ])('%j and %j are the same: %s', ([one, other, same]) => {
    expect(getCallDigest(one) === getCallDigest(other)).toBe(same)
  })

  test('differs by its tool', () => expect(getCallDigest({}, 'read')).not.toBe(getCallDigest({}, 'glob')))

  test('has one digest in any key order', () =>
    fc.assert(
      fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (args) => {
        expect(getCallDigest(Object.fromEntries(Object.entries(args).reverse()))).toBe(getCallDigest(args))
      }),
      { seed: 1 },
    ))

  const createNestedArguments = (depth, leaf) =>
    JSON.parse(`{"a":${'['.repeat(depth - 1)}${leaf}${']'.repeat(depth - 1)}}`)

  test('is distinguished at any size, and at the maximum depth', () => {
    const createNested = (leaf) => createNestedArguments(256, leaf)
    const createLarge = (middle) => ({ content: `${'x'.repeat(2e6)}${middle}${'x'.repeat(2e6)}` })
    for (const createArguments of [createNested, createLarge]) {
      expect(getCallDigest(createArguments(1))).toBe(getCallDigest(createArguments(1)))
      expect(getCallDigest(createArguments(1))).not.toBe(getCallDigest(createArguments(2)))
    }
  })

  test.for([
    [256, undefined],
    [257, { rule: 'argument-depth-limit', count: 256 }],
    [200_000, { rule: 'argument-depth-limit', count: 256 }],
  ])('nested %i levels deep gets the denial %j', async ([depth, expectedDenial]) => {
    const limits = { warnAt: 3, stopAt: 5, hardLimit: 12, noProgressLimit: 8, maxCallsPerTurn: 0 }
    const { denial } = await replayTurn([{ tool: 'query', args: createNestedArguments(depth, 1), result: '' }], limits)
    expect(denial).toEqual(expectedDenial)
  })
})

describe('a normalized call', () => {
  const getNormalizedDigest = (command) =>
    normalizeCall('bash', fingerprintCall('bash', { command }, []).values, { isReadOnly: true }).digest
  test.for([
    ['grep -rn pump src | head -20', 'grep -r "pump" ./src/ 2>&1 | head -n 50', true],
    ['make # first go', 'echo again && make --verbose', true],
    ['sleep 5; ./check', 'sleep 60 && ./check', true],
    ['grep pump src', 'grep valve src', false],
    ['kill -9 101', 'kill -9 102', false],
    ['./configure --with-ssl', './configure --with-zlib', false],
    ['cat 订单.txt', 'cat 发票.txt', false],
  ])('of %s and %s is the same: %s', ([one, other, same]) => {
    expect(getNormalizedDigest(one) === getNormalizedDigest(other)).toBe(same)
  })

  test('finds the identifiers in prose', () => {
    expect(extractIdentifiers('Then ask Maria why loadUser in src/a.ts fails on row 12, e.g. today.')).toEqual([
      'maria',
      'loaduser',
      'src a ts',
      '12',
    ])
  })
})

describe('a result', () => {
  test.for([
    ['at 2026-03-09T10:00:00.123Z: locked', 'at 2026-03-10T11:22:33.456Z: locked', true],
    ['Done in 1.2s', 'Done in 2m3.45s', true],
    ['{"duration_ms": 12}', '{"duration_ms": 873}', true],
    ['pid=41 crashed at 0x7ffd12ab', 'pid=977 crashed at 0x7ffe99cd', true],
    ['see /tmp/dsh-spill-aB3x/session-1f/0a1b-bash.txt', 'see /tmp/dsh-spill-Zq9y/session-2e/9c8d-bash.txt', true],
    ['request_id: abcXYZ', 'request_id: qrsTUV', true],
    ['from 127.0.0.1:53412', 'from 127.0.0.1:41877', true],
    ['a\nb\nc', 'c\r\na\r\nb\r\n', true],
    ['me 401 0.0 0.1 6000 700 ? S 10:01 0:00 grep a', 'me 977 1.0 0.1 6000 712 ? S 10:02 0:00 grep a', true],
    ['18 failed', '17 failed', false],
    ['imported 5%', 'imported 10%', false],
    ['3 sessions, 2 minor', '4 sessions, 2 minor', false],
    ['a.ts:12:5 error', 'a.ts:14:5 error', false],
    ['120 MB of 500', '130 MB of 500', false],
    ['/tmp/work/src/pump.ts', '/tmp/work/src/valve.ts', false],
    ['listening on localhost:8080', 'listening on localhost:8081', false],
    ['a\na', 'a', false],
  ])('%j and %j are the same: %s', ([one, other, same]) => {
    expect(fingerprintResult(one).digest === fingerprintResult(other).digest).toBe(same)
  })

  test('that is long differs by one character in its middle', () => {
    const getLongResultDigest = (middle) =>
      fingerprintResult(`${'line\n'.repeat(9000)}${middle}${'line\n'.repeat(9000)}`).digest
    expect(getLongResultDigest('a')).not.toBe(getLongResultDigest('b'))
  })

  test.for([
    ['4/20 shards', '5/20 shards', true],
    ['剩余 9 个', '剩余 8 个', true],
    ['applied users', 'applied orders', true],
    ['tick 4', 'tick 5', false],
    ['token x9Fq2', 'token b7Lm1', false],
  ])('going from %j to %j advances: %s', ([one, other, advances]) => {
    expect(computeStageDigest(fingerprintResult(one)) !== computeStageDigest(fingerprintResult(other))).toBe(advances)
  })
})
