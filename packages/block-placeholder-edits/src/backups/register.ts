import { type BackupResponse, createWorkspace, getEntryScope, type Host, type ToolCall } from '@dsh-bridle/core/host'
import type { Language } from '@dsh-bridle/core/settings'
import { getErrorCode } from '@dsh-bridle/core/utils'
import { readStatus, runSlashCommand } from '../command.ts'
import { ENDPOINTS } from '../endpoints.ts'
import { type EditGuardSettings, id } from '../settings.ts'
import type { CommandName } from '../status-format.ts'
import { STATUS_STRINGS, type StatusStrings } from '../status-strings.ts'
import { createDiffResponse, formatRestoreResult } from './replies.ts'
import { takeRestoreNotice } from './restore-notices.ts'
import { createPathFormatter } from './selection.ts'
import { BackupService } from './service.ts'
import { type BackupStore, PRUNE_INTERVAL_MS } from './store.ts'
import type { Backup } from './types.ts'

type EditGuardHost = Host<EditGuardSettings>

const formatCommand = (name: CommandName, argument?: string | number) =>
  name === 'list' && argument === undefined ? '/placeholders' : `/placeholders ${name} ${argument}`

function createService(host: EditGuardHost, store: BackupStore): BackupService {
  return new BackupService({
    store,
    recordEntry: (entry) => host.journal.append({ ...entry, plugin: id }),
    findRemoteWorkspace(root) {
      const agent = host.listAgents().find((candidate) => getEntryScope(host, candidate).workspace === root)
      return (
        agent && {
          agent,
          workspace: createWorkspace(host, { agent, signal: new AbortController().signal } as ToolCall),
        }
      )
    },
  })
}

function registerEndpoints(host: EditGuardHost, service: BackupService): void {
  const createHandler =
    (respond: (backup: Backup, strings: StatusStrings) => Promise<BackupResponse>) =>
    async ({ backupId, language = host.language }: { backupId: number; language?: Language | undefined }) => {
      const strings = STATUS_STRINGS[language]
      const backup = (await service.store.listBackups()).find((candidate) => candidate.id === backupId)
      return backup ? respond(backup, strings) : { isError: true, message: strings.notFound(`#${backupId}`) }
    }
  host.registerEndpoints(ENDPOINTS, {
    status: () => readStatus({ service, journal: host.journal, workspace: undefined }),
    diff: createHandler((backup, strings) => createDiffResponse(service, backup, backup.workspace, strings)),
    restore: createHandler(async (backup, strings) => {
      const results = await service.restoreBackups([backup], backup.workspace)
      const path = (await createPathFormatter(backup.workspace))(backup.source)
      return {
        isError: results.some(({ outcome }) => outcome === 'failed'),
        message: results.map((result) => formatRestoreResult(result, path, strings)).join('\n'),
        undoBackupId: results[0]?.undoBackupId,
      }
    }),
  })
}

/** Expires backups while no save does. A file system error is left for the next save to report. */
function schedulePrune(host: EditGuardHost, store: BackupStore): void {
  host.setTimer(PRUNE_INTERVAL_MS, async () => {
    schedulePrune(host, store)
    await store.pruneBackups().catch((error: unknown) => {
      if (getErrorCode(error) === undefined) throw error
    })
  })
}

/** Registers `/placeholders`, the settings card's endpoints, the notice of a restore and the expiry of backups. */
export function registerBackupInterface(host: EditGuardHost, store: BackupStore): void {
  const service = createService(host, store)
  registerEndpoints(host, service)
  schedulePrune(host, store)

  host.registerHook('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const text = await takeRestoreNotice(host, store, agent)
    return text ? { ...decision, messages: [...decision.messages, host.createNotice(agent, text)] } : decision
  })

  host.registerCommand({
    name: 'placeholders',
    description: { en: STATUS_STRINGS.en.command, zh: STATUS_STRINGS.zh.command },
    hint: '[list|diff|restore|purge N|PATH]',
    async run(agent, input) {
      const { workspace } = getEntryScope(host, agent)
      const { kind, text } = await runSlashCommand(input, {
        service,
        journal: host.journal,
        workspace,
        baseDirectory: workspace ?? process.cwd(),
        strings: STATUS_STRINGS[host.language],
        timeZone: host.pages.timeZone,
        formatCommand,
      })
      return { kind, text }
    },
  })
}
