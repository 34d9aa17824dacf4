import { posix } from 'node:path'
import {
  computeFileChanges,
  createStaticEnvironment,
  getWrittenPaths,
  parseFileOperations,
} from '../../src/calls/index.ts'

/** Returns a call's changes to the in-memory files `texts` by normalized path, or the name of the exceeded limit. */
export async function simulateCall(tool: string, args: unknown, texts: Record<string, string> = {}) {
  const parsedCall = await parseFileOperations(tool, args, createStaticEnvironment('/home/me'))
  if ('exceededLimit' in parsedCall) return parsedCall.exceededLimit
  const filesByName = new Map<string, { name: string; exists: boolean; text?: string }>()
  const files = getWrittenPaths(parsedCall.operations).map((path) => {
    const name = posix.normalize(path)
    const exists = Object.hasOwn(texts, name)
    const file = filesByName.get(name) ?? { name, exists, text: exists ? texts[name] : undefined }
    filesByName.set(name, file)
    return [path, file] as const
  })
  const changes = computeFileChanges(parsedCall.operations, new Map(files))
  if ('exceededLimit' in changes) return changes.exceededLimit
  return Object.fromEntries(changes.map(({ file, path, after, extent }) => [file?.name ?? `?${path}`, [extent, after]]))
}

export const simulateCommand = (tool: 'bash' | 'pwsh', command: string, texts?: Record<string, string>) =>
  simulateCall(tool, { command, description: 'Test' }, texts)
