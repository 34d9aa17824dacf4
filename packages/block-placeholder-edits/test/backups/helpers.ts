import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Journal } from '@dsh-bridle/core/storage'
import { createTempDirectory } from '../../../core/test/storage/helpers.ts'
import { BackupService } from '../../src/backups/service.ts'
import { BackupStore } from '../../src/backups/store.ts'
import { runSlashCommand } from '../../src/command.ts'
import { id, schema } from '../../src/settings.ts'
import { STATUS_STRINGS } from '../../src/status-strings.ts'

export const START_TIME = Date.UTC(2027, 0, 1)

export const createLines = (count, prefix = 'line') =>
  Array.from({ length: count }, (_, index) => `${prefix} ${index}\n`).join('')

/** A DSH home and a workspace in a temporary directory. Each `createStore` call stands for a new process. */
export function createFixture(settings = {}) {
  const root = realpathSync(createTempDirectory())
  const [home, workspace] = [join(root, 'home'), join(root, 'workspace')]
  mkdirSync(workspace)
  const clock = { now: START_TIME }
  const createStore = () =>
    new BackupStore(
      home,
      () => ({ ...schema.defaults, ...settings }),
      () => clock.now,
    )
  const store = createStore()
  const journal = new Journal(home)
  const getPath = (name) => join(workspace, name)
  return {
    root,
    home,
    workspace,
    clock,
    store,
    journal,
    createStore,
    getPath,
    readText: (name) => readFileSync(getPath(name), 'utf8'),
    writeFile(name, content) {
      mkdirSync(dirname(getPath(name)), { recursive: true })
      writeFileSync(getPath(name), content)
    },
    saveText: (name, text, metadata = {}) =>
      store.saveBackup({ source: getPath(name), bytes: Buffer.from(text), reason: 'loss', workspace, ...metadata }),
    listObjectNames: () => readdirSync(join(store.directory, 'objects')),
    listIds: async () => (await store.listBackups()).map((backup) => backup.id),
    runCommand: (input, context = {}) =>
      runSlashCommand(input, {
        service: new BackupService({
          store: createStore(),
          recordEntry: (entry) => journal.append({ ...entry, plugin: id }),
          ...context,
        }),
        journal,
        workspace,
        baseDirectory: workspace,
        strings: STATUS_STRINGS.en,
        timeZone: 'UTC',
        formatCommand: (name, argument = '') => `<${name} ${argument}>`,
        ...context,
      }),
  }
}
