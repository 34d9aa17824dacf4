// DSH imports this file for the plugin; `node index.js` runs its command line. It has to work before any build.
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'

const pluginId = 'loop-guard'
const isCommand = import.meta.main
const bundleUrl = new URL(isCommand ? 'dist/cli.js' : 'dist/plugin.js', import.meta.url)

// DSH cannot start if a plugin or its client fails to load, so an unbuilt plugin provides a no-op for each.
const noopClientSource = `window.__ModuleLoader__.load({id:'@dsh-bridle/${pluginId}',factory:()=>({apply(){}})})`
const writeNoopClient = () =>
  mkdir(new URL('.', bundleUrl), { recursive: true })
    .then(() => writeFile(new URL('client.js', bundleUrl), noopClientSource))
    .catch(console.error)
const noopPlugin = { name: pluginId, prepare: writeNoopClient, apply() {} }
const entry = existsSync(bundleUrl) ? (await import(bundleUrl.href)).default : noopPlugin
if (entry === noopPlugin) console.error(`[${pluginId}] not built: run "npm run build" at the top of the checkout.`)
if (isCommand) process.exitCode = entry === noopPlugin ? 1 : await entry(process.argv.slice(2))
else await entry.prepare?.()

export default entry
