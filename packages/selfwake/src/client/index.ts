import { defineClient } from '@dsh-bridle/core/client'
import en from '../../locale/en.json' with { type: 'json' }
import zh from '../../locale/zh.json' with { type: 'json' }
import type { SelfwakeEndpoints } from '../endpoints.ts'
import { Panel } from './panel.tsx'
import { reportSlot } from './report/trigger.tsx'

export default defineClient<SelfwakeEndpoints>({
  id: 'selfwake',
  commandName: 'selfwake',
  priority: 3,
  locales: { en, zh },
  Panel,
  reportsPresence: true,
  slots: [reportSlot],
})
