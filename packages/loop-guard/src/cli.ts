import { type CliCommand, runCommandLine } from '@dsh-bridle/core/host/cli'
import { readInterventions } from './journal.ts'
import { formatInterventions } from './report.ts'
import { selftest } from './selftest.ts'
import type { LoopGuardSettings } from './settings.ts'
import { strings } from './strings.ts'

const MAX_LISTED_COUNT = 30

/** The shell has no conversation, so the status covers all of them. */
const status: CliCommand<LoopGuardSettings> = {
  description: { en: strings.en.statusDescription, zh: strings.zh.statusDescription },
  async run({ journal, language }) {
    const interventions = await readInterventions({ journal }, MAX_LISTED_COUNT)
    const text = formatInterventions(strings[language].state.allConversations, interventions, language)
    return { kind: 'success', text, data: { interventions } }
  },
}

export default (args: string[]) => runCommandLine(selftest, { status }, args)
