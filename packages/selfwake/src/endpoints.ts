import { defineEndpoint } from '@dsh-bridle/core/host'
import * as z from 'zod/mini'
import type { Report, UnreadSummary } from './report/types.ts'
import type { ManualWakeResult, SelfwakeStatus } from './status-types.ts'

const reportRequestSchema = z.object({ pageLanguage: z.optional(z.enum(['en', 'zh'])) })

export const ENDPOINTS = {
  report: defineEndpoint(reportRequestSchema).returns<Report>(),
  /** Excludes the conversations that a focused page displays. */
  unread: defineEndpoint(reportRequestSchema).returns<UnreadSummary>(),
  /** `viewedAt` is the `now` of the report that the user has seen. */
  markRead: defineEndpoint(z.object({ viewedAt: z.number() })).returns<void>(),
  status: defineEndpoint().returns<SelfwakeStatus>(),
  test: defineEndpoint().returns<ManualWakeResult>(),
}

export type SelfwakeEndpoints = typeof ENDPOINTS
