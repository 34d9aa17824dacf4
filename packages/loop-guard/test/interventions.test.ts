import { expect, test } from 'vitest'
import { parseInterventions } from '../src/interventions.ts'
import { strings } from '../src/strings.ts'

const ENTRY = { timestamp: 1, kind: 'denial', rule: 'identical-result', fields: { count: 4, call: 'read a.txt' } }

test('a stored entry is formatted in the language of the reader', () => {
  const [intervention] = parseInterventions([{ ...ENTRY, isSubagent: true }])
  expect(strings.en.formatIntervention(intervention)).toBe(
    'Denied (subagent): `read a.txt` got the same result 4 times.',
  )
  expect(strings.zh.formatIntervention(intervention)).toBe('拒绝（子智能体）：`read a.txt` 已 4 次得到相同的结果。')
})

test.for([
  ['an unknown field', { fields: { count: 4, added: true } }, 2],
  ['an unknown rule', { rule: 'added' }, 1],
  ['an unknown kind', { kind: 'added' }, 1],
  ['no count', { fields: {} }, 1],
])('an entry with %s does not hide the next entry', ([, overrides, expectedCount]) => {
  expect(parseInterventions([{ ...ENTRY, ...overrides }, ENTRY])).toHaveLength(expectedCount)
})
