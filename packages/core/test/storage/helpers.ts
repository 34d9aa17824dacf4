import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

const STORAGE_URL = new URL('../../src/storage/index.ts', import.meta.url).href

export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'bridle-'))
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }))
  return directory
}

/**
 * Runs `source` in a new Node.js process, with `storage` imported and `path` defined. `maxFileKiB` is a soft
 * `RLIMIT_FSIZE`: as on a full disk, the kernel completes part of a write and fails the rest.
 */
export function spawnScript(source: string, path: string, maxFileKiB?: number) {
  const script = `const storage = await import('${STORAGE_URL}'); const path = process.argv[1]; ${source}`
  const command = `ulimit -S -f ${maxFileKiB ?? 'hard'} && exec "$@"`
  const child = spawn('bash', ['-c', command, 'bash', process.execPath, '--input-type=module', '-e', script, path], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const exited = once(child, 'exit')
  onTestFinished(() => void child.kill('SIGKILL'))
  return { child, exited }
}

export async function runScript(source: string, path: string, maxFileKiB?: number) {
  const { child, exited } = spawnScript(source, path, maxFileKiB)
  const stdout = await text(child.stdout)
  const [exitCode, signal] = await exited
  return { stdout: stdout.trim(), exitCode, signal }
}
