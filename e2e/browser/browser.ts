import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** Disables Chromium's background network requests. */
const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
]

export function launchBrowser(): Promise<Browser> {
  const candidatePaths = EXECUTABLE_NAMES.flatMap((name) =>
    (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name)),
  )
  const executablePath = process.env.CHROMIUM || candidatePaths.find(existsSync)
  if (!executablePath) throw new Error('No Chromium on PATH. Install it, or set CHROMIUM to the browser executable.')
  return chromium.launch({ executablePath, args: ['--disable-gpu', ...OFFLINE_FLAGS] })
}
