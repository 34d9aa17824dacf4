import { spawnSync } from 'node:child_process'
import { mkdtempDisposableSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'

const REPOSITORY = resolve(import.meta.dirname, '../../../..')

const runNode = (args, env) => spawnSync(process.execPath, args, { cwd: REPOSITORY, encoding: 'utf8', env })

const NODE_24_EXPRESSIONS = ["RegExp.escape('.')", 'Promise.try(() => 1)', "fs.globSync('*')", 'import.meta.main']
const NEWER_EXPRESSIONS = [
  'Temporal.Now.instant()',
  'new Map().getOrInsert(1, 2)',
  'Iterator.concat([1])',
  "Uint8Array.fromBase64('')",
  'new ErrorEvent("error")',
  "import('node:ffi')",
]

/** Type-checks one expression per line together with the shipped source, and returns those that have errors. */
function findTypeErrors(expressions, compilerOptions) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'bridle-types-'))
  const lines = [...expressions.map((expression) => `void ${expression}`), "import fs from 'node:fs'"]
  writeFileSync(join(directory.path, 'probe.mts'), lines.join('\n'))
  const config = { extends: join(REPOSITORY, 'tsconfig.shipped.json'), files: ['probe.mts'], compilerOptions }
  writeFileSync(join(directory.path, 'tsconfig.json'), JSON.stringify(config))
  const { stdout } = runNode(['node_modules/typescript/bin/tsc', '--project', directory.path])
  return expressions.filter((_, index) => stdout.includes(`probe.mts(${index + 1},`))
}

test('the type check of shipped source rejects APIs that Node 26 has and Node 24 lacks', () => {
  const expressions = [...NODE_24_EXPRESSIONS, ...NEWER_EXPRESSIONS]
  expect(findTypeErrors(expressions)).toEqual(NEWER_EXPRESSIONS)
  const node26Options = { lib: ['esnext'], typeRoots: [join(REPOSITORY, 'node_modules/@types')] }
  expect(findTypeErrors(expressions, node26Options)).toEqual([])
})

test.runIf(process.platform === 'linux')('npm test names every missing system program before it installs', () => {
  const { status, stderr } = runNode(['scripts/toolchain.js', '--e2e'], { PATH: '/nonexistent' })
  expect(stderr).toContain('sudo apt-get install bash git make perl rsync python3-venv bubblewrap chromium\n')
  expect(status).toBe(1)
})
