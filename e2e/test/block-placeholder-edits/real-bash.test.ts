import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { simulateCommand } from '../../../packages/core/test/calls/simulate.ts'

const FILES = { f: 'old f\n', g: 'old g\n', 'sub/f': 'old sub/f\n', 'sub/g': 'old sub/g\n' }

const textArbitrary = fc.string({ unit: fc.constantFrom(...'ab \t\n\'"$`\\#>|;(){}*!代'), maxLength: 12 })
const quoteShellWord = (value: string) => `'${value.replaceAll("'", "'\\''")}'`
const pathArbitrary = fc.constantFrom('f', 'g', './f', '"g"')

/** Each template prints `value`; `suffix` follows the command on its first line. */
const SOURCE_TEMPLATES: ((value: string, suffix: string) => string)[] = [
  (value, suffix) => `echo ${quoteShellWord(value)} ${suffix}`,
  (value, suffix) => `echo -n "${value.replace(/["$`\\]/g, '\\$&')}" ${suffix}`,
  (value, suffix) => `printf '%s-%s\\n' ${quoteShellWord(value)} b c ${suffix}`,
  (value, suffix) => `cat <<< ${quoteShellWord(value)} ${suffix}`,
  (value, suffix) => `cat <<'EOF' ${suffix}\n${value}\nEOF`,
  (value, suffix) => `cat <<-"EOF" ${suffix}\n${value}\n\tEOF`,
  (value, suffix) => `cat <<EOF ${suffix}\n${value.replace(/[$`\\]/g, '\\$&')}\nEOF`,
  (value, suffix) => `{ echo a; echo ${quoteShellWord(value)}; } ${suffix}`,
]
const redirectArbitrary = fc.constantFrom('>', '>>', '>|', '2>/dev/null >', '| tee', '| tee -a', '| cat >')
const WRAPPER_TEMPLATES: ((script: string) => string)[] = [
  (script) => script,
  (script) => `(cd sub && ${script}\n)`,
  (script) => `pushd sub\n${script}\npopd`,
  (script) => `bash -c ${quoteShellWord(script)}`,
]
const statementArbitrary = fc
  .tuple(
    fc.constantFrom(...SOURCE_TEMPLATES),
    textArbitrary,
    redirectArbitrary,
    pathArbitrary,
    fc.constantFrom(...WRAPPER_TEMPLATES),
  )
  .map(([source, value, redirect, path, wrapScript]) => wrapScript(source(value, `${redirect} ${path}`)))

test('fuzz: the predicted file contents equal those that bash writes', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'bridle-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  mkdirSync(join(directory, 'sub'))
  const property = fc.asyncProperty(
    fc.array(statementArbitrary, { minLength: 1, maxLength: 4 }),
    async (statements) => {
      const script = statements.join('\n')
      for (const [name, content] of Object.entries(FILES)) writeFileSync(join(directory, name), content)
      execFileSync('bash', ['-c', script], { cwd: directory, stdio: 'ignore' })
      const changes = new Map(Object.entries(await simulateCommand('bash', script, FILES)))
      for (const [name, content] of Object.entries(FILES))
        expect(changes.get(name)?.[1] ?? content, script).toBe(readFileSync(join(directory, name), 'utf8'))
    },
  )
  await fc.assert(property, { seed: 5, numRuns: 300 })
})
