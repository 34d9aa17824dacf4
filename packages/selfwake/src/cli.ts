import type { GateContext } from '@dsh-bridle/core/gates'
import { type CliCommand, type CliContext, type CliResult, runCommandLine } from '@dsh-bridle/core/host/cli'
import { readAlertStatus } from './alerts/status.ts'
import { runCommand } from './command.ts'
import { isProcessRunning } from './processes.ts'
import { formatReport } from './report/format.ts'
import { readReport } from './report/service.ts'
import { Scheduler } from './scheduler.ts'
import { selftest } from './selftest.ts'
import type { Settings } from './settings.ts'
import { createShellAlertSource, createShellEnvironment } from './shell-environment.ts'
import { createStatus } from './status.ts'

/** Runs `/selfwake <input>`. The result's `data` is the status afterward. */
async function runSlashCommand(context: CliContext<Settings>, input: string): Promise<CliResult> {
  const environment = createShellEnvironment(context)
  const { strings } = environment
  const scheduler = new Scheduler(environment)
  await scheduler.backdateIdleTime()
  const alertEnvironment = { ...createShellAlertSource(context), strings }
  const readAlerts = (gateContext: GateContext) => readAlertStatus(alertEnvironment, gateContext)
  const { kind, text } = await runCommand(scheduler, strings, input, undefined, readAlerts)
  const snapshot = await scheduler.getSnapshot()
  const { pausedUntil } = snapshot.context.state
  const shellText = text.replace(/\/selfwake (?=pause|resume)/g, '--')
  return {
    kind,
    text: input === 'status' ? `${shellText}\n${strings.shellNote}` : shellText,
    data: { ...createStatus(snapshot, strings), pausedUntil, alerts: await readAlerts(snapshot.context) },
  }
}

/** Marks nothing as read, since a script may be the reader. */
async function runReportCommand(context: CliContext<Settings>): Promise<CliResult> {
  const identity = { pid: process.pid, processId: '', isProcessRunning }
  const report = await readReport(context.journal, identity, context.language)
  const { zone } = await new Scheduler(createShellEnvironment(context)).readGateContext()
  return { kind: 'success', text: formatReport(report, zone), data: report }
}

const commands: Record<string, CliCommand<Settings>> = {
  status: {
    description: {
      en: 'Show the gates, the next wake and unsent alerts',
      zh: '查看各项条件、下次唤醒和尚未发出的提醒',
    },
    run: (context) => runSlashCommand(context, 'status'),
  },
  report: {
    description: { en: 'Show what happened while you were away', zh: '查看你不在的时候发生了什么' },
    run: runReportCommand,
  },
  pause: {
    description: { en: 'Hold wakes and alerts, such as for 30m, 2h or 3d', zh: '暂停唤醒和提醒，如 30m、2h、3d' },
    hint: 'DURATION',
    run: (context) => runSlashCommand(context, `pause ${context.argument}`),
  },
  resume: {
    description: { en: 'End the pause', zh: '结束暂停' },
    run: (context) => runSlashCommand(context, 'resume'),
  },
}

export default (args: string[]) => runCommandLine(selftest, commands, args)
