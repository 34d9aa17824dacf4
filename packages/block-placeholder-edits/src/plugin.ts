import { definePlugin, getDshHome, trackTasks } from '@dsh-bridle/core/host'
import { registerBackupInterface } from './backups/register.ts'
import { BackupStore } from './backups/store.ts'
import { registerChatRows } from './chat.ts'
import { EditGuard } from './guard.ts'
import { id, schema } from './settings.ts'
import { recoverInterruptedCalls } from './tracking/recovery-log.ts'

export default definePlugin({
  id,
  schema,
  setup(host) {
    const backupStore = new BackupStore(getDshHome(), () => host.settings)
    const guard = new EditGuard(host, backupStore)

    trackTasks(host)
    void host.catchErrors('recovery', recoverInterruptedCalls)(backupStore)
    host.registerHook('agent/pre-step', async ({ agent }, next) => {
      guard.onStepStart(agent)
      const decision = await next()
      if (decision.kind !== 'enter') return decision
      const notices = await guard.checkBackgroundWork(agent)
      return notices.length > 0 ? { ...decision, messages: [...decision.messages, ...notices] } : decision
    })
    host.on('agent/turn-stopping', () => backupStore.flush())
    host.onUnload(() =>
      Promise.all(host.listAgents().map((agent) => guard.checkBackgroundWork(agent))).finally(() =>
        backupStore.flush(),
      ),
    )
    // `next` runs first, so that loop-guard sees each repeat of a denied call regardless of the plugins' load order.
    host.registerHook('tools/pre-execute', async (call, next) => guard.onPreExecute(call, await next()))
    host.registerHook(
      'approval/request',
      async ({ agent, callId }, next) => {
        const outcome = await next()
        guard.onApprovalOutcome(agent, callId, outcome)
        return outcome
      },
      { prepend: true },
    )
    host.registerHook('tools/execute', (call, next) => guard.onExecute(call, next))
    host.registerHook('tools/post-execute', async (call, result, next) =>
      guard.onPostExecute(call, result, await next()),
    )

    registerChatRows(host)
    registerBackupInterface(host, backupStore)
  },
})
