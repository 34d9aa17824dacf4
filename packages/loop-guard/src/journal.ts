import type { Journal } from '@dsh-bridle/core/storage'
import { type Intervention, parseInterventions } from './interventions.ts'
import { id } from './settings.ts'

/** The latest `limit` interventions, newest first: of `conversation` and its subagents, or else of all conversations. */
export async function readInterventions(
  host: { journal: Journal },
  limit: number,
  conversation?: string,
): Promise<Intervention[]> {
  const kinds = ['reminder', 'denial', 'cut', 'termination']
  return parseInterventions(await host.journal.readEntries({ plugin: id, kinds, conversation, limit }))
}
