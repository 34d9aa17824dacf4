import type { NodeDefinition, NodeLocation } from './dsh.ts'

/** After DSH's notice of the token limit (0.05), and before its turn tail (0.1). */
const ROW_SEQ_OFFSET = 0.07

/** Defines one node per matched event. `getAnchorSeq` returns its sort position, or `undefined` for no node. */
function defineNode(
  kind: string,
  match: NodeDefinition['match'],
  getAnchorSeq: (location: NodeLocation, seq: number) => number | undefined,
): NodeDefinition {
  return {
    kind,
    target: 'chat',
    match,
    start: () => ({}),
    update: () => ({}),
    buildViewNode({ key, id, start }) {
      const anchorSeq = start && getAnchorSeq(start.location, start.event.seq)
      if (!start || anchorSeq === undefined) return null
      return { key, kind, id, target: 'chat', anchorSeq, location: start.location, visibility: 'visible', data: {} }
    },
  }
}

/**
 * An empty node for each run of `commandName` outside a turn. DSH stays on the New Session page, which shows no reply,
 * until the chat has a node other than a generic command. `/compact` and `/goal` have their own node kinds too.
 */
export function defineCommandNode(kind: string, commandName: string): NodeDefinition {
  return defineNode(
    kind,
    ({ type, data }) =>
      type === 'command/run' && data.name === commandName ? { id: String(data.commandId), role: 'start' } : null,
    (location, seq) => (location.turn ? undefined : seq - ROW_SEQ_OFFSET),
  )
}

/** A node at the end of each turn, for DSH 0.1. It precedes a tail that can branch, which must be the last node. */
export function defineTurnNode(kind: string): NodeDefinition {
  return defineNode(
    kind,
    ({ type, data }) => (type === 'turn/end' ? { id: String(data.turn), role: 'start' } : null),
    (location, seq) => {
      const tail = location.turn?.data.get('turn-tail')
      return (tail?.closing && !tail.branchUnavailable ? tail.closing.finalNode.seq : seq) + ROW_SEQ_OFFSET
    },
  )
}
