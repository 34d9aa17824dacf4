// The parts of DSH that the plugins use, as they are on both 0.1 and 0.2. They are declared here because one build
// serves both versions, and a dependency on DSH's packages would bind it to one.

export interface ContentBlock {
  type: string
  text?: string
}

export interface MessageSource {
  kind: string
  plugin?: string
  form?: string
  summary?: string
  /** Present on prompts sent through the web API. */
  rpcId?: string
  clientTimeZone?: string
  /** Present on messages between a parent and its subagent. */
  senderSessionId?: string
}

export interface Message {
  id: string
  role: string
  content: ContentBlock[]
  source: MessageSource
}

export interface ModelRoute {
  provider: string
  model: string
}

export interface Session {
  readonly id: string
  readonly header: {
    readonly version: number
    /** Milliseconds since the epoch. */
    readonly createdAt: number
    readonly cwd?: string
    readonly origin?: 'subagent'
    readonly parentSession?: string
  }
  requestContext(): ModelRoute | undefined
}

export interface SessionEvent {
  type: string
  /** Milliseconds since the epoch. */
  time: number
  data: unknown
}

export interface Agent {
  readonly id: string
  readonly session: Session
  readonly status: 'idle' | 'running'
  readonly ctx: Context
  cancel(cause: { kind: 'hook'; reason: string }, options: { keepInbox: true }): void
  followup(message: Message): void
  steer(message: Message): void
  inject(message: Message): void
  whenIdle(): Promise<void>
  /** Throws synchronously when the agent is busy. */
  runMaintenance<T>(task: (signal: AbortSignal) => Promise<T>): Promise<T>
}

export interface ToolCall {
  readonly token: unknown
  readonly callId: string
  readonly rootCallId: string
  readonly name: string
  /** A string when the model's JSON was malformed. */
  readonly arguments: unknown
  /** Absent when the tool is called through the API. */
  readonly agent?: Agent
  /** Set on a call made inside `run_code`. */
  readonly parent?: unknown
  readonly signal: AbortSignal
}

export interface ToolResult {
  isError: boolean
  content: ContentBlock[]
  value?: unknown
  error?: { message: string; info?: { name: string; code: string } }
}

export type PreToolDecision =
  | { kind: 'allow' }
  | { kind: 'deny'; reason: string }
  /** DSH 0.2 logs `reason`, and its prompt shows `displayReason` in the page's language. */
  | { kind: 'ask'; reason?: string; displayReason?: { en: string; zh?: string } }

export type PostToolDecision =
  | { kind: 'accept'; content?: ContentBlock[]; additionalContexts?: Message[] }
  | { kind: 'block'; feedback: ContentBlock[]; additionalContexts?: Message[] }

export interface AgentStep {
  agent: Agent
  turn: number
  step: number
  signal: AbortSignal
}

export type PreStepDecision = { kind: 'enter'; messages: Message[] } | { kind: 'reject' }

export interface ModelRequest extends ModelRoute {
  sessionId?: string
  /** Set on side requests, such as for a title or a compaction. */
  purpose?: string
  /** 0.1 only; 0.2 sends the system prompt in `messages`. */
  system?: string
  tools?: readonly object[]
  messages: readonly Message[]
}

/** The counts are disjoint: `inputTokens` excludes cached input. */
export interface TokenUsage {
  inputTokens: number
  outputTokens: number
  cacheReadTokens?: number
  cacheWriteTokens?: number
}

export type StreamChunk =
  | { type: 'block-start'; index: number; blockType: string }
  | { type: 'text-delta' | 'reasoning-delta'; index: number; text: string }
  | { type: 'tool-call-delta'; index: number; id: string; name?: string; argumentsDelta: string }
  | { type: 'block-end'; index: number; block: ContentBlock }
  | { type: 'usage'; usage: TokenUsage }
  | { type: 'finish'; reason: { kind: string; failure?: { code: string; message: string } } }

/** Events whose listeners wrap one another: each gets the arguments and `next`, and returns the result. */
export interface Hooks {
  'agent/pre-step': { args: [step: AgentStep & { messages: Message[] }]; result: PreStepDecision }
  'agent/request-error': {
    args: [error: { agent: Agent; failure: { code: string; message: string } }]
    result: { kind: 'retry' } | undefined
  }
  'agent/request': { args: [step: AgentStep]; result: ModelRoute }
  'tools/pre-execute': { args: [call: ToolCall]; result: PreToolDecision }
  'approval/request': { args: [request: { agent: Agent; callId?: string }]; result: string }
  /** 0.2 only. Settles when the user has answered; the listener that shows the question does not call `next`. */
  'user-questions/request': { args: [request: { agent?: Agent }]; result: { answers: unknown[] } }
  /** Wraps the tool itself, so it runs only for a call that every guard and the user allowed. */
  'tools/execute': { args: [call: ToolCall]; result: ToolResult }
  'tools/post-execute': { args: [call: ToolCall, result: ToolResult]; result: PostToolDecision }
}

/** Events that are only observed. */
export interface Events {
  'agent/created': [{ agent: Agent }]
  'agent/disposed': [{ agent: Agent }]
  'agent/status': [{ agent: Agent; status: Agent['status'] }]
  'agent/inbox/inserted': [{ agent: Agent; message: Message }]
  'agent/inbox/claimed': [{ agent: Agent; message: Message; turn: number }]
  'agent/turn-stopping': [{ agent: Agent; turn: number }]
  /** DSH awaits a returned promise: at each checkpoint, and before a headless run prints its result. */
  'session/flush': [session: Session]
  /** A tool was registered, removed or restricted, in any scope. */
  'tools/change': []
  'tools/result': [call: ToolCall, result: ToolResult]
}

export interface Context {
  on(event: string, listener: (...args: never[]) => unknown, options?: { prepend?: boolean }): () => void
  /** A service, or `undefined` where this profile or version has none. The caller declares its shape. */
  get<Service>(name: string): Service | undefined
  /** Runs `callback` whenever all `services` are available; its registrations are disposed when one is removed. */
  inject(services: string[], callback: (ctx: Context) => void): unknown
  /** Runs `start` now and the function that it returns when the plugin is unloaded. */
  effect(start: () => () => unknown): unknown
}
