import { defineClient } from '@dsh-bridle/core/client'
import en from '../../locale/en.json' with { type: 'json' }
import zh from '../../locale/zh.json' with { type: 'json' }
import type { EditGuardEndpoints } from '../endpoints.ts'
import { Panel } from './panel.tsx'

export default defineClient<EditGuardEndpoints>({
  id: 'block-placeholder-edits',
  commandName: 'placeholders',
  priority: 2,
  locales: { en, zh },
  Panel,
  // DSH's approval prompt collapses the line breaks between the files of a reason.
  pageStyle: '[data-approval-scroll] > :first-child { white-space: pre-line }',
})
