import { expect, test } from 'vitest'
import { createSandbox, waitUntil } from '../harness/index.ts'

test('a waitUntil timeout reports the stderr of each process that is not disposed', async () => {
  const sandbox = await createSandbox()
  await sandbox.spawnProcess('sh', ['-c', 'echo $((6 * 7)) >&2; exit 3']).finished
  const getTimeoutMessage = () => waitUntil('never', () => false, 0).catch(({ message }) => message)

  expect(await getTimeoutMessage()).toMatch(/condition: never\nstderr of sh .* \(exited with 3\):\n42\n$/)
  await sandbox.spawnProcess('true', []).dispose()
  expect(await getTimeoutMessage()).not.toContain('stderr of true')
})
