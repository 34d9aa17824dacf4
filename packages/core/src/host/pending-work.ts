// What a turn that ends in an error leaves waiting.
import type { Agent, Context, Message } from './dsh.ts'
import { isPrompt } from './tasks.ts'

/** The number of prompts that wait for a later turn of `agent`. */
export function countQueuedPrompts(agent: Agent): number {
  return (agent as Agent & { inbox: { nextTurn: readonly Message[] } }).inbox.nextTurn.filter(isPrompt).length
}

/** Whether the conversation of top-level `agent` has a goal that is neither paused, blocked nor complete. */
export function hasActiveGoal(host: { ctx: Context }, agent: Agent): boolean {
  return host.ctx.get<{ get(agent: Agent): { phase: string } | undefined }>('goals')?.get(agent)?.phase === 'active'
}
