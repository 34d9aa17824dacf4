// The parts of DSH's chat that the rows use. A node definition derives chat nodes from log events, in the page only.

interface LogEvent {
  type: string
  seq: number
  data: { turn?: number; name?: string; commandId?: string }
}

interface TurnTailData {
  /** Of `turn/end`. */
  seq: number
  /** The last assistant message with text. */
  closing: { finalNode: { seq: number } } | null
  /** Whether `closing` is absent, or other content follows it. */
  branchUnavailable: boolean
}

export interface NodeLocation {
  kind: string
  /** Absent outside a turn. */
  turn?: { turn: number; data: { get(key: 'turn-tail'): TurnTailData | undefined } }
}

export interface ChatNode {
  kind: string
  visibility: string
  location: NodeLocation
  data: {
    /** Of a `command` node. */
    name?: string | null
    args?: string | null
    outcome?: { kind: 'success' | 'error'; text?: string } | null
    /** Of a `turn-error` node. */
    message?: string
  }
}

export interface NodeDefinition {
  kind: string
  target: 'chat'
  match(event: LogEvent): { id: string; role: 'start' } | null
  start(): object
  update(): object
  buildViewNode(context: {
    key: string
    id: string
    start?: { event: LogEvent; location: NodeLocation }
  }): object | null
}

export interface NodeRegistry {
  register(definition: NodeDefinition): unknown
}

export interface ChatSnapshot {
  nodes: { get(key: string): ChatNode | undefined }
  locations: { getTurn(turn: number): readonly string[] }
}

export type SelectorHook<Snapshot> = <Value>(select: (snapshot: Snapshot) => Value) => Value
