import type { Selftest, SelftestCase } from '@dsh-bridle/core/host/selftest'
import { type RecordedCall, replayTurn } from '@dsh-bridle/core/loops'
import { RepetitionDetector } from '@dsh-bridle/core/repetition'
import { id, schema } from './settings.ts'

const createReadCall = (file_path: string): RecordedCall => ({
  tool: 'read',
  args: { file_path },
  result: `text of ${file_path}`,
})
const FAILING_TEST_CALL: RecordedCall = {
  tool: 'bash',
  args: { command: 'npm test' },
  result: '1 failed\n[exit code: 1]',
}

/** Returns a check that resolves with the rule that denies a call within 10 rounds, or with `false`. */
const createDenialCheck = (createRound: (index: number) => RecordedCall[]) => async () => {
  const calls = Array.from({ length: 10 }, (_, index) => createRound(index)).flat()
  return (await replayTurn(calls, schema.defaults)).denial?.rule ?? false
}

const cases: SelftestCase[] = [
  {
    name: { en: 'the same call with the same result is denied', zh: '拒绝结果相同的重复调用' },
    run: createDenialCheck(() => [createReadCall('a.ts')]),
    expected: 'identical-result',
  },
  {
    name: { en: 'a cycle of calls is denied', zh: '拒绝多个调用构成的循环' },
    run: createDenialCheck(() => ['a.ts', 'b.ts', 'c.ts', 'd.ts'].map(createReadCall)),
    expected: 'no-progress',
  },
  {
    name: { en: 'one error for ever new arguments is denied', zh: '拒绝不断换参数却得到同一错误的调用' },
    run: createDenialCheck((index) => [
      { ...createReadCall(`guess${index}.ts`), result: 'Error: not found', isError: true },
    ]),
    expected: 'response-cluster',
  },
  {
    name: { en: 'edit, test, edit, test passes', zh: '放行“修改、测试”的正常循环' },
    run: createDenialCheck((index) => [
      { tool: 'bash', args: { command: `sed -i s/old${index}/new/ a.ts` }, result: '' },
      FAILING_TEST_CALL,
    ]),
    expected: false,
  },
  {
    name: { en: 'patient waiting passes', zh: '放行耐心的等待' },
    run: createDenialCheck(() => [
      { tool: 'bash', args: { command: 'sleep 30' }, result: '' },
      createReadCall('status.txt'),
    ]),
    expected: false,
  },
  {
    name: { en: 'repeating text is cut', zh: '截断重复的输出' },
    run: () => new RepetitionDetector().push('Let me check that again. '.repeat(100))?.phrase,
    expected: 'Let me check that again.',
  },
]

export const selftest: Selftest<typeof schema.defaults> = { id, schema, cases }
