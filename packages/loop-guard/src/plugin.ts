import {
  definePlugin,
  enforceTerminations,
  observeProviders,
  registerChatEndpoint,
  trackTasks,
} from '@dsh-bridle/core/host'
import { registerBudgetHooks } from './budgets.ts'
import { registerCallHooks } from './calls.ts'
import { createChatItems } from './chat.ts'
import { createCommand } from './command.ts'
import { trackCompactions } from './compactions.ts'
import { ENDPOINTS } from './endpoints.ts'
import { LoopGuard } from './guard.ts'
import { readInterventions } from './journal.ts'
import { id, schema } from './settings.ts'
import { registerStopHooks } from './stops.ts'
import { registerStreamHooks } from './stream.ts'
import { registerSubagentHooks } from './subagents.ts'
import { registerStepChecks, registerTurnHooks } from './turns.ts'

const MAX_CARD_ROW_COUNT = 200

export default definePlugin({
  id,
  schema,
  setup(host) {
    const guard = new LoopGuard(host)
    observeProviders(host)
    trackTasks(host)
    registerTurnHooks(guard)
    enforceTerminations(host, host)
    registerStepChecks(guard)
    registerStopHooks(guard)
    registerSubagentHooks(guard)
    registerCallHooks(guard)
    trackCompactions(host)
    registerStreamHooks(guard)
    registerBudgetHooks(guard)
    registerChatEndpoint(host, id, createChatItems)
    host.registerCommand(createCommand(guard))
    host.registerEndpoints(ENDPOINTS, {
      status: async () => ({ interventions: await readInterventions(host, MAX_CARD_ROW_COUNT) }),
    })
  },
})
