// A test plugin in place of the approval prompt, whose transport differs between DSH versions.
// e2e/browser/approval.test.ts covers the prompt itself.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import type { Context } from '@dsh-bridle/core/host'

/** Answers the request with index N once the file `answer-N` exists in DSH's home, with that file's text. */
export function apply(ctx: Context): void {
  let requestCount = 0
  const waitForAnswer = async () => {
    const file = join(process.env.DSH_HOME ?? '', `answer-${requestCount++}`)
    while (!existsSync(file)) await setTimeout(20)
    return readFileSync(file, 'utf8')
  }
  ctx.on('approval/request', waitForAnswer, { prepend: true })
}
