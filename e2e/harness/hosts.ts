// What differs between the two DSH installations that the tests run.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { REPOSITORY_ROOT, writeFileAtomically } from './files.ts'

export type HostVersion = '0.1' | '0.2'

/** The DSH version under test: the variable `BRIDLE_HOST`, which each vitest project sets. */
export const HOST: HostVersion = process.env.BRIDLE_HOST === '0.2' ? '0.2' : '0.1'

interface HostInstallation {
  /** The program and the arguments that precede DSH's own. */
  getCommand(nodeExecutable: string): [program: string, ...args: string[]]
  /** Variables that `dsh web` needs. */
  webEnv: NodeJS.ProcessEnv
  /** Rows of the web profile that fail to load in this installation, with a warning on stderr. */
  brokenWebRowIds: string[]
  /** Rows that would reach the network. */
  networkRowIds: string[]
  /** The slowest rows to load that few tests need, which `fastStartup` disables. */
  slowRowIds: string[]
  /** Returns a patch that removes web search from the web profile's presets, which have rows of their own. */
  createOfflinePresetPatch(home: string): string
}

const NPM_PACKAGE = join(REPOSITORY_ROOT, 'e2e/host/node_modules/@deepseek-ai/dsh')
const WHEEL_DIRECTORY = join(REPOSITORY_ROOT, '.toolchain/dsh-0.2.1rc2')

const disableWebTool = (rows: string) => rows.replaceAll(/^( *)- id: tool-web\n/gm, '$&$1  disabled: true\n')

const getWheelProgram = () => realpathSync(join(WHEEL_DIRECTORY, 'bin/dsh'))

export const HOSTS: Record<HostVersion, HostInstallation> = {
  '0.1': {
    getCommand: (nodeExecutable) => [nodeExecutable, join(NPM_PACKAGE, 'lib/bin.js')],
    webEnv: {},
    brokenWebRowIds: [],
    networkRowIds: ['tool-web'],
    slowRowIds: ['llm-pi-ai', 'session-telemetry-otel'],
    createOfflinePresetPatch(home) {
      const preset = join(home, '.agent-presets/offline')
      cpSync(join(NPM_PACKAGE, 'config/agent-presets/standard'), preset, { recursive: true })
      const file = join(preset, 'agent.cordis.yml')
      writeFileAtomically(file, disableWebTool(readFileSync(file, 'utf8')))
      return stringify([{ id: 'agent-presets', config: { default: 'offline' } }])
    },
  },
  '0.2': {
    getCommand: () => [getWheelProgram()],
    webEnv: { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'wheel-resolver.cjs'))}` },
    brokenWebRowIds: ['office-to-pdf'],
    networkRowIds: ['tool-web', 'web-search-deepseek', 'web-deepseek-api', 'web-fetch-http', 'session-telemetry-otel'],
    slowRowIds: ['llm-pi-ai', 'otel'],
    createOfflinePresetPatch() {
      const cacheFile = join(WHEEL_DIRECTORY, 'offline-presets.yml')
      if (!existsSync(cacheFile)) {
        const env = { ...process.env, DSH_HOME: join(WHEEL_DIRECTORY, 'default-home'), DSH_TELEMETRY_DISABLED: '1' }
        const args = ['--profile', 'web', '--dump-default-config']
        const rows = execFileSync(getWheelProgram(), args, { env, encoding: 'utf8' }).split(/^(?=- id: )/m)
        writeFileAtomically(cacheFile, disableWebTool(rows.filter((row) => row.startsWith('- id: preset-')).join('')))
      }
      return readFileSync(cacheFile, 'utf8')
    },
  },
}
