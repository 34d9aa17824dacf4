import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CART } from '../../../packages/block-placeholder-edits/test/cart.ts'
import {
  createToolReply,
  createReplyScript,
  type Sandbox,
  createSandbox,
  REPOSITORY_ROOT,
} from '../../harness/index.ts'
import type { ModelReply, ReplyScript } from '../../harness/model.ts'
import type { SandboxOptions } from '../../harness/sandbox.ts'

export { CART, ELIDED, FUNCTIONS, SHRUNK } from '../../../packages/block-placeholder-edits/test/cart.ts'

export const PLUGIN = 'block-placeholder-edits'

export const DENIAL_TEXT = `${PLUGIN} denied this change to src/cart.js.`

/** DSH lets no tool overwrite a file that the agent has not read. */
export const READ_CART = createToolReply('read', { file_path: 'src/cart.js' })
export const createCartWrite = (content: string) => createToolReply('write', { file_path: 'src/cart.js', content })
/** Writes `ELIDED` in a way that only the disk shows. */
export const ELIDE_COMMAND = "sed -i '6,$c // ... existing code ...' src/cart.js"
export const mergeReplies = (...replies: ModelReply[]): ModelReply => ({
  calls: replies.flatMap(({ calls = [] }) => calls),
})

export function createGuardedSandbox(
  replies: (ModelReply | ReplyScript)[],
  config: object = {},
  options: SandboxOptions = {},
) {
  return createSandbox({
    plugins: { [PLUGIN]: config },
    files: { 'src/cart.js': CART },
    script: createReplyScript(...replies),
    ...options,
  })
}

const SUBAGENT_PROMPT = 'Rewrite the cart.'

export const createDelegationReply = (args: object = {}) =>
  createToolReply('subagent', { description: 'Rewrite', prompt: SUBAGENT_PROMPT, run_in_background: false, ...args })

/** Gives each agent its own replies, since on DSH 0.2 a subagent runs concurrently with its parent. */
export function createDelegatingScript(parentReplies: ModelReply[], subagentReplies: ModelReply[]): ReplyScript {
  const [parentScript, subagentScript] = [createReplyScript(...parentReplies), createReplyScript(...subagentReplies)]
  return (request) => {
    const isSubagent = request.messages.some(
      ({ role, content }) => role === 'user' && content?.includes(SUBAGENT_PROMPT),
    )
    return (isSubagent ? subagentScript : parentScript)(request)
  }
}

/** Returns the `newInput` of each request after the first. */
export const getModelInputs = (sandbox: Sandbox) => sandbox.model.requests.slice(1).map(({ newInput }) => newInput)

export function listBackupPaths(sandbox: Sandbox): string[] {
  const root = join(sandbox.home, PLUGIN, 'backups', 'objects')
  return existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : []
}

/** Returns the journal's entries, oldest first, filtered by `kind` if given. */
export function readJournalEntries(sandbox: Sandbox, kind?: string) {
  const directory = join(sandbox.home, 'dsh-bridle', 'journal')
  const names = existsSync(directory) ? readdirSync(directory).sort() : []
  return names
    .flatMap((name) => readFileSync(join(directory, name), 'utf8').split('\n').filter(Boolean))
    .map((line) => JSON.parse(line) as { kind: string; rule?: string; fields: Record<string, unknown> })
    .filter((entry) => !kind || entry.kind === kind)
}

/** Restores `path` from the shell, as a user of a headless run would, and returns the command's output. */
export async function restoreFile(sandbox: Sandbox, path: string): Promise<string> {
  const entryPath = join(REPOSITORY_ROOT, 'packages', PLUGIN, 'index.js')
  const { stdout, stderr } = await sandbox.spawnProcess(process.execPath, [entryPath, '--restore', path]).finished
  return stdout + stderr
}
