import type { Intervention } from './interventions.ts'

/** What the settings card shows. */
export interface LoopGuardStatus {
  /** Of all conversations, newest first. */
  interventions: Intervention[]
}
