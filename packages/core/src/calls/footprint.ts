import { type CallFootprint, EMPTY_FOOTPRINT } from './footprint-type.ts'
import { toLimitExceeded } from './operations.ts'
import { createStaticEnvironment, getStringArgument } from './parse-call.ts'
import type { ShellEnvironment } from './shell/directories.ts'
import { WORKSPACE_SCOPE } from './shell/discards.ts'
import { getShellFootprint } from './shell/footprint.ts'
import { parseScript } from './shell/parse.ts'
import { collectStrings, findPathTokens, hasBulkHint } from './text-scan.ts'
import { classifyTool, getArgument, type ShellDialect } from './tools.ts'

/** Tools that write no file themselves. A subagent's calls each invoke the hooks. */
const NON_WRITING_TOOLS = new Set(
  `ask_user_question exit_plan_mode working_directory send_message interrupt_agent
   subagent subagent_fork spawn_teammate workflow ralph`.split(/\s+/),
)
const PATCH_PATH_PATTERN = /^\s{0,9}\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm
const MAX_ARGUMENT_PATH_COUNT = 1000
const DELETION_TOOL_PATTERN = /delete|remove|move|clean|reset|checkout|restore/i

function getTextFootprint(texts: readonly string[]): CallFootprint {
  const text = texts.join('\n')
  return {
    ...EMPTY_FOOTPRINT,
    mayWrite: true,
    namedPaths: findPathTokens(text),
    scopes: hasBulkHint(text) ? [WORKSPACE_SCOPE] : [],
    suppliedText: text,
  }
}

export async function getScriptFootprint(
  source: string,
  dialect: ShellDialect,
  shell: ShellEnvironment,
  workdir?: string,
) {
  const commands = await parseScript(source, dialect)
  const footprint =
    'exceededLimit' in commands
      ? commands
      : await getShellFootprint(source, commands, dialect, shell, workdir).catch(toLimitExceeded)
  if (!('exceededLimit' in footprint)) return footprint
  return { ...getTextFootprint([source]), scopes: [WORKSPACE_SCOPE], mayChangeDirectory: true }
}

function getFileToolFootprint(args: unknown): CallFootprint {
  const patchPaths = [...(getStringArgument(args, 'input') ?? '').matchAll(PATCH_PATH_PATTERN)]
  const paths = [getStringArgument(args, 'file_path'), getStringArgument(args, 'path')]
  return {
    ...EMPTY_FOOTPRINT,
    namedPaths: [...paths, ...patchPaths.map(([, path]) => path?.trimEnd())].filter((path) => path !== undefined),
  }
}

/** For MCP tools and other plugins' tools, any short string argument may be a path. */
function getUnknownToolFootprint(tool: string, args: unknown): CallFootprint {
  const texts = collectStrings(args)
  const footprint = getTextFootprint(texts)
  const paths = texts.filter((text) => /^[^\n]{1,1024}$/.test(text)).slice(0, MAX_ARGUMENT_PATH_COUNT)
  return {
    ...footprint,
    namedPaths: [...new Set([...paths, ...footprint.namedPaths])],
    scopes: DELETION_TOOL_PATTERN.test(tool)
      ? [...footprint.scopes, ...paths.map((path) => ({ ...WORKSPACE_SCOPE, path }))]
      : footprint.scopes,
    isCheckout: /checkout|git_?(?:reset|switch|pull|merge)/i.test(tool),
  }
}

async function getForegroundFootprint(tool: string, args: unknown, shell: ShellEnvironment): Promise<CallFootprint> {
  const toolClass = classifyTool(tool, args)
  switch (toolClass.effect) {
    case 'shell': {
      const source = getStringArgument(args, 'command') ?? ''
      return getScriptFootprint(source, toolClass.dialect, shell, getStringArgument(args, 'workdir'))
    }
    case 'reads':
    case 'changes':
      return getFileToolFootprint(args)
    case 'code':
      return getTextFootprint([getStringArgument(args, 'code') ?? ''])
    case 'may-change': {
      if (NON_WRITING_TOOLS.has(tool)) return EMPTY_FOOTPRINT
      if (tool !== 'terminal_send') return getUnknownToolFootprint(tool, args)
      const text = getStringArgument(args, 'text') ?? ''
      const footprint = await getScriptFootprint(text, 'bash', createStaticEnvironment(shell.home))
      // The terminal's directory and foreground program are unknown, and the program may outlast the call.
      const scopes = footprint.scopes.length > 0 ? [...footprint.scopes, WORKSPACE_SCOPE] : []
      return { ...footprint, scopes, mayWrite: true, startsBackgroundWork: true, mayChangeDirectory: false }
    }
    default:
      return EMPTY_FOOTPRINT
  }
}

/** Returns `footprint` for a call whose process outlives the call. */
export function toBackgroundFootprint(footprint: CallFootprint): CallFootprint {
  const backgroundText = `${footprint.suppliedText}\n${footprint.backgroundText}`
  return { ...footprint, suppliedText: '', backgroundText, startsBackgroundWork: footprint.mayWrite }
}

/** Derives the footprint of a `tool` call from `args`, without executing the call or reading a file. */
export async function getCallFootprint(tool: string, args: unknown, shell: ShellEnvironment): Promise<CallFootprint> {
  const footprint = await getForegroundFootprint(tool, args, shell)
  return getArgument(args, 'run_in_background') === true ? toBackgroundFootprint(footprint) : footprint
}
