// Lets each npm script work in a fresh clone:
//   node scripts/toolchain.js [--build] [--host] [--e2e] [command ... [--then command ...]]
// It installs the pinned pnpm and the dependencies, then runs the commands with those on PATH.
//   --build  builds the plugins.
//   --host   installs DSH 0.1, which needs only Node.
//   --e2e    checks the system programs of the end-to-end tests, and installs both DSH versions and Node 24.
// This file is JavaScript without static local imports, so that an older Node reaches the version check.
import { delimiter, join } from 'node:path'

const PNPM = 'pnpm@12.31.0'
const MIN_NODE_MAJOR = 26

if (Number.parseInt(process.versions.node, 10) < MIN_NODE_MAJOR) {
  console.error(
    `This repository requires Node ${MIN_NODE_MAJOR} or later; found ${process.versions.node}. Install it from https://nodejs.org.`,
  )
  process.exit(1)
}
const { REPOSITORY, runCommand } = await import('./run-command.ts')
const { installCondaPrograms, installDshExecutable, requireSystemPrograms } = await import('./e2e-dependencies.ts')

const args = process.argv.slice(2)
const commandIndex = args.findIndex((arg) => !arg.startsWith('--'))
const flags = args.splice(0, commandIndex < 0 ? args.length : commandIndex)
const isE2e = flags.includes('--e2e')

if (isE2e) requireSystemPrograms()

// DSH spawns pnpm by name, so the directory in which npx caches it must be on PATH.
const npxPath = runCommand(
  ['npx', '--yes', '--loglevel=error', `--package=${PNPM}`, '--', 'node', '-p', 'process.env.PATH'],
  { stdout: 'pipe' },
).trim()
process.env.PATH = [join(REPOSITORY, 'node_modules', '.bin'), npxPath].join(delimiter)

const install = ['pnpm', 'install', '--frozen-lockfile', '--ignore-scripts', '--loglevel=error']
runCommand(install)
if (isE2e || flags.includes('--host')) runCommand(install, { cwd: join(REPOSITORY, 'e2e', 'host') })
if (isE2e) {
  installDshExecutable()
  installCondaPrograms()
}
if (flags.includes('--build')) runCommand(['pnpm', '--recursive', '--loglevel=error', 'run', 'prepare'])

while (args.length > 0) {
  const end = args.indexOf('--then')
  runCommand(args.splice(0, end < 0 ? args.length : end), { stdout: 'inherit' })
  args.shift()
}
