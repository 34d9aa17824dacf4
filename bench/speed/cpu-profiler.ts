// A DSH plugin that writes a CPU profile of the process, from the first model request to the exit.
import { writeFileSync } from 'node:fs'
import { Session } from 'node:inspector'
import { join } from 'node:path'
import type { Context } from '@dsh-bridle/core/host'

const SAMPLING_INTERVAL_MICROSECONDS = 500

export function apply(ctx: Context): void {
  const session = new Session()
  const removeListener = ctx.on('llm/stream', (_: unknown, next: () => unknown) => {
    removeListener()
    session.connect()
    session.post('Profiler.enable')
    session.post('Profiler.setSamplingInterval', { interval: SAMPLING_INTERVAL_MICROSECONDS })
    session.post('Profiler.start')
    process.on('exit', () =>
      session.post('Profiler.stop', (_error, { profile }) =>
        writeFileSync(join(process.env.DSH_HOME ?? '', 'profile.json'), JSON.stringify(profile)),
      ),
    )
    return next()
  })
}
