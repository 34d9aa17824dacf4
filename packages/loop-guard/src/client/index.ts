import { defineClient } from '@dsh-bridle/core/client'
import en from '../../locale/en.json' with { type: 'json' }
import zh from '../../locale/zh.json' with { type: 'json' }
import type { LoopGuardEndpoints } from '../endpoints.ts'
import { Panel } from './panel.tsx'

export default defineClient<LoopGuardEndpoints>({
  id: 'loop-guard',
  commandName: 'loop-guard',
  priority: 1,
  locales: { en, zh },
  Panel,
})
