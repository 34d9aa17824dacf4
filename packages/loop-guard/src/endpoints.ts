import { defineEndpoint } from '@dsh-bridle/core/host'
import type { LoopGuardStatus } from './status.ts'

export const ENDPOINTS = {
  status: defineEndpoint().returns<LoopGuardStatus>(),
}

export type LoopGuardEndpoints = typeof ENDPOINTS
