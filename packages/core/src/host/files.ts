import { closeSync, constants, existsSync, fstatSync, openSync, readFileSync, statSync } from 'node:fs'
import { isAbsolute, relative, sep } from 'node:path'
import type { Agent, Context, Session, ToolCall } from './dsh.ts'
import type { ServiceCache, WorkingDirectoryService } from './service-cache.ts'

interface FileTarget {
  targetKey: string
  displayPath: string
}

interface FileService {
  resolve(path: string, options: { cwd?: string | undefined; signal: AbortSignal }): Promise<FileTarget>
  processPath(target: FileTarget): string
  stat(target: FileTarget, signal: AbortSignal): Promise<{ type: string; size?: number; version: string } | undefined>
  readBytes(target: FileTarget, signal: AbortSignal, maxBytes: number): Promise<Uint8Array>
}

export interface WorkspaceFile {
  /** Identifies the file, whichever path or symbolic link refers to it. */
  readonly key: string
  /** Separated by `/`; relative to the workspace root if the file is inside it, else absolute. */
  readonly path: string
  readonly absolutePath: string
  /** Absolute, with symbolic links resolved. */
  readonly realPath: string
  /** `undefined` unless the path is an existing regular file. */
  readonly stats?: { readonly size: number; readonly version: string } | undefined
  readBytes(maxBytes: number): Promise<Uint8Array>
}

/** The file system of a call's tool. It may be remote, so paths are resolved through DSH's `fs` service. */
export interface Workspace {
  /** Returns `undefined` if `path` cannot be resolved, in which case a write would fail too. */
  findFile(path: string): Promise<WorkspaceFile | undefined>
  /** Returns `path` with symbolic links resolved, or `undefined` unless it is a directory. */
  findDirectory(path: string): Promise<string | undefined>
}

interface WorkspaceHost {
  readonly ctx: Context
  readonly services: Pick<ServiceCache, 'getWorkingDirectory'>
}

export function getPathInside(root: string | undefined, absolutePath: string): string | undefined {
  if (root === undefined) return undefined
  const relativePath = relative(root, absolutePath)
  const segments = relativePath.split(sep)
  return segments[0] === '..' || isAbsolute(relativePath) ? undefined : segments.join('/')
}

/** The directory in which `session` started. */
export function getWorkspaceRoot(host: { ctx: Context }, session: Session): string | undefined {
  return session.header.cwd ?? host.ctx.get<WorkingDirectoryService>('workingDirectory')?.defaultDirectory
}

/** A larger file is read through DSH's service, which does not block the event loop. */
const MAX_SYNCHRONOUS_READ_BYTES = 1_000_000

/**
 * Reads `path` if it is the very file that DSH's local file service reported with `version`, which consists of the
 * device, inode, size and both timestamps. The service's `readBytes` takes five round trips through the thread pool.
 */
function readIdenticalLocalFile(path: string, version: string): Uint8Array | undefined {
  let descriptor: number | undefined
  try {
    // `O_NONBLOCK` prevents a hang if the local `path` is a FIFO.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
    const { dev, ino, size, mtimeNs, ctimeNs } = fstatSync(descriptor, { bigint: true })
    return version === `${dev}:${ino}:${size}:${mtimeNs}:${ctimeNs}` ? readFileSync(descriptor) : undefined
  } catch {
    return undefined
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}

export function createWorkspace(host: WorkspaceHost, { agent, signal }: Pick<ToolCall, 'agent' | 'signal'>): Workspace {
  const root = agent && getWorkspaceRoot(host, agent.session)
  /** Looked up on first use, since most calls resolve no path. */
  let fileService: FileService | undefined
  let currentDirectory: Promise<string | undefined> | undefined
  let realRoot: Promise<string | undefined> | undefined

  async function statPath(path: string, cwd: string | undefined) {
    const fs = (fileService ??= (agent ?? host).ctx.get<FileService>('fs'))
    if (!fs) return undefined
    try {
      const target = await fs.resolve(path, { cwd, signal })
      const info = await fs.stat(target, signal)
      const realPath = fs.processPath(target)
      const readBytes = async (maxBytes: number) => {
        const isSmall =
          info?.type === 'file' && (info.size ?? Infinity) <= Math.min(maxBytes, MAX_SYNCHRONOUS_READ_BYTES)
        const localBytes = isSmall ? readIdenticalLocalFile(realPath, info.version) : undefined
        return localBytes ?? fs.readBytes(target, signal, maxBytes)
      }
      return { target, realPath, info, readBytes }
    } catch (error) {
      // DSH's and the system's file errors have a `code`; any other is an internal error.
      if (error instanceof Error && 'code' in error) return undefined
      throw error
    }
  }

  async function resolveDirectory(path: string, cwd?: string): Promise<string | undefined> {
    const entry = await statPath(path, cwd)
    return entry?.info?.type === 'directory' ? entry.realPath : undefined
  }

  const getRealRoot = async () => root && (realRoot ??= resolveDirectory(root))

  /** As DSH's `workingDirectory.ensure`, which we cannot call because it appends to the conversation's log. */
  async function getCurrentDirectory(): Promise<string | undefined> {
    const directory = agent && host.services.getWorkingDirectory(agent.session)
    return directory !== undefined && directory !== root && (await resolveDirectory(directory)) ? directory : root
  }

  /** DSH's tools resolve `..` from the target of a root that is a symbolic link. */
  async function getBaseDirectory(path: string): Promise<string | undefined> {
    const directory = await (currentDirectory ??= getCurrentDirectory())
    return directory === root && path.includes('..') ? ((await getRealRoot()) ?? root) : directory
  }

  return {
    findDirectory: async (path) => resolveDirectory(path, await getBaseDirectory(path)),
    async findFile(path) {
      const entry = await statPath(path, await getBaseDirectory(path))
      if (!entry) return undefined
      const { target, realPath, info, readBytes } = entry
      const absolutePath = target.displayPath
      const relativePath = getPathInside(root, absolutePath) ?? getPathInside(await getRealRoot(), absolutePath)
      return {
        key: target.targetKey,
        path: relativePath ?? absolutePath.replaceAll(sep, '/'),
        absolutePath,
        realPath,
        stats: info?.type === 'file' ? { size: info.size ?? 0, version: info.version } : undefined,
        readBytes,
      }
    },
  }
}

export interface WorkspaceLocation {
  /** The real path of the top-level conversation's workspace. */
  readonly root: string
  /** The base directory of the agent's relative paths. */
  readonly directory: string
  /** `node:fs` is proven to see the same files as the agent. */
  readonly isLocal: boolean
}

const rootsBySession = new WeakMap<Session, Promise<Omit<WorkspaceLocation, 'directory'>>>()

/** The version token of DSH's local file service starts with the device and inode numbers. */
async function inspectRoot(fs: FileService | undefined, path: string) {
  const signal = new AbortController().signal
  const target = await fs?.resolve(path, { signal }).catch(() => undefined)
  if (!fs || !target) return { root: path, isLocal: false }
  const root = fs.processPath(target)
  const version = (await fs.stat(target, signal).catch(() => undefined))?.version
  const stats = existsSync(root) ? statSync(root, { bigint: true }) : undefined
  return { root, isLocal: stats !== undefined && version?.startsWith(`${stats.dev}:${stats.ino}:`) === true }
}

/** Returns `undefined` if the conversation of `rootAgent` has no workspace. */
export async function getWorkspaceLocation(
  host: WorkspaceHost,
  agent: Agent,
  rootAgent: Agent,
): Promise<WorkspaceLocation | undefined> {
  const rootPath = getWorkspaceRoot(host, rootAgent.session)
  if (rootPath === undefined) return undefined
  const inspection = rootsBySession.get(agent.session) ?? inspectRoot(agent.ctx.get<FileService>('fs'), rootPath)
  rootsBySession.set(agent.session, inspection)
  const { root, isLocal } = await inspection
  const agentRoot = getWorkspaceRoot(host, agent.session) ?? rootPath
  const current = host.services.getWorkingDirectory(agent.session) ?? agentRoot
  const directory = current === agentRoot || !isLocal || existsSync(current) ? current : agentRoot
  return { root, isLocal, directory: directory === rootPath ? root : directory }
}

interface IntentDispatcher {
  waterfall(
    event: string,
    target: FileTarget,
    call: ToolCall,
    next: () => undefined,
  ): Promise<{ version?: string } | undefined>
}

/**
 * Whether DSH's file tools will reject `call` because the agent has not read `file` since its last change. This asks
 * DSH's observation policy as those tools do, which changes no state.
 */
export async function isRejectedAsUnread(
  host: { ctx: Context },
  call: ToolCall,
  file: WorkspaceFile,
): Promise<boolean> {
  const target = { targetKey: file.key, displayPath: file.absolutePath }
  const dispatcher = host.ctx as unknown as IntentDispatcher
  const intent = await dispatcher.waterfall('fs/write-intent', target, call, () => undefined)
  return intent !== undefined && file.stats !== undefined && intent.version !== file.stats.version
}
