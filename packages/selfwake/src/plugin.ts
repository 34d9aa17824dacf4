import { definePlugin, type Host, isUnattended, onStartupComplete } from '@dsh-bridle/core/host'
import { SECOND } from '@dsh-bridle/core/utils'
import { trackUserActivity } from './activity.ts'
import { AlertService } from './alerts/index.ts'
import { registerChatRows } from './chat.ts'
import { runCommand, runManualWake } from './command.ts'
import { DshEnvironment } from './dsh-environment.ts'
import { ENDPOINTS } from './endpoints.ts'
import { createReportHandlers } from './report/index.ts'
import { Scheduler } from './scheduler.ts'
import { id, type Settings, schema, invalidSettingsEffect } from './settings.ts'
import { createStatus } from './status.ts'
import { trackPendingRequests } from './pending-requests.ts'

function createInstance(host: Host<Settings>) {
  const environment = new DshEnvironment(host, () => alerts.listAlerts())
  const scheduler = new Scheduler(environment)
  const alerts: AlertService = new AlertService(environment, () => scheduler.readGateContext())
  return { environment, scheduler, alerts }
}

let instance: ReturnType<typeof createInstance> | undefined

function attachHost(host: Host<Settings>) {
  instance ??= createInstance(host)
  instance.environment.host = host
  return instance
}

/** Runs a tick immediately, `tickSeconds` after each tick finishes, and on each settings change. */
function startTickLoop(host: Host<Settings>, scheduler: Scheduler): void {
  const runTick = host.catchErrors('tick', () => scheduler.runTick())
  let cancelTimer: (() => void) | undefined
  const runIteration = async () => {
    cancelTimer?.()
    await runTick()
    cancelTimer?.()
    cancelTimer = host.setTimer(host.settings.tickSeconds * SECOND, runIteration)
  }
  host.onSettingsChange(runIteration)
  void runIteration()
}

export default definePlugin({
  id,
  schema,
  invalidSettingsEffect,
  setup(host) {
    const { environment, scheduler, alerts } = attachHost(host)
    trackUserActivity(host, scheduler)
    trackPendingRequests(host)
    alerts.attachHost(host)
    const report = createReportHandlers(host, alerts.processIdentity)
    registerChatRows(host)
    host.registerCommand({
      name: id,
      description: { en: 'Show, test or pause proactive wakes', zh: '查看、测试或暂停主动唤醒' },
      hint: '[report | now | pause 2h | resume]',
      run: (agent, input) =>
        runCommand(scheduler, environment.strings, input, agent.session.id, alerts.readStatus, report.runReportCommand),
    })
    host.registerEndpoints(ENDPOINTS, {
      ...report.endpoints,
      async status() {
        const snapshot = await scheduler.getSnapshot()
        return { ...createStatus(snapshot, environment.strings), alerts: await alerts.readStatus(snapshot.context) }
      },
      test: () => runManualWake(scheduler, environment.strings),
    })
    onStartupComplete(host, () => isUnattended(host) || startTickLoop(host, scheduler))
  },
})
