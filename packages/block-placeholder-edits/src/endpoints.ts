import { BACKUP_ENDPOINTS, defineEndpoint } from '@dsh-bridle/core/host'
import type { EditGuardStatus } from './status.ts'

export const ENDPOINTS = {
  status: defineEndpoint().returns<EditGuardStatus>(),
  ...BACKUP_ENDPOINTS,
}

export type EditGuardEndpoints = typeof ENDPOINTS
