import { type RecordedCall, replayTurn } from '@dsh-bridle/core/loops'
import { schema } from '../packages/loop-guard/src/settings.ts'

/** Runs the `calls` of one recorded turn through loop-guard's rules with default settings. */
export async function replayLoop({ id, calls }: { id: string; calls: RecordedCall[] }) {
  const { stop, reminders } = await replayTurn(calls, schema.defaults)
  return { id, stop, warned: reminders.length > 0 }
}
