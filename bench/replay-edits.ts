import { checkCallInMemory } from '../packages/block-placeholder-edits/src/dry-run.ts'
import { isNonOverridable } from '../packages/block-placeholder-edits/src/violations.ts'

/** For `edit`, `before` is both the old string and the file's content; for `bash`, `after` is the command. */
export interface EditCase {
  id: string
  tool: string
  path: string
  before: string | null
  after: string
}

function createToolArguments({ id, tool, path, before, after }: EditCase): object {
  if (tool === 'write') return { file_path: path, content: after }
  if (tool === 'edit') return { file_path: path, old_string: before, new_string: after }
  if (tool === 'bash' || tool === 'pwsh') return { command: after, description: 'Replay' }
  throw new Error(`${id}: the tool must be write, edit, bash or pwsh, not ${JSON.stringify(tool)}`)
}

/** Runs `editCase` through the edit guard with default settings. */
export async function replayEdit(editCase: EditCase) {
  const files = typeof editCase.before === 'string' ? { [editCase.path]: editCase.before } : {}
  const { report, notices = [] } = await checkCallInMemory(editCase.tool, createToolArguments(editCase), files)
  const denials = report?.violations ?? []
  return {
    id: editCase.id,
    rule: denials[0]?.verdict.rule ?? null,
    final: denials.some(isNonOverridable),
    warned: denials.length === 0 && notices.length > 0,
    ruleId: (denials[0] ?? notices[0])?.verdict.ruleId ?? null,
  }
}
