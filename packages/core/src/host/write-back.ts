import { isUtf8 } from 'node:buffer'
import { type ConfinedPath, isPathInside, UnsafePathError, writeConfinedFile } from '../storage/index.ts'
import type { Agent } from './dsh.ts'

interface TextFileService {
  resolve(path: string): Promise<object>
  processPath(target: object): string
  writeText(target: object, text: string, expected: undefined, signal: undefined, policy: unknown): Promise<unknown>
}

interface SandboxPolicyService {
  resolve(request: { session: Agent['session'] }): unknown
}

export interface WriteBackRequest extends ConfinedPath {
  bytes: Uint8Array
  /** Permission bits. Not applied in a remote workspace. */
  mode?: number | undefined
  /** Set unless the workspace is proven local. The write then uses this agent's `fs` service and sandbox policy. */
  remoteAgent?: Agent | undefined
}

async function writeRemoteText({ ctx, session }: Agent, { root, path, bytes }: WriteBackRequest): Promise<void> {
  const fs = ctx.get<TextFileService>('fs')
  if (!fs || root === undefined) throw new Error(`${path} is remote, and the conversation has no workspace`)
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text, which is all that DSH writes to a remote workspace`)
  const [rootTarget, target] = await Promise.all([fs.resolve(root), fs.resolve(path)])
  if (!isPathInside(fs.processPath(rootTarget), fs.processPath(target)))
    throw new UnsafePathError(`${path} resolves to ${fs.processPath(target)}, which is outside the workspace`)
  const policy = ctx.get<SandboxPolicyService>('sandboxPolicy')?.resolve({ session })
  // Unlike `TextDecoder`, `Buffer` preserves a BOM.
  await fs.writeText(target, Buffer.from(bytes).toString(), undefined, undefined, policy)
}

/**
 * Writes exactly `request.bytes`, for a revert or a restore. The plugins run outside the agent's sandbox, so this
 * rejects with `UnsafePathError` rather than follow a symbolic link out of `request.root`.
 */
export function writeBytesBack(request: WriteBackRequest): Promise<void> {
  const { remoteAgent, bytes, mode } = request
  return remoteAgent ? writeRemoteText(remoteAgent, request) : writeConfinedFile(request, bytes, mode)
}
