import { homedir } from 'node:os'
import { getArgument, type ShellDialect, type ShellEnvironment, type ShellStart } from '../calls/index.ts'
import type { Agent, ToolCall, ToolResult } from './dsh.ts'
import type { Workspace } from './files.ts'
import type { ServiceCache, ToolDefinition } from './service-cache.ts'

/** Each prints the working directory and the previous one, and changes no state. `$PWD` is stale after a rename. */
const DIRECTORY_QUERIES: Record<ShellDialect, string> = {
  bash: `printf 'bridle-%s<%s><%s>\\n' cwd "$([[ $PWD -ef . ]] && printf %s "$PWD" || /bin/pwd -P)" "\${OLDPWD-}"`,
  pwsh: `'bridle-{0}<{1}><>' -f 'cwd', $PWD.ProviderPath`,
}
const QUERY_OUTPUT = /bridle-cwd<(.*)><(.*)>/
const RESET_OUTPUT = /The persistent \w+ shell was reset/

/** The persistent shell had exited. `message` is DSH's own report, which the queried call would have returned. */
export class ShellResetError extends Error {}

/** DSH's one-off and persistent shells share their tool names; only a one-off shell declares `workdir`. */
function findPersistentShell(services: ServiceCache, { name, agent }: ToolCall): ToolDefinition | undefined {
  const tool = agent && services.getTool(agent, name)
  return tool && getArgument(tool.parameters.properties, 'workdir') === undefined ? tool : undefined
}

/**
 * Asks the shell itself, since `source`, `cd "$dir"`, a failed command or a restart all move it in ways that no call's
 * text shows. The query runs in the agent's sandbox and bypasses the hooks, so the conversation does not record it.
 */
async function queryStart(shell: ToolDefinition, call: ToolCall, dialect: ShellDialect): Promise<ShellStart> {
  // A shell that cannot start or is aborted fails the call itself with the same error.
  const output = String(await shell.execute({ command: DIRECTORY_QUERIES[dialect] }, call).catch(() => ''))
  const [, directory, previousDirectory] = QUERY_OUTPUT.exec(output) ?? []
  if (directory === undefined && RESET_OUTPUT.test(output)) throw new ShellResetError(output)
  return { directory: directory || undefined, previousDirectory: previousDirectory || undefined }
}

/** A query costs about 80 ms, so its result is reused until a command may have moved the shell. */
const cachedStarts = new WeakMap<Agent, ShellStart>()

async function getPersistentStart(
  shell: ToolDefinition,
  call: ToolCall,
  workspace: Workspace,
  dialect: ShellDialect,
): Promise<ShellStart> {
  const cachedStart = call.agent && cachedStarts.get(call.agent)
  // Another process may have renamed the directory.
  if (cachedStart?.directory && (await workspace.findDirectory(cachedStart.directory))) return cachedStart
  const start = await queryStart(shell, call, dialect)
  if (call.agent) cachedStarts.set(call.agent, start)
  return start
}

/** Call after each shell command. DSH reports an exit, a timeout or a restart of the shell only as text. */
export function updateShellDirectory({ agent }: ToolCall, result: ToolResult, mayChangeDirectory: boolean): void {
  if (!agent || !cachedStarts.has(agent)) return
  if (mayChangeDirectory || result.isError || result.content.some(({ text = '' }) => /shell/i.test(text)))
    cachedStarts.delete(agent)
}

/** Whether DSH 0.2 moved a command that outlasted its timeout to a background job. */
export function isMovedToBackground({ content }: ToolResult): boolean {
  return content.some(({ text }) => text?.includes('; moved to background job '))
}

/** The environment in which `call`'s shell tool will resolve paths. */
export function createShellEnvironment(
  host: { services: ServiceCache },
  call: ToolCall,
  workspace: Workspace,
): ShellEnvironment {
  return {
    home: homedir(),
    findDirectory: workspace.findDirectory,
    async getStart(workdir, dialect) {
      const shell = findPersistentShell(host.services, call)
      if (shell) return getPersistentStart(shell, call, workspace, dialect)
      return { directory: workdir ? ((await workspace.findDirectory(workdir)) ?? workdir) : '.' }
    },
  }
}
