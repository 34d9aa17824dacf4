export type ShellDialect = 'bash' | 'pwsh'

export type ToolClass = {
  /** Descriptive and timeout arguments, which are ignored when calls are compared. */
  readonly ignoredArguments: readonly string[]
  /** Set for the tools that need more specific handling than their `effect`. */
  readonly role?: 'file-reader' | 'terminal-reader' | 'delegation' | 'orchestration' | 'question' | 'directory-change'
} & (
  | { readonly effect: 'reads' }
  /** Writes files. */
  | { readonly effect: 'changes' }
  /** Polls or blocks on asynchronous work. */
  | { readonly effect: 'waits' }
  /** Updates the agent's own planning state and has no other side effect. */
  | { readonly effect: 'notes' }
  /** Executes the script in its `command` argument; see `getShellEffects`. */
  | { readonly effect: 'shell'; readonly dialect: ShellDialect }
  /** Executes a program whose nested tool calls each invoke the hooks. */
  | { readonly effect: 'code' }
  | { readonly effect: 'may-change' }
)

const EXECUTION_IGNORED_ARGUMENTS = ['description', 'justification', 'timeoutMs']

const READ_TOOL: ToolClass = { effect: 'reads', ignoredArguments: [] }
const FILE_READ_TOOL: ToolClass = { ...READ_TOOL, role: 'file-reader' }
const WRITE_TOOL: ToolClass = { effect: 'changes', ignoredArguments: ['justification'] }
const POLLING_TOOL: ToolClass = { effect: 'waits', ignoredArguments: ['timeout_ms'] }
const PLANNING_TOOL: ToolClass = { effect: 'notes', ignoredArguments: [] }
const DELEGATION_TOOL: ToolClass = { effect: 'may-change', role: 'delegation', ignoredArguments: ['description'] }
const QUESTION_TOOL: ToolClass = { effect: 'may-change', role: 'question', ignoredArguments: [] }
/** For an unknown tool, even `description` may be the payload. */
const UNKNOWN_EFFECT_TOOL: ToolClass = { effect: 'may-change', ignoredArguments: [] }

/** The built-in tools of DSH 0.1 and 0.2. */
const TOOL_CLASSES = new Map<string, ToolClass>(
  Object.entries({
    read: FILE_READ_TOOL,
    read_image: FILE_READ_TOOL,
    glob: FILE_READ_TOOL,
    grep: FILE_READ_TOOL,
    lsp: FILE_READ_TOOL,
    skill: FILE_READ_TOOL,
    web_fetch: READ_TOOL,
    web_search: READ_TOOL,
    schedule_list: READ_TOOL,
    team_task_get: READ_TOOL,
    session_search: READ_TOOL,
    session_trace: READ_TOOL,
    session_event_read: READ_TOOL,
    session_event_search: READ_TOOL,
    session_event_trace: READ_TOOL,
    cordis_inspect_list: READ_TOOL,
    cordis_inspect_query: READ_TOOL,
    cordis_inspect_self: READ_TOOL,
    list_subagent_models: READ_TOOL,
    list_mcp_resources: READ_TOOL,
    list_mcp_resource_templates: READ_TOOL,
    read_mcp_resource: READ_TOOL,

    write: WRITE_TOOL,
    edit: WRITE_TOOL,
    str_replace_editor: WRITE_TOOL,
    apply_patch: WRITE_TOOL,

    job_output: POLLING_TOOL,
    job_list: POLLING_TOOL,
    list_agents: POLLING_TOOL,
    wait_agent: POLLING_TOOL,
    get_goal: POLLING_TOOL,
    terminal_read: { ...POLLING_TOOL, role: 'terminal-reader' },
    terminal_list: POLLING_TOOL,
    team_task_list: POLLING_TOOL,

    todo_write: PLANNING_TOOL,
    create_goal: PLANNING_TOOL,
    update_goal: { effect: 'notes', ignoredArguments: ['revision'] },
    present: PLANNING_TOOL,
    schedule_create: PLANNING_TOOL,
    schedule_update: PLANNING_TOOL,
    schedule_delete: PLANNING_TOOL,
    team_task_create: PLANNING_TOOL,
    team_task_update: PLANNING_TOOL,

    bash: { effect: 'shell', dialect: 'bash', ignoredArguments: EXECUTION_IGNORED_ARGUMENTS },
    pwsh: { effect: 'shell', dialect: 'pwsh', ignoredArguments: EXECUTION_IGNORED_ARGUMENTS },
    run_code: { effect: 'code', ignoredArguments: EXECUTION_IGNORED_ARGUMENTS },

    subagent: DELEGATION_TOOL,
    subagent_fork: DELEGATION_TOOL,
    spawn_teammate: DELEGATION_TOOL,
    // Its script starts subagents and calls no tool itself; `meta` only labels the run.
    workflow: { effect: 'may-change', role: 'orchestration', ignoredArguments: ['meta'] },
    job_kill: { effect: 'may-change', ignoredArguments: ['reason'] },
    ralph: { ...UNKNOWN_EFFECT_TOOL, role: 'orchestration' },
    send_message: UNKNOWN_EFFECT_TOOL,
    interrupt_agent: UNKNOWN_EFFECT_TOOL,
    ask_user_question: QUESTION_TOOL,
    exit_plan_mode: QUESTION_TOOL,
    terminal_open: UNKNOWN_EFFECT_TOOL,
    terminal_send: UNKNOWN_EFFECT_TOOL,
    terminal_signal: UNKNOWN_EFFECT_TOOL,
    terminal_close: UNKNOWN_EFFECT_TOOL,
    load_workspace_dependencies: UNKNOWN_EFFECT_TOOL,
    // Both can change the base directory of relative paths.
    create_worktree: UNKNOWN_EFFECT_TOOL,
    working_directory: { ...UNKNOWN_EFFECT_TOOL, role: 'directory-change' },
  }),
)

/**
 * Returns `args[key]`. DSH validates after the guards run, so `args` can be any value, including malformed JSON text.
 */
export function getArgument(args: unknown, key: string): unknown {
  return typeof args === 'object' && args !== null ? (args as Record<string, unknown>)[key] : undefined
}

export function classifyTool(tool: string, args: unknown): ToolClass {
  if (tool === 'str_replace_editor' && getArgument(args, 'command') === 'view') return FILE_READ_TOOL
  if (tool === 'working_directory' && getArgument(args, 'cd') === undefined) return READ_TOOL
  return TOOL_CLASSES.get(tool) ?? UNKNOWN_EFFECT_TOOL
}
