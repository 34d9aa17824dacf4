import { posix } from 'node:path'
import type { Workspace } from '@dsh-bridle/core/host'
import { createStaticEnvironment } from '@dsh-bridle/core/calls'
import { type CallCheckResult, checkCall } from './check-call.ts'
import { type EditGuardSettings, schema } from './settings.ts'
import type { EditRuleId } from './status.ts'

const ROOT = '/workspace/'
const SHELL = createStaticEnvironment('/home')

function createInMemoryWorkspace(files: Readonly<Record<string, string>>): Workspace {
  const texts = new Map(Object.entries(files).map(([path, text]) => [posix.resolve(ROOT, path), text]))
  return {
    findDirectory: SHELL.findDirectory,
    async findFile(name) {
      const absolutePath = posix.resolve(ROOT, name)
      const text = texts.get(absolutePath)
      return {
        key: absolutePath,
        path: absolutePath.startsWith(ROOT) ? absolutePath.slice(ROOT.length) : absolutePath,
        absolutePath,
        realPath: absolutePath,
        stats: text === undefined ? undefined : { size: Buffer.byteLength(text), version: String(text.length) },
        readBytes: async () => Buffer.from(text ?? ''),
      }
    },
  }
}

/** Runs `checkCall` against the in-memory `files`. */
export function checkCallInMemory(
  tool: string,
  args: unknown,
  files: Readonly<Record<string, string>>,
  settings: EditGuardSettings = schema.defaults,
): Promise<CallCheckResult> {
  return checkCall({ name: tool, arguments: args }, createInMemoryWorkspace(files), settings, SHELL)
}

/** Returns the rule of the call's first violation, or `null` if the call is allowed. */
export async function findViolatedRule(...args: Parameters<typeof checkCallInMemory>): Promise<EditRuleId | null> {
  return (await checkCallInMemory(...args)).report?.violations[0]?.verdict.rule ?? null
}
