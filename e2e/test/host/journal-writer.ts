// A DSH plugin that records one journal entry per `bash` call, and one without an agent on unload.
import { definePlugin } from '../../../packages/core/src/host/index.ts'
import { schema } from '../../../packages/loop-guard/src/settings.ts'

export default definePlugin({
  id: 'journal-writer',
  schema,
  setup(host) {
    host.on('tools/result', (call) => {
      if (call.name === 'bash') host.recordEntry(call.agent, { kind: 'call', rule: 'example', fields: call.arguments })
    })
    host.onUnload(() => host.recordEntry(undefined, { kind: 'unload', fields: {} }))
  },
})
