// npm run -s replay -- loops|edits|streams FILE: runs each recorded case through the plugin's own code at default settings.
import { open } from 'node:fs/promises'
import { resolve } from 'node:path'
import { getErrorMessage } from '@dsh-bridle/core/utils'
import { replayEdit } from './replay-edits.ts'
import { replayLoop } from './replay-loops.ts'
import { replayStream } from './replay-streams.ts'

const REPLAYS = { loops: replayLoop, edits: replayEdit, streams: replayStream }
const [kind, file] = process.argv.slice(2)
const replayCase = Object.entries(REPLAYS).find(([name]) => name === kind)?.[1]
if (!replayCase || !file) {
  console.error('Usage: npm run -s replay -- loops|edits|streams FILE')
  process.exit(2)
}

let lineNumber = 0
try {
  const cases = await open(resolve(process.env.INIT_CWD ?? '', file))
  for await (const line of cases.readLines()) {
    lineNumber++
    if (!line.trim()) continue
    const item = JSON.parse(line.trim())
    console.log(JSON.stringify(await replayCase(item)))
  }
} catch (error) {
  console.error(`${file}${lineNumber ? `:${lineNumber}` : ''}: ${getErrorMessage(error)}`)
  process.exitCode = 1
}
