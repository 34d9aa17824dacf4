// DSH imports this file for the plugin; `node index.js --selftest` runs it. It has to work before any build.
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'

const name = 'selfwake'
const isCommand = import.meta.main
const built = new URL(isCommand ? 'dist/selftest.js' : 'dist/plugin.js', import.meta.url)

// A plugin that fails to load, or whose client is missing, would stop DSH. So an unbuilt one has two idle halves.
const idleClient = `window.__ModuleLoader__.load({id:'@dsh-bridle/${name}',factory:()=>({apply(){}})})`
const prepare = () =>
  mkdir(new URL('.', built), { recursive: true })
    .then(() => writeFile(new URL('client.js', built), idleClient))
    .catch(console.error)
const unbuilt = { name, prepare, apply() {} }
const loaded = existsSync(built) ? (await import(built.href)).default : unbuilt
if (loaded === unbuilt) console.error(`[${name}] not built: run "npm run build" at the top of the checkout.`)
if (isCommand) process.exitCode = loaded === unbuilt ? 1 : await loaded(process.argv.slice(2))
else await loaded.prepare?.()

export default loaded
