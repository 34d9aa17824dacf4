import { onTestFinished } from 'vitest'
import { Sandbox, type SandboxOptions } from './sandbox.ts'

export { createBashReply, createToolReply, createReplyScript } from './model.ts'
export { REPOSITORY_ROOT } from './files.ts'
export { HOST } from './hosts.ts'
export { PLUGINS, Sandbox } from './sandbox.ts'
export { waitUntil } from './wait.ts'

/** Creates a sandbox that is closed when the current test finishes. */
export async function createSandbox(options?: SandboxOptions): Promise<Sandbox> {
  const sandbox = await Sandbox.create({ fastStartup: true, ...options })
  onTestFinished(() => sandbox.close())
  return sandbox
}
