import { type GateContext, parseDuration, type TimeZone } from '@dsh-bridle/core/gates'
import type { CommandReply } from '@dsh-bridle/core/host'
import { maskSecrets } from '@dsh-bridle/core/storage'
import { DAY } from '@dsh-bridle/core/utils'
import { formatDeliveryResult } from './delivery.ts'
import type { Scheduler } from './scheduler.ts'
import type { AlertStatus, ManualWakeResult } from './status-types.ts'
import { createStatus } from './status.ts'
import type { SelfwakeStrings } from './strings/index.ts'

const MAX_PAUSE_MS = 365 * DAY

type AlertStatusReader = (context: GateContext) => Promise<AlertStatus>

/** Sends a wake, and resolves to its outcome and cause once it has finished. */
export async function runManualWake(
  scheduler: Scheduler,
  strings: SelfwakeStrings,
  conversationId?: string,
): Promise<ManualWakeResult> {
  const attempt = await scheduler.sendManualWake(conversationId)
  if (attempt.kind === 'skip') {
    const { context } = await scheduler.getSnapshot()
    return { ok: false, text: maskSecrets(strings.formatNotSent(strings.formatSkipReason(attempt, context))) }
  }
  const result = await attempt.delivery
  return {
    ok: ['spoken', 'declined', 'notified'].includes(result.outcome),
    text: maskSecrets(formatDeliveryResult(result, strings)),
  }
}

async function formatStatusReport(
  scheduler: Scheduler,
  strings: SelfwakeStrings,
  readAlertStatus?: AlertStatusReader,
): Promise<string> {
  const snapshot = await scheduler.getSnapshot()
  const { summary, gates, next, notes, wakes } = createStatus(snapshot, strings)
  const { zone } = snapshot.context
  return [
    summary,
    ...gates.map(({ open, label, detail }) => `${open ? '✓' : '✗'} ${strings.formatLabelled(label, detail)}`),
    next.text,
    ...notes,
    ...wakes.slice(-1).map(({ at, text }) => strings.formatLastWake(zone.formatTime(at), text)),
    ...((await readAlertStatus?.(snapshot.context))?.notes ?? []),
  ].join('\n')
}

async function runPauseCommand(
  scheduler: Scheduler,
  strings: SelfwakeStrings,
  durationMs: number | null,
): Promise<CommandReply> {
  const cause = await scheduler.setPause(durationMs)
  if (cause !== undefined) return { kind: 'error', text: strings.formatNotStored(maskSecrets(cause)) }
  const snapshot = await scheduler.getSnapshot()
  const text =
    durationMs === null
      ? strings.joinSentences(strings.resumed, createStatus(snapshot, strings).next.text)
      : strings.formatSkipReason({ reason: 'paused' }, snapshot.context)
  return { kind: 'success', text }
}

/** Runs `/selfwake <input>`. `conversationId` is the target of `now`. */
export async function runCommand(
  scheduler: Scheduler,
  strings: SelfwakeStrings,
  input: string,
  conversationId?: string,
  readAlertStatus?: AlertStatusReader,
  runReportCommand?: (zone: TimeZone) => Promise<string>,
): Promise<CommandReply> {
  const subcommand = input.normalize('NFKC').toLowerCase()
  if (subcommand === '' || subcommand === 'status')
    return { kind: 'success', text: await formatStatusReport(scheduler, strings, readAlertStatus) }
  if (subcommand === 'report' && runReportCommand)
    return { kind: 'success', text: await runReportCommand((await scheduler.readGateContext()).zone) }
  if (subcommand === 'resume') return runPauseCommand(scheduler, strings, null)
  if (subcommand === 'now') {
    const { ok, text } = await runManualWake(scheduler, strings, conversationId)
    return { kind: ok ? 'success' : 'error', text }
  }
  if (!subcommand.startsWith('pause')) return { kind: 'error', text: strings.usage }
  const durationMs = parseDuration(subcommand.slice('pause'.length))
  if (durationMs === null || durationMs > MAX_PAUSE_MS) return { kind: 'error', text: strings.pauseUsage }
  return runPauseCommand(scheduler, strings, durationMs)
}
