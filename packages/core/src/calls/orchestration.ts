// The tools that start subagents from a script.
import { classifyTool } from './tools.ts'

const FAN_OUT_CALL = /\b(?:parallel|pipeline|Promise\.all\w*)\s*\(/
const UNBOUNDED_LOOP = /\bwhile\s*\(|\bfor\s*\(\s*;/

export function isOrchestrationTool(name: string): boolean {
  return classifyTool(name, undefined).role === 'orchestration'
}

/** Whether a workflow's `script` starts a fixed set of children together. DSH may still run them one at a time. */
export function isFanOutScript(script: string): boolean {
  return FAN_OUT_CALL.test(script) && !UNBOUNDED_LOOP.test(script)
}
