// What the end-to-end tests need besides npm packages.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { canRunCommand, REPOSITORY, runCommand } from './run-command.ts'

const DSH_WHEEL_VERSION = '0.2.1rc2'
const TOOLCHAIN_DIRECTORY = join(REPOSITORY, '.toolchain')
const DSH_VENV = join(TOOLCHAIN_DIRECTORY, `dsh-${DSH_WHEEL_VERSION}`)

const CONDA_PROGRAMS = [
  { name: 'Node 24', variable: 'NODE_24', directory: 'node-24', program: 'node', spec: 'nodejs=24' },
  { name: 'PowerShell', variable: 'PWSH', directory: 'powershell', program: 'pwsh', spec: 'powershell=7' },
]

interface SystemProgram {
  name: string
  debianPackage: string
  isAvailable(): boolean
}

const isOnPath = (name: string) => canRunCommand(name, '--version')

const SYSTEM_PROGRAMS: SystemProgram[] = [
  ...['bash', 'git', 'make', 'perl', 'rsync'].map((name) => ({
    name,
    debianPackage: name,
    isAvailable: () => isOnPath(name),
  })),
  {
    name: 'python3 (3.10 or later) with venv, which installs DSH 0.2',
    debianPackage: 'python3-venv',
    isAvailable: () =>
      canRunCommand('python3', '-c', 'import sys, venv, ensurepip; assert sys.version_info >= (3, 10)'),
  },
  {
    name: "bwrap, DSH 0.2's sandbox on Linux",
    debianPackage: 'bubblewrap',
    isAvailable: () => process.platform !== 'linux' || isOnPath('bwrap'),
  },
  {
    name: 'chromium (or set CHROMIUM to the browser executable)',
    debianPackage: 'chromium',
    isAvailable: () =>
      (process.env.CHROMIUM ? [process.env.CHROMIUM] : ['chromium', 'chromium-browser', 'google-chrome']).some(
        isOnPath,
      ),
  },
]

const findMissingPrograms = () => SYSTEM_PROGRAMS.filter((program) => !program.isAvailable())

const formatPackageList = (programs: SystemProgram[]) => programs.map((program) => program.debianPackage).join(' ')

/** Exits with status 1 if any system program is missing, and names all that are. */
export function requireSystemPrograms(): void {
  const missing = findMissingPrograms()
  if (missing.length === 0) return
  console.error(
    [
      'The end-to-end tests require system programs that are missing:',
      ...missing.map(({ name }) => `  - ${name}`),
      `On Debian: sudo apt-get install ${formatPackageList(missing)}`,
      '"npm run demo" requires only Node.',
    ].join('\n'),
  )
  process.exit(1)
}

/** Installs DSH 0.2 from its makers' PyPI wheel, because not all of its npm packages can be installed. */
export function installDshExecutable(): void {
  if (existsSync(join(DSH_VENV, 'bin', 'dsh'))) return
  // `run_code` starts the executable inside DSH's sandbox, which hides /tmp.
  const venv = DSH_VENV.startsWith('/tmp/') ? join(homedir(), '.cache', 'dsh-bridle', basename(DSH_VENV)) : DSH_VENV
  console.error(`Installing DSH ${DSH_WHEEL_VERSION} into ${venv}`)
  runCommand(['python3', '-m', 'venv', venv])
  const requirement = `deepseek-harness-runtime-bin==${DSH_WHEEL_VERSION}`
  runCommand([join(venv, 'bin', 'pip'), 'install', '--quiet', '--disable-pip-version-check', requirement])
  if (venv === DSH_VENV) return
  mkdirSync(dirname(DSH_VENV), { recursive: true })
  rmSync(DSH_VENV, { recursive: true, force: true })
  symlinkSync(venv, DSH_VENV)
}

/**
 * Sets the variable of each of `CONDA_PROGRAMS` to its executable, from conda-forge unless it is set already. Without
 * micromamba the tests that need the program are skipped, which is an error if `CI` is set.
 */
export function installCondaPrograms(): void {
  for (const { name, variable, directory, program, spec } of CONDA_PROGRAMS) {
    if (process.env[variable]) continue
    const prefix = join(TOOLCHAIN_DIRECTORY, directory)
    const executable = join(prefix, 'bin', program)
    if (!existsSync(executable)) {
      if (!isOnPath('micromamba')) {
        console.error(`The ${name} tests cannot run: install micromamba, or set ${variable} to that executable.`)
        if (process.env.CI) process.exit(1)
        continue
      }
      console.error(`Installing ${name} into ${prefix}`)
      const channel = ['--override-channels', '--channel', 'conda-forge']
      runCommand(['micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec])
    }
    process.env[variable] = executable
  }
}

// `.ci/run` installs the Debian packages that this prints.
if (import.meta.main) console.log(formatPackageList(findMissingPrograms()))
