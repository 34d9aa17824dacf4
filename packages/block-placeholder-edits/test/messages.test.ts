import { readFileSync } from 'node:fs'
import { LIMITS } from '@dsh-bridle/core/calls'
import { describe, expect, test } from 'vitest'
import { checkCallInMemory } from '../src/dry-run.ts'
import { isNonOverridable } from '../src/violations.ts'
import { formatApprovalPrompt, formatDenialMessage, formatOutcomeNotice } from '../src/messages.ts'
import { TRACKING_LIMITS } from '../src/tracking/limits.ts'
import { MAX_READ_BYTES } from '../src/original-files.ts'
import { CART, ELIDED, files, SHRUNK, createShellArguments, createWriteArguments } from './cart.ts'

async function getViolationReport(tool: string, args: object) {
  const { report } = await checkCallInMemory(tool, args, files)
  if (!report) throw new Error(`Expected a violation for tool "${tool}", but the call was allowed.`)
  return report
}

async function getDenialMessage(tool: string, args: object, language: 'en' | 'zh' = 'en') {
  const report = await getViolationReport(tool, args)
  const isOverridable = !report.violations.some(isNonOverridable)
  return formatDenialMessage(report, { isOverridable, isRejectedByUser: false, isCommand: tool === 'bash' }, language)
}

describe.each([
  ['README.md', 'en'],
  ['README.zh.md', 'zh'],
] as const)('%s', (name, language) => {
  const manual = readFileSync(new URL(`../${name}`, import.meta.url), 'utf8')

  test('shows the exact text that the model sees', async () => {
    const backup = { path: 'BACKUP' }
    const edit = { file_path: 'src/cart.js', old_string: CART.slice(SHRUNK.length), new_string: '' }
    const deletion = await checkCallInMemory('edit', edit, files)
    const elision = await getViolationReport('write', createWriteArguments(ELIDED))
    const documentedMessages = [...manual.matchAll(/```text\n(block-placeholder-edits[^`]*)\n```/g)].map(
      ([, text]) => text,
    )
    expect(documentedMessages).toEqual([
      await getDenialMessage('write', createWriteArguments(ELIDED), language),
      await getDenialMessage('write', createWriteArguments(SHRUNK), language),
      formatOutcomeNotice([{ ...deletion.notices[0], kind: 'applied', backup }], language),
      formatOutcomeNotice([{ ...elision.violations[0], kind: 'reverted', backup }], language),
    ])
  })

  test('states the limits of the call parser and of tracking', () => {
    const numbers = manual.match(/\d[\d,]*/g)
    for (const limit of [...Object.values(LIMITS), ...Object.values(TRACKING_LIMITS), MAX_READ_BYTES])
      expect(numbers).toContain(limit.toLocaleString('en-US'))
  })
})

test('the denial of an oversized call states the limit, the override and the absence of a backup', async () => {
  expect(await getDenialMessage('bash', createShellArguments('echo > f;'.repeat(1001)))).toMatch(
    /No part of the command was run[^]*more than 1,000 writes[^]*identical call again.*cannot be guaranteed/,
  )
})

test('the denial of a placeholder with an unresolved path asks for a literal path', async () => {
  expect(await getDenialMessage('bash', createShellArguments(`cat > "$DIR/a.js" <<'E'\n${ELIDED}E`))).toContain(
    'name the file by a literal path',
  )
})

test('a denial for many files and placeholders is bounded, and states the omitted counts', async () => {
  const createFileSection = (index: number) =>
    `*** Add File: f${index}.js\n${'+run()\n+\n+// ... existing code ...\n+\n'.repeat(100)}`
  const input = Array.from({ length: 50 }, (_, index) => createFileSection(index)).join('')
  const text = await getDenialMessage('apply_patch', { input })
  expect(text).toMatch(/^.* f0\.js, f1\.js, f2\.js, and 47 more\.[^]*and 70 more[^]*and 40 more/)
  expect(text.length).toBeLessThan(15_000)
})

test('the approval prompt is one paragraph with the line, the loss and the backup', async () => {
  expect(formatApprovalPrompt(await getViolationReport('write', createWriteArguments(ELIDED)), 'en')).toMatch(
    /^In src\/cart\.js.*“line 6: \/\/ \.\.\. existing code \.\.\.”.*price1.*backup of the old file will be saved\.$/,
  )
})

test('the approval prompt for five files has a numbered line for each', async () => {
  const input = [1, 2, 3, 4, 5].map((index) => `*** Add File: f${index}.js\n+// ... existing code ...\n`).join('')
  const lines = formatApprovalPrompt(await getViolationReport('apply_patch', { input }), 'en').split('\n')
  expect(lines).toEqual([
    'This call may lose content in 5 files:',
    ...[1, 2, 3, 4, 5].map((index) => `(${index}) f${index}.js: placeholder on line 1, “// ... existing code ...”.`),
  ])
})
