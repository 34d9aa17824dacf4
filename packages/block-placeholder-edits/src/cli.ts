import { type CliCommand, runCommandLine } from '@dsh-bridle/core/host/cli'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import { BackupService } from './backups/service.ts'
import { BackupStore } from './backups/store.ts'
import { ARGUMENT_HINTS, runSubcommand } from './command.ts'
import { selftest } from './selftest.ts'
import { type EditGuardSettings, id } from './settings.ts'
import type { CommandName } from './status-format.ts'
import { STATUS_STRINGS } from './status-strings.ts'
import { recoverInterruptedCalls } from './tracking/recovery-log.ts'

const formatCommand = (name: CommandName, argument: string | number = '') =>
  `--${name === 'list' ? 'status' : name} ${argument}`.trim()

/** The shell has no conversation, so a command covers all workspaces, and a path is relative to the working directory. */
const createCommand = (name: CommandName): CliCommand<EditGuardSettings> => ({
  description: { en: STATUS_STRINGS.en.descriptions[name], zh: STATUS_STRINGS.zh.descriptions[name] },
  hint: ARGUMENT_HINTS[name],
  async run({ argument, home, journal, settings, language }) {
    const store = new BackupStore(home, () => settings)
    // An unwritable store must not prevent a listing; the recovery log then stays for a later attempt.
    await recoverInterruptedCalls(store).catch((error) => console.error(getErrorMessage(error)))
    const service = new BackupService({
      store,
      recordEntry: (entry) => journal.append({ ...entry, plugin: id }),
    })
    const scope = { workspace: undefined, baseDirectory: process.cwd() }
    return runSubcommand(name, argument, {
      service,
      journal,
      ...scope,
      strings: STATUS_STRINGS[language],
      formatCommand,
    })
  },
})

const commands = {
  status: createCommand('list'),
  diff: createCommand('diff'),
  restore: createCommand('restore'),
  purge: createCommand('purge'),
}

export default (args: string[]) => runCommandLine(selftest, commands, args)
