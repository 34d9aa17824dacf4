import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { REPOSITORY_ROOT } from '../../e2e/harness/files.ts'

const corpora = new Map<string, string>()

/** The code or the manuals of the pinned DSH: real text that no rule here was tuned on. */
function loadCorpus(kind: 'code' | 'prose'): string {
  const pattern = `@deepseek-ai+dsh-*/node_modules/@deepseek-ai/*/${kind === 'code' ? 'lib/index.js' : 'README*.md'}`
  const cwd = join(REPOSITORY_ROOT, 'e2e/host/node_modules/.pnpm')
  const readCorpus = () =>
    [
      ...new Set(
        globSync(pattern, { cwd })
          .sort()
          .map((file) => readFileSync(join(cwd, file), 'utf8')),
      ),
    ].join('\n')
  return corpora.getOrInsertComputed(kind, readCorpus)
}

/** Returns sample `index` of the corpus `kind`: whole lines, about `length` characters in total. */
export function sampleText(kind: 'code' | 'prose', length: number, index: number): string {
  const text = loadCorpus(kind)
  const startOffset = text.indexOf('\n', (index * (length + 997)) % (text.length - 2 * length - 5000)) + 1
  // A copy, as a tool's result would be: a slice would share the corpus's two-byte storage.
  return Buffer.from(text.slice(startOffset, text.indexOf('\n', startOffset + length) + 1)).toString()
}
